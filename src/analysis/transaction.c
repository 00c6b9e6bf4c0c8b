// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/transaction.h"

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[OUTCOME_COUNT] = {
		"answered",    "error_status", "rejected", "timed_out",
		"send_failed", "cancelled",    "one_way",  "unknown",
	};

	return names[outcome];
}

struct destination transaction_destination(const struct transaction *transaction)
{
	const size_t size = transaction->request_size ?: transaction->reply_size;

	return destination_of_request(transaction->local.port_guid, transaction->local.port,
				      transaction->peer.lid, transaction_mad(transaction),
				      transaction->incoming ? MAD_HEADER_SIZE : size);
}
