/* SPDX-License-Identifier: BSD-2-Clause */
/* Inputs, through the engine, to transactions whose peers are placed in a fabric that they teach.
 */
#ifndef ANALYSIS_PIPELINE_H
#define ANALYSIS_PIPELINE_H

#include "analysis/transaction.h"
#include "input/inputs.h"

struct placed_transaction {
	const struct transaction *transaction;
	struct destination destination;
	struct node *peer; /* NULL if the address names no one node */
};

struct pipeline {
	struct fabric *fabric;
	int64_t until;
	/* Either may be NULL. */
	void (*take)(void *context, const struct placed_transaction *placed);
	observation_sink *take_setup_failure;
	void *context;
	uint64_t transport_mads; /* a result */
};

void pipeline_run(struct pipeline *pipeline, struct inputs *inputs);

#endif
