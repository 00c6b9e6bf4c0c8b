/* SPDX-License-Identifier: BSD-2-Clause */
/* Which transactions or messages the user has asked for. Several values of one kind are
 * alternatives. */
#ifndef ANALYSIS_FILTER_H
#define ANALYSIS_FILTER_H

#include "analysis/transaction.h"

enum {
	FILTER_VALUES_MAX = 32
};

/* A name, or a number. */
struct filter_value {
	const char *text;
	bool is_number;
	uint64_t number;
};

struct filter_list {
	size_t count;
	struct filter_value values[FILTER_VALUES_MAX];
};

struct filter {
	int64_t since; /* nanoseconds since 1970 */
	int64_t until;
	uint32_t outcomes; /* bits; zero for all */
	uint32_t levels;
	struct filter_list classes, attributes, nodes, tids;
};

static inline bool filter_takes_time(const struct filter *filter, int64_t time)
{
	return time >= filter->since && time <= filter->until;
}

/* `peer` may be null. */
bool filter_takes(const struct filter *filter, const struct transaction *transaction,
		  const struct node *peer);

/* By GUID, LID, or a name with shell wildcards. */
bool node_is_called(const struct node *node, const struct filter_value *value);

/* Whether it narrows by anything but time. */
bool filter_selects(const struct filter *filter);

#endif
