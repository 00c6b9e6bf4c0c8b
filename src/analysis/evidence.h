/* SPDX-License-Identifier: BSD-2-Clause */
/* For each place that requests were sent to: how many came back, and how many did not. */
#ifndef ANALYSIS_EVIDENCE_H
#define ANALYSIS_EVIDENCE_H

#include "analysis/pipeline.h"

struct target {
	struct table_entry entry;
	struct destination destination;
	uint64_t answered;
	uint64_t answered_in_calm; /* of those */
	uint64_t answered_ahead;   /* of those, the ones that overtook in the lead below */
	uint64_t lead;
	uint64_t lost;
	uint64_t lost_probes; /* of those, the NodeInfo requests */
	uint64_t silent_run;  /* of those lost, the ones since it last answered */
	int64_t last_answer;  /* or INT64_MIN */
	int64_t last_loss;
	/*
	 * Asked of software, such as the SA: silence may mean that it is busy, so it says nothing
	 * of the route.
	 */
	bool is_service;
	bool was_probed;      /* a NodeInfo request is among the run: discovery failed here */
	bool lacks_successes; /* its losses are from a log that shows nothing else */
	uint8_t ports[];
};

/* The fabric is calm but for some minutes after each target that begins to lose requests. */
struct spells {
	int64_t calm_from;
	int64_t last_calm_answer;
	uint64_t losses;
	uint64_t losses_in_calm; /* of those */
	/* A lead is a run of answers that overtake a request whose outcome is not yet known. */
	uint64_t leads_ended;
	bool is_in_lead;
};

struct evidence {
	struct spells spells;
	struct table targets;
	struct table attributes_answered;
	struct table doubtful_losses; /* of attributes that nothing has answered so far */
	bool has_assumptions;
};

void evidence_add(struct evidence *evidence, const struct placed_transaction *placed);
struct evidence evidence_copy(const struct evidence *from);
/* After the last transaction. */
void evidence_finish(struct evidence *evidence, struct fabric *fabric);

/* Replies that the input does not show, but that must have come. */
void evidence_assume(struct evidence *evidence, const struct destination *to, uint64_t answered);

/* Whether losses come in spells, rather than each by itself. */
bool evidence_has_spells(const struct evidence *evidence);

/* Forgets its losses. Returns how many those were. */
uint64_t target_excuse(struct target *target);

void evidence_release(struct evidence *evidence);

#endif
