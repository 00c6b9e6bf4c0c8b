// SPDX-License-Identifier: BSD-2-Clause
/* Writes what the encoder holds for one channel as the bytes of a section. */
#include "store/lanes.h"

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

static void describe_lane(struct encoder *encoder, struct lane *lane, struct buffer *out)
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
		column_encode_rows(encoder, column);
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
