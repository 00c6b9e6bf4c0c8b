/* SPDX-License-Identifier: BSD-2-Clause */
/* Everything that a report says, gathered in one pass over the inputs. */
#ifndef ANALYSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_H

#include "analysis/activity.h"
#include "analysis/evidence.h"
#include "analysis/filter.h"
#include "analysis/registration_failure.h"
#include "analysis/sa_flood.h"
#include "analysis/slow_responder.h"
#include "analysis/statistics.h"
#include "analysis/sweep_loop.h"

struct diagnosis {
	const struct filter *filter;
	struct fabric *fabric;
	struct statistics statistics;
	struct activity activity;
	/* What the findings rest on. diagnosis_copy_evidence() must copy all of it. */
	struct evidence evidence;
	struct table setup_failures;
	struct ledger unsent, connections, joins, traps, keys;
	struct slowness slowness;
	struct sweeps sweeps;
	struct sa_load sa_load;
	bool assumes_origin; /* some routes start at a port that their file does not name */
	/* The results. */
	struct findings findings;
	size_t unnamed_faults;	  /* that the loss model has, beyond those in the findings */
	uint64_t unweighed;	  /* events that a ledger had no room for */
	uint64_t unmapped_losses; /* from logs, on routes that no topology explains */
};

/* Findings weigh all traffic within the filter's times: a part of it would blame the innocent. */
void diagnose(struct diagnosis *diagnosis, struct inputs *inputs, struct fabric *fabric,
	      const struct filter *filter);
void diagnosis_release(struct diagnosis *diagnosis);

/* The same in steps, for input that has no end. */
void diagnosis_start(struct diagnosis *diagnosis, struct fabric *fabric,
		     const struct filter *filter);
/* A transaction or an echo of one: for the findings, and for the statistics. */
void diagnosis_weigh(struct diagnosis *diagnosis, const struct placed_transaction *placed);
void diagnosis_count(struct diagnosis *diagnosis, const struct placed_transaction *placed);
void diagnosis_take_event(struct diagnosis *diagnosis, const struct observation *seen);
/* Into one that has just been started. */
void diagnosis_copy_evidence(struct diagnosis *to, const struct diagnosis *from);
/* Draws the conclusions. Nothing more can be added. */
void diagnosis_finish(struct diagnosis *diagnosis);

#endif
