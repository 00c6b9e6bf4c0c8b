// SPDX-License-Identifier: BSD-2-Clause
#include "trace/selection.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "store/level.h"

#define PATTERN_SEPARATORS " \t\r\n;"

enum {
	TERM_MAX = 256
};

static bool glob(const char *pattern, const char *text)
{
	return text && *text && !fnmatch(pattern, text, 0);
}

static bool is_event(const char *value, const struct mt_schema *site)
{
	return glob(value, site->name);
}

static bool is_level(const char *value, const struct mt_schema *site)
{
	return level_from_name(value) & site->level;
}

static bool is_function(const char *value, const struct mt_schema *site)
{
	return glob(value, site->function);
}

/* The whole path, or any end of it that begins after a slash. */
static bool is_file(const char *value, const struct mt_schema *site)
{
	for (const char *path = site->file; path; path = strchr(path, '/')) {
		path += *path == '/';
		if (glob(value, path))
			return true;
	}
	return glob(value, site->file);
}

static bool parse_lines(const char *value, unsigned long *first, unsigned long *last)
{
	char *end;

	*first = *last = strtoul(value, &end, 10);
	if (end > value && *end == '-')
		*last = strtoul(end + 1, &end, 10);
	return *first && *first <= *last && !*end;
}

static bool is_line(const char *value, const struct mt_schema *site)
{
	unsigned long first, last;

	return parse_lines(value, &first, &last) && site->line >= first && site->line <= last;
}

static bool is_anything(const char *value, const struct mt_schema *site)
{
	return !strcmp(value, "*") || !strcmp(value, "all") || is_level(value, site) ||
	       is_event(value, site) || is_function(value, site) || is_file(value, site);
}

static const struct kind {
	const char *key;
	bool (*matches)(const char *value, const struct mt_schema *site);
} kinds[] = {
	{ "", is_anything }, { "event", is_event },   { "level", is_level },
	{ "file", is_file }, { "func", is_function }, { "function", is_function },
	{ "line", is_line },
};

struct term {
	const struct kind *kind; /* null if the key is unknown */
	const char *value;
	const char *lines; /* of FILE:LINES, or null */
	char text[TERM_MAX];
};

static const struct kind *find_kind(const char *key)
{
	FOREACH(kind, kinds)
		if (!strcmp(kind->key, key))
			return kind;
	return nullptr;
}

static void split_term(struct term *term, const struct kind *previous)
{
	char *colon = strpbrk(term->text, ":=");
	unsigned long first, last;

	/* In level:error,info the second term has the first one's key. */
	term->kind = previous;
	term->value = term->text;
	term->lines = nullptr;
	if (!colon)
		return;
	*colon = '\0';
	term->kind = find_kind(term->text);
	if (term->kind) {
		term->value = colon + 1;
	} else if (parse_lines(colon + 1, &first, &last)) {
		term->kind = find_kind("file");
		term->lines = colon + 1;
	}
}

/* Takes the next term of the pattern at *at. False at the pattern's end. */
static bool next_term(const char **at, struct term *term)
{
	*at += strspn(*at, ",");

	const size_t size = strcspn(*at, "," PATTERN_SEPARATORS);

	*(char *)mempcpy(term->text, *at, MIN(size, TERM_MAX - 1)) = '\0';
	*at += size;
	split_term(term, term->kind);
	return size;
}

/* Moves to the first term of the next pattern. False if there is none. */
static bool next_pattern(const char **at, bool *turns_on)
{
	*at += strspn(*at, PATTERN_SEPARATORS);
	if (!**at)
		return false;
	*turns_on = **at != '-';
	*at += **at == '-' || **at == '+';
	return true;
}

static bool pattern_matches(const char **at, const struct mt_schema *site)
{
	struct term term = { .kind = kinds };
	unsigned named = 0, matched = 0;

	while (next_term(at, &term)) {
		const unsigned bit =
			1U << (term.kind ? (size_t)(term.kind - kinds) : ARRAY_SIZE(kinds));

		named |= bit;
		if (term.kind && term.kind->matches(term.value, site) &&
		    (!term.lines || is_line(term.lines, site)))
			matched |= bit;
	}
	return named && named == matched;
}

bool selection_amend(const char *patterns, const struct mt_schema *site, bool on)
{
	for (bool turns_on; next_pattern(&patterns, &turns_on);)
		if (pattern_matches(&patterns, site))
			on = turns_on;
	return on;
}

bool selection_matches(const char *patterns, const struct mt_schema *site)
{
	bool only_exclusions = true, turns_on;

	for (const char *at = patterns; next_pattern(&at, &turns_on);
	     at += strcspn(at, PATTERN_SEPARATORS))
		only_exclusions &= !turns_on;
	return selection_amend(patterns, site, only_exclusions);
}

/* Each pattern of such a list has a sign before it and a newline after it. */
static void drop_pattern(char *list, const char *pattern, size_t size)
{
	for (char *line = list; *line; line = strchr(line, '\n') + 1) {
		if (!strncmp(line + 1, pattern, size) && line[size + 1] == '\n') {
			memmove(line, line + size + 2, strlen(line + size + 2) + 1);
			return;
		}
	}
}

bool selection_append(char *list, size_t room, const char *patterns, bool on)
{
	/* Up to two bytes are added to each pattern, which with its separator has two or more. */
	if (strlen(list) + 2 * strlen(patterns) + 3 > room)
		return false;
	for (bool turns_on; next_pattern(&patterns, &turns_on);) {
		const size_t size = strcspn(patterns, PATTERN_SEPARATORS);

		drop_pattern(list, patterns, size);
		stpcpy(mempcpy(stpcpy(list + strlen(list), turns_on == on ? "+" : "-"), patterns,
			       size),
		       "\n");
		patterns += size;
	}
	return true;
}

static const char *check_term(const struct term *term)
{
	unsigned long first, last;

	if (!term->kind)
		return "the keys are event:, level:, file:, func: and line:";
	if (!*term->value)
		return "a key needs a value";
	if (term->kind->matches == is_level && !level_from_name(term->value))
		return "the levels are error, info, verbose, debug, func, frames, routing, sys, "
		       "event and mad";
	if (term->kind->matches == is_line && !parse_lines(term->value, &first, &last))
		return "lines are written as 42 or 40-60";
	return nullptr;
}

const char *selection_check(const char *patterns)
{
	for (bool turns_on; next_pattern(&patterns, &turns_on);) {
		for (struct term term = { .kind = kinds }; next_term(&patterns, &term);) {
			const char *problem = check_term(&term);

			if (problem)
				return problem;
		}
	}
	return nullptr;
}
