// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/loss_graph.h"

#include <stdlib.h>

#include "base/fail.h"

/* How many switches a lost probe is weighed against. */
enum {
	OPEN_SWITCHES_MAX = 16
};

/* A cable is known by the end that was met first. */
static struct suspect cable_at(struct node *node, uint8_t port)
{
	struct node *peer = node_peer(node, port);
	const uint8_t far_port = node_peer_port(node, port);

	if (far_port && node_peer(peer, far_port) == node &&
	    (peer->index < node->index || (peer == node && far_port < port)))
		return (struct suspect){ peer, true, far_port };
	return (struct suspect){ node, true, port };
}

static struct element *element_of(struct loss_graph *graph, enum element_kind kind,
				  struct suspect suspect)
{
	struct element *element =
		table_obtain(&graph->elements, suspect.node ? suspect.node->index : 0,
			     (uint64_t)kind << 8 | suspect.port, sizeof(*element));

	if (!element->latest) {
		element->kind = kind;
		element->suspect = suspect;
		element->last_answer = INT64_MIN;
		element->example_beyond = SIZE_MAX;
	}
	return element;
}

static void expose(struct element *element, struct exposure exposure)
{
	const size_t count = element->exposure_count++;

	element->exposures = must_make_room(element->exposures, count, sizeof(struct exposure));
	element->exposures[count] = exposure;
}

/* One target on its way through the graph. */
struct passage {
	struct loss_graph *graph;
	const struct target *target;
	struct failure *failure;
	unsigned hops;
	size_t hops_left;
};

static void pass(const struct passage *passage, enum element_kind kind, struct suspect suspect)
{
	struct element *element = element_of(passage->graph, kind, suspect);
	const struct target *target = passage->target;
	const unsigned times = kind == ELEMENT_ALL_HOPS ? passage->hops : 1;

	if (element->latest == target)
		return;
	element->latest = target;
	element->successes = element->answered += target->answered * times;
	element->answered_in_calm += target->answered_in_calm * times;
	element->lost += target->lost;
	element->last_answer = MAX(element->last_answer, target->last_answer);
	if (passage->hops_left < element->example_beyond ||
	    (passage->hops_left == element->example_beyond &&
	     target->lost > element->example->lost)) {
		element->example = target;
		element->example_beyond = passage->hops_left;
	}
	if (passage->failure)
		expose(element, (struct exposure){ passage->failure, 1, times });
}

static void pass_node(const struct passage *passage, struct node *node)
{
	pass(passage, ELEMENT_NODE, (struct suspect){ .node = node });
}

static void pass_route(struct passage *passage, const struct route *route, struct node *end)
{
	size_t to_end = 0;

	while (to_end < route->count && route->hops[to_end].from != end)
		to_end++;
	for (size_t i = 0; i < route->count; i++) {
		const struct hop *hop = &route->hops[i];

		passage->hops_left = i < to_end ? to_end - i : route->count;
		pass_node(passage, hop->from);
		passage->hops_left--;
		pass(passage, ELEMENT_CABLE, cable_at(hop->from, hop->port));
	}
	passage->hops_left = 0;
	passage->hops = (unsigned)route->count;
	/* Assumed traffic is too rough to tell a loss on every hop from one near the start. */
	if (passage->hops && !passage->graph->has_assumptions)
		pass(passage, ELEMENT_ALL_HOPS, (struct suspect){});
}

static void add_target(struct loss_graph *graph, const struct target *target,
		       bool with_unknown_routes)
{
	struct node *end = destination_node(graph->fabric, &target->destination);
	struct passage passage = { .graph = graph, .target = target };
	struct route route;
	const bool known = route_find(graph->fabric, &target->destination, &route);

	graph->last_heard[end->index] = MAX(graph->last_heard[end->index], target->last_answer);
	for (size_t i = 0; known && i < route.count; i++)
		graph->last_heard[route.hops[i].from->index] =
			MAX(graph->last_heard[route.hops[i].from->index], target->last_answer);
	if (target->lost) {
		passage.failure = &graph->failures[graph->failure_count++];
		*passage.failure = (struct failure){
			.target = target, .end = end, .route_is_known = known, .survival = 1
		};
	}
	if (target->is_service || (!known && !with_unknown_routes))
		return;
	pass(&passage, ELEMENT_BACKGROUND, (struct suspect){});
	if (known)
		pass_route(&passage, &route, end);
	else
		pass(&passage, ELEMENT_UNSEEN, (struct suspect){});
	if (!known && end->port_count == 1 && node_peer(end, 1))
		pass(&passage, ELEMENT_CABLE, cable_at(end, 1));
	pass_node(&passage, end);
	if (end->type == NODE_SWITCH)
		pass(&passage, ELEMENT_AGENT, (struct suspect){ .node = end });
	/* What was never identified may be either. */
	if (known && end->type != NODE_SWITCH)
		pass(&passage, ELEMENT_ALL_HOSTS, (struct suspect){});
	if (known && (end->type == NODE_SWITCH || end->type == NODE_UNKNOWN))
		pass(&passage, ELEMENT_ALL_AGENTS, (struct suspect){});
}

struct open_switch {
	struct node *node;
	unsigned ports;
};

/* The ports that may have a link, but whose far end was never identified. */
static unsigned count_open_ports(const struct node *node)
{
	unsigned count = 0;

	for (unsigned port = 1; node->type == NODE_SWITCH && port <= node->port_count; port++) {
		const struct node *peer = node_peer(node, port);

		count += !(peer && node_is_identified(peer)) &&
			 !(port < node->port_slots && node->ports[port].is_down);
	}
	return count;
}

static int compare_open(const void *a, const void *b)
{
	const struct open_switch *first = a, *second = b;

	return COMPARE(second->ports, first->ports) ?:
		       COMPARE(first->node->index, second->node->index);
}

/*
 * A lossy switch may be dropped by the subnet manager before its links are known. The probes that
 * it lost then seem to lead nowhere, so each is weighed as perhaps having led to it.
 */
static void expose_to_lost_probes(struct loss_graph *graph)
{
	const struct fabric *fabric = graph->fabric;
	struct open_switch *open = must_allocate(fabric->node_count, sizeof(*open));
	double all_ports = 1;

	for (uint32_t i = 0; i < fabric->node_count; i++) {
		open[i] = (struct open_switch){ fabric->nodes[i],
						count_open_ports(fabric->nodes[i]) };
		all_ports += open[i].ports;
	}
	qsort(open, fabric->node_count, sizeof(*open), compare_open);
	for (size_t i = 0; i < MIN(fabric->node_count, OPEN_SWITCHES_MAX) && open[i].ports; i++) {
		struct element *element =
			table_find(&graph->elements, open[i].node->index, ELEMENT_NODE << 8);
		const size_t certain = element ? element->exposure_count : 0;
		size_t next = 0;

		for (struct failure *failure = graph->failures;
		     element && failure < graph->failures + graph->failure_count; failure++) {
			/* Exposures were added in the order of the failures. */
			if (next < certain && element->exposures[next].failure == failure)
				next++;
			else if (!node_is_identified(failure->end) && failure->target->was_probed &&
				 failure->target->destination.is_directed)
				expose(element,
				       (struct exposure){ failure, open[i].ports / all_ports, 1 });
		}
	}
	free(open);
}

void loss_graph_build(struct loss_graph *graph, struct fabric *fabric,
		      const struct evidence *evidence, bool with_unknown_routes)
{
	size_t failures = 0;

	/* Following a route may add nodes, so that is done for all before any are counted. */
	TABLE_FOREACH(const struct target, target, &evidence->targets) {
		destination_node(fabric, &target->destination);
		fabric_node_of_port(fabric, target->destination.origin);
		failures += target->lost != 0;
	}
	*graph = (struct loss_graph){
		.fabric = fabric,
		.has_assumptions = evidence->has_assumptions,
		.has_spells = evidence_has_spells(evidence),
		.sends_most = UINT64_MAX,
		.failures = must_allocate(failures, sizeof(struct failure)),
		.last_heard = must_allocate(fabric->node_count, sizeof(int64_t)),
	};
	for (uint32_t i = 0; i < fabric->node_count; i++)
		graph->last_heard[i] = INT64_MIN;
	graph->background = element_of(graph, ELEMENT_BACKGROUND, (struct suspect){});
	if (!failures)
		return;
	TABLE_FOREACH(const struct target, target, &evidence->targets)
		add_target(graph, target, with_unknown_routes);
	for (struct failure *failure = graph->failures; failure < graph->failures + failures;
	     failure++)
		if (graph->last_heard[failure->end->index] < failure->target->last_loss)
			failure->silent_run = (double)failure->target->silent_run;
	expose_to_lost_probes(graph);
}

void loss_graph_leave_out_calm(struct loss_graph *graph)
{
	graph->leaves_out_calm = true;
	TABLE_FOREACH(struct element, element, &graph->elements)
		element->successes = element->answered - element->answered_in_calm;
}

void loss_graph_release(struct loss_graph *graph)
{
	TABLE_FOREACH(struct element, element, &graph->elements)
		free(element->exposures);
	table_clear(&graph->elements);
	free(graph->failures);
	free(graph->last_heard);
}
