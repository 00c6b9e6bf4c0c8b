/* SPDX-License-Identifier: BSD-2-Clause */
/* Picks values out of a message, whatever its letter case. */
#ifndef INPUT_PHRASE_H
#define INPUT_PHRASE_H

#include "base/buffer.h"

/* A message in lower case, with spaces for tabs and line ends. Offsets are as in `original`. */
struct phrase {
	const char *text;
	const char *original;
};

struct phrase phrase_of(const char *text, size_t size, struct buffer *room);

/* What follows the label, which must be in lower case and not empty; or null. */
static inline const char *text_after(const char *text, const char *label)
{
	/* Without AVX-512, glibc's strstr() builds a table in every call. */
	for (; text && (text = strchr(text, *label)); text++) {
		size_t same = 1;

		while (label[same] && text[same] == label[same])
			same++;
		if (!label[same])
			return text + same;
	}
	return nullptr;
}

/* These give zero if there is no number, or `text` is null. Blanks, '=' and ':' may come first. */
uint64_t hex_at(const char *text);
/* Decimal, or hex after 0x. */
uint64_t number_at(const char *text);

/* False, and `value` is untouched, unless a number follows the label. */
bool find_number(const char *text, const char *label, uint64_t *value);

/* False unless a GID stands at `text`. */
bool gid_at(const char *text, uint8_t gid[16]);

/* "0,1,19", or "[0][1][13]" in hex as the oldest logs have it. Returns how many, with the 0. */
size_t route_at(const char *text, uint8_t ports[64]);

/* The errno whose description the text begins with, or EIO. */
int error_at(const char *text);

#endif
