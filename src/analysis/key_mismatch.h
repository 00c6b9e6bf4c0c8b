/* SPDX-License-Identifier: BSD-2-Clause */
/* The finding key_mismatch: requests that were dropped for their key, not lost. */
#ifndef ANALYSIS_KEY_MISMATCH_H
#define ANALYSIS_KEY_MISMATCH_H

#include "analysis/evidence.h"
#include "analysis/ledger.h"

void note_key_trap(struct ledger *ledger, const struct placed_transaction *placed,
		   const uint8_t *notice);
void note_keyed_query(struct ledger *ledger, const struct placed_transaction *placed);
void note_wrong_sm_key(struct ledger *ledger, const struct observation *seen);

/* Takes the losses that a wrong M_Key accounts for out of the evidence. */
void find_key_mismatches(struct findings *findings, struct ledger *ledger,
			 struct evidence *evidence, struct fabric *fabric);

#endif
