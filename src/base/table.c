// SPDX-License-Identifier: BSD-2-Clause
#include "base/fail.h"
#include "base/hash.h"

#define uthash_fatal(message) fail_out_of_memory()
#include "base/table.h"

/* Shorter chains than uthash's own ten: each link is a cache miss. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 4U

static unsigned hash_key(const struct table_key *key)
{
	return (unsigned)(hash_pair(key->first ^ key->first >> 32, key->second) >> 32);
}

void *table_find(const struct table *table, uint64_t first, uint64_t second)
{
	const struct table_key key = { first, second };
	const unsigned hash = hash_key(&key);
	struct table_entry *entry;

	HASH_FIND_BYHASHVALUE(hh, table->head, &key, sizeof(key), hash, entry);
	return entry;
}

static __attribute__((noinline)) void *add_entry(struct table *table, uint64_t first,
						 uint64_t second, size_t size)
{
	struct table_entry *entry = must_allocate(1, size);

	entry->key = (struct table_key){ first, second };
	HASH_ADD_BYHASHVALUE(hh, table->head, key, sizeof(entry->key), hash_key(&entry->key),
			     entry);
	return entry;
}

void *table_obtain(struct table *table, uint64_t first, uint64_t second, size_t size)
{
	struct table_entry *entry = table->last_obtained;

	if (entry && entry->key.first == first && entry->key.second == second)
		return entry;
	entry = table_find(table, first, second);
	return table->last_obtained = entry ?: add_entry(table, first, second, size);
}

void table_remove(struct table *table, void *entry)
{
	struct table_entry *removed = entry;

	table->last_obtained = NULL;
	HASH_DELETE(hh, table->head, removed);
	free(removed);
}

void table_clear(struct table *table)
{
	struct table_entry *entry = table->head;

	table->last_obtained = NULL;
	HASH_CLEAR(hh, table->head);
	while (entry) {
		struct table_entry *next = entry->hh.next;

		free(entry);
		entry = next;
	}
}

size_t table_count(const struct table *table)
{
	return HASH_CNT(hh, table->head);
}
