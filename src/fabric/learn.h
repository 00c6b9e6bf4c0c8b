/* SPDX-License-Identifier: BSD-2-Clause */
/* Rebuilds the fabric from the replies that a subnet manager or a diagnostic tool was given. */
#ifndef FABRIC_LEARN_H
#define FABRIC_LEARN_H

#include "fabric/route.h"

void fabric_learn(struct fabric *fabric, const struct destination *destination,
		  const uint8_t *reply, size_t size);

#endif
