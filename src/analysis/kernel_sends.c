// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/kernel_sends.h"

#include <errno.h>

/* libibmad and its like send again after a time-out, under the same TID. */
static bool is_written_again(const struct pending *pending, const struct observation *seen)
{
	const struct transaction *transaction = &pending->transaction;

	return transaction->outcome == OUTCOME_TIMED_OUT && transaction->request_size &&
	       seen->steady - transaction->steady - transaction->duration_ns < LINGER_NS / 2 &&
	       mad_asks_the_same(transaction->request, seen->mad) &&
	       (!transaction->peer.lid || transaction->peer.lid == seen->peer.lid);
}

static struct pending *begin_written(struct pending_set *set, const struct observation *seen,
				     struct pending *earlier)
{
	const bool is_duplicate = earlier && life_is_in_flight(earlier, seen->steady);
	struct pending *pending = earlier;

	if (earlier && is_written_again(earlier, seen)) {
		pending->transaction.retries++;
		pending->life->is_decided = false;
		pending->life->completed = 0;
	} else {
		pending = life_begin(set, seen, false, false);
	}
	/* RoCE ignores the LID that a program gives, which only a send shows. */
	if (is_duplicate && !earlier->transaction.peer.lid)
		pending->transaction.peer.lid = 0;
	/* These stand if the kernel never sends it. */
	pending->transaction.outcome = is_duplicate	? OUTCOME_SEND_FAILED :
				       seen->timeout_ms ? OUTCOME_UNKNOWN :
							  OUTCOME_ONE_WAY;
	pending->transaction.error = is_duplicate ? EINVAL : 0;
	pending->life->written_tid = mad_tid(seen->mad);
	pending->life->is_unsent = true;
	return pending;
}

void observe_written_request(struct pending_set *set, const struct observation *seen)
{
	struct pending *pending = find_written(set, seen);

	if (!pending || !pending->life->awaits_write || seen->kernel.step == STEP_CALLED)
		pending = begin_written(set, seen, pending);
	else
		pending->transaction.peer = seen->peer;
	pending->life->awaits_write = seen->kernel.step == STEP_CALLED;
	pending->life->task = seen->kernel.task;
	life_learn_program(pending, seen);
	life_note(pending, seen, SUBJECT_REQUEST);
	/* A write that is not refused is sent at once. */
	if (pending->transaction.outcome == OUTCOME_SEND_FAILED)
		pending->deadline = seen->steady + LINGER_NS;
}

void observe_written_reply(struct pending_set *set, const struct observation *seen)
{
	struct pending *pending =
		find_sent(set, seen, true) ?: life_begin_late(set, seen, true, true);

	life_learn_program(pending, seen);
	life_take_reply(set, pending, seen, false);
	life_note(pending, seen, SUBJECT_REPLY);
}

static void note_send(struct pending *pending, const struct observation *seen,
		      enum step_subject subject)
{
	struct life *life = pending->life;

	pending->transaction.mads++;
	pending->last_send = seen->steady;
	life->unfinished_sends +=
		seen->kernel.step != STEP_SENT_AFTER_FLUSH || !life->unfinished_sends;
	life->qp = seen->kernel.qp;
	life_learn_addresses(&pending->transaction, seen);
	life_note(pending, seen, subject);
}

static void start_waiting(struct pending *pending, const struct observation *seen)
{
	struct life *life = pending->life;
	const int64_t nominal = seen->timeout_ms * NS_PER_MS;

	/* Without HZ, the time from a send to its retry is the best measure. */
	life->wait_ns = seen->kernel.flags & SIGHT_GUESSES_TIMEOUT && life->completed ?
				MIN(nominal, MAX(seen->steady - life->completed, 1)) :
				nominal;
	life->sight_flags = seen->kernel.flags;
	life->retries_left = seen->kernel.number;
	life->completed = 0;
}

static void take_first_send(struct pending *pending, const struct observation *seen)
{
	struct transaction *transaction = &pending->transaction;
	const uint32_t before_the_input = seen->retries - MIN(seen->kernel.number, seen->retries);

	life_learn_tid(pending, seen);
	transaction->retries += MIN(before_the_input, UINT8_MAX);
	transaction->outcome = seen->timeout_ms && kernel_role(seen) != ROLE_ONE_WAY ?
				       OUTCOME_UNKNOWN :
				       OUTCOME_ONE_WAY;
	transaction->error = 0;
	if (seen->kernel.flags & SIGHT_KNOWS_LID)
		transaction->peer.lid = seen->peer.lid;
	if (!pending->life->is_from_program && seen->kernel.flags & SIGHT_GUESSES_TIMEOUT)
		transaction->timeout_ms = -1;
	pending->life->is_transfer =
		seen->kernel.length > MAD_SIZE && mad_class_has_rmpp(seen->mad);
}

static struct pending *request_to_send(struct pending_set *set, const struct observation *seen,
				       bool *is_first)
{
	const bool may_be_first = seen->kernel.number == seen->retries &&
				  seen->kernel.step != STEP_SENT_AFTER_FLUSH &&
				  kernel_role(seen) != ROLE_TRANSPORT;
	struct pending *sent = find_sent(set, seen, false);
	struct pending *unsent = may_be_first || !sent ? find_unsent(set, seen) : nullptr;

	*is_first = unsent || !sent ||
		    (may_be_first && !(sent->life->is_transfer && seen->kernel.length > MAD_SIZE));
	if (!*is_first)
		return sent;
	if (sent && sent != unsent)
		pending_unindex(sent);
	return unsent ?: life_begin(set, seen, false, false);
}

static void observe_sent_request(struct pending_set *set, const struct observation *seen)
{
	bool is_first;
	struct pending *pending = request_to_send(set, seen, &is_first);
	const uint32_t left = pending->life->retries_left;
	const bool is_retry = !is_first && seen->kernel.number < left;

	life_keep_mad(set, pending, seen, false);
	if (is_first) {
		take_first_send(pending, seen);
		pending_set_owner(set, pending, pending->life->agent);
	}
	if (is_retry) {
		pending->transaction.retries += MIN(left - seen->kernel.number, UINT8_MAX);
		pending->transaction.late_reply = false;
		life_give_send_up(pending, seen->steady);
	}
	start_waiting(pending, seen);
	note_send(pending, seen,
		  is_first || is_retry || !pending->life->is_transfer ? SUBJECT_REQUEST :
									SUBJECT_SEGMENT);
}

/* A REJ under the TID of this host's own request takes that back. */
static bool withdraws_request(struct pending_set *set, const struct observation *seen)
{
	struct pending *asked =
		mad_class(seen->mad) == CLASS_CM && mad_attribute(seen->mad) == CM_REJ ?
			find_connecting(set, seen) :
			nullptr;

	if (!asked)
		return false;
	if (life_is_in_flight(asked, seen->steady)) {
		asked->transaction.outcome = OUTCOME_CANCELLED;
		asked->life->is_decided = true;
	}
	asked->transaction.mads++;
	life_add_step(asked, STEP_WITHDRAWN, SUBJECT_REQUEST, 0, seen->steady);
	return true;
}

static void observe_sent_reply(struct pending_set *set, const struct observation *seen)
{
	struct pending *pending = find_sent(set, seen, true);

	if (!pending && withdraws_request(set, seen))
		return;
	pending = pending ?: life_begin_late(set, seen, true, true);

	const bool is_segment = pending->life->is_transfer && pending->life->wait_ns;

	if (!is_segment && kernel_role(seen) != ROLE_TRANSPORT)
		life_take_reply(set, pending, seen, false);
	pending->life->is_transfer = seen->timeout_ms && mad_class_has_rmpp(seen->mad);
	start_waiting(pending, seen);
	note_send(pending, seen, is_segment ? SUBJECT_SEGMENT : SUBJECT_REPLY);
}

void observe_send(struct pending_set *set, const struct observation *seen)
{
	if (!is_acknowledgement(seen)) {
		(goes_to_asker(seen) ? observe_sent_reply : observe_sent_request)(set, seen);
		return;
	}

	struct pending *pending = find_sent(set, seen, goes_to_asker(seen));

	if (pending) {
		pending->life->is_transfer = true;
		note_send(pending, seen, SUBJECT_ACKNOWLEDGEMENT);
	}
}

void observe_completion(struct pending_set *set, const struct observation *seen)
{
	struct pending *pending = find_sending(set, seen);

	if (!pending)
		return;

	struct transaction *transaction = &pending->transaction;
	struct life *life = pending->life;

	life->unfinished_sends--;
	life->completed = seen->steady;
	if (seen->kernel.number && (transaction->incoming || !life->has_reply)) {
		transaction->outcome = OUTCOME_SEND_FAILED;
		transaction->latency_ns = NO_LATENCY;
		life->completion_error = seen->kernel.number;
		life->is_decided = true;
	}
	life_note(pending, seen, SUBJECT_REQUEST);
}

void observe_refusal(struct pending_set *set, const struct observation *seen)
{
	struct pending *pending =
		goes_to_asker(seen) ? find_sent(set, seen, true) : find_written(set, seen);

	if (!pending)
		return;
	pending->transaction.outcome = OUTCOME_SEND_FAILED;
	pending->transaction.error = seen->error;
	pending->transaction.latency_ns = NO_LATENCY;
	pending->life->is_unsent = pending->life->awaits_write = false;
	pending->life->is_decided = true;
	life_note(pending, seen, SUBJECT_REQUEST);
}
