// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/loss_model.h"

#include <math.h>
#include <stdlib.h>

#include "base/fail.h"

/* Gains are natural logarithms of likelihood ratios. */
#define GAIN_LEAST 10.0
#define RIVAL_MARGIN 4.6 /* a hundred to one */

#define LOSS_LEAST 1e-5
#define LOSS_MOST 0.999
#define BACKGROUND_MOST 2e-3
#define SURVIVAL_UNEXPLAINED 0.97

/* Of the failure's lost requests, if one survives with this chance. */
static double log_likelihood(const struct failure *failure, double survival)
{
	const double log_loss = log(MAX(1 - survival, LOSS_LEAST));
	const double run = failure->silent_run;
	const double earlier = ((double)failure->target->lost - run) * log_loss;

	return run ? earlier + log(exp(run * log_loss) + DEAD_END_PRIOR) : earlier;
}

/* A probe that led nowhere speaks against a switch only if nothing else accounts for it. */
static double weight_of(const struct exposure *exposure)
{
	return exposure->chance == 1 || exposure->failure->survival > SURVIVAL_UNEXPLAINED ?
		       exposure->chance :
		       0;
}

/* With this loss at an element that the model leaves out, and leaving out constant terms. */
static double score(const struct element *element, double loss)
{
	double sum = (double)element->answered * log1p(-loss);

	for (size_t i = 0; i < element->exposure_count; i++) {
		const struct exposure *exposure = &element->exposures[i];

		sum += log_likelihood(exposure->failure, exposure->failure->survival *
								 (1 - weight_of(exposure) * loss));
	}
	return sum;
}

/* Sets the element's gain, and returns the loss that gives it. */
static double best_loss(struct element *element, double most)
{
	double best = LOSS_LEAST, best_score = score(element, best);
	/* It cannot have lost more than was lost on routes that may pass it. */
	double lost = 0;

	for (size_t i = 0; i < element->exposure_count; i++)
		lost += (double)element->exposures[i].failure->target->lost;

	const double ceiling = MIN(most, lost / (lost + (double)element->answered + 1e-9));

	/* Halving finds the peak's neighbourhood even where there are two; then the steps shrink.
	 */
	for (int halvings = 0; halvings < 8; halvings++) {
		const double loss = ldexp(ceiling, -halvings), value = score(element, loss);

		if (value > best_score) {
			best = loss;
			best_score = value;
		}
	}
	for (int round = 1; round <= 6; round++) {
		const double step = exp2(ldexp(1, -round));
		const double tries[] = { MIN(best * step, most), best / step };

		FOREACH(loss, tries) {
			const double value = score(element, *loss);

			if (value > best_score) {
				best = *loss;
				best_score = value;
			}
		}
	}
	element->gain = best_score - score(element, 0);
	return best;
}

static void set_loss(struct element *element, double loss)
{
	for (size_t i = 0; i < element->exposure_count; i++) {
		const struct exposure *exposure = &element->exposures[i];

		exposure->failure->survival *=
			(1 - exposure->chance * loss) / (1 - exposure->chance * element->loss);
	}
	element->loss = loss;
}

static void refit(struct element *element)
{
	set_loss(element, 0);
	set_loss(element, best_loss(element, element->kind == ELEMENT_BACKGROUND ? BACKGROUND_MOST :
										   LOSS_MOST));
}

/*
 * It must pass some requests and have lost some to a node that is known to answer: what has never
 * answered is unreachable, not lossy.
 */
static bool may_be_lossy(const struct loss_graph *graph, const struct element *element)
{
	double lost = 0;
	bool intermittent = false;

	if (element->kind == ELEMENT_BACKGROUND || element->loss || !element->answered)
		return false;
	for (size_t i = 0; i < element->exposure_count; i++) {
		const struct exposure *exposure = &element->exposures[i];

		lost += weight_of(exposure) * (double)exposure->failure->target->lost;
		intermittent |= graph->last_heard[exposure->failure->end->index] != INT64_MIN;
	}
	return intermittent && lost >= LOSSES_LEAST;
}

/* Requests to a switch cross its port's fault once more than those that only pass through. */
static bool is_shadow(const struct element *element, double loss)
{
	double expected = 0;

	for (size_t i = 0; i < element->exposure_count && element->kind == ELEMENT_AGENT; i++)
		expected = MAX(expected, 1 - element->exposures[i].failure->survival);
	return loss < 2 * expected;
}

/* Sets the gain of every element that the model leaves out, and returns the best. */
static struct element *score_candidates(struct loss_graph *graph)
{
	struct element *best = NULL;

	TABLE_FOREACH(struct element, element, &graph->elements) {
		if (element->loss)
			continue;
		if (!may_be_lossy(graph, element) ||
		    is_shadow(element, best_loss(element, LOSS_MOST)))
			element->gain = 0;
		if (element->gain > (best ? best->gain + 1e-6 : 0))
			best = element;
	}
	return best;
}

/* Puts the best candidate into the model if it earns its place there. */
static struct element *add_best(struct loss_graph *graph)
{
	struct element *best = score_candidates(graph);

	if (!best)
		return NULL;
	/* Until now the background has had to account for its losses. */
	refit(best);
	refit(graph->background);
	refit(best);
	if (best->gain >= GAIN_LEAST)
		return best;
	set_loss(best, 0);
	refit(graph->background);
	return NULL;
}

/* With two faults, the first pick is often a healthy element that both routes share. */
static void reconsider(struct loss_graph *graph, struct culprits *culprits)
{
	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < culprits->count;) {
			set_loss(culprits->list[i], 0);
			culprits->list[i] = add_best(graph);
			if (culprits->list[i])
				i++;
			else
				culprits->list[i] = culprits->list[--culprits->count];
		}
	}
}

void loss_model_fit(struct loss_graph *graph, struct culprits *culprits)
{
	*culprits = (struct culprits){ 0 };
	refit(graph->background);
	for (int picks = 0; picks < 2 * CULPRITS_MAX && culprits->count < CULPRITS_MAX; picks++) {
		struct element *next = add_best(graph);

		if (!next)
			break;
		culprits->list[culprits->count++] = next;
		if (culprits->count > 1)
			reconsider(graph, culprits);
	}
}

static int compare_rivals(const void *a, const void *b)
{
	const struct element *first = *(struct element *const *)a,
			     *second = *(struct element *const *)b;

	return COMPARE(lround(second->gain * 100), lround(first->gain * 100)) ?:
		       COMPARE(first->kind, second->kind)		      ?:
		       COMPARE(first->entry.key.first, second->entry.key.first);
}

struct element **loss_model_rivals(struct loss_graph *graph, struct element *culprit, size_t *count)
{
	struct element **rivals =
		must_allocate(table_count(&graph->elements), sizeof(struct element *));
	const double loss = culprit->loss;

	set_loss(culprit, 0);
	score_candidates(graph);
	best_loss(culprit, LOSS_MOST);
	*count = 0;
	TABLE_FOREACH(struct element, element, &graph->elements)
		if (element == culprit || (!element->loss && element->gain > 0 &&
					   element->gain >= culprit->gain - RIVAL_MARGIN))
			rivals[(*count)++] = element;
	qsort(rivals, *count, sizeof(struct element *), compare_rivals);
	set_loss(culprit, loss);
	return rivals;
}
