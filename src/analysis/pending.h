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

struct pending {
	struct transaction transaction;
	enum pending_state state;
	bool is_echo;	 /* the far end's view of a transaction that is seen at its start too */
	bool is_overdue; /* it was holding up too many others, and has left their order */
	bool retries_unseen;
	int64_t last_send;
	int64_t deadline;
	struct pending_chain *chain;
	struct pending *next_in_chain;
	TAILQ_ENTRY(pending) link;
	uint8_t request[MAD_SIZE];
	uint8_t reply[MAD_SIZE];
};

/* Those with the same key, the newest first. */
struct pending_chain {
	struct table_entry entry;
	struct pending *first;
};

TAILQ_HEAD(pending_list, pending);

struct pending_set {
	struct table chains;
	struct pending_list in_order, overdue, spare;
	size_t in_order_count, overdue_count;
	size_t large_bytes; /* of MADs that are held outside their entries */
};

void pending_set_init(struct pending_set *set);
/* It must be empty. */
void pending_set_release(struct pending_set *set);

/* A zeroed entry at the end of the order. */
struct pending *pending_add(struct pending_set *set);
void pending_make_overdue(struct pending_set *set, struct pending *pending);
void pending_remove(struct pending_set *set, struct pending *pending);

void pending_index(struct pending_set *set, struct pending *pending, struct table_key key);
void pending_unindex(struct pending_set *set, struct pending *pending);
struct pending *pending_first_with(const struct pending_set *set, struct table_key key);

void pending_keep_request(struct pending_set *set, struct pending *pending,
			  const struct observation *seen);
void pending_keep_reply(struct pending_set *set, struct pending *pending,
			const struct observation *seen);

#endif
