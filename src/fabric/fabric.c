// SPDX-License-Identifier: BSD-2-Clause
#include "fabric/fabric.h"

#include <stdlib.h>

#include "base/fail.h"

/* The tables of a full subnet would not fit the reader's memory; later ones stay unknown. */
enum {
	FORWARDING_BYTES_MAX = 24 * MIB
};

void fabric_release(struct fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->node_count; i++) {
		free(fabric->nodes[i]->ports);
		free(fabric->nodes[i]->forwarding);
		free(fabric->nodes[i]->first_route);
		free(fabric->nodes[i]);
	}
	free(fabric->nodes);
	table_clear(&fabric->by_guid);
	table_clear(&fabric->by_port_guid);
	table_clear(&fabric->by_lid);
}

static struct node *add_node(struct fabric *fabric)
{
	struct node *node = must_allocate(1, sizeof(*node));
	const uint32_t count = fabric->node_count++;

	if (powerof2(count))
		fabric->nodes =
			must_extend(fabric->nodes, count, MAX(count * 2, 1), sizeof(struct node *));
	node->index = count;
	return fabric->nodes[count] = node;
}

static struct node **slot(struct table *table, uint64_t first, uint64_t second)
{
	struct node_entry *entry = table_obtain(table, first, second, sizeof(*entry));

	return &entry->node;
}

struct node_port *node_port(struct node *node, uint8_t port)
{
	if (port >= node->port_slots) {
		const uint16_t slots = MAX(port, node->port_count) + 1;

		node->ports =
			must_extend(node->ports, node->port_slots, slots, sizeof(*node->ports));
		node->port_slots = slots;
	}
	return &node->ports[port];
}

struct node *fabric_node_of_port(struct fabric *fabric, uint64_t port_guid)
{
	struct node **node = slot(&fabric->by_port_guid, port_guid, 0);

	if (!*node) {
		*node = add_node(fabric);
		(*node)->port_guid = port_guid;
	}
	return node_resolve(*node);
}

struct node *fabric_node_of_lid(struct fabric *fabric, uint64_t origin, uint16_t lid)
{
	const struct node_entry *ours = table_find(&fabric->by_lid, lid, origin);
	struct node **node = ours ? NULL : slot(&fabric->by_lid, lid, 0);

	if (ours)
		return node_resolve(ours->node);
	if (!*node) {
		*node = add_node(fabric);
		(*node)->lid = lid;
	}
	return node_resolve(*node);
}

static struct node *add_node_at(struct fabric *fabric, const uint8_t *ports, size_t count)
{
	struct node *node = add_node(fabric);
	struct buffer route = { 0 };

	buffer_add_text(&route, "0,");
	buffer_add_decimal_list(&route, ports, count);
	node->first_route = must_copy(buffer_text(&route));
	buffer_free(&route);
	return node;
}

struct node *fabric_follow(struct fabric *fabric, uint64_t origin, const uint8_t *ports,
			   size_t count)
{
	struct node *node = fabric_node_of_port(fabric, origin);

	for (size_t hop = 0; hop < count; hop++) {
		struct node_port *port = node_port(node, ports[hop]);

		if (!port->peer)
			port->peer = add_node_at(fabric, ports, hop + 1);
		node = node_resolve(port->peer);
	}
	return node;
}

static void unify(struct node *a, struct node *b);

static void absorb(struct node *kept, struct node *anonymous)
{
	anonymous->same_as = kept;
	kept->lid = kept->lid ?: anonymous->lid;
	kept->port_guid = kept->port_guid ?: anonymous->port_guid;
	if (!kept->name[0])
		memcpy(kept->name, anonymous->name, sizeof(kept->name));
	for (unsigned number = 0; number < anonymous->port_slots; number++) {
		const struct node_port port = anonymous->ports[number];
		struct node_port *ours =
			port.peer ? node_port(node_resolve(kept), (uint8_t)number) : NULL;

		if (ours && ours->peer)
			unify(ours->peer, port.peer);
		else if (ours)
			*ours = port;
	}
}

/* Two nodes that both have a GUID stay two: the cabling has changed. */
static void unify(struct node *a, struct node *b)
{
	a = node_resolve(a);
	b = node_resolve(b);
	if (a != b && !b->guid)
		absorb(a, b);
	else if (a != b && !a->guid)
		absorb(b, a);
}

static void assign(struct node **place, struct node *node)
{
	if (*place)
		unify(node, *place);
	*place = node;
}

struct node *fabric_identify(struct fabric *fabric, struct node *seen, uint64_t guid,
			     uint64_t port_guid)
{
	struct node **known = slot(&fabric->by_guid, guid, 0);

	if (!*known) {
		*known = seen && !seen->guid ? seen : add_node(fabric);
		(*known)->guid = guid;
	}
	if (seen)
		unify(*known, seen);
	if (port_guid) {
		(*known)->port_guid = (*known)->port_guid ?: port_guid;
		assign(slot(&fabric->by_port_guid, port_guid, 0), *known);
	}
	return *known;
}

static void point(struct node *from, uint8_t from_port, struct node *to, uint8_t to_port)
{
	struct node *before = node_peer(from, from_port);

	/* First, since joining nodes may move their ports. */
	if (before)
		unify(to, before);
	*node_port(node_resolve(from), from_port) =
		(struct node_port){ .peer = to, .peer_port = to_port };
}

void fabric_link(struct node *from, uint8_t from_port, struct node *to, uint8_t to_port)
{
	point(from, from_port, to, to_port);
	point(to, to_port, from, from_port);
}

void fabric_set_lid(struct fabric *fabric, uint64_t origin, uint16_t lid, struct node *node)
{
	assign(slot(&fabric->by_lid, lid, origin), node);
	assign(slot(&fabric->by_lid, lid, 0), node);
}

void fabric_set_forwarding(struct fabric *fabric, struct node *node, uint32_t first_lid,
			   const uint8_t *ports, size_t count)
{
	const uint32_t size = (uint32_t)roundup(first_lid + count, 1024);

	if (size > node->forwarding_size) {
		if (fabric->ignores_forwarding ||
		    fabric->forwarding_bytes + size - node->forwarding_size > FORWARDING_BYTES_MAX)
			return;
		fabric->forwarding_bytes += size - node->forwarding_size;
		node->forwarding = must_extend(node->forwarding, node->forwarding_size, size, 1);
		node->forwarding_size = size;
	}
	for (size_t i = 0; i < count; i++)
		node->forwarding[first_lid + i] = (uint8_t)(ports[i] + 1);
}

void node_add_name(const struct node *node, struct buffer *out)
{
	if (node->name[0])
		buffer_add_text(out, node->name);
	else if (node->guid || node->port_guid)
		buffer_add_hex(out, node->guid ?: node->port_guid, 16);
	else if (node->lid)
		buffer_printf(out, "lid %u", node->lid);
	else if (node->first_route)
		buffer_printf(out, "(unknown, at %s)", node->first_route);
	else
		buffer_add_text(out, "(unknown)");
}

const char *node_kind(const struct node *node)
{
	static const char *const kinds[] = { "node", "host", "switch", "router" };

	return kinds[node->type];
}
