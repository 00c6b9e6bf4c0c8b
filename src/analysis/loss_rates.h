/* SPDX-License-Identifier: BSD-2-Clause */
/* How likely the losses are, and the rate at one element that makes them likeliest. */
#ifndef ANALYSIS_LOSS_RATES_H
#define ANALYSIS_LOSS_RATES_H

#include "analysis/loss_graph.h"

enum {
	/* Fewer are too few for a verdict. */
	LOSSES_LEAST = 3,
};

/* The chance, beforehand, that a node which has gone silent is simply dead. */
constexpr double DEAD_END_PRIOR = 1e-3;

/* Zero takes it out of the model. */
void element_set_loss(struct element *element, double loss);
/* Gives it the best loss, with the others as they are, and sets its gain. */
void element_refit(struct element *element);
/* Sets and returns the gain of one that the model leaves out: zero if it cannot be at fault. */
double element_weigh(const struct loss_graph *graph, struct element *element);
/* For one that the model leaves out: whether all that it lost also met a fault that is in it. */
bool element_is_behind_others(const struct element *element);

/* Leaves out constant terms. */
double graph_log_likelihood(const struct loss_graph *graph);

#endif
