/* SPDX-License-Identifier: BSD-2-Clause */
/* The traced thread's end of its ring. It takes no lock, allocates nothing and keeps errno. */
#ifndef TRACE_PRODUCER_H
#define TRACE_PRODUCER_H

#include "base/bytes.h"
#include "trace/process.h"
#include "trace/ticks.h"

/* A record that interrupts another, from a signal handler or an assign block, takes another ring.
 */
enum {
	NESTING_MAX = 3
};

struct cursor {
	uint8_t *at;
	uint8_t *end; /* of what may be written without a look at the tail */
	struct ring *ring;
	uint32_t head; /* the position of `at` */
	uint32_t generation;
	struct session *session;
	uint64_t *described; /* the serial of the context in each of the ring's slots */
	uint32_t failed_claims;
	bool counts_cycles;
};

struct producer {
	uint32_t depth;
	/* The last one never has room. */
	struct cursor cursors[NESTING_MAX + 1];
};

extern __thread struct producer this_producer
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* The slow paths of the two functions below. */
bool producer_make_room(struct cursor *cursor, uint64_t binding, size_t size);
void producer_wake_writer(struct cursor *cursor);

/* After a fork, the rings are still the parent's. */
void producer_forget_rings(void);

/*
 * Room for a payload of at most `size` bytes, or NULL if the record is dropped, and then counted.
 * The binding must be that of a site that is on.
 */
static inline void *producer_reserve(uint64_t binding, size_t size)
{
	struct cursor *cursor = &this_producer.cursors[this_producer.depth];

	/* From here on a signal handler takes the next cursor. */
	this_producer.depth = MIN(this_producer.depth + 1, NESTING_MAX);
	atomic_signal_fence(memory_order_seq_cst);
	size = sizeof(struct staged_record) + ALIGN8(size);
	if (__builtin_expect((size_t)(cursor->end - cursor->at) < size ||
				     binding >> 32 != cursor->generation ||
				     (uint32_t)binding < SITE_FIRST,
			     0) &&
	    !producer_make_room(cursor, binding, size))
		return NULL;

	struct staged_record *record = (struct staged_record *)cursor->at;

	record->site = (uint32_t)binding;
	record->ticks = read_ticks(cursor->counts_cycles);
	return record + 1;
}

static inline void cursor_publish(struct cursor *cursor, size_t size)
{
	cursor->at += size;
	cursor->head += (uint32_t)size;
	/* Pairs with the writer's load of the head: the record is whole before it can be seen. */
	atomic_store_explicit(&cursor->ring->head, cursor->head, memory_order_release);
}

/* That of the record that has been reserved. */
static inline struct cursor *producer_open_cursor(void)
{
	return &this_producer.cursors[this_producer.depth - 1];
}

static inline void producer_commit(size_t size)
{
	struct cursor *cursor = producer_open_cursor();

	((struct staged_record *)cursor->at)->size = (uint32_t)size;
	cursor_publish(cursor, sizeof(struct staged_record) + ALIGN8(size));
	/* No fence: the writer looks once more, well after it clears this, before it sleeps. */
	atomic_signal_fence(memory_order_seq_cst);
	if (__builtin_expect(!atomic_load_explicit(&cursor->ring->watched, memory_order_relaxed),
			     0))
		producer_wake_writer(cursor);
	atomic_signal_fence(memory_order_seq_cst);
	this_producer.depth--;
}

/*
 * Appends the bytes of a variable field to a payload of `size` bytes, as far as they fit, and
 * stores their length at `field`. Returns the new size.
 */
static inline size_t payload_add(uint8_t *payload, size_t size, void *field, const void *data,
				 size_t length)
{
	const size_t kept = MIN(length, MTR_RECORD_MAX - size);

	memcpy(payload + size, data, kept);
	store_le32(field, (uint32_t)kept | (kept < length ? MTR_LENGTH_CUT : 0));
	return size + kept;
}

/* The same for text, of which at most `limit` bytes are read. */
static inline size_t payload_add_text(uint8_t *payload, size_t size, void *field, const char *text, size_t limit)
{
	return payload_add(payload, size, field, text, strnlen(text, limit));
}

#endif
