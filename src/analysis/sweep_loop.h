/* SPDX-License-Identifier: BSD-2-Clause */
/* The finding sweep_loop: a subnet manager that never gets to rest. */
#ifndef ANALYSIS_SWEEP_LOOP_H
#define ANALYSIS_SWEEP_LOOP_H

#include "analysis/ledger.h"
#include "analysis/pipeline.h"

/* Sweeps in a row, each of which had trouble and either failed or was followed at once. */
struct sweep_run {
	uint64_t length, longest;
	int64_t start, longest_ns;
	int64_t last;
	bool had_trouble;
	bool has_failed; /* a Set was lost, so the next sweep is a heavy one whenever it comes */
};

struct sweeps {
	struct sweep_run of_mads, of_log;
	uint64_t handle; /* of the endpoint that began the last */
	uint64_t count;
	struct ledger failing; /* Sets that failed, by node; `part` is in how many sweeps */
};

void note_sweep_mad(struct sweeps *sweeps, const struct placed_transaction *placed);
void note_sweep_end(struct sweeps *sweeps, const struct observation *seen);

/* After the other findings, which may be its cause. */
void find_sweep_loop(struct findings *findings, struct sweeps *sweeps);

#endif
