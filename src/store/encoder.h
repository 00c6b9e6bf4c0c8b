/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts records into streams of like bytes, until there are enough for a chunk. */
#ifndef STORE_ENCODER_H
#define STORE_ENCODER_H

#include "base/buffer.h"
#include "store/definition.h"
#include "store/format.h"

enum {
	ENCODER_SITE_MAX = 65536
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

/* Gives the definition of a site number, or NULL. It must outlive the encoder. */
typedef const struct definition *encoder_lookup(void *context, uint32_t site);

struct encoder *encoder_create(encoder_lookup *lookup, void *context);
void encoder_destroy(struct encoder *encoder);

/* When full, take the sections and reset before adding anything more. */
bool encoder_is_full(const struct encoder *encoder);
uint32_t encoder_records(const struct encoder *encoder);

/* The result is good until the next reset. */
struct encoder_thread *encoder_begin_thread(struct encoder *encoder,
					    const struct mtr_thread *identity);

/*
 * `payload` is the entry, padded to whole words, and then the tail. A thread's times must not go
 * back. False if the site is unknown or the size does not fit it.
 */
bool encoder_add(struct encoder *encoder, struct encoder_thread *thread, uint32_t site,
		 int64_t time, const uint8_t *payload, uint32_t size);

void encoder_section(struct encoder *encoder, enum mt_channel channel,
		     struct encoded_section *section);
void encoder_reset(struct encoder *encoder);

#endif
