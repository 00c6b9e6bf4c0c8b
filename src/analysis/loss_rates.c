// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/loss_rates.h"

#include <math.h>

constexpr double LOSS_LEAST = 1e-5;
constexpr double LOSS_MOST = 0.999;
constexpr double BACKGROUND_MOST = 2e-3;
constexpr double SURVIVAL_UNEXPLAINED = 0.97;
constexpr double DEAD_ENDS_PER_LOSS = 10;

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

static double survival_past(const struct exposure *exposure, double loss)
{
	return exposure->times == 1 ? 1 - loss : pow(1 - loss, exposure->times);
}

/* With this loss at an element that the model leaves out, and leaving out constant terms. */
static double score(const struct element *element, double loss)
{
	double sum = (double)element->successes * log1p(-loss);

	for (size_t i = 0; i < element->exposure_count; i++) {
		const struct exposure *exposure = &element->exposures[i];

		sum += log_likelihood(exposure->failure,
				      exposure->failure->survival *
					      survival_past(exposure, weight_of(exposure) * loss));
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

	const double ceiling = MIN(most, lost / (lost + (double)element->successes + 1e-9));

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

void element_set_loss(struct element *element, double loss)
{
	for (size_t i = 0; i < element->exposure_count; i++) {
		const struct exposure *exposure = &element->exposures[i];

		exposure->failure->survival *=
			survival_past(exposure, exposure->chance * loss) /
			survival_past(exposure, exposure->chance * element->loss);
	}
	element->loss = loss;
}

void element_refit(struct element *element)
{
	element_set_loss(element, 0);
	element_set_loss(element,
			 best_loss(element, element->kind == ELEMENT_BACKGROUND ? BACKGROUND_MOST :
										  LOSS_MOST));
}

/*
 * It must pass some requests, and have lost some to nodes that are known to answer: what has never
 * answered is unreachable, not lossy. A stray loss does not make one fault of many dead ends.
 */
static bool may_be_lossy(const struct loss_graph *graph, const struct element *element)
{
	double lost = 0, intermittent = 0, dead_ends = 0;

	if (element->kind == ELEMENT_BACKGROUND || !element->answered ||
	    element_sends(element) > graph->sends_most ||
	    (element_is_widespread(element) && !graph->allows_widespread))
		return false;
	for (size_t i = 0; i < element->exposure_count; i++) {
		const struct exposure *exposure = &element->exposures[i];
		const struct failure *failure = exposure->failure;

		lost += weight_of(exposure) * (double)failure->target->lost;
		if (graph->last_heard[failure->end->index] == INT64_MIN)
			dead_ends += weight_of(exposure);
		else if (!element_is_widespread(element) ||
			 failure->survival > SURVIVAL_UNEXPLAINED)
			intermittent += (double)failure->target->lost;
	}
	return intermittent > dead_ends / DEAD_ENDS_PER_LOSS && lost >= LOSSES_LEAST;
}

/* Requests to a switch cross its port's fault once more than those that only pass through. */
static bool is_shadow(const struct element *element, double loss)
{
	double expected = 0;

	for (size_t i = 0; i < element->exposure_count && element->kind == ELEMENT_AGENT; i++)
		expected = MAX(expected, 1 - element->exposures[i].failure->survival);
	return loss < 2 * expected;
}

double element_weigh(const struct loss_graph *graph, struct element *element)
{
	if (!may_be_lossy(graph, element) || is_shadow(element, best_loss(element, LOSS_MOST)))
		element->gain = 0;
	return element->gain;
}

bool element_is_behind_others(const struct element *element)
{
	for (size_t i = 0; i < element->exposure_count; i++)
		if (element->exposures[i].chance == 1 &&
		    element->exposures[i].failure->survival > SURVIVAL_UNEXPLAINED)
			return false;
	return true;
}

double graph_log_likelihood(const struct loss_graph *graph)
{
	double sum = score(graph->background, 0);

	TABLE_FOREACH(const struct element, element, &graph->elements)
		sum += (double)element->successes * log1p(-element->loss);
	return sum;
}
