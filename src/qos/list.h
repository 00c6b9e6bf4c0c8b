/* SPDX-License-Identifier: BSD-2-Clause */
/* Arrays that grow, and rows of bits. */
#ifndef QOS_LIST_H
#define QOS_LIST_H

#include <stdint.h>

#include "base/fail.h"

#define LIST(type)                                                                                 \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count;                                                                      \
	}

/* Adds an item, and yields its address. Earlier items may move. */
#define LIST_ADD(list, ...)                                                                        \
	({                                                                                         \
		(list).items = must_make_room((list).items, (list).count, sizeof(*(list).items));  \
		(list).items[(list).count] = (__VA_ARGS__);                                        \
		&(list).items[(list).count++];                                                     \
	})

#define LIST_LAST(list) (&(list).items[(list).count - 1])

#define FOREACH_ENTRY(item, list)                                                                  \
	for (typeof(*(list).items) *item = (list).items;                                           \
	     item && item < (list).items + (list).count; item++)

static inline size_t bit_words(size_t bits)
{
	return howmany(bits, 64);
}

static inline bool bit_is_set(const uint64_t *row, size_t bit)
{
	return row[bit / 64] >> bit % 64 & 1;
}

static inline void bit_assign(uint64_t *row, size_t bit, bool value)
{
	row[bit / 64] = (row[bit / 64] & ~(1ULL << bit % 64)) | (uint64_t)value << bit % 64;
}

#endif
