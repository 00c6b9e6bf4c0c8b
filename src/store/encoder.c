// SPDX-License-Identifier: BSD-2-Clause
#include "store/encoder.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "store/delta.h"

/*
 * Everything comes from one pool that is emptied with each chunk: memory is bounded, and after
 * the first chunk no page is faulted in. No one record can take the margin.
 */
enum {
	POOL_FULL = ENCODER_FULL,
	POOL_MARGIN = 1 * MIB,
	BLOCK_FIRST = 32,
	BLOCK_LARGEST = 32 * KIB,
};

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

/* What one thread wrote at one site. */
struct column {
	struct lane *lane;
	uint32_t index;
	uint32_t words;
	bool has_tail;
	struct stream control;
	struct stream deltas;
	struct stream tails;
	uint32_t site;
	const struct definition *definition;
	struct column *next;
	uint8_t previous[];
};

struct encoder_thread {
	struct column **by_site;
	uint32_t site_limit;
	struct mtr_thread identity;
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
static int64_t time_unit(uint16_t channel)
{
	return channel == MT_CHANNEL_OPENSM ? NS_PER_US : 1;
}

struct encoder *encoder_create(encoder_lookup *lookup, void *context)
{
	struct encoder *encoder = calloc(1, sizeof(*encoder) + POOL_FULL + POOL_MARGIN);

	if (!encoder)
		return NULL;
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
	encoder->lanes = NULL;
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

static void close_last_block(struct stream *stream)
{
	if (stream->last)
		stream->last->size = (uint32_t)(stream->at - stream->last->data);
}

static __attribute__((noinline)) void add_block(struct encoder *encoder, struct stream *stream,
						size_t room)
{
	const size_t doubled =
		stream->last ? MIN(stream->last->size * 2, BLOCK_LARGEST) : BLOCK_FIRST;
	const size_t size = MAX(room, doubled);
	struct block *block = take(encoder, sizeof(*block) + size);

	block->next = NULL;
	block->size = (uint32_t)size;
	close_last_block(stream);
	*(stream->last ? &stream->last->next : &stream->first) = block;
	stream->last = block;
	stream->at = block->data;
	stream->end = block->data + size;
}

static inline uint8_t *stream_room(struct encoder *encoder, struct stream *stream, size_t room)
{
	if ((size_t)(stream->end - stream->at) < room)
		add_block(encoder, stream, room);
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

static inline bool size_fits(uint32_t words, bool has_tail, uint32_t size)
{
	return has_tail ? size >= words * 8 && size <= MTR_RECORD_MAX : size == words * 8;
}

static __attribute__((noinline)) struct column *add_column(struct encoder *encoder,
							   struct encoder_thread *thread,
							   uint32_t site, int64_t time,
							   uint32_t size)
{
	const struct definition *definition =
		site < ENCODER_SITE_MAX ? encoder->lookup(encoder->context, site) : NULL;

	if (!definition || !size_fits(definition->words, definition->has_tail, size))
		return NULL;

	struct lane *lane = lane_for(encoder, thread, definition->schema.channel, time);
	struct column *column =
		take_zeroed(encoder, sizeof(*column) + definition->words * sizeof(uint64_t));

	column->lane = lane;
	column->index = ++lane->column_count;
	column->words = definition->words;
	column->has_tail = definition->has_tail;
	column->site = site;
	column->definition = definition;
	*lane->columns_end = column;
	lane->columns_end = &column->next;
	make_room_for_site(encoder, thread, site);
	thread->by_site[site] = column;
	/* The definition will be part of the section, so it counts towards filling it. */
	take(encoder, definition->size);
	return column;
}

static uint32_t place_of_context(struct encoder *encoder, struct lane *lane, const struct encoder_record *record)
{
	if (!record->context)
		return 0;
	if (!lane->context_places)
		lane->context_places = take_zeroed(encoder, ENCODER_CONTEXT_SLOTS * sizeof(uint32_t));

	uint32_t *place = &lane->context_places[record->context - 1];

	if (!*place) {
		uint8_t *start = stream_room(encoder, &lane->contexts, VARINT_MAX + record->description.size);

		lane->contexts.at = mempcpy(put_varint(start, record->description.size), record->description.data, record->description.size);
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

static inline bool has_room(const struct stream *stream, size_t room)
{
	return (size_t)(stream->end - stream->at) >= room;
}

/* Short tails are copied as one block, which is faster than an exact copy. */
static inline size_t tail_room(size_t size)
{
	return VARINT_MAX + size + ENCODER_READ_PAST;
}

/* Every stream must have room. */
static inline __attribute__((always_inline)) void append(struct column *column, int64_t time, const uint8_t *payload, size_t size, bool may_read_past)
{
	struct lane *lane = column->lane;
	const size_t words = column->words, tail_size = size - words * 8;
	uint8_t *control = column->control.at, *deltas = column->deltas.at;

	if (time_unit(lane->channel) != 1)
		time /= NS_PER_US;

	const uint64_t elapsed = (uint64_t)(time - lane->time);

	lane->time = time;
	lane->records++;
	lane->sites.at = put_varint(lane->sites.at, column->index);
	lane->times.at = put_varint(lane->times.at, elapsed);
	if (words) {
		for (size_t i = 0; i < words; i++)
			control[i] = delta_encode(column->previous + i * 8, payload + i * 8, &deltas);
		column->control.at = control + words;
		column->deltas.at = deltas;
	}
	if (column->has_tail) {
		uint8_t *to = put_varint(column->tails.at, tail_size);

		column->tails.at = to + tail_size;
		if (may_read_past && tail_size <= ENCODER_READ_PAST)
			memcpy(to, payload + words * 8, ENCODER_READ_PAST);
		else
			memcpy(to, payload + words * 8, tail_size);
	}
}

bool encoder_add(struct encoder *encoder, struct encoder_thread *thread, const struct encoder_record *record)
{
	struct column *column = record->site < thread->site_limit ? thread->by_site[record->site] : NULL;

	if (!column)
		column = add_column(encoder, thread, record->site, record->time, record->size);
	if (!column || !size_fits(column->words, column->has_tail, record->size))
		return false;

	struct lane *lane = column->lane;
	const uint32_t context = place_of_context(encoder, lane, record);

	if (context != lane->context) {
		stream_add_varint(encoder, &lane->sites, MTR_CONTEXT_CHANGE);
		stream_add_varint(encoder, &lane->sites, lane->context = context);
	}
	stream_room(encoder, &lane->sites, VARINT_MAX);
	stream_room(encoder, &lane->times, VARINT_MAX);
	stream_room(encoder, &column->control, column->words);
	stream_room(encoder, &column->deltas, column->words * sizeof(uint64_t));
	if (column->has_tail)
		stream_room(encoder, &column->tails, tail_room(record->size - column->words * 8));
	append(column, record->time, record->payload, record->size, false);
	return true;
}

static inline bool needs_only_appending(const struct column *column, uint32_t size)
{
	const struct lane *lane = column->lane;
	const size_t entry_size = column->words * sizeof(uint64_t);

	return size_fits(column->words, column->has_tail, size) && !lane->context && has_room(&lane->sites, VARINT_MAX) &&
	       has_room(&lane->times, VARINT_MAX) && has_room(&column->control, column->words) && has_room(&column->deltas, entry_size) &&
	       (!column->has_tail || has_room(&column->tails, tail_room(size - entry_size)));
}

size_t encoder_add_many(struct encoder_thread *thread, const uint8_t *records, size_t size, const struct tick_line *line, int64_t *time)
{
	const struct tick_line clock = *line;
	const uint8_t *at = records, *end = records + size;
	struct column *const *const by_site = thread->by_site;
	const uint32_t site_limit = thread->site_limit;
	int64_t latest = *time;

	while ((size_t)(end - at) >= sizeof(struct staged_record)) {
		const volatile struct staged_record *shared = (const struct staged_record *)at;
		const uint32_t site = shared->site, payload_size = shared->size;
		const size_t stride = sizeof(*shared) + ALIGN8((size_t)payload_size);
		struct column *column = site < site_limit ? by_site[site] : NULL;

		if (!column || stride > (size_t)(end - at) || !needs_only_appending(column, payload_size))
			break;
		latest = tick_line_ns(&clock, shared->ticks, latest);
		append(column, latest, at + sizeof(*shared), payload_size, true);
		at += stride;
	}
	*time = latest;
	return (size_t)(at - records);
}

static void write_stream_size(struct buffer *out, struct stream *stream)
{
	size_t size = 0;

	close_last_block(stream);
	for (const struct block *block = stream->first; block; block = block->next)
		size += block->size;
	buffer_add_varint(out, size);
}

static void write_stream(struct buffer *out, const struct stream *stream)
{
	for (const struct block *block = stream->first; block; block = block->next)
		buffer_add(out, block->data, block->size);
}

static struct lane *in_channel(struct lane *lane, uint16_t channel)
{
	while (lane && lane->channel != channel)
		lane = lane->next;
	return lane;
}

#define FOREACH_LANE(lane, encoder, channel)                                                       \
	for (struct lane *lane = in_channel((encoder)->lanes, channel); lane;                      \
	     lane = in_channel(lane->next, channel))
#define FOREACH_COLUMN(column, lane)                                                               \
	for (struct column *column = (lane)->columns; column; column = column->next)

static void write_definitions(struct encoder *encoder, uint16_t channel,
			      struct encoded_section *section)
{
	uint32_t count = 0;

	FOREACH_LANE(lane, encoder, channel)
		FOREACH_COLUMN(column, lane)
			encoder->position[column->site] = 0;
	FOREACH_LANE(lane, encoder, channel) {
		FOREACH_COLUMN(column, lane) {
			if (encoder->position[column->site])
				continue;
			encoder->position[column->site] = ++count;
			section->levels |= column->definition->schema.level;
			buffer_add_varint(&section->bytes, column->definition->size);
			buffer_add(&section->bytes, column->definition->bytes,
				   column->definition->size);
		}
	}
	buffer_add_varint(&section->bytes, 0);
}

static void describe_lane(const struct encoder *encoder, struct lane *lane, struct buffer *out)
{
	buffer_add_varint(out, lane->records);
	buffer_add_varint(out, lane->thread.pid);
	buffer_add_varint(out, lane->thread.tid);
	buffer_add_varint(out, lane->thread.handle);
	buffer_add_varint(out, (uint64_t)lane->first_time);
	write_stream_size(out, &lane->contexts);
	write_stream_size(out, &lane->sites);
	write_stream_size(out, &lane->times);
	buffer_add_varint(out, lane->column_count);
	FOREACH_COLUMN(column, lane) {
		buffer_add_varint(out, encoder->position[column->site] - 1);
		write_stream_size(out, &column->control);
		write_stream_size(out, &column->deltas);
		write_stream_size(out, &column->tails);
	}
}

static void write_streams(const struct lane *lane, enum mtr_stream kind, struct buffer *out)
{
	if (kind < MTR_STREAM_CONTROL) {
		const struct stream *streams[] = { &lane->contexts, &lane->sites, &lane->times };

		write_stream(out, streams[kind]);
		return;
	}
	FOREACH_COLUMN(column, lane) {
		const struct stream *streams[] = { &column->control, &column->deltas,
						   &column->tails };

		write_stream(out, streams[kind - MTR_STREAM_CONTROL]);
	}
}

void encoder_section(struct encoder *encoder, enum mt_channel channel,
		     struct encoded_section *section)
{
	const int64_t unit = time_unit(channel);
	struct buffer *out = &section->bytes;

	out->size = 0;
	*section = (struct encoded_section){ .bytes = *out, .first_time = INT64_MAX };
	buffer_add_varint(out, (uint64_t)unit);
	write_definitions(encoder, channel, section);
	FOREACH_LANE(lane, encoder, channel) {
		describe_lane(encoder, lane, out);
		section->records += lane->records;
		section->first_time = MIN(section->first_time, lane->first_time * unit);
		section->last_time = MAX(section->last_time, lane->time * unit);
	}
	buffer_add_varint(out, 0);
	for (enum mtr_stream kind = 0; kind < MTR_STREAM_COUNT; kind++) {
		FOREACH_LANE(lane, encoder, channel)
			write_streams(lane, kind, out);
		section->stream_ends[kind] = out->size;
	}
}
