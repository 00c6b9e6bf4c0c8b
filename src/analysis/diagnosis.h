/* SPDX-License-Identifier: BSD-2-Clause */
/* Everything that a report says, gathered in one pass over the inputs. */
#ifndef ANALYSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_H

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
	struct evidence evidence;
	struct table setup_failures;
	struct ledger unsent, connections, joins, traps, keys;
	struct slowness slowness;
	struct sweeps sweeps;
	struct sa_load sa_load;
	struct findings findings;
	uint64_t unmapped_losses; /* from logs, on routes that no topology explains */
	bool assumes_origin;	  /* some routes start at a port that their file does not name */
};

/* Findings weigh all traffic within the filter's times: a part of it would blame the innocent. */
void diagnose(struct diagnosis *diagnosis, struct inputs *inputs, struct fabric *fabric,
	      const struct filter *filter);
void diagnosis_release(struct diagnosis *diagnosis);

#endif
