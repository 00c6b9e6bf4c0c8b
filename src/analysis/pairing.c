// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/pairing.h"

/* The kernel and the simulator both replace the upper half of an outgoing request's TID. */
static struct table_key outgoing_key(const uint8_t *mad, uint64_t id)
{
	return (struct table_key){ (uint32_t)id, mad_class(mad) };
}

struct table_key pairing_key(const struct observation *seen, uint64_t id, bool incoming)
{
	/* Only a recording can hold the echo of its own request, which is found without the handle.
	 */
	if (seen->local.vantage != VANTAGE_PROGRAM && !incoming)
		return (struct table_key){ (uint32_t)id | (uint64_t)mad_class(seen->mad) << 32,
					   seen->local.handle };
	if (!incoming)
		return outgoing_key(seen->mad, id);
	/* Every switch may number its traps alike. A directed route has no LID to tell by. */
	const uint64_t lid = mad_is_directed(seen->mad) ? 0 : seen->peer.lid;

	return (struct table_key){ id, mad_class(seen->mad) | 1U << 8 | lid << 16 };
}

bool has_same_ends(const struct pending *pending, const struct observation *seen)
{
	const struct transaction *earlier = &pending->transaction;

	if (earlier->local.agent != seen->local.agent)
		return false;
	if (!is_on_wire(&seen->local) || mad_is_directed(seen->mad))
		return true;
	return seen->peer.lid ? earlier->peer.lid == seen->peer.lid :
				!memcmp(earlier->peer.gid, seen->peer.gid, sizeof(seen->peer.gid));
}

struct pending *find_pending(const struct pending_set *set, const struct observation *seen,
			     uint64_t id, bool incoming)
{
	const struct table_key key = pairing_key(seen, id, incoming);
	struct pending *other_agent = nullptr;

	if (seen->lacks & LACKS_CONTEXT)
		return nullptr;
	FOREACH_PENDING_WITH(pending, set, key) {
		const struct transaction *earlier = &pending->transaction;

		/* A recording may go on in another file. Two captures have the same addresses. */
		if (earlier->local.handle != seen->local.handle ||
		    (is_on_wire(&seen->local) && earlier->local.file != seen->local.file))
			continue;
		if (has_same_ends(pending, seen))
			return pending;
		if (!other_agent && !(is_on_wire(&seen->local) && earlier->reply_size))
			other_agent = pending;
	}
	return other_agent;
}

static bool asks_the_same(const struct pending *pending, const struct observation *seen)
{
	return mad_asks_the_same(pending->transaction.request, seen->mad);
}

static bool takes_the_same_route(const struct pending *pending, const struct observation *seen)
{
	const struct transaction *earlier = &pending->transaction;

	if (!mad_is_directed(seen->mad))
		return earlier->peer.lid == seen->peer.lid;
	return MIN(earlier->request_size, seen->size) < MAD_SIZE ||
	       (smp_hop_count(earlier->request) == smp_hop_count(seen->mad) &&
		!memcmp(earlier->request + SMP_INITIAL_PATH, seen->mad + SMP_INITIAL_PATH,
			MIN(smp_hop_count(seen->mad), SMP_HOPS_MAX) + 1U));
}

bool is_resend(const struct pending *pending, const struct observation *seen)
{
	/* A switch may give every trap the same TID: one that follows a repression is new. */
	if (mad_method(seen->mad) == METHOD_TRAP && pending->transaction.reply_size)
		return false;
	return pending->transaction.request_size && has_same_ends(pending, seen) &&
	       asks_the_same(pending, seen) && takes_the_same_route(pending, seen);
}

bool is_own_echo(const struct pending_set *set, const struct observation *seen, uint64_t id)
{
	const struct table_key key = outgoing_key(seen->mad, id);

	FOREACH_PENDING_WITH(sent, set, key) {
		const struct endpoint *sender = &sent->transaction.local;

		if (sender->handle != seen->local.handle && sender->file == seen->local.file &&
		    sent->transaction.request_size && asks_the_same(sent, seen) &&
		    (mad_is_directed(seen->mad) || !sender->lid || sender->lid == seen->peer.lid))
			return true;
	}
	return false;
}

bool is_duplicate(const struct pending *pending, const struct observation *seen)
{
	return pending->retries_unseen && pending->state == PENDING_WAITING &&
	       seen->steady - pending->last_send <
		       MIN(pending->transaction.timeout_ms, 3600000) * NS_PER_MS *
			       (MIN(pending->transaction.retries_allowed, 255) + 1);
}
