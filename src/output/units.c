// SPDX-License-Identifier: BSD-2-Clause
#include "output/units.h"

#include <stdlib.h>
#include <time.h>

#include "base/digits.h"

/* Most lines share their second with the line before. */
struct formatted_second {
	int64_t start;
	size_t size;
	char text[32];
};

static void format_second(struct formatted_second *second, int64_t local, enum time_style style)
{
	static const char *const formats[TIME_STYLE_COUNT] = { "%F %T", "%F %T.", "%FT%T.",
							       "%b %d %T " };
	const time_t seconds = local / NS_PER_S - (local % NS_PER_S < 0);
	struct tm parts;

	second->start = seconds * NS_PER_S;
	second->size = strftime(second->text, sizeof(second->text), formats[style],
				gmtime_r(&seconds, &parts));
}

void add_time(struct buffer *out, int64_t time, int32_t utc_offset, enum time_style style)
{
	static struct formatted_second seconds[TIME_STYLE_COUNT];
	struct formatted_second *second = &seconds[style];
	const int64_t local = time + utc_offset * NS_PER_S;
	char *to = buffer_room(out, sizeof(second->text) + DIGITS_MAX);

	if (!to)
		return;
	if (!second->size || local < second->start || local >= second->start + NS_PER_S)
		format_second(second, local, style);

	const uint32_t fraction = (uint32_t)(local - second->start);

	memcpy(to, second->text, sizeof(second->text));
	to += second->size;
	if (style == TIME_ISO)
		to = put_decimal(to, fraction, 9);
	else if (style != TIME_SECONDS)
		to = put_decimal(to, fraction / 1000, 6);
	buffer_end_at(out, to);
}

/* `value` is in the first of the units, and each next one is a thousand times the last. */
static void add_scaled(struct buffer *out, uint64_t value, const char *const units[4])
{
	uint64_t unit = 1;
	size_t index = 0;

	for (; index < 3 && value >= unit * 1000; index++)
		unit *= 1000;

	const uint64_t whole = value / unit, rest = value % unit;

	buffer_add_decimal(out, whole);
	if (index && whole < 100) {
		buffer_add_char(out, '.');
		buffer_add_decimal(out, rest * 10 / unit);
	}
	if (index && whole < 10)
		buffer_add_decimal(out, rest * 100 / unit % 10);
	buffer_add_text(out, units[index]);
}

void add_duration(struct buffer *out, int64_t ns)
{
	if (ns < 0)
		buffer_add_char(out, '-');
	else
		add_scaled(out, (uint64_t)ns, (const char *const[]){ " ns", " us", " ms", " s" });
}

void add_size(struct buffer *out, uint64_t bytes)
{
	add_scaled(out, bytes, (const char *const[]){ " bytes", " kB", " MB", " GB" });
}

void align_from(struct buffer *out, size_t start, int width)
{
	buffer_pad_from(out, start, (size_t)abs(width), width < 0);
}
