/* SPDX-License-Identifier: BSD-2-Clause */
/* Sets of numbers, kept as ranges. */
#ifndef QOS_RANGES_H
#define QOS_RANGES_H

#include "base/buffer.h"
#include "qos/list.h"

struct range {
	uint64_t first, last;
};

/* In order, and apart from each other, once ranges_tidy() has run. */
struct ranges {
	struct range *items;
	size_t count;
};

void ranges_release(struct ranges *set);

/* These two leave the set untidy. */
void ranges_add(struct ranges *set, struct range range);
void ranges_add_all(struct ranges *set, const struct ranges *more);
void ranges_tidy(struct ranges *set);

static inline bool range_holds(struct range range, uint64_t value)
{
	return value >= range.first && value <= range.last;
}

/* The range that holds the value, or null. It has no branch to mispredict. */
static inline const struct range *ranges_find(const struct ranges *set, uint64_t value)
{
	const struct range *at = set->items;

	for (size_t count = set->count; count > 1; count -= count / 2)
		at += at[count / 2].first <= value ? count / 2 : 0;
	return set->count && range_holds(*at, value) ? at : nullptr;
}

bool ranges_overlap(const struct ranges *a, const struct ranges *b);
bool ranges_cover(const struct ranges *outer, const struct ranges *inner);

/* Makes two new sets: what `set` shares with `other`, and the rest of it. */
void ranges_split(const struct ranges *set, const struct ranges *other, struct ranges *shared,
		  struct ranges *rest);

/* As "7-9", or "0x10-0x1f". */
void range_add_text(struct buffer *out, struct range range, bool in_hex);
/* The first few, with commas. */
void ranges_add_text(struct buffer *out, const struct ranges *set, bool in_hex);

/* How many of these numbers, which are in order, are at most `value`. */
static inline size_t count_up_to(const uint64_t *numbers, size_t count, uint64_t value)
{
	size_t at = 0;

	for (size_t left = count; left > 1; left -= left / 2)
		at += numbers[at + left / 2] <= value ? left / 2 : 0;
	return at + (count && numbers[at] <= value);
}

/* For qsort(), of anything that begins with a uint64_t. */
int compare_numbers(const void *a, const void *b);

#endif
