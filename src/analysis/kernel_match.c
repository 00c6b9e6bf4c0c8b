// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/kernel_match.h"

enum {
	/* An RMPP acknowledgement is only its class's headers. */
	ACKNOWLEDGEMENT_MAX = 64
};

#define FOREACH_ON_PORT(pending, set, seen)                                                        \
	FOREACH_PENDING_WITH(pending, set, kernel_key((seen)->mad))                                \
		if (pending->transaction.life &&                                                   \
		    pending->transaction.local.handle == (seen)->local.handle)

static bool is_connection(const uint8_t *mad)
{
	return mad_class(mad) == CLASS_CM && mad_method(mad) == METHOD_SEND;
}

enum mad_role kernel_role(const struct observation *seen)
{
	return is_connection(seen->mad) ? cm_role(mad_attribute(seen->mad)) :
					  mad_part_of(seen->mad, seen->size).role;
}

/* All of a connection's exchanges may have one TID. */
static bool is_same_exchange(const struct pending *pending, const uint8_t *mad)
{
	return !is_connection(mad) ||
	       cm_exchange(mad_attribute(transaction_mad(&pending->transaction))) ==
		       cm_exchange(mad_attribute(mad));
}

static bool has_tid(const struct pending *pending, const struct observation *seen)
{
	return pending->life->has_kernel_tid && pending->life->kernel_tid == mad_tid(seen->mad);
}

/* Other hosts choose their TIDs without regard to each other. */
static bool may_be_same_peer(const struct pending *pending, const struct observation *seen)
{
	const struct address *known = &pending->transaction.peer;

	if (mad_is_directed(seen->mad))
		return true;
	if (known->lid && seen->peer.lid)
		return known->lid == seen->peer.lid;
	return !known->has_gid || !seen->peer.has_gid ||
	       !memcmp(known->gid, seen->peer.gid, sizeof(known->gid));
}

struct pending *find_sent(const struct pending_set *set, const struct observation *seen,
			  bool incoming)
{
	FOREACH_ON_PORT(pending, set, seen)
	{
		if (pending->transaction.incoming == incoming && has_tid(pending, seen) &&
		    is_same_exchange(pending, seen->mad) &&
		    (!incoming || may_be_same_peer(pending, seen)))
			return pending;
	}
	return nullptr;
}

struct pending *find_unsent(const struct pending_set *set, const struct observation *seen)
{
	struct pending *of_another_task = nullptr;

	FOREACH_ON_PORT(pending, set, seen)
	{
		if (!pending->life->is_unsent || !is_same_exchange(pending, seen->mad))
			continue;
		if (pending->life->task == seen->kernel.task)
			return pending;
		if (pending->transaction.outcome != OUTCOME_SEND_FAILED)
			of_another_task = pending;
	}
	return of_another_task;
}

struct pending *find_written(const struct pending_set *set, const struct observation *seen)
{
	FOREACH_ON_PORT(pending, set, seen)
	{
		const struct transaction *transaction = &pending->transaction;

		/* The preload knows a process by its number within its own namespace. */
		if (!transaction->incoming && pending->life->is_from_program &&
		    transaction->local.agent == seen->local.agent &&
		    is_same_exchange(pending, seen->mad) &&
		    (transaction->local.pid == seen->local.pid || pending->life->awaits_write))
			return pending;
	}
	return nullptr;
}

struct pending *find_sending(const struct pending_set *set, const struct observation *seen)
{
	struct pending *oldest = nullptr;

	FOREACH_ON_PORT(pending, set, seen)
	{
		if (has_tid(pending, seen) && pending->life->unfinished_sends &&
		    (!oldest || pending->last_send <= oldest->last_send))
			oldest = pending;
	}
	return oldest;
}

struct pending *find_connecting(const struct pending_set *set, const struct observation *seen)
{
	FOREACH_ON_PORT(pending, set, seen)
	{
		if (!pending->transaction.incoming && has_tid(pending, seen) &&
		    mad_attribute(transaction_mad(&pending->transaction)) == CM_REQ)
			return pending;
	}
	return nullptr;
}

bool arrives_from_this_host(const struct pending_set *set, const struct observation *seen)
{
	FOREACH_PENDING_WITH(pending, set, kernel_key(seen->mad)) {
		const struct transaction *sent = &pending->transaction;

		if (sent->life && !sent->incoming && sent->local.file == seen->local.file &&
		    has_tid(pending, seen) && sent->request_size &&
		    mad_attribute(sent->request) == mad_attribute(seen->mad) &&
		    (!sent->local.lid || !lid_is_unicast(seen->peer.lid) ||
		     sent->local.lid == seen->peer.lid))
			return true;
	}
	return false;
}

bool is_acknowledgement(const struct observation *seen)
{
	if (!(seen->lacks & LACKS_DATA))
		return mad_is_rmpp(seen->mad, seen->size) && !rmpp_is_data(seen->mad);
	return seen->kind == OBSERVED_SENT && mad_class_has_rmpp(seen->mad) &&
	       seen->kernel.length <= ACKNOWLEDGEMENT_MAX && !seen->timeout_ms;
}

bool goes_to_asker(const struct observation *seen)
{
	return mad_is_response(seen->mad) || kernel_role(seen) == ROLE_REPLY;
}
