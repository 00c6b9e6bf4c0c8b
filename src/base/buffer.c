// SPDX-License-Identifier: BSD-2-Clause
#include "base/buffer.h"

#include <arpa/inet.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/digits.h"

char *buffer_grow(struct buffer *buffer, size_t room)
{
	const size_t capacity = MAX(buffer->capacity * 2, buffer->size + room + 64);
	char *data = buffer->failed ? nullptr : realloc(buffer->data, capacity);

	if (!data) {
		buffer->failed = true;
		return nullptr;
	}
	buffer->data = data;
	buffer->capacity = capacity;
	return data + buffer->size;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){};
}

void buffer_fill(struct buffer *buffer, char character, size_t count)
{
	char *to = buffer_room(buffer, count);

	if (to) {
		memset(to, character, count);
		buffer->size += count;
	}
}

void buffer_pad_from(struct buffer *buffer, size_t start, size_t width, bool after)
{
	const size_t size = buffer->size - start;

	if (width <= size)
		return;
	buffer_fill(buffer, ' ', width - size);
	if (after || buffer->failed)
		return;
	memmove(buffer->data + start + width - size, buffer->data + start, size);
	memset(buffer->data + start, ' ', width - size);
}

void buffer_add_varint(struct buffer *buffer, uint64_t value)
{
	char *to = buffer_room(buffer, VARINT_MAX);

	if (to)
		buffer_end_at(buffer, (char *)put_varint((uint8_t *)to, value));
}

void buffer_add_hex(struct buffer *buffer, uint64_t value, unsigned digits)
{
	char *to = buffer_room(buffer, 2 + MAX(digits, DIGITS_MAX));

	if (!to)
		return;
	*to++ = '0';
	*to++ = 'x';
	buffer_end_at(buffer, put_hex(to, value, digits, HEX_LOWER));
}

void buffer_add_hex_bytes(struct buffer *buffer, const uint8_t *bytes, size_t count)
{
	char *to = buffer_room(buffer, 2 * count + DIGITS_MAX);

	if (!to)
		return;
	for (size_t i = 0; i < count; i++)
		to = put_hex(to, bytes[i], 2, HEX_LOWER);
	buffer_end_at(buffer, to);
}

void buffer_add_decimal_list(struct buffer *buffer, const uint8_t *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i)
			buffer_add_char(buffer, ',');
		buffer_add_decimal(buffer, bytes[i]);
	}
}

void buffer_add_gid(struct buffer *buffer, const uint8_t gid[16])
{
	char text[INET6_ADDRSTRLEN];

	buffer_add_text(buffer, inet_ntop(AF_INET6, gid, text, sizeof(text)));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	size_t room = 128;

	for (char *to; (to = buffer_room(buffer, room));) {
		va_list arguments;

		va_start(arguments);
		const int size = vsnprintf(to, room, format, arguments);
		va_end(arguments);
		if (size < 0)
			return;
		if ((size_t)size < room) {
			buffer->size += (size_t)size;
			return;
		}
		room = (size_t)size + 1;
	}
}

const char *buffer_text(struct buffer *buffer)
{
	char *end = buffer_room(buffer, 1);

	if (!end)
		return "";
	*end = '\0';
	return buffer->data;
}
