// SPDX-License-Identifier: BSD-2-Clause
/*
 * The preprocessor puts all that a macro call yields on the call's first line. So the source is
 * read too: where its macros account for exactly the hints of that line, each gets its own.
 */
#include "cost/places.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/table.h"

enum {
	SOURCE_SHOWN = 160,
	SAVED_FIELDS = 5,
};

struct macro {
	struct table_entry entry;
	struct lexer body;
	bool is_counted;
	unsigned hints;
};

/* A name in a source file that stands for hints. */
struct mention {
	struct token name;
	unsigned hints;
	uint32_t statement_line; /* the last line before it that began outside all parentheses */
};

struct source {
	struct table_entry entry;
	char *name;
	bool is_in_project;
	struct buffer text;
	struct mention *mentions;
	size_t count, used;
	uint32_t last_line, last_ordinal;
};

struct finder {
	struct table macros, sources;
	const char *project;
};

static void read_macros(struct finder *finder, const struct unit *unit)
{
	struct lexer lexer = lexer_of(unit->text.data, unit->text.size);

	for (struct token token; (token = next_token(&lexer)).kind;) {
		if (token.kind != TOKEN_DIRECTIVE || !starts_with(token.start, "#define "))
			continue;

		struct lexer body = lexer_of(token.start + 8, token.size - 8);
		const struct token name = next_token(&body);
		struct macro *macro = table_obtain(
			&finder->macros, hash_bytes(name.start, name.size), 0, sizeof(*macro));

		macro->body = body;
	}
}

static unsigned count_hints(struct finder *finder, const struct token *name)
{
	if (name->kind != TOKEN_NAME || token_is_hint(name))
		return name->kind == TOKEN_NAME;

	struct macro *macro = table_find(&finder->macros, hash_bytes(name->start, name->size), 0);
	unsigned hints = 0;

	if (!macro || macro->is_counted)
		return macro ? macro->hints : 0;
	macro->is_counted = true;
	for (struct token token; (token = next_token(&macro->body)).kind;)
		hints += count_hints(finder, &token);
	return macro->hints = hints;
}

static void read_mentions(struct finder *finder, struct source *source)
{
	struct lexer lexer = lexer_of(source->text.data, source->text.size);
	uint32_t statement_line = 0, last_line = 0;
	unsigned depth = 0;

	for (struct token token; (token = next_token(&lexer)).kind; last_line = token.line) {
		const unsigned hints = count_hints(finder, &token);

		if (!depth && token.line != last_line)
			statement_line = token.line;
		depth += token_is(&token, "(");
		depth -= depth && token_is(&token, ")");
		if (hints)
			*APPEND(source->mentions, source->count) =
				(struct mention){ token, hints, statement_line };
	}
}

static char *unescape(const char *at, size_t size)
{
	char *text = must_allocate(size + 1, 1), *to = text;

	for (const char *end = at + size; at < end; at++) {
		if (*at != '\\') {
			*to++ = *at;
		} else if (end - at > 3 && isdigit((uint8_t)at[1])) {
			*to++ = (char)strtoul((char[]){ at[1], at[2], at[3], 0 }, nullptr, 8);
			at += 3;
		} else {
			at++;
			*to++ = *at == 'n' ? '\n' : *at == 't' ? '\t' : *at;
		}
	}
	return text;
}

static struct source *source_of(struct finder *finder, const struct line_marker *marker)
{
	struct source *source = table_obtain(
		&finder->sources, hash_bytes(marker->file, marker->file_size), 0, sizeof(*source));

	if (source->name)
		return source;

	char *spelled = unescape(marker->file, marker->file_size);
	char *real = realpath(spelled, nullptr);
	const char *inner = real ? path_within(real, finder->project) : nullptr;

	source->is_in_project = inner;
	source->name = must_copy(inner ?: real ?: spelled);
	read_file(spelled, &source->text);
	read_mentions(finder, source);
	free(spelled);
	free(real);
	return source;
}

static char *copy_line(const struct source *source, uint32_t line)
{
	const char *at = source->text.data;

	while (line-- > 1 && *(at = strchrnul(at, '\n')))
		at++;
	at += strspn(at, " \t");

	size_t size = MIN(strcspn(at, "\r\n"), SOURCE_SHOWN);

	while (size && (isspace((uint8_t)at[size - 1]) || (at[size] & 0xc0) == 0x80))
		size--;

	char *text = text_of("%.*s", (int)size, at);

	for (char *tab = text; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	return text;
}

/* The mentions that make up the `count` hints that the preprocessor put on `line`, or null. */
static const struct mention *take_mentions(struct source *source, uint32_t line, size_t count)
{
	size_t first = source->used, hints = 0;

	while (first < source->count && source->mentions[first].name.line < line)
		first++;

	size_t end = first;

	while (hints < count && end < source->count && source->mentions[end].statement_line <= line)
		hints += source->mentions[end++].hints;
	if (hints != count)
		return nullptr;
	source->used = end;
	return &source->mentions[first];
}

static uint64_t hash_tokens(const struct unit *unit, const struct hint *hint)
{
	struct lexer lexer = lexer_of(unit->text.data + hint->start, hint->close - hint->start);
	uint64_t hash = 0;

	for (struct token token; (token = next_token(&lexer)).kind;)
		if (token.kind != TOKEN_DIRECTIVE)
			hash = hash_pair(hash_bytes(token.start, token.size), hash);
	return hash;
}

/* A macro such as assert() repeats its argument. Gives each hint its first twin; counts those. */
static size_t find_originals(const struct unit *unit, const struct hint *hints, size_t count,
			     size_t *originals)
{
	uint64_t *hashes = must_allocate(count, sizeof(*hashes));
	size_t distinct = 0;

	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_tokens(unit, &hints[i]);
		for (originals[i] = 0; hashes[originals[i]] != hashes[i];)
			originals[i]++;
		distinct += originals[i] == i;
	}
	free(hashes);
	return distinct;
}

static struct place new_place(struct source *source, const struct hint *hint,
			      const struct mention *mention)
{
	const uint32_t line = mention ? mention->name.line : hint->marker.line;

	source->last_ordinal = line == source->last_line ? source->last_ordinal + 1 : 1;
	source->last_line = line;
	return (struct place){
		.file = must_copy(source->name),
		.line = line,
		.ordinal = source->last_ordinal,
		.macro = text_of("%.*s", mention ? (int)mention->name.size : 0,
				 mention ? mention->name.start : ""),
		.source = copy_line(source, line),
		.is_foreign = hint->marker.is_system && !source->is_in_project,
	};
}

static struct place copy_place(struct place place)
{
	place.file = must_copy(place.file);
	place.macro = must_copy(place.macro);
	place.source = must_copy(place.source);
	return place;
}

static void place_line(struct source *source, const struct unit *unit, const struct hint *hints,
		       struct place *places, size_t count)
{
	const struct mention *mention = take_mentions(source, hints->marker.line, count);
	const bool may_repeat = !mention;
	size_t *originals = must_allocate(count, sizeof(*originals));

	if (may_repeat)
		mention = take_mentions(source, hints->marker.line,
					find_originals(unit, hints, count, originals));
	for (size_t i = 0, taken = 0; i < count; i++) {
		if (may_repeat && originals[i] != i) {
			places[i] = copy_place(places[originals[i]]);
			continue;
		}
		if (mention && taken++ == mention->hints) {
			mention++;
			taken = 1;
		}
		places[i] = new_place(source, &hints[i], mention);
	}
	free(originals);
}

static bool share_line(const struct line_marker *a, const struct line_marker *b)
{
	return a->line == b->line && a->file_size == b->file_size &&
	       !memcmp(a->file, b->file, a->file_size);
}

struct place *places_find(const struct unit *unit, const char *project)
{
	struct place *places = must_allocate(unit->count, sizeof(*places));
	struct finder finder = { .project = project };

	if (unit->count)
		read_macros(&finder, unit);
	for (size_t first = 0, end = 0; first < unit->count; first = end) {
		const struct hint *hint = &unit->hints[first];
		struct source *source = source_of(&finder, &hint->marker);

		while (end < unit->count && share_line(&hint->marker, &unit->hints[end].marker))
			end++;
		/* A file that is included again starts over. */
		if (source->used &&
		    source->mentions[source->used - 1].name.line > hint->marker.line)
			source->used = 0;
		place_line(source, unit, hint, places + first, end - first);
	}
	TABLE_FOREACH(struct source, source, &finder.sources) {
		free(source->name);
		free(source->mentions);
		buffer_free(&source->text);
	}
	table_clear(&finder.sources);
	table_clear(&finder.macros);
	return places;
}

void places_free(struct place *places, size_t count)
{
	FOREACH_IN(place, places, count) {
		free(place->file);
		free(place->macro);
		free(place->source);
	}
	free(places);
}

uint64_t place_key(const struct place *place)
{
	const uint64_t parts[] = { hash_text(place->file), place->line, place->ordinal };

	return hash_bytes(parts, sizeof(parts)) ?: 1;
}

void places_save(const struct place *places, size_t count, const char *path)
{
	struct words words = {};

	FOREACH_IN(place, places, count) {
		WORDS_ADD(&words, place->file, place->macro, place->source);
		words_printf(&words, "%u", place->line);
		words_printf(&words, "%u", place->ordinal);
	}
	words_save(&words, path);
	words_free(&words);
}

struct place *places_load(size_t count, const char *path)
{
	struct place *places = must_allocate(count, sizeof(*places));
	struct words words = words_load(path);

	if (words.count != count * SAVED_FIELDS)
		die("%s: it does not match its unit", path);
	for (size_t i = 0; i < count; i++) {
		char **field = words.items + i * SAVED_FIELDS;

		places[i] = (struct place){ .file = must_copy(field[0]),
					    .macro = must_copy(field[1]),
					    .source = must_copy(field[2]),
					    .line = (uint32_t)strtoul(field[3], nullptr, 10),
					    .ordinal = (uint32_t)strtoul(field[4], nullptr, 10) };
	}
	words_free(&words);
	return places;
}
