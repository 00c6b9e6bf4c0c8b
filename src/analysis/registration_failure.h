/* SPDX-License-Identifier: BSD-2-Clause */
/* The finding registration_failure: a program could not open its port, or register for a class. */
#ifndef ANALYSIS_REGISTRATION_FAILURE_H
#define ANALYSIS_REGISTRATION_FAILURE_H

#include "analysis/finding.h"
#include "input/observation.h"

/* Like failures are counted together. */
struct setup_failure {
	struct table_entry entry;
	struct observation first;
	uint64_t count;
};

void note_setup_failure(struct table *failures, const struct observation *seen);
void find_registration_failures(struct findings *findings, const struct table *failures,
				struct fabric *fabric);

#endif
