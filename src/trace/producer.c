// SPDX-License-Identifier: BSD-2-Clause
#include "trace/producer.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	/* A thread that found no free ring drops this many records before it looks again. */
	CLAIM_INTERVAL = 4096,
	WAIT_STEP_MS = 50,
};

thread_local struct producer this_producer;

void producer_forget_rings(void)
{
	/* A record that is open across the fork keeps its cursor, to be committed. */
	for (size_t i = this_producer.depth; i < NESTING_MAX; i++)
		this_producer.cursors[i] = (struct cursor){};
}

static uint64_t owner_identity(void)
{
	struct stat namespace = {};

	stat("/proc/self/ns/pid", &namespace);
	return (uint64_t)namespace.st_ino << 32 | (uint32_t)gettid();
}

/*
 * A ring is never given back; it is taken over once its owner is gone. That needs no destructor,
 * and covers processes that are killed.
 */
static bool is_abandoned(uint64_t owner, uint64_t us)
{
	return !owner ||
	       (owner >> 32 == us >> 32 && kill((pid_t)(owner & INT32_MAX), 0) && errno == ESRCH);
}

static void count_ring_as_used(struct session *session, uint32_t index)
{
	uint32_t used = atomic_load(&session->rings_used);

	while (used <= index &&
	       !atomic_compare_exchange_weak(&session->rings_used, &used, index + 1))
		;
}

static struct ring *claim_ring(struct session *session)
{
	const uint64_t us = owner_identity();

	for (uint32_t index = 0; index < RING_COUNT; index++) {
		struct ring *ring = &session->rings[index];
		uint64_t owner = atomic_load(&ring->owner);

		if (is_abandoned(owner, us) && session_back_ring(session, index) &&
		    atomic_compare_exchange_strong(&ring->owner, &owner, us)) {
			count_ring_as_used(session, index);
			return ring;
		}
	}
	return nullptr;
}

static uint32_t ring_index(const struct cursor *cursor)
{
	return (uint32_t)(cursor->ring - cursor->session->rings);
}

static uint32_t free_bytes(const struct cursor *cursor, uint32_t tail)
{
	const uint32_t size = ring_size(ring_index(cursor));

	return size - MIN(cursor->head - tail, size);
}

/* Waits for as long as the writer shows progress. One wait in vain serves all threads. */
static bool wait_for_room(struct cursor *cursor, size_t size)
{
	struct session *session = cursor->session;
	struct ring *ring = cursor->ring;
	uint32_t heartbeat = atomic_load(&session->heartbeat);
	int64_t since = 0;

	for (uint32_t tail; free_bytes(cursor, tail = atomic_load(&ring->tail)) < size;) {
		if (atomic_load(&session->stalled_at) == heartbeat + 1 ||
		    atomic_load(&session->closed) || session != process_session())
			return false;

		const int64_t now = clock_ns(CLOCK_MONOTONIC);

		since = since ?: now;
		if (now - since >= STALL_MS * NS_PER_MS)
			atomic_store(&session->stalled_at, heartbeat + 1);
		atomic_store(&ring->waiting, 1);
		session_wake_writer(session);
		futex_wait(&ring->tail, tail, WAIT_STEP_MS);
		if (atomic_load(&session->heartbeat) != heartbeat) {
			heartbeat = atomic_load(&session->heartbeat);
			since = 0;
		}
	}
	return true;
}

/* Lets the cursor run for a quarter of the ring, then has it wake the writer if that is due. */
static bool extend(struct cursor *cursor, size_t size)
{
	const uint32_t capacity = ring_size(ring_index(cursor));
	uint8_t *bytes = ring_bytes(cursor->session, ring_index(cursor));
	uint32_t to_end = capacity - cursor->head % capacity;

	cursor->at = cursor->end = bytes + cursor->head % capacity;
	if (to_end < size) {
		if (!wait_for_room(cursor, to_end))
			return false;
		((struct staged_record *)cursor->at)->site = SITE_WRAP;
		cursor_publish(cursor, to_end);
		cursor->at = cursor->end = bytes;
		to_end = capacity;
	}
	if (!wait_for_room(cursor, size))
		return false;

	const uint32_t room = free_bytes(cursor, atomic_load(&cursor->ring->tail));

	if (room <= capacity / 2 + capacity / 8)
		session_wake_writer(cursor->session);
	cursor->end += MAX(MIN(MIN(room, to_end), size + capacity / 4), size);
	return true;
}

static bool announce_thread(struct cursor *cursor)
{
	const struct mtr_thread thread = { (uint32_t)getpid(), (uint32_t)gettid(),
					   (uint32_t)pthread_self() };
	const struct staged_record header = { .site = SITE_THREAD, .size = sizeof(thread) };
	const size_t size = sizeof(header) + ALIGN8(sizeof(thread));

	if (!extend(cursor, size))
		return false;
	memcpy(mempcpy(cursor->at, &header, sizeof(header)), &thread, sizeof(thread));
	cursor_publish(cursor, size);
	return true;
}

static bool take_ring(struct cursor *cursor, struct session *session)
{
	if (cursor->session != session)
		*cursor = (struct cursor){ .session = session,
					   .counts_cycles = session->counts_cycles };
	if (!cursor->ring) {
		if (cursor->failed_claims++ % CLAIM_INTERVAL)
			return false;
		cursor->ring = claim_ring(session);
		if (!cursor->ring)
			return false;
		cursor->head = atomic_load(&cursor->ring->head) & ~7U;
		cursor->described = memset(ring_memory(session, ring_index(cursor))->described, 0,
					   CONTEXT_SLOTS * sizeof(uint64_t));
	}
	return cursor->first_binding || announce_thread(cursor);
}

static void count_lost(struct session *session)
{
	/* Now and then, so that a sleeping writer learns of it and a stalled one costs little. */
	if (!(atomic_fetch_add(&session->lost, 1) % CLAIM_INTERVAL))
		session_wake_writer(session);
}

static bool make_room(struct cursor *cursor, struct session *session, uint64_t binding, size_t size)
{
	const uint64_t first_binding = (binding & ~(uint64_t)UINT32_MAX) + SITE_FIRST;

	/* A site's number means nothing in a session that has begun since it was given. */
	if (binding >> 32 < this_process.first_generation || !take_ring(cursor, session))
		return false;
	cursor->first_binding = first_binding;
	return (size_t)(cursor->end - cursor->at) >= size || extend(cursor, size);
}

void *producer_reserve_slowly(uint64_t binding, size_t size)
{
	const int saved_errno = errno;
	const size_t depth = this_producer.depth;
	struct session *session = process_session();
	void *payload = nullptr;

	if (!session || (uint32_t)binding == SITE_OFF)
		return nullptr;
	this_producer.depth = depth + 1;
	atomic_signal_fence(memory_order_seq_cst);
	if (depth < NESTING_MAX && (uint32_t)binding >= SITE_FIRST &&
	    make_room(&this_producer.cursors[depth], session, binding,
		      sizeof(struct staged_record) + size)) {
		payload = cursor_begin_record(&this_producer.cursors[depth], binding,
					      this_producer.cursors[depth].counts_cycles);
	} else {
		count_lost(session);
		atomic_signal_fence(memory_order_seq_cst);
		this_producer.depth = depth;
	}
	errno = saved_errno;
	return payload;
}

void producer_wake_writer(struct cursor *cursor)
{
	const int saved_errno = errno;

	if (atomic_load(&cursor->session->closed))
		process_notice_closed(cursor->session);
	atomic_store(&cursor->ring->watched, 1);
	session_wake_writer(cursor->session);
	errno = saved_errno;
	atomic_signal_fence(memory_order_seq_cst);
	this_producer.depth--;
}
