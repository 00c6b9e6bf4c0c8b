/* SPDX-License-Identifier: BSD-2-Clause */
/* A hash table of entries that begin with a struct table_entry. It iterates in order of insertion.
 */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct table_key {
	uint64_t first;
	uint64_t second;
};

struct table_entry {
	struct table_key key;
	struct table_entry *previous, *next;
};

struct table {
	struct table_slot *slots;
	unsigned slot_bits;
	size_t count;
	struct table_entry *head, *tail;
	struct table_entry *last_obtained; /* most lookups are for the same key as the one before */
};

void *table_find(const struct table *table, uint64_t first, uint64_t second);
/* The entry with this key; a new one is `size` zeroed bytes. */
void *table_obtain(struct table *table, uint64_t first, uint64_t second, size_t size);
/* These two free the entries. An empty table holds no memory. */
void table_remove(struct table *table, void *entry);
void table_clear(struct table *table);

static inline size_t table_count(const struct table *table)
{
	return table->count;
}

#define TABLE_FOREACH(type, item, table)                                                           \
	for (type *item = (type *)(table)->head; item;                                             \
	     item = (type *)((const struct table_entry *)item)->next)

#endif
