// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/wire.h"

enum {
	/* Silence is a loss once it has lasted this many times as long as any reply has taken. */
	SILENCE_FACTOR = 4,
	REQ_TIMEOUT = MAD_HEADER_SIZE + 43,
	REQ_RETRIES = MAD_HEADER_SIZE + 51,
};

constexpr int64_t COPY_WINDOW_NS = 1 * NS_PER_MS;

bool wire_is_copy(const struct pending *pending, const struct observation *seen)
{
	return seen->sequence == pending->sequence &&
	       seen->steady - pending->last_send < COPY_WINDOW_NS;
}

void wire_note_reply(struct wire *wire, const struct transaction *transaction)
{
	int64_t *slowest = &wire->slowest_reply[mad_is_smp(transaction->request)];

	if (!transaction->retries)
		*slowest = MAX(*slowest, MAX(transaction->latency_ns, 1));
}

/* Only a connection request says how long its sender waits, and how often it tries. */
static bool has_spent_its_retries(const struct transaction *transaction, int64_t silence)
{
	const uint8_t *request = transaction->request;

	return mad_class(request) == CLASS_CM && mad_attribute(request) == CM_REQ &&
	       transaction->request_size > REQ_RETRIES &&
	       transaction->retries >= request[REQ_RETRIES] >> 4U &&
	       silence > 4096LL << (request[REQ_TIMEOUT] >> 3);
}

void wire_judge_silence(const struct wire *wire, struct pending *pending, int64_t until)
{
	struct transaction *transaction = &pending->transaction;
	const int64_t silence = until - pending->last_send;
	/* A capture with no reply at all may be of one direction only. */
	const int64_t slowest = wire->slowest_reply[mad_is_smp(transaction->request)];

	if (has_spent_its_retries(transaction, silence))
		transaction->outcome = OUTCOME_TIMED_OUT;
	transaction->lost_sends += transaction->outcome == OUTCOME_TIMED_OUT ||
				   (slowest && silence / SILENCE_FACTOR > slowest);
}
