// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/engine.h"

#include <errno.h>

#include "analysis/kernel_rules.h"
#include "analysis/pairing.h"
#include "mad/role.h"

enum {
	IN_ORDER_MAX = 16384,
	OVERDUE_MAX = 32768,
	LARGE_BYTES_MAX = 16 * MIB,
	/* On the wire, an answered request waits for copies until this many have begun after it. */
	LINGERING_MAX = 32,
};

/* libibmad and its like send again at once, under the same TID. */
constexpr int64_t RESEND_WINDOW_NS = 1 * NS_PER_S;
/* Past its own time-outs, how long a request is waited for before its outcome is unknown. */
constexpr int64_t PATIENCE_NS = 60 * NS_PER_S;

void engine_start(struct engine *engine, transaction_sink *sink, void *context)
{
	*engine = (struct engine){
		.sink = sink, .context = context, .now = INT64_MIN, .lost_until = INT64_MIN
	};
	pending_set_init(&engine->pending);
}

static bool is_unanswered_on_wire(const struct pending *pending)
{
	return pending->state == PENDING_WAITING && is_on_wire(&pending->transaction.local) &&
	       !pending->transaction.reply_size;
}

static void hand_on(struct engine *engine, struct pending *pending)
{
	const struct pending *oldest = TAILQ_FIRST(&engine->pending.overdue);

	pending->transaction.overtakes = oldest && oldest != pending;
	if (is_unanswered_on_wire(pending))
		wire_judge_silence(&engine->wire, pending, engine->now);
	if (pending->transaction.life)
		kernel_rules_judge(pending, engine->now, engine->lost_until);
	engine->sink(engine->context, &pending->transaction);
	pending_remove(&engine->pending, pending);
}

static void conclude(struct engine *engine, struct pending *pending)
{
	pending->state = PENDING_DONE;
	pending_unindex(pending);
	pending_disown(pending);
	if (pending->is_overdue)
		hand_on(engine, pending);
}

static void wait_for_reply(struct pending *pending, const struct observation *seen)
{
	const int64_t timeouts =
		MIN(MAX(seen->timeout_ms, 0) * (MIN(seen->retries, 255) + 1LL), 3600000LL);
	const bool awaited =
		seen->timeout_ms || pending->transaction.incoming || is_on_wire(&seen->local);

	pending->state = PENDING_WAITING;
	pending->last_send = seen->steady;
	pending->sequence = seen->sequence;
	pending->deadline = seen->steady + timeouts * NS_PER_MS + PATIENCE_NS;
	/* This stands if nothing more is seen. */
	pending->transaction.outcome = awaited ? OUTCOME_UNKNOWN : OUTCOME_ONE_WAY;
	pending->transaction.error = 0;
}

static void await_resend(struct pending *pending, const struct observation *seen)
{
	pending->state = PENDING_RESENDABLE;
	pending->deadline =
		seen->lacks & LACKS_CONTEXT ? INT64_MIN : seen->steady + RESEND_WINDOW_NS;
}

static struct pending *begin(struct engine *engine, const struct observation *seen, bool incoming)
{
	struct pending *pending = pending_begin(&engine->pending, seen, incoming);
	if (seen->local.vantage == VANTAGE_PROGRAM)
		pending_set_owner(&engine->pending, pending, 0);
	pending->retries_unseen = seen->retries_unseen && !incoming;
	wait_for_reply(pending, seen);
	return pending;
}

static void prolong(struct transaction *transaction, const struct observation *seen)
{
	transaction->duration_ns = MAX(seen->steady - transaction->steady, 0);
}

static void resend(struct pending *pending, const struct observation *seen)
{
	prolong(&pending->transaction, seen);
	pending->transaction.mads++;
	if (is_on_wire(&seen->local) && wire_is_copy(pending, seen))
		return;
	pending->transaction.lost_sends += is_unanswered_on_wire(pending);
	pending->transaction.retries++;
	wait_for_reply(pending, seen);
}

static void observe_request(struct engine *engine, const struct observation *seen,
			    struct mad_part part)
{
	const bool incoming = seen->kind == OBSERVED_RECEIVED;
	struct pending *pending = find_pending(&engine->pending, seen, part.id, incoming);

	if (pending && is_duplicate(pending, seen))
		pending = nullptr;
	if (pending && part.role == ROLE_REQUEST && is_resend(pending, seen)) {
		resend(pending, seen);
		return;
	}
	/* Its TID has been put to another use, so nothing more can be learnt of it. */
	if (pending && has_same_ends(pending, seen))
		conclude(engine, pending);
	pending = begin(engine, seen, incoming);
	pending->transaction.is_echo |= incoming && is_own_echo(&engine->pending, seen, part.id);
	pending_keep_request(&engine->pending, pending, seen->mad, seen->size);
	pending_index(&engine->pending, pending, pairing_key(seen, part.id, incoming));
	if (part.role == ROLE_ONE_WAY)
		pending->transaction.outcome = OUTCOME_ONE_WAY;
	if (part.role == ROLE_ONE_WAY || seen->lacks & LACKS_CONTEXT)
		await_resend(pending, seen);
}

/*
 * The kernel's retries show only in the time that the reply took. One that comes just after a
 * retry was due marks the earlier sends as lost; one in between may merely have been read late.
 */
static void infer_retries(struct pending *pending, int64_t waited)
{
	struct transaction *transaction = &pending->transaction;
	const int64_t timeout = transaction->timeout_ms * NS_PER_MS;

	if (!pending->retries_unseen || timeout <= 0 || waited < timeout)
		return;

	const int64_t retries = MIN(waited / timeout, transaction->retries_allowed);

	transaction->retries += (uint32_t)retries;
	if (waited - retries * timeout < timeout / 4 + retries * timeout / 16)
		transaction->lost_sends += (uint32_t)retries;
}

static void time_reply(struct engine *engine, struct pending *pending,
		       const struct observation *seen)
{
	struct transaction *transaction = &pending->transaction;

	prolong(transaction, seen);
	transaction->mads++;
	if (transaction->outcome == OUTCOME_TIMED_OUT) {
		transaction->late_reply = true;
		return;
	}
	if (!transaction->request_size || (is_on_wire(&seen->local) && transaction->reply_size))
		return;
	transaction->latency_ns = transaction->duration_ns;
	infer_retries(pending, seen->steady - pending->last_send);
	if (is_on_wire(&seen->local))
		wire_note_reply(&engine->wire, transaction);
}

static void observe_reply(struct engine *engine, const struct observation *seen,
			  struct mad_part part)
{
	const bool incoming = seen->kind == OBSERVED_SENT;
	struct pending *pending = find_pending(&engine->pending, seen, part.id, incoming);

	if (pending) {
		time_reply(engine, pending, seen);
	} else {
		pending = begin(engine, seen, incoming);
		pending_index(&engine->pending, pending, pairing_key(seen, part.id, incoming));
	}
	pending_keep_reply(&engine->pending, pending, seen->mad, seen->size);
	pending->transaction.lacks |= seen->lacks;
	if (!pending->transaction.late_reply)
		pending->transaction.outcome = seen->lacks & LACKS_SEGMENTS ?
						       OUTCOME_UNKNOWN :
						       outcome_of_reply(seen->mad, seen->size);
	/* Our own reply is recorded before it is sent, and may yet fail. */
	if (incoming || is_on_wire(&seen->local))
		await_resend(pending, seen);
	else
		conclude(engine, pending);
}

static bool is_reply(struct mad_part part)
{
	return part.role == ROLE_REPLY;
}

static struct pending *find_failed(struct engine *engine, const struct observation *seen,
				   struct mad_part part)
{
	/* Where the reply is lost on its way back, the simulator hands that back for the request.
	 */
	if (seen->kind == OBSERVED_TIMED_OUT && is_reply(part) && !seen->retries_unseen &&
	    seen->local.vantage == VANTAGE_PROGRAM)
		return find_pending(&engine->pending, seen, part.id, false);

	struct pending *pending = find_pending(&engine->pending, seen, part.id, is_reply(part));

	/* A log that shows no sends shows each of them by its failure. */
	if (pending && seen->lacks & LACKS_SUCCESSES &&
	    pending->transaction.outcome == OUTCOME_SEND_FAILED) {
		pending->transaction.mads++;
		pending->transaction.retries++;
	}
	if (pending)
		return pending;
	/* Its send is not in the input. */
	pending = begin(engine, seen, is_reply(part));
	pending->transaction.mads = seen->local.vantage == VANTAGE_LOG;
	(is_reply(part) ? pending_keep_reply : pending_keep_request)(&engine->pending, pending,
								     seen->mad, seen->size);
	pending_index(&engine->pending, pending, pairing_key(seen, part.id, is_reply(part)));
	return pending;
}

static void observe_failure(struct engine *engine, const struct observation *seen,
			    struct mad_part part)
{
	struct pending *pending = find_failed(engine, seen, part);

	if (!pending)
		return;

	struct transaction *transaction = &pending->transaction;

	transaction->outcome =
		seen->kind == OBSERVED_TIMED_OUT ? OUTCOME_TIMED_OUT : OUTCOME_SEND_FAILED;
	prolong(transaction, seen);
	transaction->error = seen->error;
	transaction->latency_ns = NO_LATENCY;
	if (transaction->outcome == OUTCOME_TIMED_OUT && !transaction->incoming) {
		const uint32_t retries =
			pending->retries_unseen ? MIN(transaction->retries_allowed, 255) : 0;

		transaction->retries += retries;
		transaction->lost_sends += retries + 1;
	}
	if (seen->error == EINVAL && pending->retries_unseen)
		conclude(engine, pending);
	else
		await_resend(pending, seen);
}

static void cancel(struct engine *engine, const struct observation *seen)
{
	const struct pending_chain *owned =
		pending_owned_by(&engine->pending, seen->local.handle, 0);

	for (struct pending *pending = LIST_FIRST(owned), *next; pending; pending = next) {
		struct transaction *transaction = &pending->transaction;

		next = LIST_NEXT(pending, owned);
		if (transaction->local.handle != seen->local.handle ||
		    (seen->kind == OBSERVED_AGENT_CLOSED &&
		     transaction->local.agent != seen->local.agent))
			continue;
		/* A child that closes its copy of the descriptor cancels nothing. */
		if (seen->kind == OBSERVED_PORT_CLOSED && transaction->local.pid != seen->local.pid)
			continue;
		/* If records were lost since it was sent, the reply may be among them. */
		if (transaction->outcome == OUTCOME_UNKNOWN && !transaction->incoming &&
		    pending->last_send > engine->lost_until)
			transaction->outcome = OUTCOME_CANCELLED;
		conclude(engine, pending);
	}
}

static void end_capture_in(struct engine *engine, struct pending_list *list,
			   const struct observation *seen)
{
	for (struct pending *pending = TAILQ_FIRST(list), *next; pending; pending = next) {
		next = TAILQ_NEXT(pending, link);
		if (pending->transaction.local.file != seen->local.file)
			continue;
		if (pending->transaction.life)
			pending->life->seen_until = seen->steady;
		if (is_unanswered_on_wire(pending)) {
			wire_judge_silence(&engine->wire, pending, seen->steady);
			conclude(engine, pending);
		}
	}
}

static bool has_lingered(const struct engine *engine, const struct pending *pending)
{
	return pending->state == PENDING_RESENDABLE && is_on_wire(&pending->transaction.local) &&
	       engine->pending.in_order_count > LINGERING_MAX;
}

static bool is_settled(const struct engine *engine, const struct pending *pending)
{
	return pending->state == PENDING_DONE || engine->now > pending->deadline;
}

static bool holds_too_much(const struct pending_set *set)
{
	return set->in_order_count > IN_ORDER_MAX || set->large_bytes > LARGE_BYTES_MAX;
}

static void hand_on_settled(struct engine *engine)
{
	struct pending_set *set = &engine->pending;

	for (struct pending *first; (first = TAILQ_FIRST(&set->overdue));) {
		if (!is_settled(engine, first) && set->overdue_count <= OVERDUE_MAX &&
		    set->large_bytes <= 2 * LARGE_BYTES_MAX)
			break;
		hand_on(engine, first);
	}
	for (struct pending *first; (first = TAILQ_FIRST(&set->in_order));) {
		if (is_settled(engine, first) || has_lingered(engine, first) ||
		    (holds_too_much(set) && first->transaction.reply_size))
			hand_on(engine, first);
		else if (holds_too_much(set))
			pending_make_overdue(set, first);
		else
			break;
	}
}

/* Someone is watching: what is finished must not wait for what is not. */
static void give_up_order(struct engine *engine)
{
	struct pending_set *set = &engine->pending;

	while (!TAILQ_EMPTY(&set->in_order))
		pending_make_overdue(set, TAILQ_FIRST(&set->in_order));
	for (struct pending *pending = TAILQ_FIRST(&set->overdue), *next; pending; pending = next) {
		next = TAILQ_NEXT(pending, link);
		if (is_settled(engine, pending))
			hand_on(engine, pending);
	}
}

static void observe_mad(struct engine *engine, const struct observation *seen)
{
	const struct mad_part part = mad_part_of(seen->mad, seen->size);

	if (part.role == ROLE_TRANSPORT || (seen->is_echo && is_on_wire(&seen->local)))
		engine->transport_mads +=
			seen->kind == OBSERVED_SENT || seen->kind == OBSERVED_RECEIVED;
	else if (seen->kind == OBSERVED_SEND_FAILED || seen->kind == OBSERVED_TIMED_OUT)
		observe_failure(engine, seen, part);
	else if (is_reply(part))
		observe_reply(engine, seen, part);
	else
		observe_request(engine, seen, part);
}

void engine_observe(struct engine *engine, const struct observation *seen)
{
	engine->now = MAX(engine->now, seen->steady);
	hand_on_settled(engine);
	if (seen->local.vantage == VANTAGE_KERNEL) {
		kernel_rules_observe(&engine->pending, seen, engine->lost_until);
	} else if (seen->mad) {
		observe_mad(engine, seen);
	} else if (seen->kind == OBSERVED_AGENT_CLOSED || seen->kind == OBSERVED_PORT_CLOSED) {
		cancel(engine, seen);
	} else if (seen->kind == OBSERVED_CAPTURE_ENDED) {
		end_capture_in(engine, &engine->pending.overdue, seen);
		end_capture_in(engine, &engine->pending.in_order, seen);
	} else if (seen->kind == OBSERVED_LULL) {
		give_up_order(engine);
	} else if (seen->kind == OBSERVED_RECORDS_LOST) {
		engine->lost_until = MAX(engine->lost_until, seen->lost_until);
	}
}

void engine_finish(struct engine *engine)
{
	engine->now = INT64_MAX;
	hand_on_settled(engine);
	pending_set_release(&engine->pending);
}
