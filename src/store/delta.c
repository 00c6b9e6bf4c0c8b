// SPDX-License-Identifier: BSD-2-Clause
#include "store/delta.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define CHANGED(unchanged) (~(unchanged) & 0xffU)
#define FIRST(unchanged) (__builtin_ctz(CHANGED(unchanged) | 0x100) % 8)
#define COUNT(unchanged) (31 - __builtin_clz(CHANGED(unchanged) << 1 | 1) - FIRST(unchanged))
#define PLAN(n) { COUNT(n) * 8 + FIRST(n), FIRST(n) * 8, COUNT(n), 0 }
#define PLANS_4(n) PLAN(n), PLAN((n) + 1), PLAN((n) + 2), PLAN((n) + 3)
#define PLANS_16(n) PLANS_4(n), PLANS_4((n) + 4), PLANS_4((n) + 8), PLANS_4((n) + 12)
#define PLANS_64(n) PLANS_16(n), PLANS_16((n) + 16), PLANS_16((n) + 32), PLANS_16((n) + 48)

/* By the mask of a word's unchanged bytes. A table, because which words change is not predictable.
 */
static const struct plan {
	uint8_t control, shift, count, unused;
} plans[256] = { PLANS_64(0), PLANS_64(64), PLANS_64(128), PLANS_64(192) };

static inline uint8_t *put(uint64_t difference, size_t unchanged, uint8_t *control, uint8_t *deltas)
{
	const struct plan *plan = &plans[unchanged];

	*control = plan->control;
	store_le64(deltas, difference >> plan->shift);
	return deltas + plan->count;
}

static inline uint8_t *encode_word(const uint8_t *word, size_t distance, uint8_t *control,
				   uint8_t *deltas)
{
	byte_lanes before, now;

	memcpy(&before, word - distance, 8);
	memcpy(&now, word, 8);

	const byte_lanes difference = now - before, same = (byte_lanes)(now == before);

	/* The product gathers one bit of each byte in the top byte. */
	return put(load_le64(&difference),
		   (load_le64(&same) & 0x8040201008040201U) * 0x0101010101010101U >> 56, control,
		   deltas);
}

#ifdef __x86_64__
/* Eight words at a time, where one instruction gathers the kept bytes. */
[[gnu::target("avx512f,avx512bw,avx512cd,avx512vbmi2,popcnt")]] static uint8_t *
encode_eights(const uint8_t *words, size_t count, size_t distance, uint8_t *control,
	      uint8_t *deltas)
{
	const __m512i ones = _mm512_set1_epi64(-1), whole_bytes = _mm512_set1_epi64(56);

	for (size_t i = 0; i < count; i += 8) {
		const __m512i difference =
			_mm512_sub_epi8(_mm512_loadu_si512(words + i * 8),
					_mm512_loadu_si512(words + i * 8 - distance));
		const __mmask8 changed = _mm512_test_epi64_mask(difference, difference);
		const __m512i lowest_bit =
			difference & _mm512_sub_epi64(_mm512_setzero_si512(), difference);
		/* The bits that are dropped below and above, in whole bytes. */
		const __m512i below = ~_mm512_lzcnt_epi64(lowest_bit) & whole_bytes;
		const __m512i above = _mm512_lzcnt_epi64(difference) & whole_bytes;
		const __mmask64 kept =
			_mm512_movepi8_mask(_mm512_maskz_sllv_epi64(changed, ones, below) &
					    _mm512_srlv_epi64(ones, above));

		_mm_storel_epi64((__m128i *)(control + i),
				 _mm512_maskz_cvtepi64_epi8(changed, _mm512_set1_epi64(64) - above -
									     below + (below >> 3)));
		_mm512_storeu_si512(deltas, _mm512_maskz_compress_epi8(kept, difference));
		deltas += __builtin_popcountll(kept);
	}
	return deltas;
}
#endif

uint8_t *delta_encode(const uint8_t *words, size_t count, size_t distance, uint8_t *control,
		      uint8_t *deltas)
{
	size_t i = 0;

#ifdef __x86_64__
	if (count >= 8 && __builtin_cpu_supports("avx512vbmi2")) {
		i = count / 8 * 8;
		deltas = encode_eights(words, i, distance, control, deltas);
	}
	for (; i + 2 <= count; i += 2) {
		const __m128i difference =
			_mm_sub_epi8(_mm_loadu_si128((const __m128i *)(words + i * 8)),
				     _mm_loadu_si128((const __m128i *)(words + i * 8 - distance)));
		const unsigned unchanged = (unsigned)_mm_movemask_epi8(
			_mm_cmpeq_epi8(difference, _mm_setzero_si128()));

		deltas = put((uint64_t)_mm_cvtsi128_si64(difference), unchanged & 0xff, control + i,
			     deltas);
		deltas =
			put((uint64_t)_mm_cvtsi128_si64(_mm_unpackhi_epi64(difference, difference)),
			    unchanged >> 8, control + i + 1, deltas);
	}
#endif
	for (; i < count; i++)
		deltas = encode_word(words + i * 8, distance, control + i, deltas);
	return deltas;
}
