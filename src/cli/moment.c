// SPDX-License-Identifier: BSD-2-Clause
#include "cli/moment.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "base/macros.h"

constexpr int64_t DAY_NS = 86400 * NS_PER_S;
/* The year 2116. */
constexpr int64_t SECONDS_MAX = INT64_MAX / 2 / NS_PER_S;

static const char *parse_fraction(const char *text, int64_t *ns)
{
	if (!text || *text != '.')
		return text;
	text++;
	for (int64_t place = NS_PER_S / 10; isdigit((unsigned char)*text); text++, place /= 10)
		*ns += (*text - '0') * place;
	return text;
}

/* Such as 90, 1.5s, 250ms or 2h. */
static bool parse_duration(const char *text, int64_t *ns)
{
	static const struct {
		const char *name;
		int64_t times, divided_by;
	} units[] = { { "", 1, 1 },	    { "s", 1, 1 },  { "ms", 1, 1000 },
		      { "us", 1, 1000000 }, { "m", 60, 1 }, { "h", 3600, 1 } };
	int64_t whole = 0;

	if (!isdigit((unsigned char)*text))
		return false;
	for (; isdigit((unsigned char)*text) && whole < SECONDS_MAX / 10; text++)
		whole = whole * 10 + *text - '0';
	*ns = whole * NS_PER_S;
	text = parse_fraction(text, ns);
	FOREACH(unit, units) {
		if (!strcmp(text, unit->name) && whole < SECONDS_MAX / unit->times) {
			*ns = *ns * unit->times / unit->divided_by;
			return true;
		}
	}
	return false;
}

static bool parse_zone(const char *text, struct moment *moment)
{
	struct tm zone = {};

	if (!*text)
		return true;
	text = moment->kind == MOMENT_LOCAL ? strptime(text, " %z", &zone) : nullptr;
	moment->kind = MOMENT_ABSOLUTE;
	moment->ns -= zone.tm_gmtoff * NS_PER_S;
	return text && !*text;
}

static bool parse_calendar(const char *text, struct moment *moment)
{
	static const char *const formats[] = {
		"%FT%T", "%F %T", "%FT%R", "%F %R", "%F", "%T", "%R"
	};

	FOREACH(format, formats) {
		struct tm parts = { .tm_year = 70, .tm_mday = 1 };
		const char *rest = strptime(text, *format, &parts);
		const time_t seconds = timegm(&parts);

		if (!rest || seconds < 0 || seconds >= SECONDS_MAX)
			continue;
		*moment = (struct moment){ (*format)[1] == 'F' ? MOMENT_LOCAL : MOMENT_TIME_OF_DAY,
					   seconds * NS_PER_S };
		return parse_zone(parse_fraction(rest, &moment->ns), moment);
	}
	return false;
}

bool moment_parse(const char *text, struct moment *moment)
{
	moment->kind = *text == '@' ? MOMENT_ABSOLUTE : MOMENT_AFTER_START;
	return parse_duration(text + (*text == '@' || *text == '+'), &moment->ns) ||
	       parse_calendar(text, moment);
}

int64_t moment_resolve(struct moment moment, int64_t start, int32_t utc_offset, int64_t unset)
{
	const int64_t zone = utc_offset * NS_PER_S;
	const int64_t on_first_day = start - (start + zone) % DAY_NS + moment.ns % DAY_NS;

	switch (moment.kind) {
	case MOMENT_ABSOLUTE:
		return moment.ns;
	case MOMENT_LOCAL:
		return moment.ns - zone;
	case MOMENT_TIME_OF_DAY:
		/* For a recording that runs past midnight, 01:00 is the next day's. */
		return on_first_day < start - DAY_NS / 2 ? on_first_day + DAY_NS : on_first_day;
	case MOMENT_AFTER_START:
		return start + moment.ns;
	default:
		return unset;
	}
}
