// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/assumed_traffic.h"

#include <stdlib.h>

#include "base/fail.h"

/* Requests in one sweep, as OpenSM makes them on a simulated fat tree. */
enum {
	PER_HOST = 8,
	PER_SWITCH_PORT = 5,
	ROUTES_MAX = 8,
};

struct way {
	uint8_t hop_count;
	uint8_t ports[SMP_HOPS_MAX];
};

/* What the failures show of a node. */
struct reach {
	struct way *ways; /* that the subnet manager is known, or else taken, to use */
	size_t count;
	uint64_t failed_probes; /* by different routes */
	bool is_queued;
};

struct assumption {
	struct evidence *evidence;
	struct fabric *fabric;
	uint64_t origin;
	uint64_t sweeps;
	struct reach *reaches;
};

bool origin_is_mapped(struct fabric *fabric, uint64_t origin)
{
	const struct node *node = fabric_node_of_port(fabric, origin);

	for (unsigned port = 1; port < node->port_slots; port++)
		if (node_peer_port(node, port))
			return true;
	return false;
}

static void add_way(struct reach *reach, const uint8_t *ports, size_t hop_count)
{
	for (size_t i = 0; i < reach->count; i++)
		if (reach->ways[i].hop_count == hop_count &&
		    !memcmp(reach->ways[i].ports, ports, hop_count))
			return;
	if (reach->count == ROUTES_MAX)
		return;
	reach->ways = must_extend(reach->ways, reach->count, reach->count + 1, sizeof(struct way));
	reach->ways[reach->count].hop_count = (uint8_t)hop_count;
	memcpy(reach->ways[reach->count++].ports, ports, hop_count);
}

/* A node that a request was routed through, or asked more than who it is, had answered that way. */
static void learn_ways(const struct assumption *assumption, const struct target *target)
{
	const struct destination *to = &target->destination;

	for (size_t hops = 0; hops <= to->hop_count; hops++) {
		struct reach *reach =
			&assumption->reaches[fabric_follow(assumption->fabric, to->origin,
							   to->ports, hops)
						     ->index];

		if (hops == to->hop_count && target->lost == target->lost_probes)
			reach->failed_probes++;
		else
			add_way(reach, to->ports, hops);
	}
}

/* Nothing shows that it has answered, and it has failed to on most of its cables. */
static bool is_silent(const struct assumption *assumption, const struct node *node)
{
	const struct reach *reach = &assumption->reaches[node->index];
	uint64_t ways_in = 0;

	for (unsigned port = 1; port < node->port_slots; port++)
		ways_in += node_peer(node, port) && node_peer(node, port)->type == NODE_SWITCH;
	return !reach->count && reach->failed_probes && 3 * reach->failed_probes >= 2 * ways_in;
}

static void assume(const struct assumption *assumption, const struct way *way, uint64_t answered)
{
	evidence_assume(assumption->evidence,
			&(struct destination){ .origin = assumption->origin,
					       .is_directed = true,
					       .hop_count = way->hop_count,
					       .ports = way->ports },
			answered);
}

/* The sweep asks the node itself, and probes through each of its ports. Returns the queue's end. */
static struct node **visit(const struct assumption *assumption, struct node *node,
			   struct node **queue)
{
	const struct reach *reach = &assumption->reaches[node->index];
	const uint64_t sweeps = howmany(assumption->sweeps, reach->count);
	const bool forwards = node->type == NODE_SWITCH || !reach->ways->hop_count;

	for (const struct way *way = reach->ways; way < reach->ways + reach->count; way++) {
		assume(assumption, way,
		       sweeps * (node->type == NODE_SWITCH ? PER_SWITCH_PORT * node->port_count :
							     PER_HOST));
		for (unsigned port = 1;
		     forwards && way->hop_count < SMP_HOPS_MAX && port < node->port_slots; port++) {
			struct node *peer =
				node_peer_port(node, port) ? node_peer(node, port) : nullptr;
			struct way onward = *way;

			if (!peer || peer == node || is_silent(assumption, peer))
				continue;

			struct reach *next = &assumption->reaches[peer->index];

			onward.ports[onward.hop_count++] = (uint8_t)port;
			assume(assumption, &onward, sweeps);
			if (!next->count)
				add_way(next, onward.ports, onward.hop_count);
			if (!next->is_queued)
				*queue++ = peer;
			next->is_queued = true;
		}
	}
	return queue;
}

static bool lacks_successes(const struct target *target, uint64_t origin)
{
	return target->lacks_successes && target->destination.origin == origin &&
	       target->destination.is_directed && !target->is_service;
}

/* Breadth first, as discovery goes. */
static void assume_from(struct assumption *assumption)
{
	const uint32_t count = assumption->fabric->node_count;
	struct node **queue = must_allocate(count, sizeof(struct node *)), **end = queue;

	assumption->reaches = must_allocate(count, sizeof(struct reach));
	TABLE_FOREACH(const struct target, target, &assumption->evidence->targets)
		if (lacks_successes(target, assumption->origin))
			learn_ways(assumption, target);
	*end++ = fabric_node_of_port(assumption->fabric, assumption->origin);
	assumption->reaches[queue[0]->index].is_queued = true;
	add_way(&assumption->reaches[queue[0]->index], (const uint8_t *)"", 0);
	for (struct node **next = queue; next < end; next++)
		end = visit(assumption, *next, end);
	for (uint32_t i = 0; i < count; i++)
		free(assumption->reaches[i].ways);
	free(assumption->reaches);
	free(queue);
}

void assume_traffic(struct evidence *evidence, struct fabric *fabric, uint64_t sweeps)
{
	struct table origins = {};

	TABLE_FOREACH(const struct target, target, &evidence->targets) {
		/* Following a route may add nodes, so that is done before any are counted. */
		destination_node(fabric, &target->destination);
		if (lacks_successes(target, target->destination.origin) &&
		    origin_is_mapped(fabric, target->destination.origin))
			table_obtain(&origins, target->destination.origin, 0,
				     sizeof(struct table_entry));
	}
	TABLE_FOREACH(const struct table_entry, origin, &origins)
		assume_from(&(struct assumption){ evidence, fabric, origin->key.first,
						  MAX(sweeps, 1), nullptr });
	table_clear(&origins);
}
