/* SPDX-License-Identifier: BSD-2-Clause */
/* The encoder's insides: what encoder.c fills, and encoder_section.c writes out. */
#ifndef STORE_LANES_H
#define STORE_LANES_H

#include "base/bytes.h"
#include "store/encoder.h"

struct block {
	struct block *next;
	uint32_t size; /* its capacity while it is the last, then what it holds */
	uint8_t data[];
};

struct stream {
	uint8_t *at;
	uint8_t *end;
	struct block *first;
	struct block *last;
};

/* What one thread wrote to one channel. */
struct lane {
	struct stream sites;
	struct stream times;
	int64_t time; /* of the latest record, in the channel's unit */
	int64_t first_time;
	uint32_t records;
	uint32_t column_count;
	uint32_t context; /* its place in `contexts`, counted from 1; or zero */
	uint16_t channel;
	struct stream contexts;
	uint32_t contexts_size;
	uint32_t *context_places; /* by slot */
	struct mtr_thread thread;
	struct column *columns;
	struct column **columns_end;
	struct lane *next;
};

/*
 * What one thread wrote at one site. Entries gather as they are in `rows`, after a copy of the one
 * before them, and are encoded a batch at a time: that is twice as fast as one by one.
 */
struct column {
	struct lane *lane;
	uint32_t index;
	uint32_t tail_limit; /* zero if it has no tail */
	size_t entry_size;
	uint8_t *next_row;
	uint8_t *rows_end;
	struct stream tails;
	uint8_t *rows;
	struct stream control;
	struct stream deltas;
	uint32_t site;
	const struct definition *definition;
	struct column *next;
};

struct encoder_thread {
	struct column **by_site;
	uint32_t site_limit;
	struct mtr_thread identity;
	struct lane *latest;
	struct lane *lanes[MT_CHANNEL_COUNT];
};

struct encoder {
	size_t used;
	uint32_t channels;
	uint8_t *pool;
	encoder_lookup *lookup;
	void *context;
	struct lane *lanes;
	struct lane **lanes_end;
	/* While a section is written: each site's place among its definitions, from 1. */
	uint32_t position[ENCODER_SITE_MAX];
};

/* OpenSM prints microseconds, and finer times would double the size of its log. */
static inline int64_t time_unit(uint16_t channel)
{
	return channel == MT_CHANNEL_OPENSM ? NS_PER_US : 1;
}

static inline void close_last_block(struct stream *stream)
{
	if (stream->last)
		stream->last->size = (uint32_t)(stream->at - stream->last->data);
}

/* Moves the column's rows into its streams. */
void column_encode_rows(struct encoder *encoder, struct column *column);

#endif
