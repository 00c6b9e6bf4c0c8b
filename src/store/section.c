// SPDX-License-Identifier: BSD-2-Clause
#include "store/section.h"

#include <stdlib.h>
#include <zstd.h>

#include "store/render.h"

enum {
	READ_PAST = MTR_ENTRY_MAX + 8,
	/* Above what any section of ours needs, and within the reader's limit. */
	SECTION_MEMORY_MAX = 48 * MIB,
};

uint8_t *section_unpack(const struct mtr_section_header *header, const void *stored)
{
	const size_t size = le32toh(header->raw_size);
	const size_t stored_size = le32toh(header->stored_size);
	uint8_t *raw = size <= MTR_SECTION_MAX ? malloc(size + READ_PAST) : nullptr;

	if (!raw)
		return nullptr;
	memset(raw + size, 0, READ_PAST);
	if (header->codec == MTR_CODEC_NONE && stored_size == size)
		return memcpy(raw, stored, size);
	if (header->codec == MTR_CODEC_ZSTD &&
	    ZSTD_decompress(raw, size, stored, stored_size) == size)
		return raw;
	free(raw);
	return nullptr;
}

static bool may_use(struct section *section, uint64_t count, size_t size)
{
	if (count > (SECTION_MEMORY_MAX - section->memory) / size)
		return false;
	section->memory += count * size;
	return true;
}

/* Makes room for one more element of an array that grows by doubling. */
static void *extend(struct section *section, void *array, size_t count, size_t size)
{
	if (!powerof2(count))
		return array;
	return may_use(section, MAX(count, 1), size) ?
		       reallocarray(array, MAX(count * 2, 1), size) :
		       nullptr;
}

static bool read_definitions(struct section *section, struct span *input)
{
	for (uint64_t size; (size = span_varint(input));) {
		const struct span bytes = span_take(input, size);
		struct record_site *sites =
			extend(section, section->sites, section->site_count, sizeof(*sites));

		if (!sites)
			return false;
		section->sites = sites;
		if (input->overrun || !may_use(section, size + sizeof(struct definition), 4))
			return false;
		sites[section->site_count] =
			(struct record_site){ .definition = definition_decode(bytes.at, size) };
		if (!sites[section->site_count++].definition)
			return false;
	}
	return true;
}

/* Until the streams are placed, a span holds only its size, as a distance from the start. */
static struct span read_stream_size(const struct section *section, struct span *input)
{
	const uint64_t size = span_varint(input);

	input->overrun |= size > span_size(input);
	return span_of(section->raw, input->overrun ? 0 : size);
}

static bool read_column(struct section *section, struct span *input, struct section_column *column)
{
	const uint64_t index = span_varint(input);

	if (index >= section->site_count)
		return false;
	column->site = &section->sites[index];
	column->words = column->site->definition->words;
	column->has_tail = column->site->definition->has_tail;
	column->control = read_stream_size(section, input);
	column->deltas = read_stream_size(section, input);
	column->tails = read_stream_size(section, input);
	if (may_use(section, column->words + 1, sizeof(uint64_t)))
		column->entry = calloc(column->words + 1, 8);
	return column->entry && !input->overrun;
}

static bool read_lane(struct section *section, struct span *input, struct section_lane *lane)
{
	lane->thread.pid = (uint32_t)span_varint(input);
	lane->thread.tid = (uint32_t)span_varint(input);
	lane->thread.handle = (uint32_t)span_varint(input);
	lane->steady = span_varint(input) * section->time_unit;
	lane->contexts = read_stream_size(section, input);
	lane->sites = read_stream_size(section, input);
	lane->times = read_stream_size(section, input);

	const uint64_t count = span_varint(input);

	if (count && may_use(section, count, sizeof(*lane->columns)))
		lane->columns = calloc(count, sizeof(*lane->columns));
	if (!lane->columns)
		return false;
	while (lane->column_count < count)
		if (!read_column(section, input, &lane->columns[lane->column_count++]))
			return false;
	return true;
}

static bool read_lanes(struct section *section, struct span *input)
{
	for (uint64_t records; (records = span_varint(input));) {
		struct section_lane *lanes =
			extend(section, section->lanes, section->lane_count, sizeof(*lanes));

		if (!lanes)
			return false;
		section->lanes = lanes;
		lanes[section->lane_count] =
			(struct section_lane){ .left = (uint32_t)records, .section = section };
		if (!read_lane(section, input, &lanes[section->lane_count++]) ||
		    records > MTR_SECTION_MAX)
			return false;
	}
	return true;
}

static void place(struct span *stream, struct span *input)
{
	*stream = span_take(input, span_size(stream));
}

static void place_streams(struct section_lane *lane, enum mtr_stream kind, struct span *input)
{
	if (kind == MTR_STREAM_CONTEXTS) {
		place(&lane->contexts, input);
	} else if (kind == MTR_STREAM_SITES) {
		place(&lane->sites, input);
	} else if (kind == MTR_STREAM_TIMES) {
		place(&lane->times, input);
		lane->steady += span_varint(&lane->times) * lane->section->time_unit;
	} else {
		for (uint32_t i = 0; i < lane->column_count; i++) {
			struct section_column *column = &lane->columns[i];
			struct span *streams[] = { &column->control, &column->deltas,
						   &column->tails };

			place(streams[kind - MTR_STREAM_CONTROL], input);
		}
	}
}

static bool parse(struct section *section, size_t size)
{
	struct span input = span_of(section->raw, size);

	section->memory = size;
	section->time_unit = span_varint(&input);
	if (!read_definitions(section, &input) || !read_lanes(section, &input))
		return false;
	for (enum mtr_stream kind = 0; kind < MTR_STREAM_COUNT; kind++)
		for (size_t i = 0; i < section->lane_count; i++)
			place_streams(&section->lanes[i], kind, &input);
	section->lanes_left = section->lane_count;
	return !input.overrun && section->lane_count;
}

struct section *section_open(const struct chunk *chunk, const struct mtr_section_header *header,
			     const void *stored)
{
	struct section *section = calloc(1, sizeof(*section));

	if (!section)
		return nullptr;
	section->last_time = (uint64_t)chunk->last_time;
	section->wall_offset = chunk->wall_offset;
	section->utc_offset = chunk->utc_offset;
	section->raw = section_unpack(header, stored);
	if (section->raw && parse(section, le32toh(header->raw_size)))
		return section;
	section_close(section);
	return nullptr;
}

uint64_t lane_change_context(struct section_lane *lane)
{
	const uint64_t place_from_one = span_varint(&lane->sites);
	struct span contexts = lane->contexts;

	lane->connection = nullptr;
	if (place_from_one) {
		span_take(&contexts, place_from_one - 1);
		if (!connection_decode(span_take(&contexts, span_varint(&contexts)),
				       &lane->current) ||
		    contexts.overrun)
			return 0;
		lane->connection = &lane->current;
	}
	return span_varint(&lane->sites);
}

void section_close(struct section *section)
{
	for (size_t i = 0; i < section->lane_count; i++) {
		for (uint32_t k = 0; k < section->lanes[i].column_count; k++)
			free(section->lanes[i].columns[k].entry);
		free(section->lanes[i].columns);
	}
	for (size_t i = 0; i < section->site_count; i++) {
		free(section->sites[i].definition);
		renderer_free(section->sites[i].renderer);
		free(section->sites[i].cache);
	}
	free(section->lanes);
	free(section->sites);
	free(section->raw);
	free(section);
}
