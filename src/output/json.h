/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Writes JSON as it goes. A member's key is followed by one value; inside an array, and at the top,
 * the key is null. Keys are ours, and are not escaped.
 */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "output/escape.h"

static inline void json_key(struct buffer *out, const char *key)
{
	const int last = out->size ? out->data[out->size - 1] : '\n';

	if (last != '{' && last != '[' && last != ':' && last != '\n')
		buffer_add_char(out, ',');
	if (key) {
		buffer_add_char(out, '"');
		buffer_add_text(out, key);
		buffer_add(out, "\":", 2);
	}
}

/* `bracket` is { or [. */
static inline void json_open(struct buffer *out, const char *key, char bracket)
{
	json_key(out, key);
	buffer_add_char(out, bracket);
}

static inline void json_close(struct buffer *out, char bracket)
{
	buffer_add_char(out, bracket);
}

/* Append any text to the buffer between these two. */
static inline size_t json_begin_string(struct buffer *out, const char *key)
{
	json_open(out, key, '"');
	return out->size;
}

static inline void json_end_string(struct buffer *out, size_t start)
{
	escape_from(out, start, ESCAPE_JSON);
	buffer_add_char(out, '"');
}

static inline void json_null(struct buffer *out, const char *key)
{
	json_key(out, key);
	buffer_add_text(out, "null");
}

/* null is null. */
static inline void json_string(struct buffer *out, const char *key, const char *text)
{
	if (!text) {
		json_null(out, key);
		return;
	}

	const size_t start = json_begin_string(out, key);

	buffer_add_text(out, text);
	json_end_string(out, start);
}

static inline void json_unsigned(struct buffer *out, const char *key, uint64_t value)
{
	json_key(out, key);
	buffer_add_decimal(out, value);
}

/* For what is not known where it is negative. */
static inline void json_if_known(struct buffer *out, const char *key, int64_t value)
{
	if (value < 0)
		json_null(out, key);
	else
		json_unsigned(out, key, (uint64_t)value);
}

/* A 64-bit identifier, which a JSON number would round. */
static inline void json_identifier(struct buffer *out, const char *key, uint64_t value)
{
	json_open(out, key, '"');
	buffer_add_hex(out, value, 16);
	buffer_add_char(out, '"');
}

static inline void json_bool(struct buffer *out, const char *key, bool value)
{
	json_key(out, key);
	buffer_add_text(out, value ? "true" : "false");
}

void json_double(struct buffer *out, const char *key, double value);

/* As 2027-01-02T07:55:27.373329123Z. */
void json_time(struct buffer *out, const char *key, int64_t time);

#endif
