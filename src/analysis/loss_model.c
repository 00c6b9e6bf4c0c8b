// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/loss_model.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/fail.h"

/* Gains are natural logarithms of likelihood ratios. */
constexpr double GAIN_LEAST = 10.0;
constexpr double RIVAL_MARGIN = 4.6; /* a hundred to one */

enum {
	CAREFUL_PICKS = 8,
	BULK_ROUNDS = 8,
};

static struct element *best_candidate(struct loss_graph *graph)
{
	struct element *best = nullptr;

	TABLE_FOREACH(struct element, element, &graph->elements)
		if (!element->loss &&
		    element_weigh(graph, element) > (best ? best->gain + 1e-6 : 0))
			best = element;
	return best;
}

/* Puts the best candidate into the model if it earns its place there. */
static struct element *add_best(struct loss_graph *graph)
{
	struct element *best = best_candidate(graph);

	if (!best)
		return nullptr;
	/* Until now the background has had to account for its losses. */
	element_refit(best);
	element_refit(graph->background);
	element_refit(best);
	if (best->gain >= GAIN_LEAST)
		return best;
	element_set_loss(best, 0);
	element_refit(graph->background);
	return nullptr;
}

/* With two faults, the first pick is often a healthy element that both routes share. */
static void reconsider(struct loss_graph *graph, struct culprits *culprits)
{
	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < culprits->count;) {
			element_set_loss(culprits->list[i], 0);
			culprits->list[i] = add_best(graph);
			if (culprits->list[i])
				i++;
			else
				culprits->list[i] = culprits->list[--culprits->count];
		}
	}
}

static int compare_gains(const void *a, const void *b)
{
	const struct element *first = *(struct element *const *)a,
			     *second = *(struct element *const *)b;

	return COMPARE(lround(second->gain * 100), lround(first->gain * 100)) ?:
		       COMPARE(first->kind, second->kind)		      ?:
		       COMPARE(first->entry.key.first, second->entry.key.first);
}

static void sort_by_gain(struct element **elements, size_t count)
{
	qsort(elements, count, sizeof(struct element *), compare_gains);
}

/* Adds every candidate that still earns its place once the better ones are in. */
static bool add_all(struct loss_graph *graph, struct culprits *culprits)
{
	const size_t before = culprits->count;
	size_t end = before;

	TABLE_FOREACH(struct element, element, &graph->elements)
		if (!element->loss && element_weigh(graph, element) >= GAIN_LEAST)
			culprits->list[end++] = element;
	sort_by_gain(culprits->list + before, end - before);
	for (size_t i = before; i < end; i++) {
		if (element_weigh(graph, culprits->list[i]) >= GAIN_LEAST) {
			element_refit(culprits->list[i]);
			culprits->list[culprits->count++] = culprits->list[i];
		}
	}
	return culprits->count > before;
}

/* Takes out those that only stood in for faults which have since been added. */
static bool drop_needless(struct loss_graph *graph, struct culprits *culprits)
{
	const size_t before = culprits->count;

	culprits->count = 0;
	for (size_t i = 0; i < before; i++) {
		element_refit(culprits->list[i]);
		if (culprits->list[i]->gain >= GAIN_LEAST)
			culprits->list[culprits->count++] = culprits->list[i];
		else
			element_set_loss(culprits->list[i], 0);
	}
	element_refit(graph->background);
	return culprits->count < before;
}

static void fit(struct loss_graph *graph, struct culprits *culprits, bool allows_widespread)
{
	while (culprits->count)
		element_set_loss(culprits->list[--culprits->count], 0);
	graph->allows_widespread = allows_widespread;
	element_refit(graph->background);
	for (int picks = 0; picks < CAREFUL_PICKS; picks++) {
		struct element *next = add_best(graph);

		if (!next)
			return;
		culprits->list[culprits->count++] = next;
		if (culprits->count > 1)
			reconsider(graph, culprits);
	}
	/* One by one, the time would grow with the square of their number. */
	for (int round = 0; round < BULK_ROUNDS; round++) {
		const bool has_added = add_all(graph, culprits);

		if (!drop_needless(graph, culprits) && !has_added)
			return;
	}
}

/* The likelihood of the whole model, less what each culprit has to earn. */
static double merit(const struct loss_graph *graph, const struct culprits *culprits)
{
	return graph_log_likelihood(graph) - GAIN_LEAST * (double)culprits->count;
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
	fit(graph, culprits, true);
	if (!has_widespread(culprits))
		return;

	const double widespread = merit(graph, culprits);

	fit(graph, culprits, false);
	if (merit(graph, culprits) + RIVAL_MARGIN < widespread)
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
