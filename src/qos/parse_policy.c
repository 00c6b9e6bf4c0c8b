// SPDX-License-Identifier: BSD-2-Clause
/* The blocks of a policy. It goes on after an error, so that one run shows them all. */
#include <inttypes.h>
#include <stdlib.h>

#include "fabric/fabric.h"
#include "qos/parser.h"

#define WHOLE_FILE TOKEN_END_OF_FILE
#define BIT(kind) (1ULL << (kind))
#define SCOPE_GROUPS (BIT(KEY_GROUP) | BIT(KEY_ACROSS) | BIT(KEY_ACROSS_TO) | BIT(KEY_ACROSS_FROM))

/* The entries that a block may have only once. */
static const uint64_t single_keys =
	BIT(KEY_NAME) | BIT(KEY_USE) | BIT(KEY_SL) | BIT(KEY_MTU_LIMIT) | BIT(KEY_RATE_LIMIT) |
	BIT(KEY_PACKET_LIFE) | BIT(KEY_LEVEL_NAME) | BIT(KEY_SL2VL_TABLE);

static void parse_group_entry(struct parser *parser, struct token key);
static void parse_level_entry(struct parser *parser, struct token key);
static void parse_rule_entry(struct parser *parser, struct token key);

static const struct grammar {
	const char *expected;
	uint64_t allowed;  /* a bit for each keyword; the lines of qos-ulps share ULP_DEFAULT's */
	uint64_t needs[2]; /* at least one from each */
	void (*parse_entry)(struct parser *parser, struct token key);
} grammars[] = {
	[WHOLE_FILE] = { "port-groups, qos-setup, qos-levels, qos-match-rules or qos-ulps",
			 .allowed = BIT(BLOCK_ULPS) | BIT(BLOCK_GROUPS) | BIT(BLOCK_SETUP) |
				    BIT(BLOCK_LEVELS) | BIT(BLOCK_RULES) },
	[BLOCK_ULPS] = { "default, sdp, rds, iser, srp, ipoib or any in one of their forms, or end-qos-ulps",
			 BIT(ULP_DEFAULT),
			 { BIT(ULP_DEFAULT) },
			 parse_ulp },
	[BLOCK_GROUPS] = { "port-group or end-port-groups", BIT(BLOCK_GROUP),
			   .needs = { BIT(BLOCK_GROUP) } },
	[BLOCK_GROUP] = { "name:, use:, port-guid:, port-name:, partition:, pkey:, node-type: or end-port-group",
			  BIT(KEY_NAME) | BIT(KEY_USE) | BIT(KEY_PORT_GUID) | BIT(KEY_PORT_NAME) |
				  BIT(KEY_PARTITION) | BIT(KEY_PKEY) | BIT(KEY_NODE_TYPE),
			  { BIT(KEY_NAME) },
			  parse_group_entry },
	[BLOCK_SETUP] = { "vlarb-tables, sl2vl-tables or end-qos-setup",
			  .allowed = BIT(BLOCK_VLARB_TABLES) | BIT(BLOCK_SL2VL_TABLES) },
	[BLOCK_VLARB_TABLES] = { "vlarb-scope or end-vlarb-tables", .allowed = BIT(BLOCK_VLARB) },
	[BLOCK_VLARB] = { "group:, across:, vlarb-high:, vlarb-low:, vl-high-limit: or end-vlarb-scope",
			  BIT(KEY_GROUP) | BIT(KEY_ACROSS) | BIT(KEY_VLARB_HIGH) |
				  BIT(KEY_VLARB_LOW) | BIT(KEY_VL_HIGH_LIMIT),
			  { SCOPE_GROUPS },
			  parse_setup_entry },
	[BLOCK_SL2VL_TABLES] = { "sl2vl-scope or end-sl2vl-tables", .allowed = BIT(BLOCK_SL2VL) },
	[BLOCK_SL2VL] = { "group:, across:, across-from:, across-to:, from:, to:, sl2vl-table: or end-sl2vl-scope",
			  SCOPE_GROUPS | BIT(KEY_FROM) | BIT(KEY_TO) | BIT(KEY_SL2VL_TABLE),
			  { SCOPE_GROUPS, BIT(KEY_SL2VL_TABLE) },
			  parse_setup_entry },
	[BLOCK_LEVELS] = { "qos-level or end-qos-levels", .allowed = BIT(BLOCK_LEVEL) },
	[BLOCK_LEVEL] = { "name:, use:, sl:, mtu-limit:, rate-limit:, packet-life:, path-bits:, pkey: or end-qos-level",
			  BIT(KEY_NAME) | BIT(KEY_USE) | BIT(KEY_SL) | BIT(KEY_MTU_LIMIT) |
				  BIT(KEY_RATE_LIMIT) | BIT(KEY_PACKET_LIFE) | BIT(KEY_PATH_BITS) |
				  BIT(KEY_PKEY),
			  { BIT(KEY_NAME), BIT(KEY_SL) },
			  parse_level_entry },
	[BLOCK_RULES] = { "qos-match-rule or end-qos-match-rules", .allowed = BIT(BLOCK_RULE) },
	[BLOCK_RULE] = { "use:, source:, destination:, qos-class:, service-id:, pkey:, qos-level-name: or end-qos-match-rule",
			 BIT(KEY_USE) | BIT(KEY_SOURCE) | BIT(KEY_DESTINATION) |
				 BIT(KEY_QOS_CLASS) | BIT(KEY_SERVICE_ID) | BIT(KEY_PKEY) |
				 BIT(KEY_LEVEL_NAME),
			 { BIT(KEY_LEVEL_NAME) },
			 parse_rule_entry },
};

static_assert(ULP_DEFAULT < 64, "a keyword has a bit");

/* The first of several stands. */
static void parse_name(struct parser *parser, char **name)
{
	if (parse_string(parser) && !*name)
		*name = must_copy(buffer_text(&parser->text));
}

/* Takes the number from "description/P1". */
static bool split_port_name(struct parser *parser, struct member *member)
{
	char *slash = strrchr(member->name, '/');

	if (slash && (slash[1] == 'p' || slash[1] == 'P'))
		member->number = (uint32_t)strtoul(slash + 2, nullptr, 0);
	if (!slash || !member->number) {
		FATAL(parser, member->place, "port_name",
		      "'%.200s' is not a port's name: that is a node's description, /P and a number from 1",
		      member->name);
		return false;
	}
	*slash = '\0';
	if (member->with_blanks)
		*strrchr(member->with_blanks, '/') = '\0';
	return true;
}

static void parse_named_members(struct parser *parser, struct group *group, enum member_kind kind)
{
	do {
		struct member member = { .kind = kind, .place = parser->token.place };

		if (!parse_string(parser))
			return;
		member.name = must_copy(buffer_text(&parser->text));
		if (parser->written.size != parser->text.size)
			member.with_blanks = must_copy(buffer_text(&parser->written));
		if (kind == MEMBER_PARTITION || split_port_name(parser, &member)) {
			LIST_ADD(group->members, member);
		} else {
			free(member.name);
			free(member.with_blanks);
		}
	} while (parser_takes(parser, TOKEN_COMMA));
}

static void parse_node_types(struct parser *parser, struct group *group)
{
	static const uint8_t types[] = { 1 << NODE_ADAPTER, 1 << NODE_SWITCH, 1 << NODE_ROUTER,
					 UINT8_MAX, 0 };

	do {
		const struct token token = parser->token;

		if (token.kind < TYPE_CA) {
			parser_expected(
				parser,
				"CA, SWITCH, ROUTER, ALL or SELF, on the line of node-type:");
			return;
		}
		LIST_ADD(group->members,
			 (struct member){ token.kind == TYPE_SELF ? MEMBER_SELF : MEMBER_NODE_TYPES,
					  token.place, .number = types[token.kind - TYPE_CA] });
		parser_advance(parser);
	} while (parser_count_value(parser) && parser_takes(parser, TOKEN_COMMA));
}

static void parse_group_entry(struct parser *parser, struct token key)
{
	struct group *group = LIST_LAST(parser->policy->groups);

	if (key.kind == KEY_NAME)
		parse_name(parser, &group->name);
	else if (key.kind == KEY_USE)
		parse_string(parser);
	else if (key.kind == KEY_PORT_GUID || key.kind == KEY_PKEY)
		parse_members(parser, group, key.kind == KEY_PKEY ? MEMBER_PKEYS : MEMBER_GUIDS);
	else if (key.kind == KEY_NODE_TYPE)
		parse_node_types(parser, group);
	else
		parse_named_members(parser, group,
				    key.kind == KEY_PARTITION ? MEMBER_PARTITION :
								MEMBER_PORT_NAME);
}

static void check_level_number(struct parser *parser, enum token_kind key, uint64_t value)
{
	const struct place place = parser->last.place;

	if (key == KEY_MTU_LIMIT && (value < MTU_FIRST || value > MTU_LAST))
		FATAL(parser, place, "range", "mtu-limit is a code: 1 for 256 bytes to 5 for 4096");
	else if (key == KEY_RATE_LIMIT && (value < RATE_FIRST || value > RATE_LAST))
		FATAL(parser, place, "range", "rate-limit is a code, from %d to %d%s", RATE_FIRST,
		      RATE_LAST,
		      value > RATE_LAST && value <= RATE_LAST_KNOWN ?
			      " in OpenSM 3.3.23; only later versions take this one" :
			      "");
	else if (key == KEY_SL && value >= SL_COUNT)
		WARN(parser, place, "range",
		     "an SL is 0 to 15: OpenSM takes this, and then answers %s",
		     value % 32 < SL_COUNT ? "with its low four bits" : "that there is no path");
	else if (key == KEY_PACKET_LIFE && value > 63)
		WARN(parser, place, "range",
		     "packet-life is a code from 0 to 63: OpenSM takes this, and sends its low six bits");
}

static void parse_level_entry(struct parser *parser, struct token key)
{
	struct level *level = LIST_LAST(parser->policy->levels);
	struct ranges ignored = {};
	uint64_t value;

	if (key.kind == KEY_NAME || key.kind == KEY_USE) {
		parse_name(parser, key.kind == KEY_NAME ? &level->name : &level->use);
	} else if (key.kind == KEY_PKEY) {
		parse_ranges(parser, &level->pkeys, true);
	} else if (key.kind == KEY_PATH_BITS) {
		WARN(parser, key.place, "ignored",
		     "OpenSM reads path-bits, but does not apply them");
		parse_ranges(parser, &ignored, false);
		ranges_release(&ignored);
	} else if (parse_number(parser, &value)) {
		check_level_number(parser, key.kind, value);
		/* NOLINTNEXTLINE(*ArrayBound): the only keys left are the limits */
		*(key.kind == KEY_SL ? &level->sl : &level->limits[key.kind - KEY_MTU_LIMIT]) =
			(uint8_t)value;
	}
}

static void parse_references(struct parser *parser, struct rule *rule, enum criterion end)
{
	do {
		struct reference reference = { .place = parser->token.place };

		parse_name(parser, &reference.name);
		if (!reference.name)
			return;
		LIST_ADD(rule->groups[end], reference);
	} while (parser_takes(parser, TOKEN_COMMA));
}

static void parse_rule_entry(struct parser *parser, struct token key)
{
	struct rule *rule = LIST_LAST(parser->policy->rules);

	if (key.kind == KEY_USE) {
		parse_name(parser, &rule->use);
	} else if (key.kind == KEY_LEVEL_NAME) {
		rule->level.place = rule->level.name ? rule->level.place : parser->token.place;
		parse_name(parser, &rule->level.name);
	} else {
		const enum criterion by =
			key.kind == KEY_PKEY ? BY_PKEY : (enum criterion)(key.kind - KEY_SOURCE);

		rule->lines[by] = rule->lines[by] ?: key.place.line;
		if (by < END_COUNT)
			parse_references(parser, rule, by);
		else
			parse_ranges(parser, &rule->values[by], by == BY_PKEY);
	}
}

/* A block that is being read. */
struct block {
	struct token start;
	uint64_t seen;
	bool is_damaged;
	const struct block *outer;
};

static uint64_t bit_of(enum token_kind kind)
{
	return kind >= TYPE_CA ? 0 : BIT(MIN(kind, ULP_DEFAULT));
}

static enum token_kind end_of(const struct block *block)
{
	/* NOLINTNEXTLINE(*EnumCastOutOfRange): each start is followed by its end */
	return block->outer ? block->start.kind + 1 : TOKEN_END_OF_FILE;
}

static bool belongs_further_out(const struct block *block, enum token_kind kind)
{
	for (block = block->outer; block; block = block->outer)
		if (kind == end_of(block) || grammars[block->start.kind].allowed & bit_of(kind))
			return true;
	return false;
}

static void check_needs(struct parser *parser, const struct block *block)
{
	FOREACH(needed, grammars[block->start.kind].needs) {
		if (!*needed || block->seen & *needed)
			continue;

		const enum token_kind key = (enum token_kind)__builtin_ctzll(*needed);

		parser->may_lack |= key == KEY_NAME;
		if (!block->is_damaged)
			FATAL(parser, block->start.place, "incomplete", "this %s has no %.*s",
			      keyword_spelling(block->start.kind),
			      key == ULP_DEFAULT ? 4 : (int)strcspn(keyword_spelling(key), ":"),
			      key == ULP_DEFAULT ? "line" : keyword_spelling(key));
	}
}

static void parse_block(struct parser *parser, struct token start, const struct block *outer);

static void parse_item(struct parser *parser, struct block *block)
{
	const struct token key = parser->token;

	parser->is_recovering = false;
	if (block->seen & bit_of(key.kind) & single_keys)
		FATAL(parser, key.place, "repeated", "a %s may have only one %s",
		      keyword_spelling(block->start.kind), keyword_spelling(key.kind));
	block->seen |= bit_of(key.kind);
	parser_advance(parser);
	if (key.kind >= KEY_NAME) {
		grammars[block->start.kind].parse_entry(parser, key);
		return;
	}
	if (key.kind == BLOCK_GROUP)
		parser_add_group(parser, key.place);
	else if (key.kind == BLOCK_LEVEL)
		parser_add_level(parser, key.place);
	else if (key.kind == BLOCK_RULE)
		parser_add_rule(parser, key.place);
	else if (key.kind == BLOCK_VLARB_TABLES || key.kind == BLOCK_SL2VL_TABLES)
		WARN(parser, key.place, "ignored",
		     "OpenSM reads %s, but does not apply them: set them in opensm.conf",
		     keyword_spelling(key.kind));
	parse_block(parser, key, block);
}

/* False if the block must end here. */
static bool recover(struct parser *parser, struct block *block)
{
	const struct token token = parser->token;
	const bool is_in_name = parser_follows_text(parser);
	const bool ends = token.kind == TOKEN_END_OF_FILE ||
			  (!is_in_name && belongs_further_out(block, token.kind));

	if (ends && !parser->is_recovering)
		FATAL(parser, token.kind ? token.place : block->start.place, "syntax",
		      "the %s of line %u has no %s", keyword_spelling(block->start.kind),
		      block->start.place.line, keyword_spelling(end_of(block)));
	if (ends) {
		parser->is_recovering = true;
		return false;
	}
	block->is_damaged = true;
	parser->may_lack |= token.kind == KEY_NAME || is_in_name;
	parser_expected(parser, grammars[block->start.kind].expected);
	if (parser->token.text == token.text)
		parser_skip_line(parser);
	return true;
}

static void parse_block(struct parser *parser, struct token start, const struct block *outer)
{
	struct block block = { .start = start, .outer = outer };

	for (;;) {
		parser_skip_faults(parser);
		if (parser_takes(parser, end_of(&block)))
			break;
		if (grammars[start.kind].allowed & bit_of(parser->token.kind))
			parse_item(parser, &block);
		else if (!recover(parser, &block))
			break;
	}
	block.is_damaged |= parser->has_given_up;
	check_needs(parser, &block);
}

void policy_parse(struct policy *policy, const char *text, size_t size)
{
	struct parser parser = { .policy = policy, .lexer = lexer_start(text, size) };

	*policy = (struct policy){};
	parser_advance(&parser);
	parse_block(&parser, (struct token){ .kind = WHOLE_FILE }, nullptr);
	policy_link(policy, parser.may_lack);
	buffer_free(&parser.text);
	buffer_free(&parser.written);
}
