/* SPDX-License-Identifier: BSD-2-Clause */
/* The transactions that the engine has begun and not yet handed on: found by key, kept in order. */
#ifndef ANALYSIS_PENDING_H
#define ANALYSIS_PENDING_H

#include <sys/queue.h>

#include "analysis/transaction.h"
#include "base/table.h"

enum pending_state {
	PENDING_WAITING,
	PENDING_RESENDABLE, /* it has failed, but its sender may yet try again */
	PENDING_DONE,
};

enum {
	OWNER_BITS = 8
};

struct pending {
	struct transaction transaction;
	enum pending_state state;
	bool is_overdue; /* it was holding up too many others, and has left their order */
	bool retries_unseen;
	int64_t last_send;
	int64_t deadline;
	uint32_t sequence; /* of the last send, on the wire */
	uint64_t files;	   /* bits: those that have shown it, for the joiner */
	struct table_key key;
	LIST_ENTRY(pending) chain; /* unlinked if `le_prev` is null */
	LIST_ENTRY(pending) owned; /* the same */
	TAILQ_ENTRY(pending) link;
	struct life *life; /* is kept for the entry's next use */
	uint8_t request[MAD_SIZE];
	uint8_t reply[MAD_SIZE];
};

LIST_HEAD(pending_chain, pending);
TAILQ_HEAD(pending_list, pending);

struct pending_set {
	/* Entries come and go by the million, and a library's table would allocate for each. */
	struct pending_chain *chains;
	unsigned chain_bits;
	struct pending_chain by_owner[1 << OWNER_BITS];
	struct pending_list in_order, overdue, spare;
	size_t in_order_count, overdue_count;
	size_t large_bytes; /* of MADs that are held outside their entries */
};

void pending_set_init(struct pending_set *set);
/* It must be empty. */
void pending_set_release(struct pending_set *set);

/* A zeroed entry at the end of the order. */
struct pending *pending_add(struct pending_set *set);
/* The same, for a transaction that begins with this observation. */
struct pending *pending_begin(struct pending_set *set, const struct observation *seen,
			      bool incoming);
/* One with no steps. */
void pending_give_life(struct pending *pending);
void pending_make_overdue(struct pending_set *set, struct pending *pending);
void pending_remove(struct pending_set *set, struct pending *pending);

void pending_index(struct pending_set *set, struct pending *pending, struct table_key key);
void pending_unindex(struct pending *pending);

/* Those that end when a port or an agent is closed, and a few of other owners. */
struct pending_chain *pending_owned_by(struct pending_set *set, uint64_t handle, uint32_t agent);
void pending_set_owner(struct pending_set *set, struct pending *pending, uint32_t agent);
void pending_disown(struct pending *pending);

/* From `pending` on in its chain, the newest first. It gives up after a few hundred. */
struct pending *pending_next_with(struct pending *pending, struct table_key key, unsigned *tried);
struct pending *pending_chain_of(const struct pending_set *set, struct table_key key);

#define FOREACH_PENDING_WITH(item, set, wanted)                                                    \
	for (unsigned item##_tried = 0; !item##_tried; item##_tried = 1)                           \
		for (struct pending *item = pending_chain_of(set, wanted);                         \
		     (item = pending_next_with(item, wanted, &item##_tried));                      \
		     item = LIST_NEXT(item, chain))

void pending_keep_request(struct pending_set *set, struct pending *pending, const uint8_t *mad,
			  size_t size);
void pending_keep_reply(struct pending_set *set, struct pending *pending, const uint8_t *mad,
			size_t size);

#endif
