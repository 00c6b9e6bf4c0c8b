// SPDX-License-Identifier: BSD-2-Clause
#include "cost/tokens.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_in_name(char character)
{
	return isalnum((uint8_t)character) || character == '_' || character == '$' ||
	       (uint8_t)character >= 0x80;
}

static size_t splice_size(const char *at)
{
	return *at != '\\' ? 0 : at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

static const char *after(const char *at, const char *end, const char *text, size_t size)
{
	const char *found = at < end ? memmem(at, (size_t)(end - at), text, size) : nullptr;

	return found ? found + size : end;
}

/* `at` itself if no comment begins there. */
static const char *after_comment(const char *at, const char *end)
{
	if (at[0] == '/' && at[1] == '*')
		return after(at + 2, end, "*/", 2);
	if (at[0] == '/' && at[1] == '/')
		while (at < end && *at != '\n')
			at += splice_size(at) ?: 1;
	return at;
}

/* A stray apostrophe, as in text under #if 0, reaches no further than its line. */
static const char *after_quoted(const char *at, const char *end)
{
	const char quote = *at++;

	while (at < end && *at != quote && *at != '\n')
		at += splice_size(at) ?: *at == '\\' ? 2 : 1;
	return at < end && *at == quote ? at + 1 : MIN(at, end);
}

static const char *after_raw_string(const char *quote, const char *end)
{
	char closing[20] = ")";
	const size_t size = strcspn(quote + 1, "(\n");

	if (size > 16)
		return after_quoted(quote, end);
	memcpy(closing + 1, quote + 1, size);
	closing[size + 1] = '"';
	return after(quote, end, closing, size + 2);
}

static const char *after_directive(const char *at, const char *end)
{
	while (at < end && *at != '\n') {
		const char *next =
			*at == '"' || *at == '\'' ? after_quoted(at, end) : after_comment(at, end);

		at = next > at ? next : at + (splice_size(at) ?: 1);
	}
	return at;
}

static const char *after_number(const char *at)
{
	while (is_in_name(*at) || *at == '.' || (*at == '\'' && is_in_name(at[1])) ||
	       ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
		at++;
	return at;
}

static void advance(struct lexer *lexer, const char *to)
{
	for (to = MIN(to, lexer->end); lexer->at < to; lexer->at++)
		lexer->line += *lexer->at == '\n';
}

static void skip_space(struct lexer *lexer)
{
	while (lexer->at < lexer->end) {
		const char *at = lexer->at;
		const char *next = isspace((uint8_t)*at) ? at + 1 :
				   *at == '\\'		 ? at + splice_size(at) :
							   after_comment(at, lexer->end);

		if (next == at)
			return;
		lexer->within_line &= *at != '\n';
		advance(lexer, next);
	}
}

static enum token_kind classify(const struct lexer *lexer, const char **end)
{
	const char *at = lexer->at;

	if (*at == '#' && !lexer->within_line) {
		*end = after_directive(at, lexer->end);
		return TOKEN_DIRECTIVE;
	}
	if (*at == '"' || *at == '\'') {
		*end = after_quoted(at, lexer->end);
		return TOKEN_QUOTED;
	}
	if (isdigit((uint8_t)*at) || (*at == '.' && isdigit((uint8_t)at[1]))) {
		*end = after_number(at);
		return TOKEN_NUMBER;
	}
	if (!is_in_name(*at)) {
		*end = at + 1 + (at[1] && strchr("&|=", at[1]) && is_listed(at, 2, "&& || == != "));
		return TOKEN_PUNCTUATION;
	}
	for (*end = at; is_in_name(**end);)
		++*end;
	if (**end != '"' || !is_listed(at, (size_t)(*end - at), "R LR uR UR u8R "))
		return TOKEN_NAME;
	*end = after_raw_string(*end, lexer->end);
	return TOKEN_QUOTED;
}

struct token next_token(struct lexer *lexer)
{
	skip_space(lexer);

	struct token token = { .start = lexer->at, .line = lexer->line };
	const char *end;

	if (lexer->at == lexer->end)
		return token;
	token.kind = classify(lexer, &end);
	advance(lexer, end);
	token.size = (uint32_t)(lexer->at - token.start);
	lexer->within_line = true;
	return token;
}

bool read_line_marker(const struct token *token, struct line_marker *marker)
{
	const char *end = token->start + token->size;
	char *at;

	if (token->kind != TOKEN_DIRECTIVE || token->start[1] != ' ' ||
	    !isdigit((uint8_t)token->start[2]))
		return false;

	const unsigned long line = strtoul(token->start + 2, &at, 10);

	if (!starts_with(at, " \"") || end - at < 3)
		return false;

	const char *flags = after_quoted(at + 1, end);

	*marker = (struct line_marker){ .line = (uint32_t)line,
					.file = at + 2,
					.file_size = (size_t)(flags - at - 3),
					.is_system = memchr(flags, '3', (size_t)(end - flags)) };
	return true;
}
