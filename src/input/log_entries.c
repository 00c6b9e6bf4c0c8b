// SPDX-License-Identifier: BSD-2-Clause
#include "input/log_entries.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

#include "base/fail.h"
#include "input/phrase.h"

enum {
	USUAL_BRACKET = 23,
	/* Later lines of a longer entry are left off. */
	ENTRY_MAX = 1 * MIB,
	DAY = 86400,
};

static const char *skip_blanks(const char *at, const char *end)
{
	while (at < end && (*at == ' ' || *at == '\t'))
		at++;
	return at;
}

/* The oldest logs have no level. */
static bool parse_after_bracket(const char *bracket, const char *end, struct log_prefix *prefix)
{
	const char *at = bracket + 1;

	if (end - at > 8 && at[8] == ']')
		at += 8;
	else
		while (at < end && hex_value(*at) >= 0)
			at++;
	if (end - at < 4 || *at != ']')
		return false;
	at = skip_blanks(at + 1, end);
	prefix->level = MT_LEVEL_ERROR;
	if (end - at > 4 && at[0] == '0' && (hex_value(at[2]) | hex_value(at[3])) >= 0) {
		prefix->level = (uint8_t)(hex_value(at[2]) << 4 | hex_value(at[3]));
		at = skip_blanks(at + 4, end);
	}
	if (end - at < 2 || at[0] != '-' || at[1] != '>')
		return false;
	prefix->bracket = bracket;
	prefix->message = (char *)at + MIN(end - at, 3);
	return true;
}

/* A prompt, a journal's own prefix or a mail's quoting may stand before it. */
static inline bool find_prefix(struct line line, struct log_prefix *prefix)
{
	const char *end = line.text + line.size;

	if (line.size > USUAL_BRACKET && line.text[USUAL_BRACKET] == '[' &&
	    parse_after_bracket(line.text + USUAL_BRACKET, end, prefix))
		return true;
	for (const char *at = line.text; (at = memchr(at, '[', (size_t)(end - at))); at++)
		if (parse_after_bracket(at, end, prefix))
			return true;
	return false;
}

static bool is_from_tool(struct line line)
{
	const char *start = skip_blanks(line.text, line.text + line.size);
	const char *end = line.text + line.size;

	if (end - start > 7 && !strncasecmp(start, "ibwarn:", 7))
		return true;
	/* libibnetdisc: "query_smp.c:199; umad (", or "mad (". */
	for (const char *at = start; (at = memchr(at, ';', (size_t)(end - at))); at++)
		if (end - at > 8 &&
		    (!strncasecmp(at, "; umad (", 8) || !strncasecmp(at, "; mad (", 7)))
			return true;
	return false;
}

/* Moves `end` back over one word, and returns it. */
static struct span word_before(const char *start, const char **end)
{
	while (*end > start && isspace((unsigned char)(*end)[-1]))
		--*end;

	const char *last = *end;

	while (*end > start && !isspace((unsigned char)(*end)[-1]))
		--*end;
	return span_of(*end, (size_t)(last - *end));
}

/* Negative unless it is all digits. */
static int decimal_of(const uint8_t *digits, size_t count)
{
	int value = count && count < 10 ? 0 : -1;

	for (size_t i = 0; i < count && value >= 0; i++)
		value = digits[i] >= '0' && digits[i] <= '9' ? value * 10 + digits[i] - '0' : -1;
	return value;
}

static int month_of(const char *name)
{
	static const char names[] = "janfebmaraprmayjunjulaugsepoctnovdec";

	for (int month = 0; month < 12; month++)
		if (!strncasecmp(name, names + month * 3, 3))
			return month;
	return -1;
}

/* The year is negative unless the line has it. */
static bool parse_time(const char *start, const char *end, struct tm *parts, int *microseconds)
{
	const struct span fraction = word_before(start, &end);
	struct span clock = word_before(start, &end);

	parts->tm_year = span_size(&clock) == 4 ? decimal_of(clock.at, 4) - 1900 : -1;
	if (parts->tm_year >= 0)
		clock = word_before(start, &end);

	const struct span day = word_before(start, &end), month = word_before(start, &end);

	if (span_size(&clock) != 8 || span_size(&month) < 3)
		return false;
	*microseconds = decimal_of(fraction.at, span_size(&fraction));
	parts->tm_mon = month_of((const char *)month.end - 3);
	parts->tm_mday = decimal_of(day.at, span_size(&day));
	parts->tm_hour = decimal_of(clock.at, 2);
	parts->tm_min = decimal_of(clock.at + 3, 2);
	parts->tm_sec = decimal_of(clock.at + 6, 2);
	return (*microseconds | parts->tm_mon | parts->tm_mday | parts->tm_hour | parts->tm_min |
		parts->tm_sec) >= 0 &&
	       parts->tm_mday <= 31 && parts->tm_hour < 24 && parts->tm_year < 300;
}

static int64_t start_of_hour(struct log_calendar *calendar, struct tm parts)
{
	parts = (struct tm){ .tm_year = calendar->year,
			     .tm_mon = parts.tm_mon,
			     .tm_mday = parts.tm_mday,
			     .tm_hour = parts.tm_hour,
			     .tm_isdst = -1 };

	const int64_t start = mktime(&parts);

	calendar->utc_offset = (int32_t)parts.tm_gmtoff;
	return start;
}

/* The first entry is from the year before the file was last changed. New Year shows in the months.
 */
static void enter_hour(struct log_calendar *calendar, const struct tm *parts, time_t modified)
{
	struct tm today;

	if (parts->tm_year >= 0) {
		calendar->year = parts->tm_year;
	} else if (!calendar->year) {
		calendar->year = gmtime_r(&(time_t){ modified + 2 * DAY }, &today)->tm_year;
		calendar->year -= start_of_hour(calendar, *parts) > modified + 2 * DAY;
	} else if (abs(calendar->month - parts->tm_mon) > 6 && calendar->year < 300) {
		calendar->year += calendar->month > parts->tm_mon;
		calendar->year -= !calendar->month && parts->tm_mon == 11 && calendar->year > 70;
	}
	calendar->month = parts->tm_mon;
	calendar->hour_start = start_of_hour(calendar, *parts);
}

/* Most entries share their second with the one before. */
static bool read_fraction(struct log_entries *entries, const char *start, const char *bracket)
{
	const struct log_calendar *calendar = &entries->calendar;
	const size_t size = sizeof(calendar->second);

	if (bracket != start + USUAL_BRACKET || memcmp(start, calendar->second, size) != 0)
		return false;

	const int microseconds = decimal_of((const uint8_t *)start + size, 6);

	if (microseconds < 0)
		return false;
	entries->summary->last_time = entries->entry.time =
		calendar->second_start + microseconds * NS_PER_US;
	return true;
}

static bool read_time(struct log_entries *entries, const char *start, const char *bracket)
{
	struct log_calendar *calendar = &entries->calendar;
	struct input_summary *summary = entries->summary;
	const bool is_first = !calendar->year;
	struct tm parts;
	int microseconds;

	if (!parse_time(start, bracket, &parts, &microseconds))
		return false;

	const int hour_key = (((parts.tm_year + 1) * 12 + parts.tm_mon) * 32 + parts.tm_mday) * 24 +
			     parts.tm_hour + 1;

	if (hour_key != calendar->hour_key)
		enter_hour(calendar, &parts, entries->lines.stream->modified);
	calendar->hour_key = hour_key;
	entries->entry.utc_offset = calendar->utc_offset;
	calendar->second_start =
		(calendar->hour_start + parts.tm_min * 60 + parts.tm_sec) * NS_PER_S;
	memset(calendar->second, 0, sizeof(calendar->second));
	if (bracket == start + USUAL_BRACKET)
		memcpy(calendar->second, start, sizeof(calendar->second));
	summary->last_time = entries->entry.time =
		calendar->second_start + microseconds * NS_PER_US;
	if (is_first) {
		summary->first_time = summary->last_time;
		summary->utc_offset = calendar->utc_offset;
	}
	return true;
}

bool text_is_a_log(const char *text, size_t size)
{
	struct log_prefix prefix;
	struct tm parts;
	int microseconds;

	for (const char *end = text + size, *newline; text < end; text = newline + 1) {
		newline = memchr(text, '\n', (size_t)(end - text)) ?: end - 1;

		const struct line line = { (char *)text, (size_t)(newline + 1 - text) };

		if (is_from_tool(line) || (find_prefix(line, &prefix) &&
					   parse_time(text, prefix.bracket, &parts, &microseconds)))
			return true;
	}
	return false;
}

void log_entries_start(struct log_entries *entries, struct stream *stream,
		       struct input_summary *summary)
{
	*entries = (struct log_entries){ .summary = summary };
	lines_start(&entries->lines, stream);
	summary->first_time = summary->last_time = entries->entry.time =
		stream->modified * NS_PER_S;
	summary->utc_offset = entries->entry.utc_offset = local_utc_offset(summary->first_time);
}

void log_entries_release(struct log_entries *entries)
{
	lines_release(&entries->lines);
	buffer_free(&entries->text);
}

/* It begins as an entry does, but has no whole prefix; or a crash has left null bytes in it. */
static bool is_broken(struct line line)
{
	return (line.size > 9 && line.text[3] == ' ' && line.text[9] == ':' &&
		month_of(line.text) >= 0) ||
	       memchr(line.text, '\0', line.size);
}

enum line_kind {
	LINE_CONTINUES,
	LINE_OF_OPENSM,
	LINE_OF_TOOL,
	LINE_BROKEN,
};

static inline enum line_kind classify(struct line line, struct log_prefix *prefix)
{
	if (!line.size || (line.text[0] == '\t' && line.size > 1 && line.text[1] == '\t'))
		return LINE_CONTINUES;
	if (find_prefix(line, prefix))
		return LINE_OF_OPENSM;
	if (is_from_tool(line))
		return LINE_OF_TOOL;
	return is_broken(line) ? LINE_BROKEN : LINE_CONTINUES;
}

static void add_line(struct log_entries *entries, const char *start, const char *end)
{
	while (end > start && end[-1] == '\r')
		end--;
	if (entries->text.size > ENTRY_MAX)
		return;
	buffer_add(&entries->text, start, (size_t)(end - start));
	buffer_add_char(&entries->text, '\n');
}

static void read_rest_of_entry(struct log_entries *entries)
{
	struct log_entry *entry = &entries->entry;
	struct log_prefix prefix;
	struct line line;

	while (!entry->is_from_tool && lines_next(&entries->lines, &line)) {
		if (classify(line, &prefix) != LINE_CONTINUES) {
			entries->ahead = line;
			break;
		}
		add_line(entries, line.text, line.text + line.size);
	}
	entry->text = (char *)buffer_text(&entries->text);
	entry->size = entries->text.size;
	if (entries->text.failed)
		fail_out_of_memory();
}

static bool was_interrupted(struct line line)
{
	while (line.size && line.text[line.size - 1] == '\r')
		line.size--;
	return line.size > 2 && !memcmp(line.text + line.size - 2, "^C", 2);
}

static bool begin_entry(struct log_entries *entries, struct line line,
			const struct log_prefix *prefix)
{
	struct log_entry *entry = &entries->entry;
	const char *bracket = prefix ? prefix->bracket : memchr(line.text, '[', line.size);

	if (was_interrupted(line) || (prefix && !read_fraction(entries, line.text, bracket) &&
				      !read_time(entries, line.text, bracket)))
		return false;
	line.text[line.size] = '\0';
	entry->is_from_tool = !prefix;
	entry->level = prefix ? prefix->level : MT_LEVEL_ERROR;
	entry->thread = (uint32_t)(prefix  ? hex_at(bracket + 1) :
				   bracket ? number_at(bracket + 1) :
					     0);
	entry->line = entries->lines.number;
	entries->text.size = 0;
	add_line(entries, prefix ? prefix->message : line.text, line.text + line.size);
	return true;
}

struct log_entry *log_entries_next(struct log_entries *entries, uint8_t levels)
{
	struct log_prefix prefix;
	struct line line = entries->ahead;

	entries->ahead.text = nullptr;
	for (bool have = line.text; have || lines_next(&entries->lines, &line); have = false) {
		const enum line_kind kind = classify(line, &prefix);

		if (kind == LINE_CONTINUES || (kind == LINE_OF_OPENSM && !(prefix.level & levels)))
			continue;
		if (kind != LINE_BROKEN &&
		    begin_entry(entries, line, kind == LINE_OF_OPENSM ? &prefix : nullptr)) {
			read_rest_of_entry(entries);
			return &entries->entry;
		}
		flaws_add(&entries->summary->malformed, entries->lines.number);
	}
	entries->summary->units = entries->lines.number;
	return nullptr;
}
