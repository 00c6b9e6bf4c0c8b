/* SPDX-License-Identifier: BSD-2-Clause */
/* Appends the variable fields of a record to its payload. */
#ifndef TRACE_PAYLOAD_H
#define TRACE_PAYLOAD_H

#include <stdint.h>

#include "base/bytes.h"
#include "base/sanitizers.h"
#include "store/format.h"

/* The sanitizers would take the read past a string's end for a fault. */
#if defined(__x86_64__) && !SANITIZES_ADDRESSES && !SANITIZES_THREADS
#include <emmintrin.h>
#define COPIES_TEXT_IN_BLOCKS
#endif

/*
 * Appends the bytes to a payload of `size` bytes, as far as they fit, and stores their length at
 * `field`. Returns the new size.
 */
static inline size_t payload_add(uint8_t *payload, size_t size, void *field, const void *data,
				 size_t length)
{
	const size_t kept = MIN(length, MTR_RECORD_MAX - size);

	memcpy(payload + size, data, kept);
	store_le32(field, (uint32_t)kept | (kept < length ? MTR_LENGTH_CUT : 0));
	return size + kept;
}

/* The same for text, of which at most `limit` bytes are read. */
static inline size_t payload_add_text(uint8_t *payload, size_t size, void *field, const char *text,
				      size_t limit)
{
	return payload_add(payload, size, field, text, strnlen(text, limit));
}

/*
 * Copies terminated text in blocks, and returns its length; or -1 if it must be done as above.
 * Two calls of the C library would cost more than the rest of the record. Like those, it reads
 * past the end, but never into another page.
 */
[[gnu::always_inline]] static inline ptrdiff_t copy_text_quickly(uint8_t *to, size_t room,
								 const char *text)
{
#ifdef COPIES_TEXT_IN_BLOCKS
	for (size_t done = 0; done + 16 <= room && ((uintptr_t)text + done) % 4096 <= 4096 - 16;
	     done += 16) {
		const __m128i block = _mm_loadu_si128((const __m128i *)(text + done));
		const unsigned ends =
			(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_setzero_si128()));

		_mm_storeu_si128((__m128i *)(to + done), block);
		if (__builtin_expect(ends, 1))
			return (ptrdiff_t)(done + (unsigned)__builtin_ctz(ends));
	}
#endif
	(void)to, (void)room, (void)text;
	return -1;
}

#endif
