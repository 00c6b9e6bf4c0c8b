// SPDX-License-Identifier: BSD-2-Clause
#include "fabric/fabric.h"

#include <arpa/inet.h>
#include <stdlib.h>

#include "base/fail.h"
#include "fabric/forwarding.h"

struct given_name {
	struct table_entry entry;
	char name[NODE_NAME_SIZE];
};

void fabric_release(struct fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->node_count; i++) {
		free(fabric->nodes[i]->ports);
		forwarding_free(fabric->nodes[i]->forwarding);
		free(fabric->nodes[i]->first_route);
		free(fabric->nodes[i]->description);
		free(fabric->nodes[i]);
	}
	free(fabric->nodes);
	table_clear(&fabric->by_guid);
	table_clear(&fabric->by_port_guid);
	table_clear(&fabric->by_lid);
	table_clear(&fabric->by_gid);
	table_clear(&fabric->given_names);
}

static struct node *add_node(struct fabric *fabric)
{
	struct node *node = must_allocate(1, sizeof(*node));
	const uint32_t count = fabric->node_count++;

	if (count == FABRIC_NODES_MAX) {
		complain("the input has more than 200,000 nodes, which is the limit");
		exit(EXIT_FAILURE);
	}
	fabric->nodes = must_make_room(fabric->nodes, count, sizeof(struct node *));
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

void fabric_set_end_port(struct fabric *fabric, struct node *node, uint8_t number, uint64_t guid,
			 uint16_t lid, unsigned lmc)
{
	struct node_port *port = node_port(node, node->type == NODE_SWITCH ? 0 : number);

	if (guid && guid != port->guid) {
		port->guid = guid;
		fabric->revision++;
	}
	/* Most sources give no LMC, so for the same LID it never shrinks. */
	if (lid_is_unicast(lid) && (lid != port->lid || lmc > port->lmc)) {
		port->lid = lid;
		port->lmc = (uint8_t)lmc;
		fabric->revision++;
	}
}

void node_describe(struct node *node, const void *text, size_t size)
{
	if (node->is_renamed && !node->description)
		node->description = must_allocate(1, NODE_NAME_SIZE + 1);
	*(char *)mempcpy(node->is_renamed ? node->description : node->name, text,
			 MIN(size, NODE_NAME_SIZE)) = '\0';
}

static void rename_node(struct node *node, const char name[NODE_NAME_SIZE])
{
	if (!node->is_renamed) {
		node->is_renamed = true;
		node_describe(node, node->name, NODE_NAME_SIZE);
	}
	memcpy(node->name, name, NODE_NAME_SIZE);
}

static void apply_given_name(const struct fabric *fabric, struct node *node, uint64_t guid)
{
	const struct given_name *given = table_find(&fabric->given_names, guid, 0);

	if (given && node)
		rename_node(node, given->name);
}

bool fabric_is_all_named(const struct fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->node_count; i++)
		if (!fabric->nodes[i]->same_as && !fabric->nodes[i]->name[0])
			return false;
	return true;
}

struct node *fabric_find(const struct fabric *fabric, uint64_t guid)
{
	const struct node_entry *found =
		table_find(&fabric->by_guid, guid, 0) ?: table_find(&fabric->by_port_guid, guid, 0);

	return found && guid ? node_resolve(found->node) : nullptr;
}

void fabric_give_name(struct fabric *fabric, uint64_t guid, const char *name, size_t size)
{
	struct given_name *given = table_obtain(&fabric->given_names, guid, 0, sizeof(*given));

	memcpy(memset(given->name, 0, NODE_NAME_SIZE), name, MIN(size, NODE_NAME_SIZE));
	apply_given_name(fabric, fabric_find(fabric, guid), guid);
}

struct node *fabric_append(struct fabric *fabric, uint64_t guid, uint64_t port_guid)
{
	struct node *node = add_node(fabric);

	node->guid = guid;
	node->port_guid = port_guid;
	apply_given_name(fabric, node, port_guid);
	apply_given_name(fabric, node, guid);
	return node;
}

void fabric_set_origin(struct fabric *fabric, struct node *node)
{
	*slot(&fabric->by_port_guid, 0, 0) = node;
	fabric->has_origin = true;
}

struct node *fabric_node_of_gid(struct fabric *fabric, const uint8_t gid[16])
{
	struct node **node = slot(&fabric->by_gid, load_be64(gid + 8), load_be64(gid));
	const bool is_ipv4 = gid_is_ipv4(gid);

	if (!*node) {
		*node = add_node(fabric);
		(*node)->type = NODE_ADAPTER;
		(*node)->is_address = true;
		inet_ntop(is_ipv4 ? AF_INET : AF_INET6, gid + (is_ipv4 ? 12 : 0), (*node)->name,
			  NODE_NAME_SIZE);
	}
	return node_resolve(*node);
}

struct node *fabric_node_of_port(struct fabric *fabric, uint64_t port_guid)
{
	struct node **node = slot(&fabric->by_port_guid, port_guid, 0);

	if (!*node) {
		*node = add_node(fabric);
		(*node)->port_guid = port_guid;
		apply_given_name(fabric, *node, port_guid);
	}
	return node_resolve(*node);
}

struct node *fabric_node_of_lid(struct fabric *fabric, uint64_t origin, uint16_t lid)
{
	const struct node_entry *ours = table_find(&fabric->by_lid, lid, origin);
	struct node **node = ours ? nullptr : slot(&fabric->by_lid, lid, 0);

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
	struct buffer route = {};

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
	kept->type = kept->type ?: anonymous->type;
	if (!kept->forwarding) {
		kept->forwarding = anonymous->forwarding;
		anonymous->forwarding = nullptr;
	}
	if (!*node_own_name(kept))
		node_describe(kept, node_own_name(anonymous), strlen(node_own_name(anonymous)));
	if (anonymous->is_renamed && !kept->is_renamed)
		rename_node(kept, anonymous->name);
	for (unsigned number = 0; number < anonymous->port_slots; number++) {
		const struct node_port port = anonymous->ports[number];
		struct node_port *ours =
			port.peer ? node_port(node_resolve(kept), (uint8_t)number) : nullptr;

		if (ours && ours->peer) {
			unify(ours->peer, port.peer);
		} else if (ours) {
			const struct node_port before = *ours;

			*ours = port;
			ours->guid = before.guid ?: port.guid;
			ours->lid = before.lid ?: port.lid;
			ours->lmc = MAX(before.lmc, port.lmc);
		}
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

struct node *fabric_merge(struct node *a, struct node *b)
{
	unify(a, b);
	return node_resolve(a);
}

static void assign(struct node **place, struct node *node)
{
	/* Ports that are known only by their GUIDs are still two. */
	if (*place && (node_resolve(*place)->guid != node->guid || !node->port_guid ||
		       !node_resolve(*place)->port_guid))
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
		apply_given_name(fabric, *known, port_guid);
		apply_given_name(fabric, *known, guid);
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

	struct node_port *port = node_port(node_resolve(from), from_port);

	port->peer = to;
	port->peer_port = to_port;
	port->changes += port->is_down;
	port->is_down = false;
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

void fabric_set_lids(struct fabric *fabric, uint64_t origin, struct node *node, uint16_t lid,
		     unsigned lmc)
{
	if (!lid_is_unicast(lid))
		return;
	node->lid = lid;
	for (unsigned each = lid; each < MIN(lid + (1U << lmc), LID_UNICAST_END); each++)
		fabric_set_lid(fabric, origin, (uint16_t)each, node);
}

void node_add_name(const struct node *node, struct buffer *out)
{
	if (node->name[0])
		buffer_add_text(out, node->name);
	else if (node_is_identified(node))
		buffer_add_hex(out, node_any_guid(node), 16);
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
