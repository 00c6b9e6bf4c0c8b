// SPDX-License-Identifier: BSD-2-Clause
#include "output/nodes.h"

#include "output/json.h"

/* Most names need no escaping, and each line of `show` has several. */
static bool add_if_plain(struct buffer *out, const struct node *node)
{
	char *to = buffer_room(out, sizeof(node->name));
	size_t size = 0;

	if (!to)
		return false;
	while (node->name[size] >= ' ' && node->name[size] < 0x7f)
		size++;
	if (!size || node->name[size])
		return false;
	memcpy(to, node->name, NODE_NAME_SIZE);
	out->size += size;
	return true;
}

void add_node_name(struct buffer *out, const struct node *node)
{
	const size_t start = out->size;

	if (add_if_plain(out, node))
		return;
	node_add_name(node, out);
	escape_from(out, start, ESCAPE_LINE);
}

void json_node_identity(struct buffer *out, const struct node *node)
{
	if (node && node_is_identified(node))
		json_identifier(out, "guid", node_any_guid(node));
	else
		json_null(out, "guid");
	json_string(out, "name", node && node->name[0] ? node->name : nullptr);
}

void json_node(struct buffer *out, const struct node *node)
{
	json_node_identity(out, node);
	json_if_known(out, "lid", node && node->lid ? node->lid : -1);
}
