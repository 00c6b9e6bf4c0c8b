// SPDX-License-Identifier: BSD-2-Clause
#include <stdio.h>

#include "stand_ins.h"

void osm_log(double first, const char *second, long third, long fourth, long fifth, long sixth,
	     long seventh, long eighth)
{
	printf("%g %s %ld %ld %ld %ld %ld %ld\n", first, second, third, fourth, fifth, sixth,
	       seventh, eighth);
}
