// SPDX-License-Identifier: BSD-2-Clause
#include "input/trace_line.h"

#include <strings.h>

#include "kernel/fields.h"

static inline bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static inline bool is_blank(char character)
{
	return character == ' ' || character == '\t';
}

/* Reads the digits before `*end` and moves that to the first. `scale` gets 10 for each. */
static inline uint64_t number_before(const char *start, const char **end, uint64_t *scale)
{
	uint64_t value = 0;

	for (*scale = 1; *end > start && is_digit((*end)[-1]); *scale *= 10)
		value += (uint64_t)(*--*end - '0') * *scale;
	return value;
}

/* Where the time before a colon begins, or null if there is none. */
static const char *parse_time(const char *start, const char *colon, uint64_t *time)
{
	const char *at = colon;
	uint64_t scale;
	const uint64_t fraction = number_before(start, &at, &scale);
	const size_t digits = (size_t)(colon - at);

	if (*colon != ':' || !is_blank(colon[1]) || (digits != 6 && digits != 9) || at == start ||
	    *--at != '.')
		return nullptr;
	*time = (number_before(start, &at, &scale) * NS_PER_S +
		 fraction * (digits == 6 ? 1000 : 1)) &
		TRACE_TIME_MASK;
	return scale > 1 ? at : nullptr;
}

static const char *before_blanks(const char *start, const char *at)
{
	while (at > start && is_blank(at[-1]))
		at--;
	return at;
}

/* name-PID (TGID) [CPU] flags; perf has "name PID/TID [CPU]", and the latency form "name-PID
 * 0d..1". */
static void parse_task(const char *start, const char *time, struct trace_line *parsed)
{
	const char *at = memrchr(start, '[', (size_t)(time - start)), *bracket;
	uint64_t scale;

	if (!at)
		for (at = before_blanks(start, time); at > start && !is_blank(at[-1]);)
			at--;
	at = before_blanks(start, at);
	if (at > start && at[-1] == ')' && (bracket = memrchr(start, '(', (size_t)(at - start))))
		at = before_blanks(start, bracket);
	parsed->task = (uint32_t)number_before(start, &at, &scale);
	if (at > start && at[-1] == '/') {
		at--;
		number_before(start, &at, &scale);
	}
	parsed->program = start;
	parsed->program_size = (size_t)(before_blanks(start, at - (at > start)) - start);
}

static uint32_t kind_called(const char *name, size_t size)
{
#define MATCH(kind, system, event, group)                                                          \
	if (size == sizeof(#event) - 1 && !memcmp(name, #event, sizeof(#event) - 1))               \
		return KERNEL_##kind;
	KERNEL_EVENTS(MATCH)
	for (uint32_t kind = 0; *name < 'a' && kind < KERNEL_EVENT_COUNT; kind++)
		if (!strncasecmp(name, tracepoints[kind].name, size) &&
		    !tracepoints[kind].name[size])
			return kind;
	return KERNEL_EVENT_COUNT;
}

static void parse_name(const char *at, struct trace_line *parsed)
{
	while (is_blank(*at))
		at++;

	const char *end = strchrnul(at, ':');

	/* perf puts the system first. */
	if (*end && end[1] && !is_blank(end[1]))
		end = strchrnul(at = end + 1, ':');
	parsed->kind = *end ? kind_called(at, (size_t)(end - at)) : KERNEL_EVENT_COUNT;
	parsed->fields = end + (*end != '\0');
}

bool trace_line_parse(struct line line, struct trace_line *parsed)
{
	const char *colon = line.text + MIN(parsed->time_column, line.size);
	const char *time = parse_time(line.text, colon, &parsed->time);

	if (!time)
		for (colon = line.text; (colon = strchr(colon, ':')) &&
					!(time = parse_time(line.text, colon, &parsed->time));)
			colon++;
	if (!time)
		return false;
	parsed->time_column = (size_t)(colon - line.text);
	parse_name(colon + 1, parsed);
	if (parsed->kind < KERNEL_EVENT_COUNT)
		parse_task(line.text, time, parsed);
	return true;
}

bool text_is_a_trace(const char *text, size_t size)
{
	char start[192];

	for (const char *end = text + size, *newline; text < end; text = newline + 1) {
		newline = memchr(text, '\n', (size_t)(end - text)) ?: end - 1;

		const struct line line = { start,
					   MIN((size_t)(newline - text), sizeof(start) - 1) };
		struct trace_line parsed = {};

		*(char *)mempcpy(start, text, line.size) = '\0';
		if (trace_line_parse(line, &parsed) && parsed.kind < KERNEL_EVENT_COUNT)
			return true;
	}
	return false;
}
