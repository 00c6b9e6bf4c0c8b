/* SPDX-License-Identifier: BSD-2-Clause */
/* Transactions, scopes and errors in the Trace Event format, which Perfetto opens. */
#ifndef OUTPUT_TIMELINE_H
#define OUTPUT_TIMELINE_H

#include "analysis/filter.h"
#include "analysis/pipeline.h"

struct timeline {
	struct buffer *out;
	struct buffer text;
	const struct inputs *inputs;
	int64_t origin; /* times count from here: a double could not hold nanoseconds since 1970 */
	uint64_t transactions;
	struct table processes;
	struct table threads;
};

void timeline_begin(struct timeline *timeline, struct buffer *out, const struct inputs *inputs);
void timeline_add_transaction(struct timeline *timeline, const struct placed_transaction *placed);
void timeline_add_message(struct timeline *timeline, const struct observation *seen);
void timeline_end(struct timeline *timeline);

#endif
