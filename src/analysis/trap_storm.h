/* SPDX-License-Identifier: BSD-2-Clause */
/* The finding trap_storm: a node that raises the same trap again and again. */
#ifndef ANALYSIS_TRAP_STORM_H
#define ANALYSIS_TRAP_STORM_H

#include "analysis/ledger.h"
#include "analysis/pipeline.h"

/* The node that raised the transaction's Notice. */
struct node *trap_issuer(const struct placed_transaction *placed, const uint8_t *notice);

void note_trap(struct ledger *ledger, const struct placed_transaction *placed,
	       const uint8_t *notice);
void find_trap_storms(struct findings *findings, struct ledger *ledger);

#endif
