/* SPDX-License-Identifier: BSD-2-Clause */
/* One transaction, as `show` and `export` print it. */
#ifndef OUTPUT_TRANSACTION_VIEW_H
#define OUTPUT_TRANSACTION_VIEW_H

#include "analysis/pipeline.h"

typedef void transaction_view(struct buffer *out, const struct placed_transaction *placed,
			      bool verbose);

transaction_view add_transaction_text, add_transaction_json, add_transaction_csv;

void add_csv_header(struct buffer *out, bool verbose);

/* How much of one of its MADs is worth decoding. */
static inline size_t known_size(const struct transaction *transaction, size_t size)
{
	return transaction->lacks & LACKS_DATA ? MAD_HEADER_SIZE : size;
}

#endif
