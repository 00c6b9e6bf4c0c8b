/* SPDX-License-Identifier: BSD-2-Clause */
/* Counts and latencies of a group of transactions, in constant memory. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include "analysis/transaction.h"

enum {
	/* Eight buckets to a doubling, from 256 ns to a minute: percentiles are within 7%. */
	TALLY_STEP_BITS = 3,
	TALLY_LEAST_BITS = 8,
	TALLY_BUCKETS = 28 << TALLY_STEP_BITS,
};

struct tally {
	uint64_t transactions;
	uint64_t outcomes[OUTCOME_COUNT];
	uint64_t retries;
	uint64_t lost_sends;
	bool lacks_successes; /* so its loss is no rate */
	uint64_t timed;	      /* those with a latency */
	int64_t least_latency;
	int64_t most_latency;
	uint32_t buckets[TALLY_BUCKETS];
};

void tally_add(struct tally *tally, const struct transaction *transaction);
void tally_merge(struct tally *tally, const struct tally *other);

/* NO_LATENCY if none was timed. */
int64_t tally_percentile(const struct tally *tally, double percent);

/* Of the sends whose fate is known, from 0 to 1. */
double tally_loss(const struct tally *tally);

#endif
