/* SPDX-License-Identifier: BSD-2-Clause */
/* The findings send_failure and reply_not_sent: MADs that never left their host. */
#ifndef ANALYSIS_SEND_FAILURE_H
#define ANALYSIS_SEND_FAILURE_H

#include "analysis/ledger.h"
#include "analysis/pipeline.h"

void note_send_failure(struct ledger *ledger, const struct placed_transaction *placed);
void find_send_failures(struct findings *findings, struct ledger *ledger);

#endif
