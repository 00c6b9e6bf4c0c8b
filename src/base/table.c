// SPDX-License-Identifier: BSD-2-Clause
#include "base/table.h"

#include <stdlib.h>

#include "base/fail.h"
#include "base/hash.h"

enum {
	SLOT_BITS_FIRST = 3
};

/* With the hash beside it, no entry is touched but the one that is wanted. */
struct table_slot {
	uint64_t hash;
	struct table_entry *entry; /* null if the slot is free */
};

static uint64_t hash_key(uint64_t first, uint64_t second)
{
	/* Any node can choose a GUID or a TID, but cannot know where the program was loaded. */
	const uint64_t hash = hash_pair(first, second + (uintptr_t)hash_key);

	return hash_pair(hash ^ hash >> 32, 0);
}

static size_t slot_mask(const struct table *table)
{
	return ((size_t)1 << table->slot_bits) - 1;
}

static size_t home_of(const struct table *table, uint64_t hash)
{
	return hash >> (64 - table->slot_bits);
}

static bool has_key(const struct table_entry *entry, uint64_t first, uint64_t second)
{
	return entry->key.first == first && entry->key.second == second;
}

/* The key's slot, or the free one where it would go. */
static struct table_slot *slot_of(const struct table *table, uint64_t first, uint64_t second)
{
	const uint64_t hash = hash_key(first, second);

	for (size_t at = home_of(table, hash);; at = (at + 1) & slot_mask(table)) {
		struct table_slot *slot = &table->slots[at];

		if (!slot->entry || (slot->hash == hash && has_key(slot->entry, first, second)))
			return slot;
	}
}

void *table_find(const struct table *table, uint64_t first, uint64_t second)
{
	return table->count ? slot_of(table, first, second)->entry : nullptr;
}

static void place(struct table *table, struct table_slot slot)
{
	size_t at = home_of(table, slot.hash);

	while (table->slots[at].entry)
		at = (at + 1) & slot_mask(table);
	table->slots[at] = slot;
}

static void grow(struct table *table)
{
	const struct table before = *table;

	table->slot_bits = before.slots ? before.slot_bits + 1 : SLOT_BITS_FIRST;
	table->slots = must_allocate(slot_mask(table) + 1, sizeof(*table->slots));
	for (size_t i = 0; before.slots && i <= slot_mask(&before); i++)
		if (before.slots[i].entry)
			place(table, before.slots[i]);
	free(before.slots);
}

[[gnu::noinline]] static void *add_entry(struct table *table, uint64_t first, uint64_t second,
					 size_t size)
{
	struct table_entry *entry = must_allocate(1, size);

	if (table->count++ >= slot_mask(table) * 3 / 4)
		grow(table);
	place(table, (struct table_slot){ hash_key(first, second), entry });
	*entry = (struct table_entry){ .key = { first, second }, .previous = table->tail };
	*(table->tail ? &table->tail->next : &table->head) = entry;
	return table->tail = entry;
}

void *table_obtain(struct table *table, uint64_t first, uint64_t second, size_t size)
{
	struct table_entry *entry = table->last_obtained;

	if (entry && has_key(entry, first, second))
		return entry;
	entry = table_find(table, first, second);
	return table->last_obtained = entry ?: add_entry(table, first, second, size);
}

/* Whatever follows the gap may have passed over it, and so is placed again. */
static void free_slot(struct table *table, size_t at)
{
	table->slots[at].entry = nullptr;
	while (table->slots[at = (at + 1) & slot_mask(table)].entry) {
		const struct table_slot moved = table->slots[at];

		table->slots[at].entry = nullptr;
		place(table, moved);
	}
}

void table_remove(struct table *table, void *entry)
{
	const struct table_entry *removed = entry;
	const struct table_slot *slot = slot_of(table, removed->key.first, removed->key.second);

	free_slot(table, (size_t)(slot - table->slots));
	*(removed->previous ? &removed->previous->next : &table->head) = removed->next;
	*(removed->next ? &removed->next->previous : &table->tail) = removed->previous;
	table->last_obtained = nullptr;
	free(entry);
	if (!--table->count)
		table_clear(table);
}

void table_clear(struct table *table)
{
	for (struct table_entry *entry = table->head, *next; entry; entry = next) {
		next = entry->next;
		free(entry);
	}
	free(table->slots);
	*table = (struct table){};
}
