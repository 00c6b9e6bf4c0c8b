// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/loss_model.h"

#include <float.h>
#include <stdlib.h>

#include "base/fail.h"

static double fit(struct loss_graph *graph, struct culprits *culprits, bool allows_widespread)
{
	graph->allows_widespread = allows_widespread;
	return search_culprits(graph, culprits);
}

static bool has_widespread(const struct culprits *culprits)
{
	for (size_t i = 0; i < culprits->count; i++)
		if (element_is_widespread(culprits->list[i]))
			return true;
	return false;
}

/* A widespread loss names nobody, so it must be clearly better than any model that does. */
static void fit_best(struct loss_graph *graph, struct culprits *culprits)
{
	const double merit = fit(graph, culprits, true);

	if (has_widespread(culprits) && fit(graph, culprits, false) + RIVAL_MARGIN < merit)
		fit(graph, culprits, true);
}

/* If the rates were steady, this many would have been lost while none were. */
static double losses_due_in_calm(const struct loss_graph *graph)
{
	double sum = 0;

	TABLE_FOREACH(const struct element, element, &graph->elements)
		sum += (double)element->answered_in_calm * element->loss;
	return sum;
}

void loss_model_fit(struct loss_graph *graph, struct culprits *culprits)
{
	*culprits = (struct culprits){ .list = must_allocate(table_count(&graph->elements),
							     sizeof(struct element *)) };
	fit_best(graph, culprits);
	/* Healthy hours would thin out a fault's rate, and others would get some of its blame. */
	if (graph->has_spells && losses_due_in_calm(graph) > RIVAL_MARGIN) {
		loss_graph_leave_out_calm(graph);
		fit_best(graph, culprits);
	}
	sort_by_gain(culprits->list, culprits->count);
}

static bool shares_a_failure(const struct element *element, const struct element *culprit)
{
	for (size_t i = 0; i < element->exposure_count; i++)
		if (element->exposures[i].failure->suspected == culprit)
			return true;
	return false;
}

struct element **loss_model_rivals(struct loss_graph *graph, struct element *culprit, size_t *count)
{
	struct element **rivals =
		must_allocate(table_count(&graph->elements), sizeof(struct element *));
	const double loss = culprit->loss;

	element_refit(culprit);
	element_set_loss(culprit, 0);
	for (size_t i = 0; i < culprit->exposure_count; i++)
		culprit->exposures[i].failure->suspected = culprit;

	const double least = MAX(culprit->gain - RIVAL_MARGIN, DBL_MIN);

	*count = 0;
	TABLE_FOREACH(struct element, element, &graph->elements)
		if (element == culprit ||
		    (!element->loss && !element_is_widespread(element) &&
		     shares_a_failure(element, culprit) && element_weigh(graph, element) >= least))
			rivals[(*count)++] = element;
	sort_by_gain(rivals, *count);
	element_set_loss(culprit, loss);
	return rivals;
}
