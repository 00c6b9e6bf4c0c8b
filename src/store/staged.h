/* SPDX-License-Identifier: BSD-2-Clause */
/* A record as it waits for the encoder: raw, and stamped in ticks. */
#ifndef STORE_STAGED_H
#define STORE_STAGED_H

#include <stdint.h>

#include "base/macros.h"

/* Its payload follows: the entry, padded to whole words, and then the tail; padded to 8 bytes. */
struct staged_record {
	uint32_t site;
	uint32_t size;
	uint64_t ticks;
};

/* A straight line from ticks to nanoseconds, through one known point. */
struct tick_line {
	uint64_t ticks;
	int64_t ns;
	double ns_per_tick;
	int64_t least_age; /* zero, or negative to allow ticks from after that point */
};

/* Keeps a scribbled stamp from overflowing. */
#define TICK_AGE_MAX (INT64_MAX >> 12)

static inline int64_t tick_line_ns(const struct tick_line *line, uint64_t ticks, int64_t earliest)
{
	const int64_t age = MIN(MAX((int64_t)(line->ticks - ticks), line->least_age), TICK_AGE_MAX);
	const int64_t ns = line->ns - (int64_t)((double)age * line->ns_per_tick);

	return MAX(ns, earliest);
}

#endif
