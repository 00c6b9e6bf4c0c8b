// SPDX-License-Identifier: BSD-2-Clause
#include "fabric/route.h"

#include "fabric/forwarding.h"

struct destination destination_of_request(uint64_t origin, uint8_t origin_port, uint16_t lid,
					  const uint8_t *mad, size_t size)
{
	struct destination destination = { .origin = origin, .origin_port = origin_port };

	if (!mad_is_directed(mad)) {
		destination.lid = lid_is_unicast(lid) ? lid : 0;
	} else if (mad_is_infiniband(mad) && size > (size_t)SMP_INITIAL_PATH + smp_hop_count(mad) &&
		   smp_is_directed_all_the_way(mad) && smp_hop_count(mad) <= SMP_HOPS_MAX) {
		destination.is_directed = true;
		destination.hop_count = smp_hop_count(mad);
		destination.ports = mad + SMP_INITIAL_PATH + 1;
	}
	return destination;
}

struct node *destination_node(struct fabric *fabric, const struct destination *destination)
{
	if (destination->is_directed)
		return fabric_follow(fabric, destination->origin, destination->ports,
				     destination->hop_count);
	return destination->lid ?
		       fabric_node_of_lid(fabric, destination->origin, destination->lid) :
		       node_resolve(destination->node);
}

static struct node *add_hop(struct route *route, struct node *from, uint8_t port)
{
	struct node *to = node_peer(from, port);

	if (!to || route->count == ARRAY_SIZE(route->hops))
		return nullptr;
	route->hops[route->count++] = (struct hop){ from, to, port };
	return to;
}

/* `port` is the way out of `from` if that is no switch. */
static bool forward(struct route *route, struct node *from, uint8_t port, const struct node *to,
		    uint16_t lid)
{
	if (from != to && from->type != NODE_SWITCH)
		from = add_hop(route, from, port);
	while (from && from != to) {
		const int way_out = forwarding_port(from->forwarding, lid);

		from = way_out < 0 ? nullptr : add_hop(route, from, (uint8_t)way_out);
	}
	return from;
}

/* False if it leads beyond what is known. */
static bool walk(struct node *origin, const struct destination *destination, struct route *route)
{
	route->count = 0;
	for (struct node *at = origin; at && route->count < destination->hop_count;)
		at = add_hop(route, at, destination->ports[route->count]);
	return route->count == destination->hop_count;
}

bool route_find(struct fabric *fabric, const struct destination *destination, struct route *route)
{
	struct node *origin = fabric_node_of_port(fabric, destination->origin);

	if (walk(origin, destination, route) && destination->is_directed)
		return true;

	struct node *end = destination_node(fabric, destination);

	if (destination->is_directed)
		return walk(origin, destination, route);
	if (!end || !forward(route, origin, destination->origin_port, end, destination->lid))
		return false;
	if (!route->count)
		return true;

	const struct hop *last = &route->hops[route->count - 1];

	return forward(route, end, node_peer_port(last->from, last->port), origin, origin->lid);
}

void destination_add_route(const struct destination *destination, struct buffer *out)
{
	buffer_add_text(out, destination->hop_count ? "0," : "0");
	buffer_add_decimal_list(out, destination->ports, destination->hop_count);
}
