/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes the records of one section: the reverse of encoder.c, for bytes that may be hostile. */
#ifndef STORE_SECTION_H
#define STORE_SECTION_H

#include "store/chunk_reader.h"
#include "store/delta.h"
#include "store/record.h"

struct section_column {
	struct record_site *site;
	uint32_t words;
	bool has_tail;
	uint8_t *entry;
	struct span control;
	struct span deltas;
	struct span tails;
};

/* The records of one thread, in order. */
struct section_lane {
	uint64_t steady; /* the time of its next record */
	uint64_t order;	 /* breaks ties between lanes; the caller's to set */
	uint32_t left;
	uint32_t column_count;
	const struct mt_connection *connection; /* the one below, or null */
	struct span sites;
	struct span times;
	struct section_column *columns;
	struct section *section;
	struct mtr_thread thread;
	struct span contexts;
	struct mt_connection current;
};

struct section {
	uint64_t time_unit;
	uint64_t last_time;
	int64_t wall_offset;
	int32_t utc_offset;
	size_t lane_count;
	size_t lanes_left; /* the caller's to count down */
	size_t memory;
	struct section_lane *lanes;
	size_t site_count;
	struct record_site *sites;
	uint8_t *raw;
};

/* The section's bytes, decompressed, with room to read past them. null if they are damaged. */
uint8_t *section_unpack(const struct mtr_section_header *header, const void *stored);

/* null if the section is malformed. */
struct section *section_open(const struct chunk *chunk, const struct mtr_section_header *header,
			     const void *stored);
void section_close(struct section *section);

/* Reads a change of context, and returns the number of the column that follows it; zero if bad. */
uint64_t lane_change_context(struct section_lane *lane);

static inline bool column_decode_entry(struct section_column *column)
{
	const size_t words = column->words;
	const uint8_t *control = span_take(&column->control, words).at;
	const uint8_t *deltas = column->deltas.at;

	if (column->control.overrun)
		return false;
	/* The padding after the section lets a whole entry be read before the check. */
	for (size_t i = 0; i < words; i++)
		if (control[i])
			deltas += delta_decode(column->entry + i * 8, control[i], deltas);
	column->deltas.at = deltas;
	return deltas <= column->deltas.end;
}

/* Decodes the next record of a lane that has one left. False if it is malformed. */
static inline bool lane_decode(struct section_lane *lane, struct record *record)
{
	const struct section *section = lane->section;
	const uint64_t number = span_varint(&lane->sites);
	const uint64_t index =
		(number == MTR_CONTEXT_CHANGE ? lane_change_context(lane) : number) - 1;

	if (index >= lane->column_count || lane->sites.overrun || lane->steady > section->last_time)
		return false;

	struct section_column *column = &lane->columns[index];

	if (column->words && !column_decode_entry(column))
		return false;
	record->tail = column->tails.at;
	record->tail_size = 0;
	if (column->has_tail) {
		const struct span tail = span_take(&column->tails, span_varint(&column->tails));

		if (column->tails.overrun || span_size(&tail) > MTR_RECORD_MAX)
			return false;
		record->tail = tail.at;
		record->tail_size = (uint32_t)span_size(&tail);
	}
	record->steady = (int64_t)lane->steady;
	record->time = record->steady + section->wall_offset;
	record->utc_offset = section->utc_offset;
	record->site = column->site;
	record->thread = &lane->thread;
	record->connection = lane->connection;
	record->entry = column->entry;
	if (--lane->left)
		lane->steady += span_varint(&lane->times) * section->time_unit;
	return true;
}

#endif
