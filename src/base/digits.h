/* SPDX-License-Identifier: BSD-2-Clause */
/* Numbers as text, without printf's cost. A put_ function pads with zeros and returns the end. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include <stdint.h>
#include <string.h>

enum {
	DIGITS_MAX = 24 /* a 64-bit number in any base from 8 up */
};

#define HEX_LOWER "0123456789abcdef"
#define HEX_UPPER "0123456789ABCDEF"

/* Negative if it is no hex digit. */
static inline int hex_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return digit - '0';
	return (digit | 0x20) >= 'a' && (digit | 0x20) <= 'f' ? (digit | 0x20) - 'a' + 10 : -1;
}

static inline unsigned count_decimal_digits(uint64_t value)
{
	static const uint64_t powers[] = {
		0,
		10,
		100,
		1000,
		10000,
		100000,
		1000000,
		10000000,
		100000000,
		1000000000,
		10000000000,
		100000000000,
		1000000000000,
		10000000000000,
		100000000000000,
		1000000000000000,
		10000000000000000,
		100000000000000000,
		1000000000000000000,
		10000000000000000000U,
	};
	/* 1233 / 4096 is log10(2). */
	const unsigned estimate = (64U - (unsigned)__builtin_clzll(value | 1)) * 1233 >> 12;

	return estimate + (value >= powers[estimate]);
}

static inline char *put_decimal(char *to, uint64_t value, unsigned least)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	const unsigned needed = count_decimal_digits(value);
	const unsigned count = needed > least ? needed : least;
	unsigned left = count;

	for (; left >= 2; left -= 2, value /= 100)
		memcpy(to + left - 2, pairs + value % 100 * 2, 2);
	if (left)
		to[0] = (char)('0' + value);
	return to + count;
}

/* Below 100, with no branch to mispredict. */
static inline char *put_small_decimal(char *to, unsigned value)
{
	to[0] = (char)('0' + value / 10);
	to += value >= 10;
	to[0] = (char)('0' + value % 10);
	return to + 1;
}

static inline char *put_hex(char *to, uint64_t value, unsigned least, const char *alphabet)
{
	const unsigned needed = (67U - (unsigned)__builtin_clzll(value | 1)) / 4;
	const unsigned count = needed > least ? needed : least;

	for (unsigned left = count; left; left--, value >>= 4)
		to[left - 1] = alphabet[value & 15];
	return to + count;
}

#endif
