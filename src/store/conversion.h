/* SPDX-License-Identifier: BSD-2-Clause */
/* The syntax of one printf conversion. Both the capture of arguments and their printing use it. */
#ifndef STORE_CONVERSION_H
#define STORE_CONVERSION_H

#include <stdint.h>

enum conversion_flag {
	CONVERSION_LEFT = 0x01,
	CONVERSION_PLUS = 0x02,
	CONVERSION_SPACE = 0x04,
	CONVERSION_ALTERNATE = 0x08,
	CONVERSION_ZERO = 0x10,
};

/* The characters of those flags, lowest bit first. */
#define CONVERSION_FLAG_CHARACTERS "-+ #0"

enum {
	CONVERSION_ABSENT = -1,
	CONVERSION_STAR = -2,
	CONVERSION_WIDTH_MAX = 4096,
};

enum conversion_kind {
	CONVERSION_PERCENT,
	CONVERSION_SIGNED,
	CONVERSION_UNSIGNED,
	CONVERSION_CHARACTER,
	CONVERSION_POINTER,
	CONVERSION_FLOAT,
	CONVERSION_STRING,
	CONVERSION_ERRNO,
	/* Positions, locale flags, wide text, long doubles, huge widths, %n and nonsense. */
	CONVERSION_OTHER,
};

struct conversion {
	const char *start; /* the % */
	const char *end;
	enum conversion_kind kind;
	int32_t width;
	int32_t precision;
	uint8_t flags;
	uint8_t size; /* of an integer, in bytes */
	char letter;
};

/* Finds the first conversion in `text`. */
bool conversion_find(const char *text, struct conversion *conversion);

#endif
