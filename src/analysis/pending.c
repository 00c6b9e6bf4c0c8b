// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/pending.h"

#include <stdlib.h>

#include "base/fail.h"
#include "base/hash.h"

enum {
	CHAIN_BITS_FIRST = 8,
	CHAIN_MAX = 256,
};

void pending_set_init(struct pending_set *set)
{
	*set = (struct pending_set){ .chain_bits = CHAIN_BITS_FIRST,
				     .chains = must_allocate(1 << CHAIN_BITS_FIRST,
							     sizeof(*set->chains)) };
	TAILQ_INIT(&set->in_order);
	TAILQ_INIT(&set->overdue);
	TAILQ_INIT(&set->spare);
}

void pending_set_release(struct pending_set *set)
{
	for (struct pending *pending = TAILQ_FIRST(&set->spare), *next; pending; pending = next) {
		next = TAILQ_NEXT(pending, link);
		free(pending->life);
		free(pending);
	}
	free(set->chains);
}

struct pending *pending_add(struct pending_set *set)
{
	struct pending *pending = TAILQ_FIRST(&set->spare);

	if (pending) {
		TAILQ_REMOVE(&set->spare, pending, link);
		memset(pending, 0, offsetof(struct pending, life));
	} else {
		pending = must_allocate(1, sizeof(*pending));
	}
	TAILQ_INSERT_TAIL(&set->in_order, pending, link);
	set->in_order_count++;
	return pending;
}

struct pending *pending_begin(struct pending_set *set, const struct observation *seen,
			      bool incoming)
{
	struct pending *pending = pending_add(set);
	struct transaction *transaction = &pending->transaction;

	transaction->time = seen->time;
	transaction->steady = seen->steady;
	transaction->utc_offset = seen->utc_offset;
	transaction->latency_ns = NO_LATENCY;
	transaction->incoming = incoming;
	transaction->is_echo = seen->is_echo;
	transaction->lacks = seen->lacks;
	transaction->mads = 1;
	transaction->timeout_ms = seen->timeout_ms;
	transaction->retries_allowed = seen->retries;
	transaction->local = seen->local;
	transaction->peer = seen->peer;
	return pending;
}

void pending_give_life(struct pending *pending)
{
	pending->life = pending->life ?: must_allocate(1, sizeof(*pending->life));
	pending->transaction.life = memset(pending->life, 0, offsetof(struct life, steps));
}

static void leave_list(struct pending_set *set, struct pending *pending)
{
	struct pending_list *list = pending->is_overdue ? &set->overdue : &set->in_order;

	TAILQ_REMOVE(list, pending, link);
	--*(pending->is_overdue ? &set->overdue_count : &set->in_order_count);
}

void pending_make_overdue(struct pending_set *set, struct pending *pending)
{
	leave_list(set, pending);
	pending->is_overdue = true;
	TAILQ_INSERT_TAIL(&set->overdue, pending, link);
	set->overdue_count++;
}

static void drop_mad(struct pending_set *set, uint8_t *mad, size_t size)
{
	if (size > MAD_SIZE) {
		set->large_bytes -= size;
		free(mad);
	}
}

void pending_remove(struct pending_set *set, struct pending *pending)
{
	pending_unindex(pending);
	pending_disown(pending);
	drop_mad(set, pending->transaction.request, pending->transaction.request_size);
	drop_mad(set, pending->transaction.reply, pending->transaction.reply_size);
	leave_list(set, pending);
	TAILQ_INSERT_HEAD(&set->spare, pending, link);
}

static struct pending_chain *chain_of(const struct pending_set *set, struct table_key key)
{
	return &set->chains[hash_pair(key.first, key.second) >> (64 - set->chain_bits)];
}

static void link_again(struct pending_set *set, struct pending_list *list)
{
	struct pending *pending;

	TAILQ_FOREACH(pending, list, link)
		if (pending->chain.le_prev)
			LIST_INSERT_HEAD(chain_of(set, pending->key), pending, chain);
}

void pending_index(struct pending_set *set, struct pending *pending, struct table_key key)
{
	if ((set->in_order_count + set->overdue_count) >> (set->chain_bits - 1)) {
		free(set->chains);
		set->chains = must_allocate((size_t)1 << ++set->chain_bits, sizeof(*set->chains));
		link_again(set, &set->overdue);
		link_again(set, &set->in_order);
	}
	pending->key = key;
	LIST_INSERT_HEAD(chain_of(set, key), pending, chain);
}

void pending_unindex(struct pending *pending)
{
	if (pending->chain.le_prev)
		LIST_REMOVE(pending, chain);
	pending->chain.le_prev = nullptr;
}

struct pending_chain *pending_owned_by(struct pending_set *set, uint64_t handle, uint32_t agent)
{
	return &set->by_owner[hash_pair(handle, agent) >> (64 - OWNER_BITS)];
}

void pending_set_owner(struct pending_set *set, struct pending *pending, uint32_t agent)
{
	struct pending_chain *chain =
		pending_owned_by(set, pending->transaction.local.handle, agent);

	pending_disown(pending);
	LIST_INSERT_HEAD(chain, pending, owned);
}

void pending_disown(struct pending *pending)
{
	if (pending->owned.le_prev)
		LIST_REMOVE(pending, owned);
	pending->owned.le_prev = nullptr;
}

struct pending *pending_chain_of(const struct pending_set *set, struct table_key key)
{
	return LIST_FIRST(chain_of(set, key));
}

struct pending *pending_next_with(struct pending *pending, struct table_key key, unsigned *tried)
{
	for (; pending && ++*tried < CHAIN_MAX; pending = LIST_NEXT(pending, chain))
		if (pending->key.first == key.first && pending->key.second == key.second)
			return pending;
	return nullptr;
}

static uint8_t *keep(struct pending_set *set, uint8_t *place, const uint8_t *mad, size_t size)
{
	if (size == MAD_SIZE)
		return memcpy(place, mad, MAD_SIZE);
	if (size > MAD_SIZE) {
		place = must_allocate(1, size);
		set->large_bytes += size;
	}
	return memcpy(place, mad, size);
}

void pending_keep_request(struct pending_set *set, struct pending *pending, const uint8_t *mad,
			  size_t size)
{
	drop_mad(set, pending->transaction.request, pending->transaction.request_size);
	pending->transaction.request = keep(set, pending->request, mad, size);
	pending->transaction.request_size = size;
}

void pending_keep_reply(struct pending_set *set, struct pending *pending, const uint8_t *mad,
			size_t size)
{
	drop_mad(set, pending->transaction.reply, pending->transaction.reply_size);
	pending->transaction.reply = keep(set, pending->reply, mad, size);
	pending->transaction.reply_size = size;
}
