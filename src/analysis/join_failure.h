/* SPDX-License-Identifier: BSD-2-Clause */
/* The finding join_failure: the SA refused to let ports into a multicast group. */
#ifndef ANALYSIS_JOIN_FAILURE_H
#define ANALYSIS_JOIN_FAILURE_H

#include "analysis/ledger.h"
#include "analysis/pipeline.h"

void note_join(struct ledger *ledger, const struct placed_transaction *placed);
void find_join_failures(struct findings *findings, struct ledger *ledger);

#endif
