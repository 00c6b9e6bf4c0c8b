/* SPDX-License-Identifier: BSD-2-Clause */
/* The writer's end of the rings: it moves records from them into an encoder. */
#ifndef TRACE_DRAIN_H
#define TRACE_DRAIN_H

#include "trace/session.h"
#include "trace/ticks.h"

/* Private copies of whatever the writer relies on. */
struct ring_reader {
	uint32_t tail;
	uint32_t head;
	uint32_t slice_end; /* see slice.h */
	int64_t time;
	struct encoder_thread *thread;
};

struct drain {
	struct session *session;
	struct encoder *encoder;
	struct tick_scale scale;
	/* What a look sees was finished after the look before it began, and is dated no earlier. */
	int64_t look_began;
	int64_t earliest;
	size_t slice_size; /* zero to take each ring whole */
	uint32_t ring_count;
	uint32_t site_limit;
	bool holds_room; /* someone else gives it back; see checkpoint.h */
	struct ring_reader rings[RING_COUNT];
	struct definition *definitions[ENCODER_SITE_MAX];
};

struct drain *drain_create(struct session *session, bool holds_room);
/* Takes up from the rings' tails. If `frozen`, the clock is not read: `scale` stays as it is. */
void drain_resume(struct drain *drain, const struct tick_scale *scale, bool frozen);
void drain_destroy(struct drain *drain);

/* Notes what the rings hold now. False if they are all empty. */
bool drain_look(struct drain *drain);

/* Takes what the last look saw. False if the encoder came to `limit` bytes first. */
bool drain_take(struct drain *drain, size_t limit);

/* No record that is yet to be taken has an earlier time. */
int64_t drain_watermark(const struct drain *drain);

void drain_reset_encoder(struct drain *drain);

/* Tells the threads that wait for room that the writer is at work. */
void drain_heartbeat(void *drain);

#endif
