/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps text from the fabric, or from a file, from being taken as anything but text. */
#ifndef OUTPUT_ESCAPE_H
#define OUTPUT_ESCAPE_H

#include "base/buffer.h"

enum escape_style {
	ESCAPE_LINE,  /* for a terminal: every control character becomes \xNN */
	ESCAPE_LINES, /* the same, but newlines and tabs stay */
	ESCAPE_JSON,  /* within a JSON string */
};

/* Escapes what the buffer holds from `start` on. */
void escape_from(struct buffer *out, size_t start, enum escape_style style);

static inline void add_escaped(struct buffer *out, const char *text)
{
	const size_t start = out->size;

	buffer_add_text(out, text);
	escape_from(out, start, ESCAPE_LINE);
}

#endif
