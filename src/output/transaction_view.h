/* SPDX-License-Identifier: BSD-2-Clause */
/* One transaction, as `show` prints it. */
#ifndef OUTPUT_TRANSACTION_VIEW_H
#define OUTPUT_TRANSACTION_VIEW_H

#include "analysis/pipeline.h"

void add_transaction_text(struct buffer *out, struct fabric *fabric,
			  const struct placed_transaction *placed, bool verbose);
void add_transaction_json(struct buffer *out, struct fabric *fabric,
			  const struct placed_transaction *placed, bool verbose);

#endif
