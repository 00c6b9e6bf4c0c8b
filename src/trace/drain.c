// SPDX-License-Identifier: BSD-2-Clause
#include "trace/drain.h"

#include <stdlib.h>

#include "trace/dictionary.h"

/* Room is given back in steps of this size, so that a fast thread need not stop. */
enum {
	RELEASE_STEP = 64 * KIB
};

static const struct definition *look_up(void *context, uint32_t site)
{
	struct drain *drain = context;

	if (!drain->definitions[site]) {
		drain->definitions[site] = dictionary_read(&drain->session->dictionary, site);
		drain->site_limit = MAX(drain->site_limit, site + 1);
	}
	return drain->definitions[site];
}

struct drain *drain_create(struct session *session)
{
	struct drain *drain = calloc(1, sizeof(*drain));

	if (!drain)
		return NULL;
	drain->session = session;
	drain->encoder = encoder_create(look_up, drain);
	if (!drain->encoder) {
		free(drain);
		return NULL;
	}
	tick_scale_start(&drain->scale, session->counts_cycles);
	drain->start_time = drain->scale.now.ns;
	return drain;
}

void drain_destroy(struct drain *drain)
{
	encoder_destroy(drain->encoder);
	for (uint32_t site = 0; site < drain->site_limit; site++)
		free(drain->definitions[site]);
	free(drain);
}

void drain_heartbeat(void *drain)
{
	atomic_fetch_add_explicit(&((struct drain *)drain)->session->heartbeat, 1,
				  memory_order_relaxed);
}

bool drain_look(struct drain *drain)
{
	const uint32_t used = atomic_load(&drain->session->rings_used);
	bool any = false;

	for (; drain->ring_count < MIN(used, RING_COUNT); drain->ring_count++)
		drain->rings[drain->ring_count].time = drain->start_time;
	for (uint32_t i = 0; i < drain->ring_count; i++) {
		struct ring_reader *reader = &drain->rings[i];

		reader->head =
			atomic_load_explicit(&drain->session->rings[i].head, memory_order_acquire) &
			~7U;
		any |= reader->head != reader->tail;
	}
	/* After the heads, so that every record seen is older than the anchor. */
	tick_scale_update(&drain->scale);
	drain_heartbeat(drain);
	return any;
}

static bool take_record(struct drain *drain, struct ring_reader *reader,
			const struct ring_record *header, const uint8_t *payload)
{
	if (header->site == SITE_THREAD) {
		memcpy(&reader->identity, payload, MIN(header->size, sizeof(reader->identity)));
		reader->thread = NULL;
		return true;
	}
	if (!reader->thread)
		reader->thread = encoder_begin_thread(drain->encoder, &reader->identity);
	reader->time = tick_scale_ns(&drain->scale, header->ticks, reader->time);
	return encoder_add(drain->encoder, reader->thread, header->site, reader->time, payload,
			   header->size);
}

/* Takes the record at `at`, which has `room` bytes to lie in. Returns how far to go on. */
static inline size_t take_next(struct drain *drain, struct ring_reader *reader, const uint8_t *at,
			       size_t room)
{
	const volatile struct ring_record *shared = (const struct ring_record *)at;
	struct ring_record header = { .site = shared->site, .size = shared->size };
	const size_t size = sizeof(header) + ALIGN8((size_t)header.size);

	if (header.site == SITE_WRAP)
		return room;
	if (size > room) {
		drain->malformed++;
		return room;
	}
	header.ticks = shared->ticks;
	drain->malformed += !take_record(drain, reader, &header, at + sizeof(header));
	return size;
}

static void release(struct drain *drain, uint32_t index)
{
	struct ring *ring = &drain->session->rings[index];

	/* Sequentially consistent against the owner, who sets `waiting` and then reads the tail. */
	atomic_store(&ring->tail, drain->rings[index].tail);
	if (atomic_load(&ring->waiting) && atomic_exchange(&ring->waiting, 0))
		futex_wake(&ring->tail);
	drain_heartbeat(drain);
}

static void take_ring(struct drain *drain, uint32_t index)
{
	struct ring_reader *reader = &drain->rings[index];
	const uint8_t *bytes = ring_bytes(drain->session, index);
	const uint32_t capacity = ring_size(index);

	if (reader->head - reader->tail > capacity) {
		drain->malformed++;
		reader->tail = reader->head;
		release(drain, index);
	}
	while (reader->tail != reader->head && !encoder_is_full(drain->encoder)) {
		const uint32_t offset = reader->tail % capacity;
		const size_t run = MIN(reader->head - reader->tail, capacity - offset);
		size_t done = 0;

		while (done < MIN(run, RELEASE_STEP) && !encoder_is_full(drain->encoder))
			done += take_next(drain, reader, bytes + offset + done, run - done);
		reader->tail += (uint32_t)done;
		release(drain, index);
	}
}

bool drain_take(struct drain *drain)
{
	for (uint32_t i = 0; i < drain->ring_count; i++)
		if (drain->rings[i].head != drain->rings[i].tail)
			take_ring(drain, i);
	return !encoder_is_full(drain->encoder);
}

void drain_reset_encoder(struct drain *drain)
{
	encoder_reset(drain->encoder);
	for (uint32_t i = 0; i < drain->ring_count; i++)
		drain->rings[i].thread = NULL;
}

void drain_stop_watching(struct drain *drain)
{
	for (uint32_t i = 0; i < drain->ring_count; i++)
		atomic_store(&drain->session->rings[i].watched, 0);
}
