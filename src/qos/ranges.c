// SPDX-License-Identifier: BSD-2-Clause
#include "qos/ranges.h"

#include <stdlib.h>

enum {
	RANGES_SHOWN = 4
};

void ranges_release(struct ranges *set)
{
	free(set->items);
	*set = (struct ranges){};
}

void ranges_add(struct ranges *set, struct range range)
{
	LIST_ADD(*set, range);
}

void ranges_add_all(struct ranges *set, const struct ranges *more)
{
	FOREACH_ENTRY(range, *more)
		ranges_add(set, *range);
}

int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void ranges_tidy(struct ranges *set)
{
	struct range *kept = set->items;

	if (!set->count)
		return;
	qsort(set->items, set->count, sizeof(*set->items), compare_numbers);
	FOREACH_ENTRY(range, *set) {
		if (range->first > kept->last && range->first - 1 > kept->last)
			*++kept = *range;
		else
			kept->last = MAX(kept->last, range->last);
	}
	set->count = (size_t)(kept - set->items) + 1;
}

bool ranges_overlap(const struct ranges *a, const struct ranges *b)
{
	for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
		if (a->items[i].last < b->items[j].first)
			i++;
		else if (b->items[j].last < a->items[i].first)
			j++;
		else
			return true;
	}
	return false;
}

bool ranges_cover(const struct ranges *outer, const struct ranges *inner)
{
	FOREACH_ENTRY(range, *inner) {
		const struct range *around = ranges_find(outer, range->first);

		if (!around || around->last < range->last)
			return false;
	}
	return true;
}

void ranges_split(const struct ranges *set, const struct ranges *other, struct ranges *shared,
		  struct ranges *rest)
{
	size_t next = 0;

	*shared = *rest = (struct ranges){};
	FOREACH_ENTRY(range, *set) {
		for (struct range part = *range;; part.first = part.last + 1) {
			while (next < other->count && other->items[next].last < part.first)
				next++;

			const struct range *near =
				next < other->count ? &other->items[next] : nullptr;
			const bool is_shared = near && near->first <= part.first;

			part.last = range->last;
			if (near)
				part.last =
					MIN(part.last, is_shared ? near->last : near->first - 1);
			ranges_add(is_shared ? shared : rest, part);
			if (part.last == range->last)
				break;
		}
	}
}

static void add_number(struct buffer *out, uint64_t value, bool in_hex)
{
	if (in_hex)
		buffer_add_hex(out, value, 1);
	else
		buffer_add_decimal(out, value);
}

void range_add_text(struct buffer *out, struct range range, bool in_hex)
{
	add_number(out, range.first, in_hex);
	if (range.last != range.first) {
		buffer_add_char(out, '-');
		add_number(out, range.last, in_hex);
	}
}

void ranges_add_text(struct buffer *out, const struct ranges *set, bool in_hex)
{
	for (size_t i = 0; i < MIN(set->count, RANGES_SHOWN); i++) {
		buffer_add_text(out, i ? ", " : "");
		range_add_text(out, set->items[i], in_hex);
	}
	if (set->count > RANGES_SHOWN)
		buffer_printf(out, " and %zu more", set->count - RANGES_SHOWN);
}
