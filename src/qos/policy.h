/* SPDX-License-Identifier: BSD-2-Clause */
/* OpenSM's qos-policy.conf, as it is written. It knows nothing of a fabric. */
#ifndef QOS_POLICY_H
#define QOS_POLICY_H

#include "qos/problems.h"
#include "qos/ranges.h"

enum {
	POLICY_BLOCKS_MAX = 8192,   /* each of rules, groups and levels */
	POLICY_VALUES_MAX = 262144, /* names and numbers in all */
	POLICY_TEXT_MAX = 10239,    /* of one name or description: all that OpenSM has room for */
	SL_COUNT = 16,
	QOS_CLASS_MAX = 0xfff,
	PKEY_BASE = 0x7fff, /* a P_Key without its membership bit; also the default partition's */
	PKEY_FULL = 0x8000,
	NOT_SET = -1,
};

enum criterion {
	BY_SOURCE,
	BY_DESTINATION,
	BY_QOS_CLASS,
	BY_SERVICE_ID,
	BY_PKEY,
	CRITERION_COUNT,
	/* Those before this are about ports, and the rest about numbers. */
	END_COUNT = BY_QOS_CLASS,
};

enum limit {
	LIMIT_MTU,
	LIMIT_RATE,
	LIMIT_LIFE,
	LIMIT_COUNT,
};

enum member_kind {
	MEMBER_GUIDS,
	MEMBER_PORT_NAME,
	MEMBER_PARTITION,
	MEMBER_PKEYS,
	MEMBER_NODE_TYPES,
	MEMBER_SELF,
};

/* One item in a port group. */
struct member {
	enum member_kind kind;
	struct place place;
	struct range range;
	uint32_t number;   /* the port's; or a bit for each enum node_type */
	char *name;	   /* a node's description, or a partition's name */
	char *with_blanks; /* the name as it was written, if OpenSM drops blanks from it */
};

struct group {
	char *name; /* null for the list of GUIDs in a qos-ulps line */
	struct place place;
	LIST(struct member) members;
	bool is_used, is_duplicate;
};

struct level {
	char *name, *use;
	struct place place;
	int16_t sl, limits[LIMIT_COUNT]; /* or NOT_SET */
	struct ranges pkeys;
	bool is_simple; /* it stands for the SL in a qos-ulps line */
	bool is_used, is_duplicate;
};

/* To a group or a level. */
struct reference {
	char *name;
	struct place place;
	size_t index;
};

struct rule {
	char *use;
	char *text; /* of a qos-ulps line; else null */
	struct place place;
	struct reference level;
	uint32_t lines[CRITERION_COUNT]; /* zero for a criterion that it does not have */
	LIST(struct reference) groups[END_COUNT];
	struct ranges values[CRITERION_COUNT];
	bool is_ipoib;
};

struct policy {
	LIST(struct group) groups;
	LIST(struct level) levels;
	LIST(struct rule) rules; /* in the order in which they are tried */
	const struct level *default_level;
	struct level simple_default; /* from qos-ulps */
	bool is_whole;		     /* every reference is resolved, and there is a default level */
	struct problems problems;
};

/* A null byte must follow the text. What is wrong with it goes to `problems`. */
void policy_parse(struct policy *policy, const char *text, size_t size);
void policy_release(struct policy *policy);

/* For the parser: orders the rules and resolves names. `may_lack` if errors hid definitions. */
void policy_link(struct policy *policy, bool may_lack);

/* As it is written in a policy. */
const char *criterion_name(enum criterion criterion);

static inline const struct level *rule_level(const struct policy *policy, const struct rule *rule)
{
	return &policy->levels.items[rule->level.index];
}

/* OpenSM tests the SL with a shift, which wraps at 32. */
static inline bool level_has_valid_sl(const struct level *level)
{
	return level->sl % 32 < SL_COUNT;
}

enum {
	MTU_FIRST = 1,
	MTU_LAST = 5,
	RATE_FIRST = 2,
	RATE_LAST = 22,	      /* in OpenSM 3.3.23 */
	RATE_LAST_KNOWN = 24, /* in later versions */
};

/* What a code stands for: bytes, Mb/s, or the code itself. Zero if it is not valid. */
unsigned limit_amount(enum limit limit, unsigned code);

#endif
