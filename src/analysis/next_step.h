/* SPDX-License-Identifier: BSD-2-Clause */
/* The command to run next on a suspect. It holds numbers only, never a node's own text. */
#ifndef ANALYSIS_NEXT_STEP_H
#define ANALYSIS_NEXT_STEP_H

#include "analysis/loss_graph.h"

/* Reads the error counters of a node or of a cable's port. */
void suggest_counters(struct finding *finding, const struct suspect *suspect);

/* Asks a silent target again, or the last node before it about the link between them. */
void suggest_probe(struct finding *finding, const struct target *target);

#endif
