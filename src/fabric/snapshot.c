// SPDX-License-Identifier: BSD-2-Clause
#include "fabric/snapshot.h"

enum item {
	ITEM_NODE = 1,
	ITEM_CABLE,
	ITEM_PORT_GUID,
	ITEM_LID,
	ITEM_END_PORT,
};

/* Every item is its kind, a node's GUID and four numbers; a node's name follows those. */
enum {
	ITEM_NUMBERS = 4
};

static void add_item(struct buffer *out, enum item item, const struct node *node,
		     const uint64_t numbers[ITEM_NUMBERS])
{
	buffer_add_varint(out, item);
	buffer_add_varint(out, node->guid);
	for (size_t i = 0; i < ITEM_NUMBERS; i++)
		buffer_add_varint(out, numbers[i]);
}

static void save_node(const struct node *node, struct buffer *out)
{
	add_item(out, ITEM_NODE, node,
		 (uint64_t[ITEM_NUMBERS]){ node->port_guid, node->lid, node->type,
					   node->port_count });
	buffer_add(out, node->name, strlen(node->name) + 1);
	for (unsigned port = 0; port < node->port_slots; port++) {
		const struct node *peer = node_peer(node, port);
		const struct node_port *own = &node->ports[port];

		if (own->guid)
			add_item(out, ITEM_END_PORT, node,
				 (uint64_t[ITEM_NUMBERS]){ port, own->guid, own->lid, own->lmc });
		if (peer && peer->guid && peer->index <= node->index)
			add_item(out, ITEM_CABLE, node,
				 (uint64_t[ITEM_NUMBERS]){ port, peer->guid,
							   node_peer_port(node, port) });
	}
}

static void save_table(const struct table *table, enum item item, struct buffer *out)
{
	TABLE_FOREACH(const struct node_entry, entry, table) {
		const struct node *node = node_resolve(entry->node);
		/* The LIDs for any origin are set again along with the others. */
		const bool is_implied = item == ITEM_LID ?
						!entry->entry.key.second :
						entry->entry.key.first == node->port_guid;

		if (node->guid && !is_implied)
			add_item(out, item, node,
				 (uint64_t[ITEM_NUMBERS]){ entry->entry.key.first,
							   entry->entry.key.second });
	}
}

void fabric_save(const struct fabric *fabric, struct buffer *out)
{
	for (uint32_t i = 0; i < fabric->node_count; i++)
		if (fabric->nodes[i]->guid)
			save_node(fabric->nodes[i], out);
	save_table(&fabric->by_port_guid, ITEM_PORT_GUID, out);
	save_table(&fabric->by_lid, ITEM_LID, out);
}

static void load_node(struct fabric *fabric, uint64_t guid, const uint64_t numbers[ITEM_NUMBERS],
		      const char *name)
{
	struct node *node = fabric_identify(fabric, nullptr, guid, numbers[0]);

	fabric->revision += node->type == NODE_UNKNOWN;
	node->lid = (uint16_t)numbers[1] ?: node->lid;
	node->type = numbers[2] <= NODE_ROUTER ? (uint8_t)numbers[2] : NODE_UNKNOWN;
	node->port_count = (uint8_t)numbers[3];
	if (*name)
		node_describe(node, name, strlen(name));
}

void fabric_load(struct fabric *fabric, struct span bytes)
{
	for (uint64_t item; (item = span_varint(&bytes));) {
		const uint64_t guid = span_varint(&bytes);
		uint64_t numbers[ITEM_NUMBERS];

		for (size_t i = 0; i < ITEM_NUMBERS; i++)
			numbers[i] = span_varint(&bytes);

		const char *name = item == ITEM_NODE ? span_string(&bytes) : "";

		if (bytes.overrun || !guid)
			return;

		struct node *node = fabric_identify(fabric, nullptr, guid,
						    item == ITEM_PORT_GUID ? numbers[0] : 0);

		fabric->has_cables |= item == ITEM_CABLE;
		if (item == ITEM_NODE)
			load_node(fabric, guid, numbers, name);
		else if (item == ITEM_CABLE && numbers[1])
			fabric_link(node, (uint8_t)numbers[0],
				    fabric_identify(fabric, nullptr, numbers[1], 0),
				    (uint8_t)numbers[2]);
		else if (item == ITEM_LID)
			fabric_set_lid(fabric, numbers[1], (uint16_t)numbers[0], node);
		else if (item == ITEM_END_PORT)
			fabric_set_end_port(fabric, node, (uint8_t)numbers[0], numbers[1],
					    (uint16_t)numbers[2], numbers[3] & 7);
	}
}
