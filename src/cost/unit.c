// SPDX-License-Identifier: BSD-2-Clause
#include "cost/unit.h"

#include <stdlib.h>

/* After these, until the statement ends, an expression may have to be a constant. */
#define CONSTANT_STATEMENTS                                                                        \
	"static case enum struct union typedef extern _Static_assert static_assert _Thread_local " \
	"thread_local __thread constexpr asm __asm __asm__ "
#define RUNNING_STATEMENTS "if while for switch return do else "
#define ATTRIBUTES "__attribute__ __attribute _Alignas alignas "
#define CONSTANT_ARGUMENTS ATTRIBUTES "__builtin_constant_p __builtin_choose_expr "

/* What is between a pair of brackets. */
struct scope {
	bool is_constant, statement_is_constant;
	bool in_function, is_function;
	bool has_parameters, has_initialiser;
	uint32_t statement_line;
	size_t first_hint;
};

struct scanner {
	struct unit *unit;
	struct token *tokens; /* no directives; an empty one comes first, and another last */
	size_t count;
	struct line_marker *places; /* of each token that names the builtin */
	size_t place_count;
	struct scope *scopes;
	size_t depth, scope_count;
};

static void read_tokens(struct scanner *scanner)
{
	struct lexer lexer = lexer_of(scanner->unit->text.data, scanner->unit->text.size);
	struct line_marker marker = { .line = 1, .file = "" };
	uint32_t marked_line = 1;
	struct token token = { .start = lexer.at };

	do {
		if (read_line_marker(&token, &marker))
			marked_line = token.line + 1;
		if (token.kind != TOKEN_DIRECTIVE)
			*APPEND(scanner->tokens, scanner->count) = token;
		if (token_is_hint(&token)) {
			struct line_marker *place = APPEND(scanner->places, scanner->place_count);

			*place = marker;
			place->line += token.line - marked_line;
		}
	} while ((token = next_token(&lexer)).kind);
	*APPEND(scanner->tokens, scanner->count) = token;
}

static int bracket_step(const struct token *token)
{
	if (token->kind != TOKEN_PUNCTUATION || !*token->start)
		return 0;
	return strchr("([{", *token->start) ? 1 : strchr(")]}", *token->start) ? -1 : 0;
}

/* The last commas are the call's own: earlier ones belong to a template's arguments. */
static const struct token *find_close(const struct token *open, const struct token *commas[2])
{
	int depth = 0;

	for (const struct token *token = open; token->kind; token++) {
		depth += bracket_step(token);
		if (!depth)
			return token;
		if (depth == 1 && token_is(token, ",")) {
			commas[0] = commas[1];
			commas[1] = token;
		}
	}
	return nullptr;
}

static bool is_condition(const struct token *before, const struct token *after)
{
	for (; token_is(before, "(") && token_is(after, ")"); after++)
		if (token_in(--before, "if while "))
			return true;
	return token_is(before, "!") ||
	       (token_in(before, "&& || ") && token_in(after, "&& || ? ) ; ")) ||
	       (token_in(before, "( = ; return ") && token_in(after, "&& || ? "));
}

static void read_expected(struct hint *hint, const struct token *token, const struct token *end)
{
	bool is_truth = false;

	hint->expects_literal = true;
	for (; token < end; token++) {
		is_truth |= token_is(token, "!");
		if (token->kind == TOKEN_NUMBER)
			hint->has_no_opposite |= strtoul(token->start, nullptr, 0) > 1;
		else if (token_is(token, "-"))
			hint->has_no_opposite = true;
		else if (!token_in(token, "( ) ! true false "))
			hint->expects_literal = false;
	}
	hint->has_no_opposite &= hint->expects_literal && !is_truth;
}

static bool is_improbable(const struct token *token)
{
	while (token_is(token, "("))
		token++;
	return token->kind == TOKEN_NUMBER && token_is(token + 1, ")") &&
	       strtod(token->start, nullptr) < 0.5;
}

static bool holds_statements(const struct token *token, const struct token *end)
{
	for (; token < end; token++)
		if (token_is(token, "(") && token_is(token + 1, "{"))
			return true;
	return false;
}

static void add_hint(struct scanner *scanner, const struct token *name,
		     const struct line_marker *place)
{
	const struct token *first = name, *open = name + 1, *commas[2] = {};
	const bool has_probability = !token_is(name, "__builtin_expect");
	const char *text = scanner->unit->text.data;

	for (; token_is(first - 1, "(") && token_is(open, ")"); open++)
		first--;

	const struct token *close = token_is(open, "(") ? find_close(open, commas) : nullptr;
	const struct token *comma = commas[!has_probability];

	/* A type before the name makes it a declaration. */
	if (!close || !comma || token_in(first - 1, "long int "))
		return;

	const struct token *expected_end = has_probability ? commas[1] : close;
	struct hint *hint = APPEND(scanner->unit->hints, scanner->unit->count);

	*hint = (struct hint){
		.start = (size_t)(first->start - text),
		.open = (size_t)(open->start - text),
		.comma = (size_t)(comma->start - text),
		.expected_end = (size_t)(expected_end->start - text),
		.close = (size_t)(close->start - text),
		.marker = *place,
		.is_condition = is_condition(first - 1, close + 1),
		.is_inverted = has_probability && is_improbable(expected_end + 1),
		.may_need_constant = scanner->scopes[scanner->depth].statement_is_constant &&
				     !holds_statements(open, close),
	};
	read_expected(hint, comma + 1, expected_end);
}

static void open_scope(struct scanner *scanner, const struct token *token)
{
	struct scope *outer = &scanner->scopes[scanner->depth];
	struct scope inner = { .is_constant = outer->statement_is_constant,
			       .in_function = outer->in_function,
			       .first_hint = scanner->unit->count };

	if (*token->start == '{') {
		inner.is_function = !outer->in_function && !outer->has_initialiser &&
				    (outer->has_parameters || token_is(token - 1, ";"));
		inner.in_function |= inner.is_function;
		inner.is_constant &= !inner.is_function && !token_is(token - 1, "(");
	} else if (*token->start == '[' || token_in(token - 1, CONSTANT_ARGUMENTS)) {
		inner.is_constant = true;
	} else {
		outer->has_parameters = true;
	}
	inner.statement_is_constant = inner.is_constant;
	if (++scanner->depth == scanner->scope_count)
		(void)APPEND(scanner->scopes, scanner->scope_count);
	scanner->scopes[scanner->depth] = inner;
}

static void end_statement(struct scope *scope)
{
	scope->statement_is_constant = scope->is_constant;
	scope->has_parameters = scope->has_initialiser = false;
	scope->statement_line = 0;
}

static void close_scope(struct scanner *scanner, const struct token *token)
{
	const struct scope *inner = &scanner->scopes[scanner->depth];
	struct scope *outer = &scanner->scopes[--scanner->depth];

	if (!inner->is_function)
		return;
	for (size_t i = inner->first_hint; i < scanner->unit->count; i++) {
		scanner->unit->hints[i].first_line = outer->statement_line;
		scanner->unit->hints[i].last_line = token->line;
	}
	end_statement(outer);
}

static void follow_syntax(struct scanner *scanner, const struct token *token)
{
	struct scope *scope = &scanner->scopes[scanner->depth];
	const int step = bracket_step(token);

	scope->statement_line = scope->statement_line ?: token->line;
	if (step > 0)
		open_scope(scanner, token);
	else if (step < 0 && scanner->depth)
		close_scope(scanner, token);
	else if (token_is(token, ";"))
		end_statement(scope);
	else if (token_is(token, "="))
		scope->has_initialiser |= !token_is(token - 1, "operator");
	else if (token->kind == TOKEN_NAME && scope->in_function)
		scope->statement_is_constant =
			token_in(token, CONSTANT_STATEMENTS) ||
			(scope->statement_is_constant && !token_in(token, RUNNING_STATEMENTS));
}

void unit_find_hints(struct unit *unit)
{
	struct scanner scanner = { .unit = unit };
	size_t named = 0;

	if (!memmem(unit->text.data, unit->text.size, "__builtin_expect", 16))
		return;
	read_tokens(&scanner);
	*APPEND(scanner.scopes, scanner.scope_count) =
		(struct scope){ .is_constant = true, .statement_is_constant = true };
	for (const struct token *token = scanner.tokens + 1; token->kind; token++) {
		follow_syntax(&scanner, token);
		if (named < scanner.place_count && token_is_hint(token))
			add_hint(&scanner, token, &scanner.places[named++]);
	}
	free(scanner.tokens);
	free(scanner.places);
	free(scanner.scopes);
}

void unit_drop_macros(struct unit *unit)
{
	struct lexer lexer = lexer_of(unit->text.data, unit->text.size);

	for (struct token token; (token = next_token(&lexer)).kind;)
		if (token.kind == TOKEN_DIRECTIVE &&
		    (starts_with(token.start, "#define ") || starts_with(token.start, "#undef ")))
			memset(unit->text.data + (token.start - unit->text.data), ' ', token.size);
}

void unit_renumber(const struct unit *unit, struct buffer *out)
{
	struct lexer lexer = lexer_of(unit->text.data, unit->text.size);
	const char *copied = unit->text.data;
	struct line_marker marker;

	for (struct token token; (token = next_token(&lexer)).kind;) {
		if (!read_line_marker(&token, &marker))
			continue;
		buffer_add(out, copied, (size_t)(token.start - copied));
		buffer_printf(out, "# %u \"unit\"%s", token.line + 1, marker.is_system ? " 3" : "");
		copied = token.start + token.size;
	}
	buffer_add(out, copied, (size_t)(lexer.end - copied));
}

void unit_free(struct unit *unit)
{
	buffer_free(&unit->text);
	free(unit->hints);
	*unit = (struct unit){};
}
