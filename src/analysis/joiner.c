// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/joiner.h"

#include "analysis/sighting.h"

enum {
	HELD_MAX = 32768,
	LARGE_BYTES_MAX = 16 * MIB,
};

/* A log stamps a failure when it is over, and the far end may be later still. */
constexpr int64_t WINDOW_NS = 60 * NS_PER_S;

void joiner_start(struct joiner *joiner, transaction_sink *sink, void *context)
{
	*joiner = (struct joiner){ .sink = sink, .context = context };
	pending_set_init(&joiner->held);
}

static void hand_on_first(struct joiner *joiner)
{
	struct pending *first = TAILQ_FIRST(&joiner->held.in_order);

	joiner->sink(joiner->context, &first->transaction);
	pending_remove(&joiner->held, first);
}

static struct pending *hold(struct joiner *joiner, const struct transaction *transaction)
{
	struct pending *held = pending_add(&joiner->held);

	held->transaction = *transaction;
	held->transaction.request_size = held->transaction.reply_size = 0;
	if (transaction->life) {
		pending_give_life(held);
		*held->life = *transaction->life;
	}
	held->files = 1ULL << transaction->local.file % 64;
	if (transaction->request_size)
		pending_keep_request(&joiner->held, held, transaction->request,
				     transaction->request_size);
	if (transaction->reply_size)
		pending_keep_reply(&joiner->held, held, transaction->reply,
				   transaction->reply_size);
	return held;
}

static struct pending *find_other_view(const struct joiner *joiner, const struct pending *held,
				       const struct sighting *sighting)
{
	struct sighting other;

	FOREACH_PENDING_WITH(pending, &joiner->held, sighting->key)
		if (!(pending->files & held->files) && sighting_of(&pending->transaction, &other) &&
		    sightings_agree(sighting, &other))
			return pending;
	return nullptr;
}

/* Only the one who asked knows what came of it. */
static int authority(const struct transaction *transaction)
{
	return 8 * !transaction->incoming + 4 * (transaction->outcome != OUTCOME_UNKNOWN) +
	       2 * (transaction->local.vantage == VANTAGE_KERNEL) +
	       (transaction->local.vantage == VANTAGE_PROGRAM);
}

/* A trace has the steps, and a recording or a capture of the same exchange has the bytes. */
static void borrow_bytes(struct pending_set *held, struct pending *kept,
			 const struct transaction *other)
{
	struct transaction *bare = &kept->transaction;

	if (!bare->life || !(bare->lacks & LACKS_DATA) || other->lacks & LACKS_DATA ||
	    !bare->request_size || !other->request_size || (bare->reply_size && !other->reply_size))
		return;

	const uint64_t tid = mad_tid(bare->request);

	pending_keep_request(held, kept, other->request, other->request_size);
	store_be64(bare->request + 8, tid);
	if (bare->reply_size)
		pending_keep_reply(held, kept, other->reply, other->reply_size);
	bare->lacks &= ~LACKS_DATA;
	if (!bare->peer.lid && !bare->peer.has_gid && bare->incoming == other->incoming)
		bare->peer = other->peer;
}

static void join(struct pending_set *held, struct pending *kept, struct pending *echo)
{
	struct transaction *asked = &kept->transaction, *other = &echo->transaction;

	kept->files |= echo->files;
	other->is_echo = true;
	pending_unindex(echo);
	borrow_bytes(held, kept, other);
	if (asked->incoming || !other->incoming)
		return;
	asked->peer.guid = asked->peer.guid ?: other->local.port_guid;
	other->peer.guid = other->peer.guid ?: asked->local.port_guid;
	asked->failed_at_peer = asked->lost_sends && !transaction_was_replied_to(other);
	other->failed_at_peer = asked->outcome == OUTCOME_TIMED_OUT;
}

static bool must_let_go(const struct pending_set *held, int64_t now)
{
	return held->in_order_count > HELD_MAX || held->large_bytes > LARGE_BYTES_MAX ||
	       (held->in_order_count &&
		now - TAILQ_FIRST(&held->in_order)->transaction.steady > WINDOW_NS);
}

void joiner_take(void *context, const struct transaction *transaction)
{
	struct joiner *joiner = context;
	struct sighting sighting;

	while (must_let_go(&joiner->held, transaction->steady))
		hand_on_first(joiner);

	struct pending *held = hold(joiner, transaction);

	if (!sighting_of(transaction, &sighting))
		return;

	struct pending *other = find_other_view(joiner, held, &sighting);

	pending_index(&joiner->held, held, sighting.key);
	if (other && authority(transaction) > authority(&other->transaction))
		join(&joiner->held, held, other);
	else if (other)
		join(&joiner->held, other, held);
}

void joiner_flush(struct joiner *joiner)
{
	while (joiner->held.in_order_count)
		hand_on_first(joiner);
}

void joiner_release(struct joiner *joiner)
{
	joiner_flush(joiner);
	pending_set_release(&joiner->held);
}
