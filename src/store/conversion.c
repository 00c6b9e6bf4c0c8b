// SPDX-License-Identifier: BSD-2-Clause
#include "store/conversion.h"

#include <stddef.h>
#include <string.h>

#include "base/macros.h"

static uint8_t parse_flags(const char **at)
{
	static const char characters[] = CONVERSION_FLAG_CHARACTERS;
	uint8_t flags = 0;

	for (const char *flag; **at && (flag = strchr(characters, **at)); (*at)++)
		flags |= (uint8_t)(1U << (flag - characters));
	return flags;
}

static int32_t parse_number(const char **at, int32_t absent)
{
	int32_t number = absent;

	if (**at == '*') {
		(*at)++;
		return CONVERSION_STAR;
	}
	for (; **at >= '0' && **at <= '9'; (*at)++)
		number = MIN(MAX(number, 0) * 10 + **at - '0', CONVERSION_WIDTH_MAX + 1);
	return number;
}

/* Zero if there is no length modifier. */
static uint8_t parse_size(const char **at)
{
	static const struct {
		char text[3];
		uint8_t size;
	} modifiers[] = {
		{ "hh", sizeof(char) },	    { "h", sizeof(short) },    { "ll", sizeof(long long) },
		{ "l", sizeof(long) },	    { "j", sizeof(intmax_t) }, { "z", sizeof(size_t) },
		{ "t", sizeof(ptrdiff_t) },
	};

	FOREACH(modifier, modifiers) {
		const size_t length = strlen(modifier->text);

		if (!strncmp(*at, modifier->text, length)) {
			*at += length;
			return modifier->size;
		}
	}
	return 0;
}

static enum conversion_kind classify(const struct conversion *conversion)
{
	const char letter = conversion->letter;

	if (!letter || MAX(conversion->width, conversion->precision) > CONVERSION_WIDTH_MAX)
		return CONVERSION_OTHER;
	if (strchr("di", letter))
		return CONVERSION_SIGNED;
	if (strchr("ouxX", letter))
		return CONVERSION_UNSIGNED;
	if (strchr("aAeEfFgG", letter) && (!conversion->size || conversion->end[-2] == 'l'))
		return CONVERSION_FLOAT;
	if (conversion->size)
		return CONVERSION_OTHER;
	switch (letter) {
	case '%':
		return conversion->end == conversion->start + 2 ? CONVERSION_PERCENT :
								  CONVERSION_OTHER;
	case 'c':
		return CONVERSION_CHARACTER;
	case 'p':
		return CONVERSION_POINTER;
	case 's':
		return CONVERSION_STRING;
	case 'm':
		return conversion->flags & CONVERSION_ALTERNATE ? CONVERSION_OTHER :
								  CONVERSION_ERRNO;
	default:
		return CONVERSION_OTHER;
	}
}

bool conversion_find(const char *text, struct conversion *conversion)
{
	const char *at = strchr(text, '%');

	if (!at)
		return false;
	conversion->start = at++;
	conversion->flags = parse_flags(&at);
	conversion->width = parse_number(&at, CONVERSION_ABSENT);
	conversion->precision = CONVERSION_ABSENT;
	if (*at == '.') {
		at++;
		conversion->precision = parse_number(&at, 0);
	}
	conversion->size = parse_size(&at);
	conversion->letter = *at;
	conversion->end = *at ? at + 1 : at;
	conversion->kind = classify(conversion);
	if (!conversion->size)
		conversion->size =
			conversion->kind == CONVERSION_POINTER ? sizeof(void *) : sizeof(int);
	return true;
}
