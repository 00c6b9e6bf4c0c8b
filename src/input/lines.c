// SPDX-License-Identifier: BSD-2-Clause
#include "input/lines.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/fail.h"

void lines_start(struct lines *lines, struct stream *stream)
{
	char *buffer = must_allocate(1, LINE_SIZE_MAX + LINE_READ_PAST);

	*lines = (struct lines){ .stream = stream, .buffer = buffer, .at = buffer, .end = buffer };
}

void lines_release(struct lines *lines)
{
	free(lines->buffer);
}

static void count_piece(struct lines *lines)
{
	lines->pieces = lines->last_piece + 1 == lines->number ? lines->pieces + 1 : 1;
	lines->last_piece = lines->number;
	if (lines->pieces * LINE_SIZE_MAX > 64 * MIB)
		stream_refuse(lines->stream, "a line is longer than 64 MiB");
}

bool lines_next_slowly(struct lines *lines, struct line *line)
{
	size_t size = (size_t)(lines->end - lines->at), added;
	char *newline = nullptr;

	memmove(lines->buffer, lines->at, size);
	while (!newline && size < LINE_SIZE_MAX &&
	       (added = stream_read(lines->stream, lines->buffer + size, LINE_SIZE_MAX - size))) {
		newline = memchr(lines->buffer + size, '\n', added);
		size += added;
	}
	lines->end = lines->buffer + size;
	lines->at = newline ? newline + 1 : lines->end;
	*line = (struct line){ lines->buffer, newline ? (size_t)(newline - lines->buffer) : size };
	lines->number += size > 0;
	if (!newline && size == LINE_SIZE_MAX)
		count_piece(lines);
	return size;
}

char *line_trimmed(struct line line)
{
	while (line.size && isspace((unsigned char)line.text[line.size - 1]))
		line.size--;
	line.text[line.size] = '\0';
	return line.text + strspn(line.text, " \t\r\xef\xbb\xbf");
}

bool looks_like_utf16(const struct buffer *head)
{
	return head->size >= 2 &&
	       (!memcmp(head->data, "\xff\xfe", 2) || !memcmp(head->data, "\xfe\xff", 2));
}
