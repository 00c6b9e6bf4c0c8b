/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the first rule that a request meets. */
#ifndef QOS_MATCHER_H
#define QOS_MATCHER_H

#include "qos/model.h"
#include "qos/request.h"

struct query {
	const struct port *ends[END_COUNT];
	const struct port *requester; /* may be null */
	const struct terms *terms;
};

/* For each stretch of values between the ends of the rules' ranges, the rules that it meets. */
struct value_index {
	LIST(uint64_t) starts;
	uint64_t *rows; /* then one for a request that has no such value */
};

/*
 * Each port and each value has a row of bits, one for each rule, and a match is the first bit that
 * a request's five rows share. A row is worked out when it is first needed.
 */
struct matcher {
	const struct model *model;
	size_t words;
	uint64_t *port_rows;
	uint64_t *spare_rows; /* for ports that the subnet lacks */
	uint8_t *truths;      /* for each group */
	struct table strangers;
	struct value_index values[CRITERION_COUNT];
};

struct match {
	const struct rule *rule; /* null for none */
	bool is_sure;		 /* else this rule may match, and no earlier one does */
};

void matcher_start(struct matcher *matcher, const struct model *model);
void matcher_release(struct matcher *matcher);

/* The model's policy must not be discarded. */
struct match matcher_find(struct matcher *matcher, const struct query *query);

/* YES if the rule does not have the criterion. */
enum truth criterion_holds(const struct model *model, const struct rule *rule, enum criterion by,
			   const struct query *query);

/* As the rules see it. */
static inline uint64_t terms_value(const struct terms *terms, enum criterion by)
{
	return by == BY_PKEY ? terms->values[by] & PKEY_BASE : terms->values[by];
}

#endif
