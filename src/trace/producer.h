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

enum {
	PREFETCH_AHEAD = 1024
};

struct cursor {
	uint8_t *at;
	uint8_t *end; /* of what may be written without a look at the tail */
	struct ring *ring;
	uint64_t first_binding; /* of the generation that it serves; zero until it has a ring */
	struct session *session;
	uint64_t *described; /* the serial of the context in each of the ring's slots */
	uint32_t head;	     /* the position of `at` */
	uint32_t failed_claims;
	bool counts_cycles;
};

struct producer {
	size_t depth; /* of records that are open */
	struct cursor cursors[NESTING_MAX];
};

[[gnu::tls_model("initial-exec"), gnu::visibility("hidden")]]
extern thread_local struct producer this_producer;

/*
 * Room for a payload of at most `size` bytes; or null if the site is off, or the record is dropped
 * and counted.
 */
void *producer_reserve_slowly(uint64_t binding, size_t size);

/* Ends a commit that has found the writer asleep. */
void producer_wake_writer(struct cursor *cursor);

/* After a fork, the rings are still the parent's. */
void producer_forget_rings(void);

static inline void *cursor_begin_record(const struct cursor *cursor, uint64_t binding,
					bool counts_cycles)
{
	struct staged_record *record = (struct staged_record *)cursor->at;

	/* The writer's core has read these lines since they were last written. */
#ifdef __x86_64__
	__asm__("prefetchw %c1(%0)" : : "r"(cursor->at), "i"(PREFETCH_AHEAD));
#else
	__builtin_prefetch(cursor->at + PREFETCH_AHEAD, 1);
#endif
	record->site = (uint32_t)binding;
	record->ticks = read_ticks(counts_cycles);
	return record + 1;
}

/* The same in the usual case, with no call; null in any other, and if the binding is out of date.
 */
[[gnu::always_inline]] static inline void *producer_reserve_quickly(uint64_t binding, size_t size)
{
	const struct cursor *cursor = &this_producer.cursors[0];

	if (__builtin_expect(this_producer.depth, 0))
		return nullptr;
	/* From here on a signal handler takes the next cursor. */
	this_producer.depth = 1;
	atomic_signal_fence(memory_order_seq_cst);
	if (__builtin_expect(binding - cursor->first_binding < ENCODER_SITE_MAX &&
				     binding_is_current(binding) && cursor->counts_cycles &&
				     (size_t)(cursor->end - cursor->at) >=
					     sizeof(struct staged_record) + size,
			     1))
		return cursor_begin_record(cursor, binding, true);
	atomic_signal_fence(memory_order_seq_cst);
	this_producer.depth = 0;
	return nullptr;
}

/* The size must be whole words. */
static inline void *producer_reserve(uint64_t binding, size_t size)
{
	return producer_reserve_quickly(binding, size) ?: producer_reserve_slowly(binding, size);
}

static inline void cursor_publish(struct cursor *cursor, size_t size)
{
	cursor->at += size;
	cursor->head += (uint32_t)size;
	/* Pairs with the writer's load of the head: the record is whole before it can be seen. */
	atomic_store_explicit(&cursor->ring->head, cursor->head, memory_order_release);
}

[[gnu::always_inline]] static inline void producer_commit_at(size_t depth, size_t size)
{
	struct cursor *cursor = &this_producer.cursors[depth];
	struct ring *ring = cursor->ring;

	((struct staged_record *)cursor->at)->size = (uint32_t)size;
	cursor_publish(cursor, sizeof(struct staged_record) + ALIGN8(size));
	/* No fence: the writer looks once more, well after it clears this, before it sleeps. */
	atomic_signal_fence(memory_order_seq_cst);
	if (__builtin_expect(atomic_load_explicit(&ring->watched, memory_order_relaxed), 1))
		this_producer.depth = depth;
	else
		producer_wake_writer(cursor);
}

/* That of the record that has been reserved. */
static inline struct cursor *producer_open_cursor(void)
{
	return &this_producer.cursors[this_producer.depth - 1];
}

/* Dates the record that has been reserved as an earlier one was dated. Equal times take no room. */
static inline void producer_backdate(uint64_t ticks)
{
	((struct staged_record *)producer_open_cursor()->at)->ticks = ticks;
}

/* Gives up a record that was reserved quickly. */
static inline void producer_cancel(void)
{
	atomic_signal_fence(memory_order_seq_cst);
	this_producer.depth = 0;
}

static inline void producer_commit(size_t size)
{
	if (__builtin_expect(this_producer.depth == 1, 1))
		producer_commit_at(0, size);
	else
		producer_commit_at(this_producer.depth - 1, size);
}

#endif
