// SPDX-License-Identifier: BSD-2-Clause
#include "qos/lexer.h"

#include <ctype.h>
#include <string.h>

#include "base/bytes.h"

enum mode {
	IN_DESCRIPTION = 1, /* everything is text, even blanks and keywords */
	IN_NAMES = 2,	    /* numbers and signs are text, but for commas */
	IN_TYPES = 4,
};

static const struct keyword {
	const char *spelling;
	unsigned mode;
} keywords[TOKEN_KIND_COUNT] = {
#define BLOCK(name, spelling)                                                                      \
	[BLOCK_##name] = { spelling, 0 }, [END_##name] = { "end-" spelling, 0 }
	BLOCK(ULPS, "qos-ulps"),
	BLOCK(GROUPS, "port-groups"),
	BLOCK(GROUP, "port-group"),
	BLOCK(SETUP, "qos-setup"),
	BLOCK(VLARB_TABLES, "vlarb-tables"),
	BLOCK(VLARB, "vlarb-scope"),
	BLOCK(SL2VL_TABLES, "sl2vl-tables"),
	BLOCK(SL2VL, "sl2vl-scope"),
	BLOCK(LEVELS, "qos-levels"),
	BLOCK(LEVEL, "qos-level"),
	BLOCK(RULES, "qos-match-rules"),
	BLOCK(RULE, "qos-match-rule"),
	[KEY_NAME] = { "name:", IN_NAMES },
	[KEY_USE] = { "use:", IN_DESCRIPTION },
	[KEY_PORT_GUID] = { "port-guid:", 0 },
	[KEY_PORT_NAME] = { "port-name:", IN_NAMES },
	[KEY_PARTITION] = { "partition:", IN_NAMES },
	[KEY_NODE_TYPE] = { "node-type:", IN_TYPES },
	[KEY_PKEY] = { "pkey:", 0 },
	[KEY_GROUP] = { "group:", IN_NAMES },
	[KEY_ACROSS] = { "across:", IN_NAMES },
	[KEY_ACROSS_TO] = { "across-to:", IN_NAMES },
	[KEY_ACROSS_FROM] = { "across-from:", IN_NAMES },
	[KEY_TO] = { "to:", 0 },
	[KEY_FROM] = { "from:", 0 },
	[KEY_VLARB_HIGH] = { "vlarb-high:", 0 },
	[KEY_VLARB_LOW] = { "vlarb-low:", 0 },
	[KEY_VL_HIGH_LIMIT] = { "vl-high-limit:", 0 },
	[KEY_SL2VL_TABLE] = { "sl2vl-table:", 0 },
	[KEY_SL] = { "sl:", 0 },
	[KEY_MTU_LIMIT] = { "mtu-limit:", 0 },
	[KEY_RATE_LIMIT] = { "rate-limit:", 0 },
	[KEY_PACKET_LIFE] = { "packet-life:", 0 },
	[KEY_PATH_BITS] = { "path-bits:", 0 },
	[KEY_SOURCE] = { "source:", IN_NAMES },
	[KEY_DESTINATION] = { "destination:", IN_NAMES },
	[KEY_QOS_CLASS] = { "qos-class:", 0 },
	[KEY_SERVICE_ID] = { "service-id:", 0 },
	[KEY_LEVEL_NAME] = { "qos-level-name:", IN_NAMES },
	[ULP_DEFAULT] = { "DEFAULT:", 0 },
	[ULP_SERVICE_ID] = { "ANY,service-id", 0 },
	[ULP_PKEY] = { "ANY,pkey", 0 },
	[ULP_TARGET] = { "ANY,target-port-guid", 0 },
	[ULP_SOURCE] = { "ANY,source-port-guid", 0 },
	[ULP_SOURCE_TARGET] = { "ANY,source-target-port-guid", 0 },
	[ULP_SDP] = { "SDP:", 0 },
	[ULP_SDP_PORT] = { "SDP,port-num", 0 },
	[ULP_RDS] = { "RDS:", 0 },
	[ULP_RDS_PORT] = { "RDS,port-num", 0 },
	[ULP_ISER] = { "ISER:", 0 },
	[ULP_ISER_PORT] = { "ISER,port-num", 0 },
	[ULP_SRP] = { "SRP,target-port-guid", 0 },
	[ULP_IPOIB] = { "IPOIB:", 0 },
	[ULP_IPOIB_PKEY] = { "IPOIB,pkey", 0 },
	[TYPE_CA] = { "CA", 0 },
	[TYPE_SWITCH] = { "SWITCH", 0 },
	[TYPE_ROUTER] = { "ROUTER", 0 },
	[TYPE_ALL] = { "ALL", 0 },
	[TYPE_SELF] = { "SELF", 0 },
};

const char *keyword_spelling(enum token_kind kind)
{
	return keywords[kind].spelling;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

/* Zero if the text does not begin with it. */
static size_t keyword_size(const char *text, const char *spelling, bool in_any_case)
{
	const char *at = text;

	for (; *spelling; spelling++) {
		const bool is_sign = *spelling == ':' || *spelling == ',';
		const bool folds = in_any_case || isupper((unsigned char)*spelling);

		at = is_sign ? skip_blanks(at) : at;
		if (folds ? tolower((unsigned char)*at) != tolower(*spelling) : *at != *spelling)
			return 0;
		at = is_sign ? skip_blanks(at + 1) : at + 1;
	}
	return (size_t)(at - text);
}

static void find_keyword(struct token *token, bool in_any_case)
{
	for (enum token_kind kind = BLOCK_ULPS; kind < TOKEN_KIND_COUNT; kind++) {
		const char *spelling = keywords[kind].spelling;

		/* The first two letters rule out nearly all. */
		if ((load_le16(spelling) ^ load_le16(token->text)) & ~0x2020)
			continue;

		const size_t size = keyword_size(token->text, spelling, in_any_case);

		if (size > token->size) {
			token->kind = kind;
			token->size = size;
		}
	}
}

enum token_kind keyword_in_any_case(const char *text)
{
	struct token token = { .kind = TOKEN_TEXT, .text = text };

	if (*text)
		find_keyword(&token, true);
	return token.kind < TYPE_CA ? token.kind : TOKEN_TEXT;
}

static size_t number_size(const char *text)
{
	if (text[0] == '0' && tolower((unsigned char)text[1]) == 'x' &&
	    isxdigit((unsigned char)text[2]))
		return 2 + strspn(text + 2, "0123456789abcdefABCDEF");
	return strspn(text, "0123456789");
}

/* As it would be at the start of a line. */
static void scan(const struct lexer *lexer, struct token *token)
{
	static const char signs[] = "-:,*";
	const char *text = token->text, *sign = *text ? strchr(signs, *text) : nullptr;

	if (isalpha((unsigned char)*text)) {
		find_keyword(token, false);
	} else if (isdigit((unsigned char)*text)) {
		token->kind = TOKEN_NUMBER;
		token->size = number_size(text);
	} else if (sign) {
		token->kind = TOKEN_DASH + (unsigned)(sign - signs);
	} else if (*text == '"') {
		const char *quote = memchr(text + 1, '"', (size_t)(lexer->end - text) - 1);

		token->size = quote ? (size_t)(quote - text) + 1 : 1;
	} else {
		token->size = MAX(strspn(text, " \t"), 1);
	}
}

static bool is_text_here(enum token_kind kind, unsigned modes)
{
	if (kind >= TYPE_CA)
		return !(modes & IN_TYPES);
	return modes & IN_DESCRIPTION ||
	       (modes & IN_NAMES && kind < BLOCK_ULPS && kind != TOKEN_COMMA);
}

static void begin_line(struct lexer *lexer, const char *newline)
{
	lexer->line_start = newline + 1;
	lexer->line++;
}

void lexer_skip_line(struct lexer *lexer)
{
	lexer->at = memchr(lexer->at, '\n', (size_t)(lexer->end - lexer->at)) ?: lexer->end;
}

/* A comment is one only if a newline ends it. */
static void skip_space(struct lexer *lexer)
{
	for (;;) {
		const char *next = skip_blanks(lexer->at);

		if (*next != '\n' && next != lexer->at && lexer->modes & IN_DESCRIPTION)
			return;
		lexer->at = next;
		if (*next == '#')
			next = memchr(next, '\n', (size_t)(lexer->end - next));
		if (!next || *next != '\n')
			return;
		begin_line(lexer, next);
		lexer->at = next + 1;
		lexer->modes = 0;
	}
}

struct lexer lexer_start(const char *text, size_t size)
{
	return (struct lexer){ .at = text, .end = text + size, .line_start = text, .line = 1 };
}

struct token lexer_next(struct lexer *lexer)
{
	skip_space(lexer);

	struct token token = {
		.place = { lexer->line, (uint32_t)(lexer->at - lexer->line_start) + 1 },
		.text = lexer->at,
	};

	if (lexer->at == lexer->end)
		return token;
	token.kind = TOKEN_TEXT;
	token.size = 1;
	scan(lexer, &token);
	if (is_text_here(token.kind, lexer->modes))
		token.kind = TOKEN_TEXT;
	lexer->modes |= keywords[token.kind].mode;
	lexer->at += token.size;
	for (const char *at = token.text; *token.text == '"' && at < lexer->at; at++)
		if (*at == '\n')
			begin_line(lexer, at);
	return token;
}
