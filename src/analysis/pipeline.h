/* SPDX-License-Identifier: BSD-2-Clause */
/* Inputs, through the engine, to transactions whose peers are placed in a fabric that they teach.
 */
#ifndef ANALYSIS_PIPELINE_H
#define ANALYSIS_PIPELINE_H

#include "analysis/connection.h"
#include "input/inputs.h"

struct placed_transaction {
	const struct transaction *transaction;
	struct destination destination;
	struct node *peer; /* null if the address names no one node */
	struct fabric *fabric;
	const struct connection *connection; /* or null */
};

/* The node at the observer's end. */
struct node *placed_local(const struct placed_transaction *placed);

/* Either may be null. */
static inline struct node *placed_requester(const struct placed_transaction *placed)
{
	return placed->transaction->incoming ? placed->peer : placed_local(placed);
}

static inline struct node *placed_responder(const struct placed_transaction *placed)
{
	return placed->transaction->incoming ? placed_local(placed) : placed->peer;
}

typedef void placed_sink(void *context, const struct placed_transaction *placed);

struct pipeline {
	struct fabric *fabric;
	int64_t until;
	bool wants_messages;
	bool ignores_snapshots;
	/* Any may be null. */
	placed_sink *take;
	placed_sink *take_echo;
	observation_sink *take_event; /* one that has no MAD */
	void *context;
	uint64_t transport_mads; /* a result */
};

void pipeline_run(struct pipeline *pipeline, struct inputs *inputs);

#endif
