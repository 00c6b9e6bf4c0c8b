// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/ledger.h"

#include <stdlib.h>

#include "base/fail.h"

enum {
	/* Eight topics for each node of a full subnet. A ledger of two topics cannot reach it. */
	ROWS_MAX = 2 * FABRIC_NODES_MAX
};

static uint64_t key_of(const struct node *node)
{
	return node ? node->index : UINT64_MAX;
}

struct ledger_row *ledger_find(const struct ledger *ledger, const struct node *node, uint64_t topic)
{
	return table_find(&ledger->table, key_of(node), topic);
}

struct ledger_row *ledger_add(struct ledger *ledger, struct node *node, uint64_t topic,
			      int64_t time, uint64_t count)
{
	struct ledger_row *row = ledger_find(ledger, node, topic);

	if (!row && table_count(&ledger->table) >= ROWS_MAX)
		row = &ledger->overflow;
	if (!row) {
		row = table_obtain(&ledger->table, key_of(node), topic, sizeof(*row));
		row->node = node;
		row->topic = topic;
		row->first = row->last = time;
	}
	row->count += count;
	row->first = MIN(row->first, time);
	row->last = MAX(row->last, time);
	return row;
}

static void move_to_resolved_node(struct ledger *ledger, struct ledger_row *from)
{
	struct ledger_row *to =
		ledger_add(ledger, node_resolve(from->node), from->topic, from->first, from->count);

	if (to->count == from->count) {
		memcpy(to->details, from->details, sizeof(to->details));
		to->example = from->example;
		from->example = nullptr;
	}
	to->part += from->part;
	to->last = MAX(to->last, from->last);
	to->most = MAX(to->most, from->most);
}

static int compare_rows(const void *a, const void *b)
{
	const struct ledger_row *first = *(struct ledger_row *const *)a,
				*second = *(struct ledger_row *const *)b;

	return COMPARE(second->count, first->count)				?:
		       COMPARE(first->entry.key.first, second->entry.key.first) ?:
		       COMPARE(first->topic, second->topic);
}

void ledger_close(struct ledger *ledger)
{
	TABLE_FOREACH(struct ledger_row, row, &ledger->table)
		if (row->node && row->node->same_as)
			move_to_resolved_node(ledger, row);
	ledger->rows = must_allocate(table_count(&ledger->table), sizeof(struct ledger_row *));
	TABLE_FOREACH(struct ledger_row, row, &ledger->table)
		if (!row->node || !row->node->same_as)
			ledger->rows[ledger->count++] = row;
	qsort(ledger->rows, ledger->count, sizeof(struct ledger_row *), compare_rows);
}

void ledger_release(struct ledger *ledger)
{
	TABLE_FOREACH(struct ledger_row, row, &ledger->table)
		free(row->example);
	free(ledger->overflow.example);
	table_clear(&ledger->table);
	free(ledger->rows);
	*ledger = (struct ledger){};
}

struct finding *findings_add_about(struct findings *findings, enum finding_kind kind,
				   double severity, struct node *node, const char *stranger)
{
	struct finding *finding = findings_add(findings, kind, severity);

	if (node && node_can_be_named(node)) {
		finding_add_suspect(finding, (struct suspect){ .node = node });
		finding_name_suspects(finding);
	} else {
		buffer_add_text(&finding->summary, stranger);
	}
	return finding;
}
