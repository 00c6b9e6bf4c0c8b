// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/crossings.h"

#include <stdlib.h>

#include "base/fail.h"

enum {
	WHOLE_NODE = 0x100
};

/* Keyed by a node's index, and a port or WHOLE_NODE. */
struct mark {
	struct table_entry entry;
	uint64_t findings; /* bits */
};

struct marks {
	struct table table;
	bool *has_any; /* by node: most have none, and this is quicker to ask */
	uint32_t node_count;
};

static void mark(struct marks *marks, const struct node *node, unsigned port, size_t finding)
{
	struct mark *entry = table_obtain(&marks->table, node->index, port, sizeof(*entry));

	entry->findings |= 1ULL << finding;
	marks->has_any[node->index] = true;
}

static void mark_suspect(struct marks *marks, const struct suspect *suspect, size_t finding)
{
	const struct node *node = node_resolve(suspect->node);

	mark(marks, node, suspect->is_cable ? suspect->port : WHOLE_NODE, finding);
	if (suspect->is_cable && node_peer_port(node, suspect->port))
		mark(marks, node_peer(node, suspect->port), node_peer_port(node, suspect->port),
		     finding);
}

static uint64_t findings_at(const struct marks *marks, const struct node *node, unsigned port)
{
	const struct mark *entry = node->index < marks->node_count && marks->has_any[node->index] ?
					   table_find(&marks->table, node->index, port) :
					   nullptr;

	return entry ? entry->findings : 0;
}

static void rank(struct crossings *crossings, const struct target *target)
{
	for (size_t i = 0; i < WORST_ROUTES && target; i++) {
		const struct target *held = crossings->worst[i];

		if (!held || target->lost > held->lost) {
			crossings->worst[i] = target;
			target = held;
		}
	}
}

static void add_route(struct crossings *crossings, const struct target *target,
		      const struct route *route)
{
	crossings->routes++;
	crossings->lossy_routes += target->lost != 0;
	if (target->lost)
		rank(crossings, target);
	for (const struct hop *hop = route->hops; hop < route->hops + route->count; hop++) {
		struct crossing *crossing = table_obtain(&crossings->cables, hop->from->index,
							 hop->port, sizeof(*crossing));

		crossing->hop = *hop;
		crossing->answered += target->answered;
		crossing->lost += target->lost;
	}
}

static void add_target(struct crossings *crossings, const struct marks *marks,
		       const struct target *target, struct fabric *fabric)
{
	uint64_t met = 0;
	struct route route;

	if (!route_find(fabric, &target->destination, &route))
		return;
	for (const struct hop *hop = route.hops; hop < route.hops + route.count; hop++)
		met |= findings_at(marks, hop->from, hop->port) |
		       findings_at(marks, hop->to, WHOLE_NODE);
	for (; met; met &= met - 1)
		add_route(&crossings[__builtin_ctzll(met)], target, &route);
}

struct crossings *crossings_find(const struct findings *findings, size_t count,
				 const struct evidence *evidence, struct fabric *fabric)
{
	struct crossings *crossings = must_allocate(count, sizeof(*crossings));
	struct marks marks = { .has_any = must_allocate(fabric->node_count, sizeof(bool)),
			       .node_count = fabric->node_count };

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < findings->list[i]->suspect_count; j++)
			mark_suspect(&marks, &findings->list[i]->suspects[j], i);
	if (table_count(&marks.table))
		TABLE_FOREACH(const struct target, target, &evidence->targets)
			add_target(crossings, &marks, target, fabric);
	table_clear(&marks.table);
	free(marks.has_any);
	return crossings;
}

void crossings_free(struct crossings *crossings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		table_clear(&crossings[i].cables);
	free(crossings);
}
