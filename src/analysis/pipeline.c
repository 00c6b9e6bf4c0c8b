// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/pipeline.h"

#include "analysis/joiner.h"
#include "fabric/learn.h"
#include "fabric/snapshot.h"
#include "input/merge.h"

struct run {
	const struct pipeline *pipeline;
	struct engine engine;
	struct joiner joiner;
	uint64_t last_handle;
	struct table connections;
};

struct node *placed_local(const struct placed_transaction *placed)
{
	const struct endpoint *local = &placed->transaction->local;

	if (local->vantage == VANTAGE_WIRE && lid_is_unicast(local->lid))
		return fabric_node_of_lid(placed->fabric, 0, local->lid);
	if (local->has_gid && !local->lid)
		return fabric_node_of_gid(placed->fabric, local->gid);
	return fabric_node_of_port(placed->fabric, local->port_guid);
}

/* A port's own LID is known even where no reply shows it. */
static void learn_local_port(struct run *run, const struct endpoint *local)
{
	struct fabric *fabric = run->pipeline->fabric;

	if (local->handle == run->last_handle || !local->port_guid)
		return;
	run->last_handle = local->handle;

	struct node *node = fabric_node_of_port(fabric, local->port_guid);

	if (!node->lid)
		fabric_set_lids(fabric, local->port_guid, node, local->lid, 0);
}

/* A log or another file may know the peer by its GUID, and RoCE knows it by its address. */
static void place_peer(struct placed_transaction *placed)
{
	const struct address *peer = &placed->transaction->peer;
	struct fabric *fabric = placed->fabric;

	placed->peer = destination_node(fabric, &placed->destination);
	if (placed->peer && peer->guid && !node_is_identified(placed->peer))
		placed->peer = fabric_merge(fabric_node_of_port(fabric, peer->guid), placed->peer);
	else if (!placed->peer && peer->guid)
		placed->peer = placed->destination.node = fabric_node_of_port(fabric, peer->guid);
	else if (!placed->peer && peer->has_gid && !peer->lid)
		placed->peer = placed->destination.node = fabric_node_of_gid(fabric, peer->gid);
	else if (!placed->peer && placed->connection && placed->connection->source_port)
		placed->peer = placed->destination.node = fabric_node_of_gid(
			fabric, connection_far_end(placed->connection, placed->transaction));
}

/* What this host answers to an SMP is about itself, not the peer. */
static bool teaches(const struct transaction *transaction)
{
	return transaction->reply_size && !(transaction->lacks & LACKS_DATA) &&
	       !(transaction->incoming && mad_is_smp(transaction->reply));
}

static void take_transaction(void *context, const struct transaction *transaction)
{
	struct run *run = context;
	const struct pipeline *pipeline = run->pipeline;
	placed_sink *take = transaction->is_echo ? pipeline->take_echo : pipeline->take;
	struct placed_transaction placed = { transaction, transaction_destination(transaction),
					     nullptr, pipeline->fabric, nullptr };

	if (pipeline->take && mad_class(transaction_mad(transaction)) == CLASS_CM &&
	    !transaction->is_echo)
		placed.connection = connection_of(&run->connections, transaction);

	learn_local_port(run, &transaction->local);
	if (teaches(transaction))
		fabric_learn(pipeline->fabric, &placed.destination, transaction->reply,
			     transaction->reply_size);
	if (take || transaction->peer.guid)
		place_peer(&placed);
	if (take)
		take(pipeline->context, &placed);
}

static void learn_port(struct fabric *fabric, const struct observation *seen)
{
	struct node *node = fabric_node_of_port(fabric, seen->peer.guid);

	fabric_set_lids(fabric, seen->local.port_guid, node, seen->peer.lid, 0);
	if (seen->name && !node->name[0])
		node_describe(node, seen->name, strlen(seen->name));
}

static void take_observation(void *context, const struct observation *seen)
{
	struct run *run = context;
	const struct pipeline *pipeline = run->pipeline;

	engine_observe(&run->engine, seen);
	if (seen->mad || (seen->kind == OBSERVED_FABRIC && pipeline->ignores_snapshots))
		return;
	if (seen->kind == OBSERVED_FABRIC)
		fabric_load(pipeline->fabric, span_of(seen->snapshot, seen->size));
	else if (seen->kind == OBSERVED_PORT && seen->peer.guid)
		learn_port(pipeline->fabric, seen);
	else if (seen->kind == OBSERVED_LULL)
		joiner_flush(&run->joiner);
	else if (pipeline->take_event)
		pipeline->take_event(pipeline->context, seen);
}

void pipeline_run(struct pipeline *pipeline, struct inputs *inputs)
{
	struct run run = { .pipeline = pipeline };

	joiner_start(&run.joiner, take_transaction, &run);
	if (inputs->count > 1)
		engine_start(&run.engine, joiner_take, &run.joiner);
	else
		engine_start(&run.engine, take_transaction, &run);
	observe_inputs(inputs, OBSERVE_MADS | (pipeline->wants_messages ? OBSERVE_MESSAGES : 0),
		       pipeline->until, take_observation, &run);
	engine_finish(&run.engine);
	joiner_release(&run.joiner);
	table_clear(&run.connections);
	pipeline->transport_mads = run.engine.transport_mads;
}
