/* SPDX-License-Identifier: BSD-2-Clause */
/* Times the variants against each other. The unit of evidence is a layout, not a run. */
#ifndef COST_TIMING_H
#define COST_TIMING_H

#include <sched.h>

#include "cost/interval.h"
#include "cost/layouts.h"
#include "cost/meters.h"

enum arm {
	ARM_REFERENCE,
	ARM_REMOVED,
	ARM_SWAPPED,
	ARM_CONTROL, /* the reference's objects, in layouts of its own */
	ARMS
};

enum timing_verdict {
	TIMING_INCONCLUSIVE,
	TIMING_SLOWER,
	TIMING_FASTER,
};

extern const char *const arm_names[ARMS];
extern const char *const timing_verdict_names[];

struct timing_plan {
	const char *run;
	double budget; /* seconds; zero for the default */
	bool run_reports_cost;
	cpu_set_t cpus;
	unsigned jobs;
	struct layouts layouts[VARIANTS];
	int64_t run_time; /* the shortest so far */
};

struct timing {
	char *obstacle; /* why nothing was timed, or null */
	size_t layouts, rounds;
	double run_time; /* of the reference, in nanoseconds */

	struct interval changes[ARMS][METERS];
	enum meter basis; /* of the verdicts */
	enum timing_verdict verdicts[ARMS];
};

/* False, with the obstacle set, if the as-written variant's run shows that it cannot be done. */
bool timing_is_possible(struct timing *timing, const struct timing_plan *plan);
void timing_measure(struct timing *timing, const struct timing_plan *plan,
		    struct workspace *workspace);

#endif
