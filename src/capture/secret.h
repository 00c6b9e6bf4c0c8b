/* SPDX-License-Identifier: BSD-2-Clause */
/* The secret with which this process masks keys. */
#ifndef CAPTURE_SECRET_H
#define CAPTURE_SECRET_H

#include "trace/process.h"

/* null if keys are to be kept. */
static inline const uint32_t *masking_secret(void)
{
	return atomic_load_explicit(&this_process.keep_keys, memory_order_relaxed) ?
		       nullptr :
		       this_process.secret;
}

#endif
