// SPDX-License-Identifier: BSD-2-Clause
#include "output/escape.h"

static inline bool is_plain(uint8_t byte, enum escape_style style)
{
	if (style == ESCAPE_JSON)
		return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
	return (byte >= ' ' && byte < 0x7f) ||
	       (style == ESCAPE_LINES && (byte == '\n' || byte == '\t'));
}

/* The length of the well-formed UTF-8 sequence at `text`, or zero. */
static size_t decode_utf8(const uint8_t *text, size_t size, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const size_t length = (size_t)__builtin_clz(~((uint32_t)text[0] << 24));

	*code = text[0] & 0x7fU >> length;
	if (length == 1 || length > MIN(size, 4))
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3fU);
	}
	return *code < least[length] || *code > 0x10ffff || *code >> 11 == 0x1b ? 0 :
										  MAX(length, 1);
}

/* Not a control, nor one of the characters that break lines or reorder the text around them. */
static bool is_printable(uint32_t code)
{
	return code >= 0xa0 && !(code >= 0x2028 && code <= 0x202e) &&
	       !(code >= 0x2066 && code <= 0x2069);
}

static void add_json_escape(struct buffer *out, uint32_t code)
{
	static const char plain[] = "\"\\\n\t", escaped[] = "\"\\nt";
	const char *found = code && code < 0x80 ? strchr(plain, (int)code) : nullptr;

	if (found)
		buffer_add(out, (char[]){ '\\', escaped[found - plain] }, 2);
	else
		buffer_printf(out, "\\u%04x", code);
}

static size_t add_character(struct buffer *out, const uint8_t *text, size_t size,
			    enum escape_style style)
{
	uint32_t code;
	const size_t length = decode_utf8(text, size, &code);

	if (length && is_printable(code)) {
		buffer_add(out, text, length);
		return length;
	}
	if (style == ESCAPE_JSON) {
		add_json_escape(out, length ? code : 0xfffd);
		return MAX(length, 1);
	}
	buffer_printf(out, "\\x%02x", text[0]);
	return 1;
}

/* Whether 16 bytes are plain in every style. */
static inline bool are_plain(const uint8_t *text)
{
	int8_t __attribute__((vector_size(16))) bytes;
	uint64_t halves[2];

	memcpy(&bytes, text, sizeof(bytes));
	bytes = (bytes < ' ') | (bytes == 0x7f) | (bytes == '"') | (bytes == '\\');
	memcpy(halves, &bytes, sizeof(halves));
	return !(halves[0] | halves[1]);
}

static size_t count_plain(const uint8_t *text, size_t size, enum escape_style style)
{
	size_t count = 0;

	while (size - count >= 16 && are_plain(text + count))
		count += 16;
	while (count < size && is_plain(text[count], style))
		count++;
	return count;
}

void escape_from(struct buffer *out, size_t start, enum escape_style style)
{
	static struct buffer rest;

	if (start >= out->size)
		return;
	start += count_plain((const uint8_t *)out->data + start, out->size - start, style);
	if (start == out->size)
		return;
	rest.size = 0;
	buffer_add(&rest, out->data + start, out->size - start);
	out->failed |= rest.failed;
	out->size = start;
	for (size_t at = 0; at < rest.size;) {
		const uint8_t *text = (const uint8_t *)rest.data + at;
		const size_t plain = count_plain(text, rest.size - at, style);

		buffer_add(out, text, plain);
		at += plain ?: add_character(out, text, rest.size - at, style);
	}
}
