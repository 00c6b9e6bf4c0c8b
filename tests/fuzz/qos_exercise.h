/* SPDX-License-Identifier: BSD-2-Clause */
/* What both QoS fuzzers do with a policy and its partitions: check them, and ask for every path. */
#ifndef FUZZ_QOS_EXERCISE_H
#define FUZZ_QOS_EXERCISE_H

#include <stdlib.h>

#include "output/qos_view.h"
#include "qos/check.h"
#include "qos/reasons.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Hosts H1 and H2, a router and a switch. H2 has a second port, which is down. */
static inline void make_fabric(struct fabric *fabric)
{
	static const char *const names[] = { "H1", "H2", "R 1", "S1" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const uint64_t guid = 0x10 * (i + 1);
		struct node *node = fabric_identify(fabric, nullptr, guid, guid + 1);

		node->type = i < 2 ? NODE_ADAPTER : i == 2 ? NODE_ROUTER : NODE_SWITCH;
		node->port_count = (uint8_t)(i + 1);
		node_describe(node, names[i], strlen(names[i]));
		fabric_set_end_port(fabric, node, 1, guid + 1, (uint16_t)(i + 1), 0);
	}
}

/* The index must find the rule that trying each in turn finds. */
static inline void ask(struct judge *judge, const struct query *query, struct buffer *out)
{
	const struct explanation explanation = { judge, query, .said = 0 };
	const struct rule *first = nullptr;

	out->size = 0;
	add_explanation_text(out, &explanation);
	add_explanation_json(out, &explanation);
	if (judge->model.is_discarded)
		return;
	FOREACH_ENTRY(rule, judge->policy->rules)
		if (!first && rule_holds(&judge->model, rule, query) != NO)
			first = rule;
	if (first != answer_query(&judge->matcher, query).rule)
		abort();
}

/* LID 5 is no port's. */
static inline void ask_all(struct judge *judge, struct buffer *out)
{
	struct terms terms = NO_TERMS;
	struct placed_query placed;

	for (unsigned i = 0; i < 25; i += 2) {
		const struct pair pair = { .ends = { { .lid = (uint16_t)(1 + i / 5) },
						     { .lid = (uint16_t)(1 + i % 5) } } };

		for (enum criterion by = END_COUNT; by < CRITERION_COUNT; by++) {
			terms.has[by] = i >> (by - 1) & 1;
			terms.values[by] = i % 3 ? 0x10 : 0xffff;
		}
		terms.is_reversible = i % 3 == 1;
		terms.limits[i % LIMIT_COUNT].selector = (uint8_t)(i % 7 % 4);
		terms.limits[i % LIMIT_COUNT].code = 3;
		judge_place(judge, &pair, &terms, &pair.ends[0], &placed);
		ask(judge, &placed.query, out);
	}
}

/* Each text has a null byte after it. */
static inline void exercise(const char *policy_text, size_t policy_size,
			    const char *partitions_text, size_t partitions_size)
{
	struct policy policy;
	struct partitions partitions;
	struct judge judge = { &policy, &partitions, .sm.lid = 1 };
	struct fabric fabric = {};
	struct buffer out = {};

	policy_parse(&policy, policy_text, policy_size);
	partitions_parse(&partitions, partitions_text, partitions_size);
	make_fabric(&fabric);
	for (int is_complete = 0; is_complete < 2; is_complete++) {
		fabric.has_cables = is_complete;
		judge_bind(&judge, &fabric);
		check_model(&judge.model, &partitions.problems);
		add_problems_text(&out, "policy", &judge.model.problems, SEVERITY_WARNING);
		add_problems_json(&out, "partitions", &partitions.problems);
	}
	ask_all(&judge, &out);
	buffer_free(&out);
	judge_release(&judge);
	fabric_release(&fabric);
	partitions_release(&partitions);
	policy_release(&policy);
}

#endif
