/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A word of an entry is stored as its difference, byte by byte, from the same word of the site's
 * previous entry. That suits counters and pointers of either byte order, and needs no schema.
 * One control byte says which bytes of the difference are kept: 8 * count + the first's position.
 */
#ifndef STORE_DELTA_H
#define STORE_DELTA_H

#include "base/bytes.h"

typedef uint8_t byte_lanes __attribute__((vector_size(8)));

/* Writes up to 8 bytes past *deltas. Returns the control byte. */
static inline uint8_t delta_encode(uint8_t *previous, const uint8_t *word, uint8_t **deltas)
{
	byte_lanes before, now;

	memcpy(&before, previous, 8);
	memcpy(&now, word, 8);
	memcpy(previous, &now, 8);
	now -= before;

	const uint64_t difference = load_le64(&now);

	if (!difference)
		return 0;

	const unsigned first = (unsigned)__builtin_ctzll(difference) / 8;
	const unsigned count = 8 - (unsigned)__builtin_clzll(difference) / 8 - first;

	store_le64(*deltas, difference >> first * 8);
	*deltas += count;
	return (uint8_t)(count * 8 + first);
}

/* For a control byte that is not zero. Reads 8 bytes, and returns how many of them it used. */
static inline unsigned delta_decode(uint8_t *word, uint8_t control, const uint8_t *deltas)
{
	const unsigned count = ((control / 8U - 1) & 7) + 1;
	byte_lanes value, difference;

	store_le64(&difference, (load_le64(deltas) & UINT64_MAX >> (64 - count * 8))
					<< control % 8 * 8);
	memcpy(&value, word, 8);
	value += difference;
	memcpy(word, &value, 8);
	return count;
}

#endif
