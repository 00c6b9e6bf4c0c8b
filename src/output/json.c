// SPDX-License-Identifier: BSD-2-Clause
#include "output/json.h"

#include <math.h>

#include "output/units.h"

void json_double(struct buffer *out, const char *key, double value)
{
	if (!isfinite(value)) {
		json_null(out, key);
		return;
	}
	json_key(out, key);
	buffer_printf(out, "%.15g", value);
}

void json_time(struct buffer *out, const char *key, int64_t time)
{
	json_open(out, key, '"');
	add_time(out, time, 0, TIME_ISO);
	buffer_add(out, "Z\"", 2);
}
