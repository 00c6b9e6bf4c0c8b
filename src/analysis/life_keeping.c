// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/life_keeping.h"

enum {
	WORTH_OF_REAL_BYTES = 1 << 30
};

/* For a program to read, an agent to answer, or a peer that has asked for time. */
constexpr int64_t PATIENCE_NS = 60 * NS_PER_S;

void life_add_step(struct pending *pending, enum step_kind kind, enum step_subject subject,
		   uint32_t number, int64_t steady)
{
	struct life *life = pending->life;
	const int64_t at = MAX(steady - pending->transaction.steady, 0);

	life->steps[MIN(life->step_count, LIFE_STEPS_MAX - 1)] =
		(struct life_step){ at, number, kind, subject };
	life->step_count++;
	pending->transaction.duration_ns = MAX(pending->transaction.duration_ns, at);
}

void life_set_deadline(struct pending *pending, int64_t now)
{
	const struct life *life = pending->life;
	const struct transaction *transaction = &pending->transaction;
	const bool awaits_someone = transaction->incoming ?
					    transaction->outcome == OUTCOME_UNKNOWN :
					    life->is_from_program || life->is_prolonged;

	pending->deadline = now + LINGER_NS;
	if (!life->is_decided && transaction->outcome != OUTCOME_ONE_WAY)
		pending->deadline += 2 * life->wait_ns + (awaits_someone ? PATIENCE_NS : 0);
}

void life_note(struct pending *pending, const struct observation *seen, enum step_subject subject)
{
	life_add_step(pending, seen->kernel.step, subject,
		      seen->error ? (uint32_t)seen->error : seen->kernel.number, seen->steady);
	pending->life->seen_until = 0;
	pending->transaction.local.file = seen->local.file;
	life_set_deadline(pending, seen->steady);
}

void life_keep_mad(struct pending_set *set, struct pending *pending, const struct observation *seen,
		   bool is_reply)
{
	struct transaction *transaction = &pending->transaction;
	struct life *life = pending->life;
	const uint32_t worth =
		(uint32_t)seen->size + (seen->lacks & LACKS_DATA ? 0 : WORTH_OF_REAL_BYTES);
	uint32_t *kept = is_reply ? &life->reply_worth : &life->request_worth;

	if (worth <= *kept)
		return;
	*kept = worth;
	(is_reply ? pending_keep_reply : pending_keep_request)(set, pending, seen->mad, seen->size);
	transaction->lacks =
		(life->request_worth && life->request_worth < WORTH_OF_REAL_BYTES) ||
				(life->reply_worth && life->reply_worth < WORTH_OF_REAL_BYTES) ?
			LACKS_DATA :
			0;
}

void life_learn_addresses(struct transaction *transaction, const struct observation *seen)
{
	if (!transaction->peer.lid && !transaction->peer.has_gid)
		transaction->peer.lid = seen->peer.lid;
	if (!transaction->peer.has_gid && seen->peer.has_gid) {
		transaction->peer.has_gid = true;
		memcpy(transaction->peer.gid, seen->peer.gid, sizeof(seen->peer.gid));
	}
	if (!transaction->local.has_gid && seen->local.has_gid) {
		transaction->local.has_gid = true;
		memcpy(transaction->local.gid, seen->local.gid, sizeof(seen->local.gid));
	}
}

void life_learn_tid(struct pending *pending, const struct observation *seen)
{
	struct life *life = pending->life;

	life->kernel_tid = mad_tid(seen->mad);
	life->has_kernel_tid = true;
	life->is_unsent = false;
	if (pending->transaction.incoming)
		return;
	life->agent = (uint32_t)(life->kernel_tid >> 32);
	if (pending->transaction.request_size)
		store_be64(pending->transaction.request + 8, life->kernel_tid);
}

void life_learn_program(struct pending *pending, const struct observation *seen)
{
	pending->life->is_from_program = true;
	pending->transaction.local.pid = seen->local.pid;
	pending->transaction.local.agent = seen->local.agent;
	if (seen->program[0])
		memcpy(pending->life->program, seen->program, sizeof(seen->program));
}

struct pending *life_begin(struct pending_set *set, const struct observation *seen, bool incoming,
			   bool is_reply)
{
	struct pending *pending = pending_begin(set, seen, incoming);

	pending_give_life(pending);
	pending->transaction.mads = 0;
	pending->transaction.is_echo = false;
	pending->transaction.outcome = OUTCOME_UNKNOWN;
	pending->life->qp = !mad_is_smp(seen->mad);
	pending->life->task = seen->kernel.task;
	if (seen->kernel.step != STEP_ARRIVED)
		memcpy(pending->life->program, seen->program, sizeof(seen->program));
	else
		pending->transaction.local.pid = 0;
	life_keep_mad(set, pending, seen, is_reply);
	pending_index(set, pending, kernel_key(seen->mad));
	return pending;
}

struct pending *life_begin_late(struct pending_set *set, const struct observation *seen,
				bool incoming, bool is_reply)
{
	struct pending *pending = life_begin(set, seen, incoming, is_reply);

	life_learn_tid(pending, seen);
	return pending;
}

static bool is_first_of_several(const struct observation *seen)
{
	return seen->is_echo || seen->lacks & LACKS_SEGMENTS;
}

void life_take_reply(struct pending_set *set, struct pending *pending,
		     const struct observation *seen, bool is_timed)
{
	struct transaction *transaction = &pending->transaction;

	life_keep_mad(set, pending, seen, true);
	pending->life->has_reply = true;
	transaction->late_reply = false;
	transaction->outcome =
		is_first_of_several(seen) ?
			OUTCOME_UNKNOWN :
			outcome_of_reply(transaction->reply, transaction->reply_size);
	if (transaction->request_size && (is_timed || transaction->latency_ns == NO_LATENCY))
		transaction->latency_ns = MAX(seen->steady - transaction->steady, 0);
}

static void drop_reply(struct pending *pending, int64_t now)
{
	pending->life->has_reply = false;
	pending->life->is_transfer = false;
	pending->life->dropped_replies++;
	pending->life->reply_worth = 0;
	pending->transaction.outcome = OUTCOME_UNKNOWN;
	pending->transaction.latency_ns = NO_LATENCY;
	life_add_step(pending, STEP_DROPPED, SUBJECT_REPLY, 0, now);
}

void life_give_send_up(struct pending *pending, int64_t now)
{
	if (pending->life->has_reply)
		drop_reply(pending, now);
	else
		pending->transaction.lost_sends++;
}

void life_time_out(struct pending *pending, int64_t now)
{
	if (!pending->transaction.incoming)
		life_give_send_up(pending, now);
	pending->transaction.outcome = OUTCOME_TIMED_OUT;
	pending->transaction.latency_ns = NO_LATENCY;
}

bool life_is_in_flight(const struct pending *pending, int64_t now)
{
	const struct life *life = pending->life;

	return life->has_kernel_tid && !life->has_reply && !life->is_decided && life->wait_ns &&
	       pending->transaction.outcome == OUTCOME_UNKNOWN &&
	       (!life->completed || life->retries_left || now - life->completed < life->wait_ns);
}
