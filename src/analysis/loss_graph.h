/* SPDX-License-Identifier: BSD-2-Clause */
/* Which elements of the fabric each target's requests had to get past. */
#ifndef ANALYSIS_LOSS_GRAPH_H
#define ANALYSIS_LOSS_GRAPH_H

#include "analysis/evidence.h"
#include "analysis/finding.h"

enum element_kind {
	ELEMENT_NODE,
	ELEMENT_AGENT, /* a switch's own processor: it can drop requests while traffic passes */
	ELEMENT_CABLE,
	ELEMENT_ALL_HOSTS, /* one fault that each has, as in its firmware */
	ELEMENT_ALL_AGENTS,
	ELEMENT_ALL_HOPS,   /* a request meets it, and is counted, once for each cable */
	ELEMENT_UNSEEN,	    /* whatever lies on routes that the input does not show */
	ELEMENT_BACKGROUND, /* the rare loss that any fabric has */
};

/* A target that has lost requests. */
struct failure {
	const struct target *target;
	struct node *end;
	bool route_is_known;
	double silent_run;		 /* zero if its end has answered since, by any route */
	double survival;		 /* of one request, as the model has it */
	const struct element *suspected; /* the last on its route whose rivals were sought */
	bool behind_dead; /* an element on its route is known to have stopped altogether */
};

/* `chance` is below 1 where a lost probe may have been going to this node, or to another. */
struct exposure {
	struct failure *failure;
	double chance;
	unsigned times;
};

struct element {
	struct table_entry entry;
	enum element_kind kind;
	struct suspect suspect;
	uint64_t answered;
	uint64_t answered_in_calm; /* of those */
	uint64_t successes;	   /* the answers that the model counts */
	uint64_t lost;
	int64_t last_answer;
	const struct target *latest;  /* the last that was counted, so that none counts twice */
	const struct target *example; /* one that ends here, or as near as any */
	size_t example_beyond;
	struct exposure *exposures;
	size_t exposure_count;
	double loss; /* the model's; zero unless it is held to be at fault */
	double gain;
};

struct loss_graph {
	struct fabric *fabric;
	bool has_assumptions; /* some of the answers were not seen */
	bool has_spells;
	bool leaves_out_calm;
	bool allows_widespread; /* in the model that is being fitted */
	uint64_t sends_most;	/* of an element that may be added to it */
	struct table elements;
	struct element *background;
	struct failure *failures;
	size_t failure_count;
	int64_t *last_heard; /* by node: when it last answered, or passed on an answer */
};

static inline bool element_is_widespread(const struct element *element)
{
	return element->kind == ELEMENT_ALL_HOSTS || element->kind == ELEMENT_ALL_AGENTS ||
	       element->kind == ELEMENT_ALL_HOPS;
}

static inline uint64_t element_sends(const struct element *element)
{
	return element->successes + element->lost;
}

/* Routes that are not known count only if asked for. */
void loss_graph_build(struct loss_graph *graph, struct fabric *fabric,
		      const struct evidence *evidence, bool with_unknown_routes);
void loss_graph_leave_out_calm(struct loss_graph *graph);
void loss_graph_release(struct loss_graph *graph);

#endif
