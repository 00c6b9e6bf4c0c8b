/* SPDX-License-Identifier: BSD-2-Clause */
/* Counts by node and topic, for findings that need no more than that. */
#ifndef ANALYSIS_LEDGER_H
#define ANALYSIS_LEDGER_H

#include "analysis/finding.h"

struct ledger_row {
	struct table_entry entry;
	struct node *node; /* null if it is not known */
	uint64_t topic;
	uint64_t count;
	uint64_t part; /* of the count: each finding says what sets it apart */
	int64_t first, last;
	int64_t most;
	uint64_t details[4]; /* the finding's own, from the first that was counted */
	void *example;	     /* more of the same, which is freed with the row */
};

struct ledger {
	struct table table;
	struct ledger_row **rows; /* once it is closed: the highest count first */
	size_t count;
	struct ledger_row overflow; /* takes what there is no room for */
};

/* null if there is none. */
struct ledger_row *ledger_find(const struct ledger *ledger, const struct node *node,
			       uint64_t topic);

/* Adds `count` to a row. Its count equals that if the row is new. */
struct ledger_row *ledger_add(struct ledger *ledger, struct node *node, uint64_t topic,
			      int64_t time, uint64_t count);

/* Joins the rows of nodes that have turned out to be one, and sorts them. */
void ledger_close(struct ledger *ledger);
void ledger_release(struct ledger *ledger);

#define FOREACH_ROW(row, ledger)                                                                   \
	for (struct ledger_row *const *row##_at = (ledger)->rows, *row;                            \
	     row##_at < (ledger)->rows + (ledger)->count && (row = *row##_at); row##_at++)

/* A finding whose summary begins with its one suspect, or with `stranger` if that is not known. */
struct finding *findings_add_about(struct findings *findings, enum finding_kind kind,
				   double severity, struct node *node, const char *stranger);

#endif
