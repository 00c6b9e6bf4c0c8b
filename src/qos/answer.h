/* SPDX-License-Identifier: BSD-2-Clause */
/* What OpenSM's SA answers for two ports, as far as the policy and the partitions decide it. */
#ifndef QOS_ANSWER_H
#define QOS_ANSWER_H

#include "qos/matcher.h"

/* Why there is no path. */
enum refusal {
	NOT_REFUSED,
	REFUSED_NO_PARTITION,
	REFUSED_REQUESTER,
	REFUSED_INVALID_SL,
	REFUSED_MTU, /* in the order of enum limit */
	REFUSED_RATE,
	REFUSED_LIFE,
	REFUSED_PKEY_NOT_SHARED,
	REFUSED_PKEY_NOT_IN_LEVEL,
	REFUSED_LEVEL_PKEYS,
	REFUSED_SL,
	REFUSED_WAY_BACK,
};

struct answer {
	const struct rule *rule;   /* null if the default applies */
	const struct level *level; /* null if the policy is discarded, or the rule is not known */
	const struct partition *partition; /* null if it is not known */
	int32_t pkey;			   /* or NOT_SET */
	int8_t sl;			   /* or NOT_SET, if it cannot be told */
	uint8_t refusal;
	bool is_unknown; /* `rule` may match, but too little is known of a port */
	bool is_checked; /* against the partitions of both ports */
};

struct answer answer_query(struct matcher *matcher, const struct query *query);

/* The same, for the way from the destination to the source. */
struct answer answer_way_back(struct matcher *matcher, const struct query *query);

/* A word for scripts; null for NOT_REFUSED. */
const char *refusal_name(enum refusal refusal);

#endif
