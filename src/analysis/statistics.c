// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/statistics.h"

#include <stdlib.h>

#include "base/fail.h"

enum {
	/* A node that sends nonsense could otherwise make millions. The rest share a group a class.
	 */
	ATTRIBUTE_GROUPS_MAX = 2048,
	ATTRIBUTE_OTHER = 0xffff,
};

static struct group *group_of_node(struct groups *nodes, struct node *node)
{
	struct group *group = table_obtain(&nodes->table, node->index, 0, sizeof(*group));

	group->node = node;
	return group;
}

static struct group *group_of(struct groups *groups, uint16_t family, uint16_t attribute)
{
	struct group *group = table_obtain(&groups->table, family, attribute, sizeof(*group));

	group->family = family;
	group->attribute = attribute;
	return group;
}

/* A Report is the SA's own request. */
static void add_client(struct statistics *statistics, const struct placed_transaction *placed)
{
	const uint8_t method = mad_method(transaction_mad(placed->transaction));
	struct node *client = (method & 0x7f) == METHOD_REPORT ? nullptr : placed_requester(placed);

	if (client)
		tally_add(&group_of_node(&statistics->clients, client)->tally, placed->transaction);
}

void statistics_add(struct statistics *statistics, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	const uint8_t *mad = transaction_mad(transaction);
	const uint16_t family = transaction_group_family(transaction);
	struct groups *attributes = &statistics->attributes;
	const bool has_room = table_count(&attributes->table) < ATTRIBUTE_GROUPS_MAX ||
			      table_find(&attributes->table, family, mad_attribute(mad));

	statistics->mads += transaction->mads;
	tally_add(&group_of(attributes, family, has_room ? mad_attribute(mad) : ATTRIBUTE_OTHER)
			   ->tally,
		  transaction);
	if (placed->peer)
		tally_add(&group_of_node(&statistics->nodes, placed->peer)->tally, transaction);
	if (family == CLASS_SA)
		add_client(statistics, placed);
}

static void merge_nodes(struct groups *nodes, const struct groups *others)
{
	TABLE_FOREACH(const struct group, other, &others->table)
		tally_merge(&group_of_node(nodes, node_resolve(other->node))->tally, &other->tally);
}

void statistics_merge(struct statistics *statistics, const struct statistics *other)
{
	statistics->mads += other->mads;
	TABLE_FOREACH(const struct group, group, &other->attributes.table)
		tally_merge(
			&group_of(&statistics->attributes, group->family, group->attribute)->tally,
			&group->tally);
	merge_nodes(&statistics->nodes, &other->nodes);
	merge_nodes(&statistics->clients, &other->clients);
}

static int compare_groups(const void *a, const void *b)
{
	const struct group *first = *(const struct group *const *)a,
			   *second = *(const struct group *const *)b;

	return COMPARE(second->tally.lost_sends, first->tally.lost_sends)	      ?:
		       COMPARE(second->tally.transactions, first->tally.transactions) ?:
		       COMPARE(first->entry.key.first, second->entry.key.first)	      ?:
		       COMPARE(first->entry.key.second, second->entry.key.second);
}

static void sort(struct groups *groups)
{
	groups->sorted = must_allocate(table_count(&groups->table), sizeof(struct group *));
	TABLE_FOREACH(const struct group, group, &groups->table)
		if (!group->node || !group->node->same_as)
			groups->sorted[groups->count++] = group;
	qsort(groups->sorted, groups->count, sizeof(struct group *), compare_groups);
}

static void join_same_nodes(struct groups *nodes)
{
	TABLE_FOREACH(const struct group, group, &nodes->table)
		if (group->node->same_as)
			tally_merge(&group_of_node(nodes, node_resolve(group->node))->tally,
				    &group->tally);
}

void statistics_finish(struct statistics *statistics)
{
	TABLE_FOREACH(const struct group, group, &statistics->attributes.table) {
		tally_merge(&group_of(&statistics->classes, group->family & ~FAMILY_OMNI_PATH, 0)
				     ->tally,
			    &group->tally);
		tally_merge(&statistics->total, &group->tally);
	}
	join_same_nodes(&statistics->nodes);
	join_same_nodes(&statistics->clients);
	sort(&statistics->classes);
	sort(&statistics->attributes);
	sort(&statistics->nodes);
	sort(&statistics->clients);
}

static void release(struct groups *groups)
{
	table_clear(&groups->table);
	free(groups->sorted);
}

void statistics_release(struct statistics *statistics)
{
	release(&statistics->classes);
	release(&statistics->attributes);
	release(&statistics->nodes);
	release(&statistics->clients);
}
