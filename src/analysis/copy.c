// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/copy.h"

#include <malloc.h>

#include "base/fail.h"

void *copy_entry(struct table *to, const void *entry, size_t size)
{
	const struct table_entry *from = entry;
	struct table_entry *copy = table_obtain(to, from->key.first, from->key.second, size);

	memcpy(copy + 1, from + 1, size - sizeof(*from));
	return copy;
}

struct table copy_table(const struct table *from, size_t entry_size)
{
	struct table to = {};

	TABLE_FOREACH(const struct table_entry, entry, from)
		copy_entry(&to, entry, entry_size);
	return to;
}

static void copy_row(struct ledger *to, const struct ledger_row *from)
{
	struct ledger_row *row = copy_entry(&to->table, from, sizeof(*row));
	const size_t size = malloc_usable_size(from->example);

	if (from->example)
		row->example = memcpy(must_allocate(1, size), from->example, size);
}

struct ledger copy_ledger(const struct ledger *from)
{
	struct ledger to = { .overflow.count = from->overflow.count };

	/* A closed one's table still has the rows that were joined to others. */
	if (from->rows) {
		FOREACH_ROW(row, from)
			copy_row(&to, row);
	} else {
		TABLE_FOREACH(const struct ledger_row, row, &from->table)
			copy_row(&to, row);
	}
	return to;
}
