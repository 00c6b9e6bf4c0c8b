/* SPDX-License-Identifier: BSD-2-Clause */
/* A request and what became of it. */
#ifndef ANALYSIS_TRANSACTION_H
#define ANALYSIS_TRANSACTION_H

#include "analysis/life.h"
#include "fabric/route.h"

enum outcome {
	OUTCOME_ANSWERED,
	OUTCOME_ERROR_STATUS,
	OUTCOME_REJECTED,
	OUTCOME_TIMED_OUT,
	OUTCOME_SEND_FAILED,
	OUTCOME_CANCELLED,
	OUTCOME_ONE_WAY,
	OUTCOME_UNKNOWN,
	OUTCOME_COUNT,
};

enum {
	NO_LATENCY = -1
};

struct transaction {
	int64_t time; /* of its first MAD */
	int64_t steady;
	int64_t latency_ns;  /* from the first send to the reply */
	int64_t duration_ns; /* from the first send to the last that was seen of it */
	int32_t utc_offset;
	enum outcome outcome;
	bool incoming;	 /* the peer asked, and this host was to answer */
	bool late_reply; /* one came after it had timed out */
	bool is_echo;	 /* another transaction counts the same exchange */
	bool overtakes;	 /* one that began before it is still to be handed on */
	/* Another file shows that the far end failed too: to reply, or to get the reply. */
	bool failed_at_peer;
	uint8_t lacks;
	uint32_t mads;
	uint32_t retries;
	uint32_t lost_sends; /* those known to have gone unanswered */
	int error;	     /* the errno of a failed send */
	int32_t timeout_ms;
	uint32_t retries_allowed;
	struct endpoint local;
	struct address peer;
	/* Either may be missing, with a size of zero, but not both. */
	uint8_t *request;
	size_t request_size;
	uint8_t *reply;
	size_t reply_size;
	const struct life *life; /* if the kernel has shown it */
};

enum outcome outcome_of_reply(const uint8_t *reply, size_t size);

const char *outcome_name(enum outcome outcome);

/* Why it was refused or could not be sent; else null. */
const char *transaction_error(const struct transaction *transaction);

/* The request, or failing that the reply. */
static inline const uint8_t *transaction_mad(const struct transaction *transaction)
{
	return transaction->request_size ? transaction->request : transaction->reply;
}

static inline size_t transaction_mad_size(const struct transaction *transaction)
{
	return transaction->request_size ?: transaction->reply_size;
}

static inline uint16_t transaction_family(const struct transaction *transaction)
{
	return mad_family(transaction_mad(transaction), transaction_mad_size(transaction));
}

static inline bool transaction_was_replied_to(const struct transaction *transaction)
{
	return transaction->outcome <= OUTCOME_REJECTED;
}

/* Where the peer is. The route of an incoming request starts elsewhere, so it is not used. */
struct destination transaction_destination(const struct transaction *transaction);

#endif
