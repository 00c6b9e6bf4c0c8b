// SPDX-License-Identifier: BSD-2-Clause
#include <stdckdint.h>
#include <stdlib.h>

#include "base/sanitizers.h"
#include "store/delta.h"
#include "store/lanes.h"

/*
 * Everything comes from one pool that is emptied with each chunk: memory is bounded, and after
 * the first chunk no page is faulted in. No one record can take the margin. Encoding the last rows
 * takes at most ROWS_GROWTH times the room that they have.
 */
enum {
	POOL_MARGIN = 1 * MIB,
	ROWS_GROWTH = 2,
	POOL_SIZE = (ENCODER_FULL + POOL_MARGIN) * (1 + ROWS_GROWTH),
	BLOCK_FIRST = 32,
	BLOCK_LARGEST = 32 * KIB,
	ROWS_LARGEST = 2 * KIB,
	PREFETCH_DISTANCE = 2 * KIB,
	COPY_BLOCK = ENCODER_READ_PAST,
};

struct encoder *encoder_create(encoder_lookup *lookup, void *context)
{
	struct encoder *encoder = calloc(1, sizeof(*encoder) + POOL_SIZE);

	if (!encoder)
		return nullptr;
	encoder->pool = (uint8_t *)(encoder + 1);
	encoder->lookup = lookup;
	encoder->context = context;
	encoder_reset(encoder);
	return encoder;
}

void encoder_destroy(struct encoder *encoder)
{
	free(encoder);
}

void encoder_reset(struct encoder *encoder)
{
	encoder->used = 0;
	encoder->channels = 0;
	encoder->lanes = nullptr;
	encoder->lanes_end = &encoder->lanes;
}

size_t encoder_size(const struct encoder *encoder)
{
	return encoder->used;
}

uint32_t encoder_channels(const struct encoder *encoder)
{
	return encoder->channels;
}

uint32_t encoder_records(const struct encoder *encoder)
{
	uint32_t records = 0;

	for (const struct lane *lane = encoder->lanes; lane; lane = lane->next)
		records += lane->records;
	return records;
}

static void *take(struct encoder *encoder, size_t size)
{
	void *memory = encoder->pool + encoder->used;

	encoder->used += ALIGN8(size);
	return memory;
}

static void *take_zeroed(struct encoder *encoder, size_t size)
{
	return memset(take(encoder, size), 0, size);
}

[[gnu::noinline]] static void add_block(struct encoder *encoder, struct stream *stream, size_t size)
{
	struct block *block = take(encoder, sizeof(*block) + size);

	block->next = nullptr;
	block->size = (uint32_t)size;
	close_last_block(stream);
	*(stream->last ? &stream->last->next : &stream->first) = block;
	stream->last = block;
	stream->at = block->data;
	stream->end = block->data + size;
}

static inline bool has_room(const struct stream *stream, size_t room)
{
	return (size_t)(stream->end - stream->at) >= room;
}

static inline uint8_t *stream_room(struct encoder *encoder, struct stream *stream, size_t room)
{
	if (!has_room(stream, room))
		add_block(encoder, stream,
			  MAX(room, stream->last ?
					    MIN(stream->last->size * (size_t)2, BLOCK_LARGEST) :
					    BLOCK_FIRST));
	return stream->at;
}

static inline void stream_add_varint(struct encoder *encoder, struct stream *stream, uint64_t value)
{
	stream->at = put_varint(stream_room(encoder, stream, VARINT_MAX), value);
}

struct encoder_thread *encoder_begin_thread(struct encoder *encoder,
					    const struct mtr_thread *identity)
{
	struct encoder_thread *thread = take_zeroed(encoder, sizeof(*thread));

	thread->identity = *identity;
	return thread;
}

static struct lane *lane_for(struct encoder *encoder, struct encoder_thread *thread,
			     uint16_t channel, int64_t time)
{
	struct lane *lane = thread->lanes[channel];

	if (lane)
		return lane;
	lane = thread->lanes[channel] = take_zeroed(encoder, sizeof(*lane));
	lane->thread = thread->identity;
	lane->channel = channel;
	encoder->channels |= 1U << channel;
	lane->time = lane->first_time = time / time_unit(channel);
	lane->columns_end = &lane->columns;
	*encoder->lanes_end = lane;
	encoder->lanes_end = &lane->next;
	return lane;
}

static void make_room_for_site(struct encoder *encoder, struct encoder_thread *thread,
			       uint32_t site)
{
	if (site < thread->site_limit)
		return;

	const uint32_t limit = MIN(site * 2 + 8, ENCODER_SITE_MAX);
	struct column **by_site = take_zeroed(encoder, limit * sizeof(struct column *));

	for (uint32_t i = 0; i < thread->site_limit; i++)
		by_site[i] = thread->by_site[i];
	thread->by_site = by_site;
	thread->site_limit = limit;
}

static bool size_fits(const struct definition *definition, uint32_t size)
{
	return definition->has_tail ? size >= definition->words * 8 && size <= MTR_RECORD_MAX :
				      size == definition->words * 8;
}

/* Room for `count` rows, after a copy of the latest. */
static void give_rows(struct encoder *encoder, struct column *column, size_t count)
{
	const uint8_t *latest = column->rows;

	column->rows = take(encoder, (count + 1) * column->entry_size + COPY_BLOCK);
	if (latest)
		memcpy(column->rows, latest, column->entry_size);
	else
		memset(column->rows, 0, column->entry_size);
	column->next_row = column->rows + column->entry_size;
	column->rows_end = column->next_row + count * column->entry_size;
}

static struct column *add_column(struct encoder *encoder, struct encoder_thread *thread,
				 const struct encoder_record *record)
{
	const struct definition *definition =
		record->site < ENCODER_SITE_MAX ? encoder->lookup(encoder->context, record->site) :
						  nullptr;

	if (!definition || !size_fits(definition, record->size))
		return nullptr;

	struct lane *lane = lane_for(encoder, thread, definition->schema.channel, record->time);
	struct column *column = take_zeroed(encoder, sizeof(*column));

	column->lane = lane;
	column->index = ++lane->column_count;
	column->entry_size = definition->words * sizeof(uint64_t);
	column->tail_limit =
		definition->has_tail ? MTR_RECORD_MAX - (uint32_t)column->entry_size : 0;
	column->site = record->site;
	column->definition = definition;
	give_rows(encoder, column, 1);
	*lane->columns_end = column;
	lane->columns_end = &column->next;
	make_room_for_site(encoder, thread, record->site);
	thread->by_site[record->site] = column;
	/* The definition will be part of the section, so it counts towards filling it. */
	take(encoder, definition->size);
	return column;
}

/* The streams must have room for the worst case. */
static void encode_rows(struct column *column, size_t size)
{
	uint8_t *first = column->rows + column->entry_size;

	column->deltas.at = delta_encode(first, size / 8, column->entry_size, column->control.at,
					 column->deltas.at);
	column->control.at += size / 8;
	memcpy(column->rows, column->next_row - column->entry_size, column->entry_size);
	column->next_row = first;
}

static size_t size_of_rows(const struct column *column)
{
	return (size_t)(column->next_row - column->rows) - column->entry_size;
}

void column_encode_rows(struct encoder *encoder, struct column *column)
{
	const size_t size = size_of_rows(column);

	if (!has_room(&column->control, size / 8))
		add_block(encoder, &column->control, size / 8);
	if (!has_room(&column->deltas, size))
		add_block(encoder, &column->deltas, size);
	if (size)
		encode_rows(column, size);
}

/* A column that is used gets ever longer batches. */
static void make_room_for_row(struct encoder *encoder, struct column *column)
{
	const size_t size = size_of_rows(column);

	if (column->next_row + column->entry_size <= column->rows_end)
		return;
	stream_room(encoder, &column->control, size / 8);
	stream_room(encoder, &column->deltas, size);
	encode_rows(column, size);
	if (size * 4 <= ROWS_LARGEST)
		give_rows(encoder, column, size * 4 / column->entry_size);
}

static uint32_t place_of_context(struct encoder *encoder, struct lane *lane,
				 const struct encoder_record *record)
{
	if (!record->context)
		return 0;
	if (!lane->context_places)
		lane->context_places =
			take_zeroed(encoder, ENCODER_CONTEXT_SLOTS * sizeof(uint32_t));

	uint32_t *place = &lane->context_places[record->context - 1];

	if (!*place) {
		uint8_t *start = stream_room(encoder, &lane->contexts,
					     VARINT_MAX + record->description.size);

		lane->contexts.at = mempcpy(put_varint(start, record->description.size),
					    record->description.data, record->description.size);
		*place = lane->contexts_size + 1;
		lane->contexts_size += (uint32_t)(lane->contexts.at - start);
	}
	return *place;
}

void encoder_forget_context(struct encoder_thread *thread, uint32_t slot)
{
	for (size_t channel = 0; channel < MT_CHANNEL_COUNT; channel++)
		if (thread->lanes[channel] && thread->lanes[channel]->context_places)
			thread->lanes[channel]->context_places[slot - 1] = 0;
}

static inline size_t tail_room(size_t size)
{
	return VARINT_MAX + size + COPY_BLOCK;
}

/*
 * Whole blocks are faster than an exact copy. The excess is never used, but a producer may be
 * writing it, which ThreadSanitizer would report.
 */
[[gnu::always_inline]] static inline void copy(uint8_t *to, const uint8_t *from, size_t size,
					       bool may_overrun)
{
	size_t done = 0;

	if (!may_overrun || SANITIZES_THREADS) {
		memcpy(to, from, size);
		return;
	}
	do {
		memcpy(to + done, from + done, COPY_BLOCK);
		done += COPY_BLOCK;
		/* Or the compiler would make it a call again. */
		__asm__("" : "+r"(done));
	} while (done < size);
}

/* A lane's place, in a form that stays in registers. */
struct lane_cursor {
	uint8_t *sites;
	uint8_t *times;
	int64_t time;
	uint32_t records;
};

static inline struct lane_cursor open_lane(const struct lane *lane)
{
	return (struct lane_cursor){ lane->sites.at, lane->times.at, lane->time, lane->records };
}

static inline void close_lane(struct lane *lane, struct lane_cursor cursor)
{
	lane->sites.at = cursor.sites;
	lane->times.at = cursor.times;
	lane->time = cursor.time;
	lane->records = cursor.records;
}

/* There must be room for all of it. `time` is in the lane's unit. */
[[gnu::always_inline]] static inline void append(struct lane_cursor *lane, struct column *column,
						 int64_t time, const uint8_t *payload, size_t size,
						 bool may_overrun)
{
	const size_t entry_size = column->entry_size, tail_size = size - entry_size;
	uint8_t *row = column->next_row, *tail = column->tails.at;

	column->next_row = row + entry_size;
	lane->sites = put_varint(lane->sites, column->index);
	lane->times = put_varint(lane->times, (uint64_t)(time - lane->time));
	lane->time = time;
	lane->records++;
	copy(row, payload, entry_size, may_overrun);
	if (tail) {
		tail = put_varint(tail, tail_size);
		column->tails.at = tail + tail_size;
		copy(tail, payload + entry_size, tail_size, may_overrun);
	}
}

bool encoder_add(struct encoder *encoder, struct encoder_thread *thread,
		 const struct encoder_record *record)
{
	struct column *column =
		record->site < thread->site_limit ? thread->by_site[record->site] : nullptr;

	if (!column)
		column = add_column(encoder, thread, record);
	if (!column || !size_fits(column->definition, record->size))
		return false;

	struct lane *lane = thread->latest = column->lane;
	const uint32_t context = place_of_context(encoder, lane, record);

	if (context != lane->context) {
		stream_add_varint(encoder, &lane->sites, MTR_CONTEXT_CHANGE);
		stream_add_varint(encoder, &lane->sites, lane->context = context);
	}
	stream_room(encoder, &lane->sites, VARINT_MAX);
	stream_room(encoder, &lane->times, VARINT_MAX);
	make_room_for_row(encoder, column);
	if (column->tail_limit)
		stream_room(encoder, &column->tails, tail_room(record->size - column->entry_size));

	struct lane_cursor cursor = open_lane(lane);

	append(&cursor, column,
	       time_unit(lane->channel) == 1 ? record->time : record->time / NS_PER_US,
	       record->payload, record->size, false);
	close_lane(lane, cursor);
	return true;
}

static inline bool needs_only_appending(const struct column *column, size_t size)
{
	const size_t tail_size = size - column->entry_size;

	return column->next_row + column->entry_size <= column->rows_end &&
	       tail_size <= column->tail_limit &&
	       (!column->tail_limit || has_room(&column->tails, tail_room(tail_size)));
}

[[gnu::always_inline]] static inline const uint8_t *
add_to_lane(const struct encoder_thread *thread, const uint8_t *at, const uint8_t *end,
	    const struct tick_line *line, int64_t *time, uint64_t unit)
{
	struct lane *const lane = thread->latest;
	const uint64_t scale = (uint64_t)(line->ns_per_tick * 0x1p32) + 1;
	struct lane_cursor cursor = open_lane(lane);
	int64_t latest = *time;

	while (at + sizeof(struct staged_record) <= end &&
	       cursor.sites + VARINT_MAX <= lane->sites.end &&
	       cursor.times + VARINT_MAX <= lane->times.end) {
		const volatile struct staged_record *shared = (const struct staged_record *)at;
		const size_t site = shared->site, size = shared->size,
			     stride = sizeof(*shared) + ALIGN8(size);
		struct column *column = site < thread->site_limit ? thread->by_site[site] : nullptr;
		uint64_t age;

		/* The records are in another core's cache. */
		__builtin_prefetch(at + PREFETCH_DISTANCE);
		if (!column || column->lane != lane || stride > (size_t)(end - at) ||
		    ckd_mul(&age, line->ticks - shared->ticks, scale) ||
		    !needs_only_appending(column, size))
			break;
		latest = MAX(latest, line->ns - (int64_t)(age >> 32));
		append(&cursor, column, (int64_t)((uint64_t)latest / unit), at + sizeof(*shared),
		       size, true);
		at += stride;
	}
	close_lane(lane, cursor);
	*time = latest;
	return at;
}

size_t encoder_add_many(struct encoder_thread *thread, const uint8_t *records, size_t size,
			const struct tick_line *line, int64_t *time)
{
	if (!thread->latest || thread->latest->context)
		return 0;
	if (time_unit(thread->latest->channel) == 1)
		return (size_t)(add_to_lane(thread, records, records + size, line, time, 1) -
				records);
	return (size_t)(add_to_lane(thread, records, records + size, line, time, NS_PER_US) -
			records);
}
