/* SPDX-License-Identifier: BSD-2-Clause */
/* A connection that messages are logged against. */
#ifndef TRACE_CONTEXT_H
#define TRACE_CONTEXT_H

#include "store/connection.h"
#include "trace/producer.h"

struct mt_context {
	uint64_t serial; /* no other context of the process has had it */
	size_t size;
	uint8_t bytes[CONNECTION_MAX];
};

/* As producer_reserve(), for a record about the context. */
void *context_reserve(const struct mt_context *context, uint64_t binding, size_t size);

#endif
