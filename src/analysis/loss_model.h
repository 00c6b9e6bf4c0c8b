/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the fewest elements whose loss rates explain what was lost and what was not. A request
 * survives if it gets past every element on its route; docs/findings.md has the reasoning.
 */
#ifndef ANALYSIS_LOSS_MODEL_H
#define ANALYSIS_LOSS_MODEL_H

#include "analysis/loss_search.h"

enum {
	/* Naming one with its rivals takes a pass over all losses. */
	CULPRITS_NAMED_MAX = 256,
};

/*
 * Sets each culprit's `loss` and `gain`, and each failure's `survival`. The surest is first in the
 * list, which the caller frees.
 */
void loss_model_fit(struct loss_graph *graph, struct culprits *culprits);

/* The elements that explain a culprit's losses about as well, the best first. Free the result. */
struct element **loss_model_rivals(struct loss_graph *graph, struct element *culprit,
				   size_t *count);

#endif
