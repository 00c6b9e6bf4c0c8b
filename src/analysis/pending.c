// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/pending.h"

#include <stdlib.h>

#include "base/fail.h"

void pending_set_init(struct pending_set *set)
{
	*set = (struct pending_set){ 0 };
	TAILQ_INIT(&set->in_order);
	TAILQ_INIT(&set->overdue);
	TAILQ_INIT(&set->spare);
}

void pending_set_release(struct pending_set *set)
{
	for (struct pending *pending = TAILQ_FIRST(&set->spare), *next; pending; pending = next) {
		next = TAILQ_NEXT(pending, link);
		free(pending);
	}
	table_clear(&set->chains);
}

struct pending *pending_add(struct pending_set *set)
{
	struct pending *pending = TAILQ_FIRST(&set->spare);

	if (pending) {
		TAILQ_REMOVE(&set->spare, pending, link);
		memset(pending, 0, offsetof(struct pending, request));
	} else {
		pending = must_allocate(1, sizeof(*pending));
	}
	TAILQ_INSERT_TAIL(&set->in_order, pending, link);
	set->in_order_count++;
	return pending;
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
	pending_unindex(set, pending);
	drop_mad(set, pending->transaction.request, pending->transaction.request_size);
	drop_mad(set, pending->transaction.reply, pending->transaction.reply_size);
	leave_list(set, pending);
	TAILQ_INSERT_HEAD(&set->spare, pending, link);
}

void pending_index(struct pending_set *set, struct pending *pending, struct table_key key)
{
	pending->chain = table_obtain(&set->chains, key.first, key.second, sizeof(*pending->chain));
	pending->next_in_chain = pending->chain->first;
	pending->chain->first = pending;
}

void pending_unindex(struct pending_set *set, struct pending *pending)
{
	if (!pending->chain)
		return;

	struct pending **link = &pending->chain->first;

	while (*link != pending)
		link = &(*link)->next_in_chain;
	*link = pending->next_in_chain;
	if (!pending->chain->first)
		table_remove(&set->chains, pending->chain);
	pending->chain = NULL;
}

struct pending *pending_first_with(const struct pending_set *set, struct table_key key)
{
	const struct pending_chain *chain = table_find(&set->chains, key.first, key.second);

	return chain ? chain->first : NULL;
}

static uint8_t *keep(struct pending_set *set, uint8_t *place, const struct observation *seen)
{
	if (seen->size > MAD_SIZE) {
		place = must_allocate(1, seen->size);
		set->large_bytes += seen->size;
	}
	return memcpy(place, seen->mad, seen->size);
}

void pending_keep_request(struct pending_set *set, struct pending *pending,
			  const struct observation *seen)
{
	pending->transaction.request = keep(set, pending->request, seen);
	pending->transaction.request_size = seen->size;
}

void pending_keep_reply(struct pending_set *set, struct pending *pending,
			const struct observation *seen)
{
	drop_mad(set, pending->transaction.reply, pending->transaction.reply_size);
	pending->transaction.reply = keep(set, pending->reply, seen);
	pending->transaction.reply_size = seen->size;
}
