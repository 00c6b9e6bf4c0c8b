// SPDX-License-Identifier: BSD-2-Clause
#include "fabric/learn.h"

#include "fabric/forwarding.h"
#include "mad/walk.h"

/* Byte offsets within the attributes (IBA 14.2.5, 15.2.5). */
enum {
	NODE_INFO_TYPE = 2,
	NODE_INFO_PORTS = 3,
	NODE_INFO_GUID = 12,
	NODE_INFO_PORT_GUID = 20,
	NODE_INFO_LOCAL_PORT = 36,
	PORT_INFO_LID = 16,
	PORT_INFO_SM_LID = 18,
	PORT_INFO_LOCAL_PORT = 28,
	PORT_INFO_STATE = 32,
	PORT_INFO_LMC = 34,
	PORT_STATE_DOWN = 1,
	NODE_RECORD_INFO = 4,
	NODE_RECORD_DESCRIPTION = 44,
	NODE_RECORD_SIZE = 108,
};

static struct node *identify(struct fabric *fabric, struct node *seen, const uint8_t *info)
{
	const uint64_t guid = load_be64(info + NODE_INFO_GUID);

	if (!guid)
		return nullptr;

	struct node *node =
		fabric_identify(fabric, seen, guid, load_be64(info + NODE_INFO_PORT_GUID));

	node->type = info[NODE_INFO_TYPE] <= NODE_ROUTER ? info[NODE_INFO_TYPE] : NODE_UNKNOWN;
	node->port_count = info[NODE_INFO_PORTS];
	fabric_set_end_port(fabric, node, info[NODE_INFO_LOCAL_PORT],
			    load_be64(info + NODE_INFO_PORT_GUID), 0, 0);
	return node;
}

static void describe(struct fabric *fabric, struct node *node, const uint8_t *text)
{
	fabric->revision += strncmp(node_own_name(node), (const char *)text, NODE_NAME_SIZE) != 0;
	node_describe(node, text, NODE_NAME_SIZE);
}

static void learn_node_info(struct fabric *fabric, const struct destination *to, struct node *seen,
			    const uint8_t *info)
{
	struct node *node = identify(fabric, seen, info);

	fabric->has_cables |= node && to->hop_count;
	if (node && to->hop_count)
		fabric_link(fabric_follow(fabric, to->origin, to->ports, to->hop_count - 1U),
			    to->ports[to->hop_count - 1], node, info[NODE_INFO_LOCAL_PORT]);
	else if (node && to->lid && node != seen)
		fabric_set_lids(fabric, to->origin, node, to->lid, 0);
}

static void learn_port_info(struct fabric *fabric, uint64_t origin, struct node *node, uint8_t port,
			    const uint8_t *info)
{
	const bool is_down = (info[PORT_INFO_STATE] & 0xf) == PORT_STATE_DOWN;

	if (node->type == NODE_SWITCH && port) {
		struct node_port *known = node_port(node, port);

		known->changes += known->is_down != is_down;
		known->is_down = is_down;
	} else if (node->type != NODE_UNKNOWN || !port) {
		fabric_set_lids(fabric, origin, node, load_be16(info + PORT_INFO_LID),
				info[PORT_INFO_LMC] & 7);
		fabric->sm_lid = load_be16(info + PORT_INFO_SM_LID) ?: fabric->sm_lid;
		if (node->type != NODE_UNKNOWN)
			fabric_set_end_port(fabric, node, port ?: info[PORT_INFO_LOCAL_PORT], 0,
					    load_be16(info + PORT_INFO_LID),
					    info[PORT_INFO_LMC] & 7);
	}
}

static void learn_from_smp(struct fabric *fabric, const struct destination *to, struct node *node,
			   const uint8_t *reply)
{
	const uint8_t *data = reply + SMP_DATA;
	const uint32_t modifier = mad_modifier(reply);

	switch (mad_attribute(reply)) {
	case SMP_NODE_INFO:
		learn_node_info(fabric, to, node, data);
		break;
	case SMP_NODE_DESCRIPTION:
		describe(fabric, node, data);
		break;
	case SMP_PORT_INFO:
		learn_port_info(fabric, to->origin, node, (uint8_t)modifier, data);
		break;
	case SMP_LINEAR_FORWARDING:
		if (!fabric->ignores_forwarding)
			forwarding_set_block(&node->forwarding, modifier, data,
					     &fabric->forwarding_bytes);
		break;
	default:
		break;
	}
}

static void learn_node_records(struct fabric *fabric, uint64_t origin, const uint8_t *reply,
			       size_t size)
{
	const struct mad_records records = mad_find_records(reply, size);

	for (size_t i = 0; i < records.count; i++) {
		const ptrdiff_t at = records.first + (ptrdiff_t)(i * records.stride);
		const bool whole = at >= SA_DATA && (size_t)at + NODE_RECORD_SIZE <= size;
		struct node *node =
			whole ? identify(fabric, nullptr, reply + at + NODE_RECORD_INFO) : nullptr;

		if (node) {
			describe(fabric, node, reply + at + NODE_RECORD_DESCRIPTION);
			fabric_set_end_port(fabric, node,
					    reply[at + NODE_RECORD_INFO + NODE_INFO_LOCAL_PORT], 0,
					    load_be16(reply + at), 0);
			fabric_set_lids(fabric, origin, node, load_be16(reply + at), 0);
		}
	}
}

void fabric_learn(struct fabric *fabric, const struct destination *destination,
		  const uint8_t *reply, size_t size)
{
	if (size < SA_DATA || !mad_is_infiniband(reply) || mad_status(reply))
		return;
	if (mad_class(reply) == CLASS_SA && mad_attribute(reply) == SA_NODE_RECORD)
		learn_node_records(fabric, destination->origin, reply, size);

	struct node *node = mad_is_smp(reply) && size >= SMP_DATA + SMP_DATA_SIZE ?
				    destination_node(fabric, destination) :
				    nullptr;

	if (node)
		learn_from_smp(fabric, destination, node, reply);
}
