/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts records into streams of like bytes, until there are enough for a chunk. */
#ifndef STORE_ENCODER_H
#define STORE_ENCODER_H

#include "base/buffer.h"
#include "store/definition.h"
#include "store/format.h"
#include "store/staged.h"

enum {
	ENCODER_SITE_MAX = 65536,
	ENCODER_FULL = 6 * MIB,
	ENCODER_CONTEXT_SLOTS = 64,
	ENCODER_READ_PAST = 16,
};

struct encoder;
struct encoder_thread;

/* One channel's records as the raw bytes of a section. */
struct encoded_section {
	struct buffer bytes;
	size_t stream_ends[MTR_STREAM_COUNT];
	uint32_t records;
	uint16_t levels;
	int64_t first_time;
	int64_t last_time;
};

/* Gives the definition of a site number, or null. It must outlive the encoder. */
typedef const struct definition *encoder_lookup(void *context, uint32_t site);

struct encoder *encoder_create(encoder_lookup *lookup, void *context);
void encoder_destroy(struct encoder *encoder);

/* At ENCODER_FULL, take the sections and reset before adding anything more. */
size_t encoder_size(const struct encoder *encoder);
/* Bits: those that have records. */
uint32_t encoder_channels(const struct encoder *encoder);
uint32_t encoder_records(const struct encoder *encoder);

/* The result is good until the next reset. */
struct encoder_thread *encoder_begin_thread(struct encoder *encoder,
					    const struct mtr_thread *identity);

struct encoder_record {
	uint32_t site;
	uint32_t size;
	int64_t time;		/* a thread's must not go back */
	const uint8_t *payload; /* the entry, padded to whole words, and then the tail */
	uint32_t context;	/* a slot, counted from 1; or zero for none */
	/* Of that slot's context. It is read only the first time, or after it has been forgotten.
	 */
	struct mt_bytes description;
};

/* False if the site is unknown or the size does not fit it. */
bool encoder_add(struct encoder *encoder, struct encoder_thread *thread,
		 const struct encoder_record *record);

/*
 * The fast way, for the staged records within `size` bytes that someone else may be changing. It
 * stops at the first that needs more than appending, and returns how many bytes it took. *time is
 * that of the thread's latest record. It may read ENCODER_READ_PAST bytes beyond.
 */
size_t encoder_add_many(struct encoder_thread *thread, const uint8_t *records, size_t size,
			const struct tick_line *line, int64_t *time);

void encoder_forget_context(struct encoder_thread *thread, uint32_t slot);

void encoder_section(struct encoder *encoder, enum mt_channel channel,
		     struct encoded_section *section);
void encoder_reset(struct encoder *encoder);

#endif
