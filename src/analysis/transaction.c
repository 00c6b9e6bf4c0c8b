// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/transaction.h"

#include "mad/words.h"

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[OUTCOME_COUNT] = {
		"answered",    "error_status", "rejected", "timed_out",
		"send_failed", "cancelled",    "one_way",  "unknown",
	};

	return names[outcome];
}

enum outcome outcome_of_reply(const uint8_t *reply, size_t size)
{
	if (cm_is_refusal(reply, size))
		return OUTCOME_REJECTED;
	return mad_status(reply) ? OUTCOME_ERROR_STATUS : OUTCOME_ANSWERED;
}

const char *transaction_error(const struct transaction *transaction)
{
	if (transaction->life && transaction->life->completion_error)
		return completion_status_name(transaction->life->completion_error);
	if (transaction->outcome == OUTCOME_SEND_FAILED)
		return strerror(transaction->error);
	return transaction->outcome == OUTCOME_ERROR_STATUS ||
			       transaction->outcome == OUTCOME_REJECTED ?
		       mad_refusal(transaction->reply, transaction->reply_size) :
		       nullptr;
}

struct destination transaction_destination(const struct transaction *transaction)
{
	return destination_of_request(transaction->local.port_guid, transaction->local.port,
				      transaction->peer.lid, transaction_mad(transaction),
				      transaction->incoming ? MAD_HEADER_SIZE :
							      transaction_mad_size(transaction));
}
