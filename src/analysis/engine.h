/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Pairs observations into transactions, and hands each on once, with one outcome, in the order in
 * which they began. Its memory follows the requests in flight, not the length of the input.
 */
#ifndef ANALYSIS_ENGINE_H
#define ANALYSIS_ENGINE_H

#include "analysis/wire.h"

/* The transaction is good during the call. */
typedef void transaction_sink(void *context, const struct transaction *transaction);

struct engine {
	transaction_sink *sink;
	void *context;
	struct pending_set pending;
	struct wire wire;
	int64_t now;
	int64_t lost_until;
	uint64_t transport_mads; /* RMPP's own, which belong to no transaction */
};

void engine_start(struct engine *engine, transaction_sink *sink, void *context);
void engine_observe(struct engine *engine, const struct observation *seen);
/* Hands on what is left, and frees the engine's memory. */
void engine_finish(struct engine *engine);

#endif
