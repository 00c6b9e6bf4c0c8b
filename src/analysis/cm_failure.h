/* SPDX-License-Identifier: BSD-2-Clause */
/* The finding cm_failure: connections that were refused, or never answered. */
#ifndef ANALYSIS_CM_FAILURE_H
#define ANALYSIS_CM_FAILURE_H

#include "analysis/ledger.h"
#include "analysis/pipeline.h"

void note_connection(struct ledger *ledger, const struct placed_transaction *placed);
void find_cm_failures(struct findings *findings, struct ledger *ledger);

#endif
