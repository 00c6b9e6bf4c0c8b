// SPDX-License-Identifier: BSD-2-Clause
#include "qos/parser.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
	QUOTED_MAX = 40
};

void parser_advance(struct parser *parser)
{
	parser->last = parser->token;
	parser->token = lexer_next(&parser->lexer);
}

bool parser_takes(struct parser *parser, enum token_kind kind)
{
	if (parser->token.kind != kind)
		return false;
	parser_advance(parser);
	return true;
}

static void give_up(struct parser *parser)
{
	parser->has_given_up = parser->may_lack = parser->is_recovering = true;
	parser->lexer.at = parser->lexer.end;
}

/* False, and the file ends here, if `count` is past the limit. */
static bool is_within(struct parser *parser, size_t count, size_t limit, const char *what)
{
	if (count > limit && !parser->has_given_up) {
		problem_add(&parser->policy->problems, SEVERITY_ERROR, parser->last.place, "limit",
			    "more than %zu %s: madtrace reads no further", limit, what);
		give_up(parser);
		parser_advance(parser);
	}
	return count <= limit;
}

void parser_skip_line(struct parser *parser)
{
	parser->may_lack |= keyword_in_any_case(parser->token.text) == ULP_DEFAULT;
	lexer_skip_line(&parser->lexer);
	parser_advance(parser);
}

void parser_skip_faults(struct parser *parser)
{
	const char *fault;

	while (parser->token.kind == TOKEN_TEXT && (fault = saving_fault(parser->token.text))) {
		const uint8_t first = (uint8_t)*parser->token.text;

		if (fault != parser->fault)
			FATAL(parser, parser->token.place, "encoding", "%s", fault);
		parser->fault = fault;
		/* In UTF-16, or with no newlines, nothing more can be made out. */
		if (first >= 0xfe || (first == '\r' && isprint((unsigned char)*parser->lexer.at)))
			give_up(parser);
		while ((*parser->lexer.at & 0xc0) == 0x80)
			parser->lexer.at++;
		parser->token = lexer_next(&parser->lexer);
	}
}

bool parser_follows_text(const struct parser *parser)
{
	return parser->last.kind == TOKEN_TEXT &&
	       parser->last.place.line == parser->token.place.line;
}

/* Whether the line before has ended too early. */
static bool lacks_value(const struct parser *parser)
{
	const enum token_kind last = parser->last.kind;

	return parser->last.place.line != parser->token.place.line &&
	       ((last >= KEY_NAME && last < TYPE_CA) ||
		(last >= TOKEN_DASH && last <= TOKEN_COMMA));
}

/* Text that is out of place runs on from a name above, so the error shows only at its colon. */
static struct token culprit(const struct parser *parser)
{
	struct token token = parser->token;

	if (token.kind != TOKEN_END_OF_FILE && parser_follows_text(parser)) {
		const char *line = token.text - (token.place.column - 1);
		const size_t indent = strspn(line, " \t");

		if (line + indent + strcspn(line + indent, " \t:\n") >= token.text ||
		    token.kind == TOKEN_COLON)
			token = (struct token){ TOKEN_TEXT,
						{ token.place.line, (uint32_t)indent + 1 },
						line + indent,
						0 };
	}
	return token;
}

static void add_hint(struct buffer *out, const struct parser *parser, struct token token)
{
	const enum token_kind meant = keyword_in_any_case(token.text);

	if (*token.text == '#')
		buffer_add_text(
			out,
			": to OpenSM a comment needs a newline after it, and the file ends without one");
	else if (token.kind == TOKEN_TEXT && meant != TOKEN_TEXT)
		buffer_add_text(out, ": keywords are in lower case");
	else if (token.kind >= BLOCK_ULPS && parser_follows_text(parser))
		buffer_add_text(
			out,
			": OpenSM finds keywords even within a name, unless it is in double quotes");
	else if (token.kind == TOKEN_COMMA && parser_follows_text(parser))
		buffer_add_text(out, ": only one name is allowed here");
}

bool parser_expected(struct parser *parser, const char *what)
{
	const struct token token = culprit(parser);
	const char *fault = saving_fault(token.text);
	const size_t size = MAX(strcspn(token.text, " \t\r\n"), 1);
	struct buffer hint = {};

	add_hint(&hint, parser, token);
	if (parser->is_recovering || (fault && fault == parser->fault))
		;
	else if (fault)
		FATAL(parser, token.place, "encoding", "%s", parser->fault = fault);
	else if (lacks_value(parser))
		FATAL(parser, parser->last.place, "syntax", "expected %s after '%.*s'", what,
		      (int)MIN(parser->last.size, QUOTED_MAX), parser->last.text);
	else if (token.kind == TOKEN_END_OF_FILE)
		FATAL(parser, parser->last.place, "syntax", "expected %s, but the file ends", what);
	else
		FATAL(parser, token.place, "syntax", "expected %s, not '%.*s'%s", what,
		      (int)MIN(size, QUOTED_MAX), token.text, buffer_text(&hint));
	buffer_free(&hint);
	parser->is_recovering = true;
	if (parser->token.kind != TOKEN_END_OF_FILE &&
	    parser->token.place.line == parser->last.place.line)
		parser_skip_line(parser);
	return false;
}

bool parser_count_value(struct parser *parser)
{
	return is_within(parser, ++parser->values, POLICY_VALUES_MAX, "names and numbers");
}

bool parse_number(struct parser *parser, uint64_t *value)
{
	const struct token token = parser->token;

	if (!parser_takes(parser, TOKEN_NUMBER))
		return parser_expected(parser, "a number");
	errno = 0;
	*value = strtoull(token.text, nullptr, 0);
	if (errno)
		WARN(parser, token.place, "number", "too large: OpenSM reads it as 0x%" PRIx64,
		     *value);
	else if (token.text[0] == '0' && isdigit((unsigned char)token.text[1]) &&
		 *value != strtoull(token.text, nullptr, 10))
		WARN(parser, token.place, "number",
		     "a leading zero means octal: OpenSM reads '%.*s' as %" PRIu64,
		     (int)MIN(token.size, QUOTED_MAX), token.text, *value);
	return parser_count_value(parser);
}

static struct range in_order(uint64_t a, uint64_t b)
{
	return (struct range){ MIN(a, b), MAX(a, b) };
}

bool parse_range(struct parser *parser, struct range *range, bool is_pkey)
{
	const struct place place = parser->token.place;
	uint64_t a = 0, b;

	if (!parse_number(parser, &a))
		return false;
	b = a;
	if (parser_takes(parser, TOKEN_DASH) && !parse_number(parser, &b))
		return false;
	*range = is_pkey ? in_order(a & PKEY_BASE, b & PKEY_BASE) : in_order(a, b);
	if (is_pkey && ((a | b) > UINT16_MAX ||
			((a ^ b) & PKEY_FULL && range->last - range->first < PKEY_BASE - 1)))
		WARN(parser, place, "number",
		     "OpenSM keeps the low 15 bits of each P_Key, and reads this as 0x%" PRIx64
		     "-0x%" PRIx64,
		     range->first, range->last);
	return true;
}

bool parse_ranges(struct parser *parser, struct ranges *set, bool is_pkey)
{
	do {
		struct range range;

		if (!parse_range(parser, &range, is_pkey))
			return false;
		ranges_add(set, range);
	} while (parser_takes(parser, TOKEN_COMMA));
	return true;
}

bool parse_members(struct parser *parser, struct group *group, enum member_kind kind)
{
	do {
		struct member member = { .kind = kind, .place = parser->token.place };

		if (!parse_range(parser, &member.range, kind == MEMBER_PKEYS))
			return false;
		LIST_ADD(group->members, member);
	} while (parser_takes(parser, TOKEN_COMMA));
	return true;
}

static void trim(struct buffer *text)
{
	const size_t lead = strspn(buffer_text(text), " \t\n\v\f\r");

	if (text->failed)
		fail_out_of_memory();
	while (text->size > lead && isspace((unsigned char)text->data[text->size - 1]))
		text->size--;
	text->size -= lead;
	if (lead)
		memmove(text->data, text->data + lead, text->size);
}

static void add_piece(struct parser *parser)
{
	const struct token *token = &parser->token, *last = &parser->last;
	const bool is_quoted = *token->text == '"' && token->size > 1;
	const char *text = token->text + is_quoted, *gap = last->text + last->size;
	const size_t size = strnlen(text, token->size - 2 * is_quoted);

	if (last->place.line == token->place.line)
		buffer_add(&parser->written, gap, (size_t)(token->text - gap));
	buffer_add(&parser->written, text, size);
	buffer_add(&parser->text, text, size);
}

/* Whether the next token begins a line of text that can only be a mistake: it has a colon. */
static bool begins_bad_key(const struct parser *parser)
{
	struct lexer ahead = parser->lexer;
	struct token token;

	do
		token = lexer_next(&ahead);
	while (token.kind == TOKEN_TEXT && token.place.line == parser->token.place.line);
	return token.kind >= TOKEN_NUMBER && token.kind <= TOKEN_STAR && token.kind != TOKEN_COMMA;
}

/* To OpenSM a string goes on until the next keyword, even across lines. */
bool parse_string(struct parser *parser)
{
	const struct place start = parser->token.place;

	if (parser->token.kind != TOKEN_TEXT)
		return parser_expected(parser, "a name or some text");
	parser->text.size = parser->written.size = 0;
	do {
		const bool runs_on = parser->token.place.line != parser->last.place.line &&
				     parser->token.place.line != start.line &&
				     !isspace((unsigned char)*parser->token.text);

		if (runs_on && begins_bad_key(parser))
			break;
		if (runs_on && *parser->last.text != '"')
			WARN(parser, parser->token.place, "run_on",
			     "this is no keyword: OpenSM adds it to the text of line %u",
			     start.line);
		add_piece(parser);
		parser_advance(parser);
	} while (parser->token.kind == TOKEN_TEXT && parser->text.size <= POLICY_TEXT_MAX);
	if (!is_within(parser, parser->text.size, POLICY_TEXT_MAX,
		       "bytes of text, which overflow a buffer in OpenSM"))
		return false;
	trim(&parser->text);
	trim(&parser->written);
	return parser_count_value(parser);
}

struct group *parser_add_group(struct parser *parser, struct place place)
{
	is_within(parser, parser->policy->groups.count + 1, POLICY_BLOCKS_MAX, "port groups");
	return LIST_ADD(parser->policy->groups, (struct group){ .place = place });
}

struct level *parser_add_level(struct parser *parser, struct place place)
{
	is_within(parser, parser->policy->levels.count + 1, POLICY_BLOCKS_MAX, "levels");
	return LIST_ADD(parser->policy->levels,
			(struct level){ .place = place,
					.sl = NOT_SET,
					.limits = { NOT_SET, NOT_SET, NOT_SET } });
}

struct rule *parser_add_rule(struct parser *parser, struct place place)
{
	is_within(parser, parser->policy->rules.count + 1, POLICY_BLOCKS_MAX, "rules");
	return LIST_ADD(parser->policy->rules, (struct rule){ .place = place });
}
