/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the fewest elements whose loss rates explain what was lost and what was not. A request
 * survives if it gets past every element on its route; docs/findings.md has the reasoning.
 */
#ifndef ANALYSIS_LOSS_MODEL_H
#define ANALYSIS_LOSS_MODEL_H

#include "analysis/loss_graph.h"

enum {
	CULPRITS_MAX = 16,
	/* Fewer are too few for a verdict. */
	LOSSES_LEAST = 3,
};

/* The chance, beforehand, that a node which has gone silent is simply dead. */
#define DEAD_END_PRIOR 1e-3

struct culprits {
	struct element *list[CULPRITS_MAX];
	size_t count;
};

/* Sets each culprit's `loss` and `gain`, and each failure's `survival`. */
void loss_model_fit(struct loss_graph *graph, struct culprits *culprits);

/* The elements that explain a culprit's losses about as well, the best first. Free the result. */
struct element **loss_model_rivals(struct loss_graph *graph, struct element *culprit,
				   size_t *count);

#endif
