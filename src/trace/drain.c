// SPDX-License-Identifier: BSD-2-Clause
#include "trace/drain.h"

#include <stdlib.h>

#include "trace/dictionary.h"
#include "trace/slice.h"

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

struct drain *drain_create(struct session *session, bool holds_room)
{
	struct drain *drain = calloc(1, sizeof(*drain));

	if (!drain)
		return nullptr;
	drain->session = session;
	drain->holds_room = holds_room;
	drain->encoder = encoder_create(look_up, drain);
	if (!drain->encoder) {
		free(drain);
		return nullptr;
	}
	tick_scale_start(&drain->scale, session->counts_cycles);
	drain->look_began = drain->scale.now.ns;
	return drain;
}

static void notice_new_rings(struct drain *drain)
{
	const uint32_t used = session_rings_in_use(drain->session);

	drain->ring_count = MAX(drain->ring_count, used);
}

void drain_resume(struct drain *drain, const struct tick_scale *scale, bool frozen)
{
	drain->scale = *scale;
	drain->scale.now.least_age = frozen ? -TICK_AGE_MAX : 0;
	/* The checkpoint may come from a damaged file, and a time must not overflow. */
	if (!(scale->now.ns_per_tick > 0 && scale->now.ns_per_tick <= 1000) || scale->now.ns < 0 ||
	    scale->now.ns > INT64_MAX / 4) {
		drain->scale.now.ns_per_tick = 1;
		drain->scale.now.ns = 0;
	}
	drain->look_began = 0;
	notice_new_rings(drain);
	for (uint32_t i = 0; i < drain->ring_count; i++) {
		drain->rings[i].tail = atomic_load(&drain->session->rings[i].tail) & ~7U;
		drain->rings[i].time =
			MIN(MAX(drain->session->rings[i].time, 0), drain->scale.now.ns);
	}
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
	const uint64_t began = read_ticks(drain->scale.counts_cycles);
	bool any = false;

	drain->earliest = drain->look_began;
	notice_new_rings(drain);
	for (uint32_t i = 0; i < drain->ring_count; i++) {
		struct ring_reader *reader = &drain->rings[i];

		reader->head =
			atomic_load_explicit(&drain->session->rings[i].head, memory_order_acquire) &
			~7U;
		reader->time = MAX(reader->time, drain->earliest);
		any |= reader->head != reader->tail;
	}
	/* After the heads, so that every record seen is older than the anchor. */
	if (!drain->scale.now.least_age) {
		tick_scale_update(&drain->scale);
		drain->look_began = tick_line_ns(&drain->scale.now, began, drain->earliest);
	}
	drain_heartbeat(drain);
	return any;
}

static void count_malformed(struct drain *drain)
{
	atomic_fetch_add(&drain->session->lost, 1);
}

static struct context_slot *context_slot(struct drain *drain, uint32_t index, uint32_t slot)
{
	return &ring_memory(drain->session, index)->contexts[slot - 1];
}

static void take_description(struct drain *drain, uint32_t index, uint32_t slot,
			     const uint8_t *payload, uint32_t size)
{
	struct ring_reader *reader = &drain->rings[index];
	struct context_slot *kept = context_slot(drain, index, slot);

	struct mt_connection connection;

	size = MIN(size, CONNECTION_MAX);
	kept->size =
		connection_decode(span_of(memcpy(kept->bytes, payload, size), size), &connection) ?
			size :
			0;
	if (reader->thread)
		encoder_forget_context(reader->thread, slot);
}

/* Any record that the encoder has left alone. False if it is malformed. */
static bool take_other(struct drain *drain, uint32_t index, struct staged_record header,
		       const uint8_t *payload)
{
	struct ring *ring = &drain->session->rings[index];
	struct ring_reader *reader = &drain->rings[index];
	const uint32_t slot = header.site >> RING_CONTEXT_SHIFT,
		       site = header.site & ((1U << RING_CONTEXT_SHIFT) - 1);

	if (slot > CONTEXT_SLOTS || (site == SITE_CONTEXT && !slot))
		return false;
	if (site == SITE_THREAD) {
		memcpy(&ring->identity, payload, MIN(header.size, sizeof(ring->identity)));
		reader->thread = nullptr;
		return true;
	}
	if (site == SITE_CONTEXT) {
		take_description(drain, index, slot, payload, header.size);
		return true;
	}
	if (!reader->thread)
		reader->thread = encoder_begin_thread(drain->encoder, &ring->identity);

	const struct context_slot *context = slot ? context_slot(drain, index, slot) : nullptr;
	const uint32_t size = context ? *(const volatile uint32_t *)&context->size : 0;

	reader->time = tick_line_ns(&drain->scale.now, header.ticks, reader->time);
	return encoder_add(
		drain->encoder, reader->thread,
		&(struct encoder_record){ .site = site,
					  .size = header.size,
					  .time = reader->time,
					  .payload = payload,
					  .context = size ? slot : 0,
					  .description = { context ? context->bytes : nullptr,
							   MIN(size, CONNECTION_MAX) } });
}

/* Takes the record at `at`, which has `room` bytes to lie in. Returns how far to go on. */
static size_t take_next(struct drain *drain, uint32_t index, const uint8_t *at, size_t room)
{
	const volatile struct staged_record *shared = (const struct staged_record *)at;
	struct staged_record header = { .site = shared->site, .size = shared->size };
	const size_t size = sizeof(header) + ALIGN8((size_t)header.size);

	if (header.site == SITE_WRAP)
		return room;
	if (size > room) {
		count_malformed(drain);
		return room;
	}
	header.ticks = shared->ticks;
	if (!take_other(drain, index, header, at + sizeof(header)))
		count_malformed(drain);
	return size;
}

static void release(struct drain *drain, uint32_t index)
{
	if (!drain->holds_room)
		ring_release(&drain->session->rings[index], drain->rings[index].tail);
	drain_heartbeat(drain);
}

/* Takes about `step` of the `run` bytes at `at`, and returns how many. */
static size_t take_run(struct drain *drain, uint32_t index, const uint8_t *at, size_t run,
		       size_t step, size_t limit)
{
	struct ring_reader *reader = &drain->rings[index];
	size_t done = 0;

	while (done < step && encoder_size(drain->encoder) < limit) {
		done += take_next(drain, index, at + done, run - done);
		if (reader->thread && done < step)
			done += encoder_add_many(reader->thread, at + done, step - done,
						 &drain->scale.now, &reader->time);
	}
	return done;
}

static void take_ring(struct drain *drain, uint32_t index, uint32_t end, size_t limit)
{
	struct ring_reader *reader = &drain->rings[index];
	const uint8_t *bytes = ring_bytes(drain->session, index);
	const uint32_t capacity = ring_size(index);

	/* A step may make the encoder grow by about its own size. */
	const size_t step = MIN(RELEASE_STEP, MAX(limit / 4, 1));

	if (reader->head - reader->tail > capacity) {
		count_malformed(drain);
		end = reader->tail = reader->head;
		release(drain, index);
	}
	while (reader->tail != end && encoder_size(drain->encoder) < limit) {
		const uint32_t offset = reader->tail % capacity;
		const size_t run = MIN(end - reader->tail, capacity - offset);

		reader->tail += (uint32_t)take_run(drain, index, bytes + offset, run,
						   MIN(run, step), limit);
		release(drain, index);
	}
}

bool drain_take(struct drain *drain, size_t limit)
{
	limit = MIN(limit, ENCODER_FULL);
	while (encoder_size(drain->encoder) < limit && slice_rings(drain, drain->slice_size))
		for (uint32_t i = 0; i < drain->ring_count; i++)
			take_ring(drain, i, drain->rings[i].slice_end, limit);
	return encoder_size(drain->encoder) < limit;
}

int64_t drain_watermark(const struct drain *drain)
{
	for (uint32_t i = 0; i < drain->ring_count; i++)
		if (drain->rings[i].head != drain->rings[i].tail)
			return drain->earliest;
	return drain->look_began;
}

void drain_reset_encoder(struct drain *drain)
{
	encoder_reset(drain->encoder);
	for (uint32_t i = 0; i < drain->ring_count; i++)
		drain->rings[i].thread = nullptr;
}
