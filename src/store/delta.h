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

/*
 * Encodes `count` words, each against the one `distance` bytes before it. Writes a control byte for
 * each, and up to 8 bytes of deltas. Returns the end of those.
 */
uint8_t *delta_encode(const uint8_t *words, size_t count, size_t distance, uint8_t *control,
		      uint8_t *deltas);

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
