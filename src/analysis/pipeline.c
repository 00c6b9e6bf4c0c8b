// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/pipeline.h"

#include "analysis/engine.h"
#include "fabric/learn.h"
#include "fabric/snapshot.h"
#include "input/umad_records.h"

struct run {
	const struct pipeline *pipeline;
	struct engine engine;
	struct endpoint last_local;
};

/* A port's own LID is known even where no reply shows it. */
static void learn_local_port(struct run *run, const struct endpoint *local)
{
	struct fabric *fabric = run->pipeline->fabric;

	if (local->handle == run->last_local.handle || !local->port_guid)
		return;
	run->last_local = *local;

	struct node *node = fabric_node_of_port(fabric, local->port_guid);

	if (!node->lid && local->lid && local->lid < LID_UNICAST_END) {
		node->lid = local->lid;
		fabric_set_lid(fabric, local->port_guid, local->lid, node);
	}
}

static void take_transaction(void *context, const struct transaction *transaction)
{
	struct run *run = context;
	const struct pipeline *pipeline = run->pipeline;
	struct placed_transaction placed = { transaction, transaction_destination(transaction),
					     NULL };

	learn_local_port(run, &transaction->local);
	/* What this host answers to an SMP is about itself, not the peer. */
	if (transaction->reply_size && !(transaction->incoming && mad_is_smp(transaction->reply)))
		fabric_learn(pipeline->fabric, &placed.destination, transaction->reply,
			     transaction->reply_size);
	placed.peer = destination_node(pipeline->fabric, &placed.destination);
	if (pipeline->take)
		pipeline->take(pipeline->context, &placed);
}

static void take_observation(void *context, const struct observation *seen)
{
	struct run *run = context;
	const bool is_setup_failure =
		seen->kind == OBSERVED_OPEN_FAILED || seen->kind == OBSERVED_REGISTRATION_FAILED;

	if (is_setup_failure && run->pipeline->take_setup_failure)
		run->pipeline->take_setup_failure(run->pipeline->context, seen);
	if (seen->kind == OBSERVED_FABRIC)
		fabric_load(run->pipeline->fabric, span_of(seen->snapshot, seen->size));
	engine_observe(&run->engine, seen);
}

void pipeline_run(struct pipeline *pipeline, struct inputs *inputs)
{
	struct run run = { .pipeline = pipeline };

	engine_start(&run.engine, take_transaction, &run);
	observe_inputs(inputs, pipeline->until, take_observation, &run);
	engine_finish(&run.engine);
	pipeline->transport_mads = run.engine.transport_mads;
}
