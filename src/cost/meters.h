/* SPDX-License-Identifier: BSD-2-Clause */
/* What a run is measured by. */
#ifndef COST_METERS_H
#define COST_METERS_H

enum meter {
	METER_ELAPSED,
	METER_CPU_TIME,
	/* The hardware's, in user mode. */
	METER_CYCLES,
	METER_INSTRUCTIONS,
	METER_BRANCH_MISSES,
	METER_REPORTED, /* what the run printed */
	METERS
};

extern const char *const meter_names[METERS];

/* For one run: the program that this process starts next, and its children. */
struct meters {
	int counters[METERS]; /* negative for what the machine lacks, or does not allow */
	double cpu_time;
};

void meters_start(struct meters *meters);
/* NaN for a meter that is missing. METER_ELAPSED and METER_REPORTED are left to the caller. */
void meters_stop(struct meters *meters, double readings[METERS]);

#endif
