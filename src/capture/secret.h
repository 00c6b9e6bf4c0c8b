/* SPDX-License-Identifier: BSD-2-Clause */
/* The secret with which this process masks keys. */
#ifndef CAPTURE_SECRET_H
#define CAPTURE_SECRET_H

#include "trace/process.h"

/* NULL if keys are to be kept. For use while a record is open, when there is a session. */
static inline const uint32_t *masking_secret(void)
{
	const struct session *session =
		atomic_load_explicit(&this_process.session, memory_order_acquire);

	return session->options.keep_keys ? NULL : session->secret;
}

#endif
