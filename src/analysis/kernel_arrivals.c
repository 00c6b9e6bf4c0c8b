// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/kernel_arrivals.h"

/* The kernel's timers run late, by up to an eighth. */
static int64_t longest_wait(const struct life *life)
{
	return life->wait_ns + life->wait_ns / 8 + 20 * NS_PER_MS;
}

static bool comes_late(const struct pending *pending, int64_t now)
{
	const struct life *life = pending->life;

	if (life->has_reply)
		return false;
	return life->is_decided ||
	       (life->completed && !life->retries_left && life->wait_ns && !life->is_prolonged &&
		now - life->completed > longest_wait(life));
}

static enum step_subject take_arrived_reply(struct pending_set *set, struct pending *pending,
					    const struct observation *seen)
{
	struct life *life = pending->life;

	if (is_acknowledgement(seen))
		return SUBJECT_ACKNOWLEDGEMENT;
	if (comes_late(pending, seen->steady)) {
		if (pending->transaction.outcome == OUTCOME_UNKNOWN)
			life_time_out(pending, seen->steady);
		pending->transaction.late_reply = true;
		life_keep_mad(set, pending, seen, true);
		return SUBJECT_LATE_REPLY;
	}
	if (kernel_role(seen) == ROLE_TRANSPORT)
		return SUBJECT_SEGMENT;

	const bool is_segment = life->has_reply && life->is_transfer;

	if (!life->has_reply || (is_segment && seen->lacks & LACKS_DATA && !life->is_decided))
		life_take_reply(set, pending, seen, true);
	return is_segment ? SUBJECT_SEGMENT : SUBJECT_REPLY;
}

static enum step_subject take_repeated_request(struct pending *pending,
					       const struct observation *seen)
{
	const bool is_told_by_context = seen->lacks & LACKS_DATA && pending->life->is_transfer;

	if (is_acknowledgement(seen) || (is_told_by_context && pending->life->has_reply))
		return SUBJECT_ACKNOWLEDGEMENT;
	if (kernel_role(seen) == ROLE_TRANSPORT || is_told_by_context)
		return SUBJECT_SEGMENT;
	pending->transaction.retries++;
	return SUBJECT_REQUEST;
}

/* A switch may give every trap the same TID, and a program may start its own again. */
static bool is_new_request(const struct pending *pending, const struct observation *seen)
{
	const struct transaction *earlier = &pending->transaction;

	if (is_acknowledgement(seen) || pending->life->is_transfer)
		return false;
	return !earlier->request_size || !mad_asks_the_same(earlier->request, seen->mad) ||
	       (mad_method(seen->mad) == METHOD_TRAP && earlier->reply_size);
}

static struct pending *begin_incoming(struct pending_set *set, const struct observation *seen)
{
	const bool is_echo = arrives_from_this_host(set, seen);
	struct pending *pending = life_begin_late(set, seen, true, false);
	struct pending *asked =
		mad_class(seen->mad) == CLASS_CM && mad_attribute(seen->mad) == CM_MRA ?
			find_connecting(set, seen) :
			nullptr;

	pending->transaction.is_echo = is_echo;
	if (kernel_role(seen) == ROLE_ONE_WAY)
		pending->transaction.outcome = OUTCOME_ONE_WAY;
	if (asked) {
		asked->life->is_prolonged = true;
		life_add_step(asked, STEP_PROLONGED, SUBJECT_REQUEST, 0, seen->steady);
		life_set_deadline(asked, seen->steady);
	}
	return pending;
}

void observe_arrival(struct pending_set *set, const struct observation *seen)
{
	const bool is_reply = goes_to_asker(seen);
	struct pending *pending = find_sent(set, seen, !is_reply);
	enum step_subject subject = SUBJECT_REQUEST;

	if (!pending && (is_acknowledgement(seen) || kernel_role(seen) == ROLE_TRANSPORT))
		return;
	if (is_reply) {
		pending = pending			 ?:
				  find_unsent(set, seen) ?:
							   life_begin_late(set, seen, false, true);
		subject = take_arrived_reply(set, pending, seen);
	} else if (pending && !is_new_request(pending, seen)) {
		subject = take_repeated_request(pending, seen);
	} else {
		if (pending)
			pending_unindex(pending);
		pending = begin_incoming(set, seen);
	}
	pending->transaction.mads++;
	life_learn_addresses(&pending->transaction, seen);
	life_note(pending, seen, subject);
}

/* A reply that is read shows that the kernel took it, however late it seemed. */
static void take_read_reply(struct pending_set *set, struct pending *pending,
			    const struct observation *seen)
{
	struct transaction *transaction = &pending->transaction;

	transaction->lost_sends -= transaction->late_reply && transaction->lost_sends;
	/* The local port answers without a packet. */
	if (pending->life->is_unsent)
		transaction->mads += 2;
	life_learn_tid(pending, seen);
	life_take_reply(set, pending, seen, false);
	pending->life->is_decided = true;
}

void observe_read(struct pending_set *set, const struct observation *seen)
{
	const bool is_reply = goes_to_asker(seen);
	struct pending *pending = find_sent(set, seen, !is_reply);

	if (is_reply && (!pending || pending->life->is_decided))
		pending = find_unsent(set, seen) ?: pending;
	if (!pending) {
		pending = is_reply ? life_begin_late(set, seen, false, true) :
				     begin_incoming(set, seen);
		pending->transaction.mads = 1;
	}
	if (is_reply)
		take_read_reply(set, pending, seen);
	else
		life_keep_mad(set, pending, seen, false);
	if (seen->kernel.step != STEP_DELIVERED && (!is_reply || !pending->life->is_from_program))
		life_learn_program(pending, seen);
	life_learn_addresses(&pending->transaction, seen);
	life_note(pending, seen, is_reply ? SUBJECT_REPLY : SUBJECT_REQUEST);
}

void observe_time_out(struct pending_set *set, const struct observation *seen)
{
	const bool incoming = goes_to_asker(seen);
	struct pending *pending = find_sent(set, seen, incoming) ?:
					  incoming		 ? nullptr :
								   find_unsent(set, seen);

	pending = pending ?: life_begin_late(set, seen, incoming, incoming);
	life_learn_tid(pending, seen);
	if (pending->transaction.outcome != OUTCOME_TIMED_OUT && !pending->life->completion_error) {
		const struct life *life = pending->life;
		const bool was_late =
			life->has_reply && !life->retries_left && life->completed &&
			pending->transaction.steady + pending->transaction.latency_ns >
				life->completed + life->wait_ns;

		life_time_out(pending, seen->steady);
		pending->transaction.late_reply = was_late;
	}
	pending->life->is_decided = true;
	life_note(pending, seen, SUBJECT_REQUEST);
}
