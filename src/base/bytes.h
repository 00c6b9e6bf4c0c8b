/* SPDX-License-Identifier: BSD-2-Clause */
/* Integers in unaligned memory, in either byte order, and as varints. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define DEFINE_ACCESSORS(order, bits)                                                              \
	static inline uint##bits##_t load_##order##bits(const void *from)                          \
	{                                                                                          \
		uint##bits##_t value;                                                              \
		memcpy(&value, from, sizeof(value));                                               \
		return order##bits##toh(value);                                                    \
	}                                                                                          \
	static inline void store_##order##bits(void *to, uint##bits##_t value)                     \
	{                                                                                          \
		value = hto##order##bits(value);                                                   \
		memcpy(to, &value, sizeof(value));                                                 \
	}

DEFINE_ACCESSORS(be, 16)
DEFINE_ACCESSORS(be, 32)
DEFINE_ACCESSORS(be, 64)
DEFINE_ACCESSORS(le, 16)
DEFINE_ACCESSORS(le, 32)
DEFINE_ACCESSORS(le, 64)

enum {
	VARINT_MAX = 10
};

static inline uint8_t *put_varint(uint8_t *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = (uint8_t)(value | 0x80);
	*to++ = (uint8_t)value;
	return to;
}

/* Untrusted bytes, read from the front. A read past the end gives nothing and sets `overrun`. */
struct span {
	const uint8_t *at;
	const uint8_t *end;
	bool overrun;
};

static inline struct span span_of(const void *data, size_t size)
{
	return (struct span){ .at = data, .end = (const uint8_t *)data + size };
}

static inline size_t span_size(const struct span *span)
{
	return (size_t)(span->end - span->at);
}

static inline uint64_t span_varint(struct span *span)
{
	uint64_t value = 0;

	if (span->at < span->end && *span->at < 0x80)
		return *span->at++;
	for (unsigned shift = 0; span->at < span->end && shift < 64; shift += 7) {
		const uint8_t byte = *span->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	span->overrun = true;
	return 0;
}

static inline struct span span_take(struct span *span, uint64_t size)
{
	if (size > span_size(span)) {
		span->overrun = true;
		return span_of(span->at, 0);
	}
	span->at += size;
	return span_of(span->at - size, size);
}

static inline const char *span_string(struct span *span)
{
	const char *text = (const char *)span->at;

	span_take(span, strnlen(text, span_size(span)) + 1);
	return span->overrun ? "" : text;
}

#endif
