/* SPDX-License-Identifier: BSD-2-Clause */
/* Searches for the set of elements that best explains the losses. */
#ifndef ANALYSIS_LOSS_SEARCH_H
#define ANALYSIS_LOSS_SEARCH_H

#include "analysis/loss_rates.h"

/* Gains are natural logarithms of likelihood ratios. This one is a hundred to one. */
constexpr double RIVAL_MARGIN = 4.6;

struct culprits {
	struct element **list; /* with room for every element */
	size_t count;
};

/* Replaces the culprits, and returns the model's likelihood less what each has to earn. */
double search_culprits(struct loss_graph *graph, struct culprits *culprits);

void sort_by_gain(struct element **elements, size_t count);

#endif
