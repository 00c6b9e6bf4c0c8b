// SPDX-License-Identifier: BSD-2-Clause
#include "qos/subnet.h"

#include <byteswap.h>
#include <stdlib.h>

#include "base/hash.h"
#include "mad/mad.h"
#include "qos/ranges.h"

/* Keyed by a description's hash, and zero; or, if the node's GUID is not known, the port's number.
 */
struct name_entry {
	struct table_entry entry;
	const struct port *port;
	bool is_ambiguous;
};

static void add_ports_of(struct subnet *subnet, const struct node *node)
{
	const size_t before = subnet->ports.count;
	const unsigned slots =
		node->type == NODE_SWITCH ? MIN(node->port_slots, 1) : node->port_slots;

	for (unsigned i = 0; i < slots; i++)
		if (node->ports[i].guid)
			LIST_ADD(subnet->ports,
				 (struct port){ node->ports[i].guid, node, 0, node->ports[i].lid,
						(uint8_t)i, node->type });
	/* A log, or a snapshot in an older recording, gives one port and not its number. */
	if (subnet->ports.count == before && node->port_guid)
		LIST_ADD(subnet->ports,
			 (struct port){ node->port_guid, node, 0, node->lid,
					node->type != NODE_SWITCH && node->port_count == 1,
					node->type });
}

static void index_port(struct subnet *subnet, struct port *port)
{
	const struct node *node = port->node;
	const unsigned lmc = port->number < node->port_slots ? node->ports[port->number].lmc : 0;

	port->index = (uint32_t)(port - subnet->ports.items);
	subnet->guids[port->index] = port->guid;
	for (unsigned lid = port->lid; lid && lid < MIN(port->lid + (1U << lmc), LID_UNICAST_END);
	     lid++)
		subnet->by_lid[lid] = port->index + 1;
}

/* A list may have a node twice. */
static void sort_ports(struct subnet *subnet)
{
	struct port *kept = subnet->ports.items;

	if (!subnet->ports.count)
		return;
	qsort(kept, subnet->ports.count, sizeof(*kept), compare_numbers);
	FOREACH_ENTRY(port, subnet->ports)
		if (port->guid != kept->guid)
			*++kept = *port;
	subnet->ports.count = (size_t)(kept - subnet->ports.items) + 1;
}

static void list_ports(struct subnet *subnet, const struct fabric *fabric)
{
	for (uint32_t i = 0; i < fabric->node_count; i++)
		if (!fabric->nodes[i]->same_as)
			add_ports_of(subnet, fabric->nodes[i]);
	sort_ports(subnet);
	subnet->guids = must_allocate(subnet->ports.count, sizeof(*subnet->guids));
	subnet->by_lid = must_allocate(LID_UNICAST_END, sizeof(*subnet->by_lid));
	FOREACH_ENTRY(port, subnet->ports)
		index_port(subnet, port);
}

const struct port *subnet_port(const struct subnet *subnet, uint64_t guid)
{
	const size_t count = count_up_to(subnet->guids, subnet->ports.count, guid);

	return count && subnet->guids[count - 1] == guid ? &subnet->ports.items[count - 1] :
							   nullptr;
}

const struct port *subnet_port_at(const struct subnet *subnet, uint16_t lid)
{
	return lid < LID_UNICAST_END && subnet->by_lid[lid] ?
		       &subnet->ports.items[subnet->by_lid[lid] - 1] :
		       nullptr;
}

static bool enrols(const struct subnet *subnet, const struct enrolment *enrolment,
		   const struct port *port)
{
	return enrolment->types >> port->type & 1 || enrolment->guid == port->guid ||
	       (enrolment->is_self && port == subnet->sm);
}

static void enrol(struct subnet *subnet, size_t partition, const struct port *port, bool is_full)
{
	uint64_t *keys = subnet_keys(subnet, port), *full = keys + subnet->words;

	subnet->members[partition] += !bit_is_set(keys, partition);
	subnet->full_members[partition] += is_full - bit_is_set(full, partition);
	bit_assign(keys, partition, true);
	bit_assign(full, partition, is_full);
}

/* Backwards, so that a file which repeats ALL costs no more than one that does not. */
static void enrol_all(struct subnet *subnet, size_t index)
{
	const struct partition *partition = &subnet->partitions->list.items[index];
	unsigned types_done = 0;

	for (size_t i = partition->enrolments.count; i--;) {
		const struct enrolment *enrolment = &partition->enrolments.items[i];
		const struct port *port =
			enrolment->is_self ? subnet->sm : subnet_port(subnet, enrolment->guid);
		size_t count = port != nullptr;

		if (enrolment->types & ~types_done) {
			port = subnet->ports.items;
			count = subnet->ports.count;
		}
		types_done |= enrolment->types;
		for (; count--; port++)
			if (enrols(subnet, enrolment, port) &&
			    !bit_is_set(subnet_keys(subnet, port), index))
				enrol(subnet, index, port, enrolment->is_full);
	}
}

void subnet_start(struct subnet *subnet, const struct fabric *fabric,
		  const struct partitions *partitions, uint64_t sm_guid, uint16_t sm_lid)
{
	const size_t count = partitions->list.count;

	*subnet = (struct subnet){ .partitions = partitions,
				   .is_complete = fabric->has_cables,
				   .words = bit_words(count) };
	list_ports(subnet, fabric);
	subnet->sm = subnet_port(subnet, sm_guid) ?: subnet_port_at(subnet, sm_lid);
	subnet->keys = must_allocate(subnet->ports.count, subnet->words * 2 * sizeof(uint64_t));
	subnet->members = must_allocate(count, sizeof(uint32_t));
	subnet->full_members = must_allocate(count, sizeof(uint32_t));
	for (size_t i = 0; i < count; i++)
		enrol_all(subnet, i);
}

void subnet_release(struct subnet *subnet)
{
	free(subnet->ports.items);
	free(subnet->guids);
	free(subnet->by_lid);
	free(subnet->keys);
	free(subnet->members);
	free(subnet->full_members);
	table_clear(&subnet->names);
}

bool subnet_has_partition(const struct subnet *subnet, const struct partition *partition)
{
	return subnet->is_complete ? subnet->members[partition - subnet->partitions->list.items] :
				     partition->enrolments.count;
}

static int compare_with_partition(const void *pkey, const void *partition)
{
	return COMPARE(bswap_16(*(const uint16_t *)pkey),
		       bswap_16(((const struct partition *)partition)->pkey));
}

const struct partition *subnet_partition(const struct subnet *subnet, uint16_t pkey)
{
	const struct partition *found =
		bsearch(&pkey, subnet->partitions->list.items, subnet->partitions->list.count,
			sizeof(*found), compare_with_partition);

	return found && subnet_has_partition(subnet, found) ? found : nullptr;
}

const struct partition *subnet_partition_called(const struct subnet *subnet, const char *name)
{
	FOREACH_ENTRY(partition, subnet->partitions->list)
		if (!strcmp(partition->name, name) && subnet_has_partition(subnet, partition))
			return partition;
	return nullptr;
}

enum membership subnet_membership(const struct subnet *subnet, const struct port *port,
				  const struct partition *partition)
{
	const size_t index = (size_t)(partition - subnet->partitions->list.items);
	const uint64_t *keys = subnet_keys(subnet, port);

	return bit_is_set(keys, index) + bit_is_set(keys + subnet->words, index);
}

const struct enrolment *subnet_enrolment(const struct subnet *subnet, const struct port *port,
					 const struct partition *partition)
{
	for (size_t i = partition->enrolments.count; i--;)
		if (enrols(subnet, &partition->enrolments.items[i], port))
			return &partition->enrolments.items[i];
	return nullptr;
}

void subnet_want_name(struct subnet *subnet, const char *description)
{
	if (description && *description)
		table_obtain(&subnet->names, hash_text(description), 0, sizeof(struct name_entry));
}

/* Of nodes with one description, OpenSM takes the first by GUID in network order. */
static void offer(struct name_entry *entry, const struct port *port)
{
	const struct node *rival = entry->port ? entry->port->node : nullptr;

	entry->is_ambiguous |= rival && node_any_guid(rival) != node_any_guid(port->node) &&
			       (entry->entry.key.second || rival->guid);
	if (!rival || bswap_64(node_any_guid(port->node)) < bswap_64(node_any_guid(rival)))
		entry->port = port;
}

void subnet_find_names(struct subnet *subnet)
{
	if (!table_count(&subnet->names))
		return;
	FOREACH_ENTRY(port, subnet->ports) {
		const uint64_t hash = hash_text(node_own_name(port->node));
		struct name_entry *entry = table_find(&subnet->names, hash, 0);

		if (entry)
			offer(entry, port);
		/* ibnetdiscover -p does not say which ports are on one adapter. */
		if (entry && !port->node->guid && port->number)
			offer(table_obtain(&subnet->names, hash, port->number, sizeof(*entry)),
			      port);
	}
}

struct named_port subnet_port_called(const struct subnet *subnet, const char *description,
				     uint32_t number)
{
	const uint64_t hash = hash_text(description);
	const struct name_entry *entry =
		table_find(&subnet->names, hash, number) ?: table_find(&subnet->names, hash, 0);

	if (!entry || !entry->port)
		return (struct named_port){};

	const struct node *node = entry->port->node;
	struct named_port found = { node, .is_ambiguous = entry->is_ambiguous };

	/* Every port of a switch has the GUID of port 0. */
	if (node->type == NODE_SWITCH ? number <= node->port_count : number == entry->port->number)
		found.port = entry->port;
	else if (number < node->port_slots)
		found.port = subnet_port(subnet, node->ports[number].guid);
	return found;
}

void port_add_name(struct buffer *out, const struct port *port)
{
	if (port->node && port->node->name[0]) {
		buffer_add_text(out, port->node->name);
		if (port->number) {
			buffer_add_text(out, "/P");
			buffer_add_decimal(out, port->number);
		}
	} else if (port->guid) {
		buffer_add_hex(out, port->guid, 16);
	} else {
		buffer_printf(out, "lid %u", port->lid);
	}
}
