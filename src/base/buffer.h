/* SPDX-License-Identifier: BSD-2-Clause */
/* A growing run of bytes. Out of memory it sets `failed` and stops growing: check once, at the end.
 */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdint.h>
#include <string.h>

#include "base/digits.h"
#include "base/macros.h"

struct buffer {
	char *data;
	size_t size;
	size_t capacity;
	bool failed;
};

char *buffer_grow(struct buffer *buffer, size_t room);
void buffer_free(struct buffer *buffer);

/* Where the next `room` bytes go, or null. Follow it with buffer_end_at(). */
static inline char *buffer_room(struct buffer *buffer, size_t room)
{
	if (buffer->capacity - buffer->size > room)
		/* NOLINTNEXTLINE(*NullPointerArithm): with no data there is no capacity */
		return buffer->data + buffer->size;
	return buffer_grow(buffer, room);
}

static inline void buffer_end_at(struct buffer *buffer, const char *end)
{
	buffer->size = (size_t)(end - buffer->data);
}

static inline void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	char *to = buffer_room(buffer, size);

	if (to && size) {
		memcpy(to, data, size);
		buffer->size += size;
	}
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

static inline void buffer_add_char(struct buffer *buffer, char character)
{
	buffer_add(buffer, &character, 1);
}

static inline void buffer_add_decimal(struct buffer *buffer, uint64_t value)
{
	char *to = buffer_room(buffer, DIGITS_MAX);

	if (to)
		buffer_end_at(buffer, value < 100 ? put_small_decimal(to, (unsigned)value) :
						    put_decimal(to, value, 1));
}

void buffer_fill(struct buffer *buffer, char character, size_t count);
/* Pads what it holds from `start` on with spaces, to `width`: after it, or before it. */
void buffer_pad_from(struct buffer *buffer, size_t start, size_t width, bool after);
void buffer_add_varint(struct buffer *buffer, uint64_t value);
/* 0x and at least `digits` digits. */
void buffer_add_hex(struct buffer *buffer, uint64_t value, unsigned digits);
void buffer_add_hex_bytes(struct buffer *buffer, const uint8_t *bytes, size_t count);
/* 0,1,19 */
void buffer_add_decimal_list(struct buffer *buffer, const uint8_t *bytes, size_t count);
void buffer_add_gid(struct buffer *buffer, const uint8_t gid[16]);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* The contents as a C string, good until the buffer next changes. */
const char *buffer_text(struct buffer *buffer);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
