/* SPDX-License-Identifier: BSD-2-Clause */
/* The routes that reach or cross a finding's suspects, and what each cable on them carried. */
#ifndef ANALYSIS_CROSSINGS_H
#define ANALYSIS_CROSSINGS_H

#include "analysis/evidence.h"
#include "analysis/finding.h"

enum {
	WORST_ROUTES = 10,
	CROSSED_FINDINGS_MAX = 64,
};

/* One direction of a cable. */
struct crossing {
	struct table_entry entry;
	struct hop hop;
	uint64_t answered, lost;
};

struct crossings {
	struct table cables;
	uint64_t routes, lossy_routes;
	const struct target *worst[WORST_ROUTES]; /* the most lost first; null after the last */
};

/* One for each of the first `count` findings, up to CROSSED_FINDINGS_MAX. */
struct crossings *crossings_find(const struct findings *findings, size_t count,
				 const struct evidence *evidence, struct fabric *fabric);
void crossings_free(struct crossings *crossings, size_t count);

#endif
