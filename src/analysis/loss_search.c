// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/loss_search.h"

#include <math.h>
#include <stdlib.h>

#include "base/fail.h"

constexpr double GAIN_LEAST = 10.0;

enum {
	CAREFUL_PICKS = 8,
	BULK_ROUNDS = 8,
	TIERS = 3, /* of a large fat tree */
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

void sort_by_gain(struct element **elements, size_t count)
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

/* One by one, the time would grow with the square of their number. */
static void pick_in_bulk(struct loss_graph *graph, struct culprits *culprits)
{
	for (int round = 0; round < BULK_ROUNDS; round++) {
		const bool has_added = add_all(graph, culprits);

		if (!drop_needless(graph, culprits) && !has_added)
			return;
	}
}

static void pick(struct loss_graph *graph, struct culprits *culprits)
{
	for (int picks = 0; picks < CAREFUL_PICKS; picks++) {
		struct element *next = add_best(graph);

		if (!next)
			return;
		culprits->list[culprits->count++] = next;
		if (culprits->count > 1)
			reconsider(graph, culprits);
	}
	pick_in_bulk(graph, culprits);
}

static double merit(const struct loss_graph *graph, const struct culprits *culprits)
{
	return graph_log_likelihood(graph) - GAIN_LEAST * (double)culprits->count;
}

static void drop_busier_than(struct loss_graph *graph, struct culprits *culprits, uint64_t sends)
{
	const size_t before = culprits->count;

	culprits->count = 0;
	for (size_t i = 0; i < before; i++) {
		if (element_sends(culprits->list[i]) > sends)
			element_set_loss(culprits->list[i], 0);
		else
			culprits->list[culprits->count++] = culprits->list[i];
	}
	element_refit(graph->background);
}

struct rate {
	struct element *element;
	double loss;
};

static void restore(struct loss_graph *graph, struct culprits *culprits, const struct rate *rates,
		    size_t count)
{
	drop_busier_than(graph, culprits, 0);
	for (size_t i = 0; i < count; i++) {
		element_set_loss(rates[i].element, rates[i].loss);
		culprits->list[culprits->count++] = rates[i].element;
	}
	element_refit(graph->background);
	drop_needless(graph, culprits);
}

/*
 * A healthy element before many small faults explains more than any one of them, and once it is
 * picked, none of them earns a place. So the quieter elements get a turn at being picked first.
 */
static void try_quieter_first(struct loss_graph *graph, struct culprits *culprits, uint64_t sends)
{
	const size_t count = culprits->count;
	const double merit_before = merit(graph, culprits);
	const bool allows_widespread = graph->allows_widespread;
	struct rate *before = must_allocate(count, sizeof(*before));

	for (size_t i = 0; i < count; i++)
		before[i] = (struct rate){ culprits->list[i], culprits->list[i]->loss };
	drop_busier_than(graph, culprits, sends);
	/* "All hosts" and "all switches" would together stand in for any fault near the start. */
	graph->allows_widespread = false;
	graph->sends_most = sends;
	drop_needless(graph, culprits);
	pick_in_bulk(graph, culprits);
	graph->sends_most = UINT64_MAX;
	pick_in_bulk(graph, culprits);
	graph->allows_widespread = allows_widespread;
	if (merit(graph, culprits) < merit_before + RIVAL_MARGIN)
		restore(graph, culprits, before, count);
	free(before);
}

/* Behind a fault, lost probes make the real traffic far less even than what is assumed. */
static void drop_weak_behind_others(struct loss_graph *graph, struct culprits *culprits)
{
	const size_t before = culprits->count;

	sort_by_gain(culprits->list, before);
	for (size_t i = before; i-- > 1;) {
		struct element *element = culprits->list[i];
		const double loss = element->loss;

		element_set_loss(element, 0);
		if (element->gain < 2 * GAIN_LEAST && element_is_behind_others(element))
			culprits->list[i] = culprits->list[--culprits->count];
		else
			element_set_loss(element, loss);
	}
	if (culprits->count < before)
		drop_needless(graph, culprits);
}

static uint64_t most_sends_up_to(const struct culprits *culprits, uint64_t limit)
{
	uint64_t most = 0;

	for (size_t i = 0; i < culprits->count; i++)
		if (element_sends(culprits->list[i]) <= limit)
			most = MAX(most, element_sends(culprits->list[i]));
	return most;
}

double search_culprits(struct loss_graph *graph, struct culprits *culprits)
{
	uint64_t sends = UINT64_MAX;

	drop_busier_than(graph, culprits, 0);
	pick(graph, culprits);
	/* Assumed traffic is too rough for finer choices. */
	if (graph->has_assumptions) {
		drop_weak_behind_others(graph, culprits);
		return merit(graph, culprits);
	}
	for (int tier = 0; tier < TIERS && (sends = most_sends_up_to(culprits, sends) / 2); tier++)
		try_quieter_first(graph, culprits, sends);
	return merit(graph, culprits);
}
