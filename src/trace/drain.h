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
	int64_t time;
	struct mtr_thread identity;
	struct encoder_thread *thread;
};

struct drain {
	struct session *session;
	struct encoder *encoder;
	struct tick_scale scale;
	int64_t start_time;
	uint32_t ring_count;
	uint32_t site_limit;
	uint64_t malformed;
	struct ring_reader rings[RING_COUNT];
	struct definition *definitions[ENCODER_SITE_MAX];
};

struct drain *drain_create(struct session *session);
void drain_destroy(struct drain *drain);

/* Notes what the rings hold now. False if they are all empty. */
bool drain_look(struct drain *drain);

/* Takes what the last look saw. False if the encoder became full first. */
bool drain_take(struct drain *drain);

void drain_reset_encoder(struct drain *drain);

/* Has the next record of any ring wake the writer. */
void drain_stop_watching(struct drain *drain);

/* Tells the threads that wait for room that the writer is at work. */
void drain_heartbeat(void *drain);

#endif
