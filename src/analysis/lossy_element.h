/* SPDX-License-Identifier: BSD-2-Clause */
/* The finding lossy_element: a switch, cable or host that drops some of what crosses it. */
#ifndef ANALYSIS_LOSSY_ELEMENT_H
#define ANALYSIS_LOSSY_ELEMENT_H

#include "analysis/loss_model.h"

void find_lossy_element(struct findings *findings, struct loss_graph *graph,
			struct element *culprit);

/* Adds the culprit and whatever cannot be told from it. True if an unseen route is among those. */
bool add_culprit_and_rivals(struct finding *finding, struct loss_graph *graph,
			    struct element *culprit);

/* For a culprit that is all hosts, or all switches. It has no suspects. */
void find_widespread_loss(struct findings *findings, const struct loss_graph *graph,
			  const struct element *culprit);

#endif
