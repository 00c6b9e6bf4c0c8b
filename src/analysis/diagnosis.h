/* SPDX-License-Identifier: BSD-2-Clause */
/* Everything that a report says, gathered in one pass over the inputs. */
#ifndef ANALYSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_H

#include "analysis/evidence.h"
#include "analysis/filter.h"
#include "analysis/finding.h"
#include "analysis/statistics.h"

/* Failures to open a port or to register for a class, with like ones counted together. */
struct setup_failure {
	struct table_entry entry;
	struct observation first;
	uint64_t count;
};

struct diagnosis {
	const struct filter *filter;
	struct fabric *fabric;
	struct statistics statistics;
	struct evidence evidence;
	struct table setup_failures;
	struct findings findings;
};

/* Findings weigh all traffic within the filter's times: a part of it would blame the innocent. */
void diagnose(struct diagnosis *diagnosis, struct inputs *inputs, struct fabric *fabric,
	      const struct filter *filter);
void diagnosis_release(struct diagnosis *diagnosis);

#endif
