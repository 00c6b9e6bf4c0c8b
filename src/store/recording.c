// SPDX-License-Identifier: BSD-2-Clause
#include "store/recording.h"

#include <errno.h>
#include <stdlib.h>

#include "store/section.h"

enum {
	/* Chunks overlap by a moment only. Past this, order yields to the memory limit. */
	OPEN_MEMORY_MAX = 32 * MIB,
	NOTES_MAX = 64 * KIB,
};

struct recording {
	struct record record;
	struct section_lane **heap; /* of the lanes with records left, earliest first */
	size_t heap_size;
	size_t heap_capacity;
	struct section *spent; /* holds the record last returned, and no more */
	size_t open_memory;
	uint64_t lanes_opened;
	struct chunk ahead;
	bool has_ahead;
	struct recording_query query;
	struct chunk_reader chunks;
	struct recording_summary summary;
	uint8_t *fabric;
	size_t fabric_size;
	struct buffer notes; /* key=value, each ended by a null */
};

static bool precedes(const struct section_lane *a, const struct section_lane *b)
{
	return a->steady != b->steady ? a->steady < b->steady : a->order < b->order;
}

static inline void sift_down(struct recording *recording)
{
	struct section_lane **heap = recording->heap;
	struct section_lane *lane = heap[0];
	size_t at = 0;

	for (size_t child; (child = at * 2 + 1) < recording->heap_size; at = child) {
		if (child + 1 < recording->heap_size && precedes(heap[child + 1], heap[child]))
			child++;
		if (precedes(lane, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = lane;
}

static void push_lane(struct recording *recording, struct section_lane *lane)
{
	size_t at = recording->heap_size++;

	lane->order = recording->lanes_opened++;
	for (; at && precedes(lane, recording->heap[(at - 1) / 2]); at = (at - 1) / 2)
		recording->heap[at] = recording->heap[(at - 1) / 2];
	recording->heap[at] = lane;
}

static bool reserve_heap(struct recording *recording, size_t more)
{
	const size_t capacity = recording->heap_size + more;

	if (capacity <= recording->heap_capacity)
		return true;

	struct section_lane **heap =
		reallocarray(recording->heap, capacity, sizeof(struct section_lane *));

	if (!heap)
		return false;
	recording->heap = heap;
	recording->heap_capacity = capacity;
	return true;
}

static void count_destroyed(struct recording *recording, uint64_t records, int64_t until)
{
	recording->summary.destroyed += records;
	recording->summary.last_loss = MAX(recording->summary.last_loss, until);
}

static void open_section(struct recording *recording, const struct mtr_section_header *header,
			 const void *stored)
{
	struct section *section = section_open(&recording->ahead, header, stored);

	if (section && reserve_heap(recording, section->lane_count)) {
		recording->open_memory += section->memory;
		for (size_t i = 0; i < section->lane_count; i++)
			push_lane(recording, &section->lanes[i]);
		return;
	}
	if (section)
		section_close(section);
	count_destroyed(recording, le32toh(header->records), recording->ahead.last_time);
}

static void keep_notes(struct recording *recording, const struct mtr_section_header *header,
		       const void *stored)
{
	const size_t size = le32toh(header->raw_size);
	uint8_t *text = size + recording->notes.size <= NOTES_MAX ? section_unpack(header, stored) :
								    nullptr;

	if (!text)
		return;
	for (size_t i = 0; i < size; i++)
		if (text[i] == '\n')
			text[i] = '\0';
	buffer_add(&recording->notes, text, size + 1);
	free(text);
}

/* A later snapshot has all that an earlier one had. */
static void keep_fabric(struct recording *recording, const struct mtr_section_header *header,
			const void *stored)
{
	free(recording->fabric);
	recording->fabric = section_unpack(header, stored);
	recording->fabric_size = le32toh(header->raw_size);
}

uint8_t *recording_take_fabric(struct recording *recording, size_t *size)
{
	uint8_t *fabric = recording->fabric;

	recording->fabric = nullptr;
	*size = recording->fabric_size;
	return fabric;
}

static bool is_wanted(const struct recording *recording, const struct mtr_section_header *header)
{
	const struct recording_query *query = &recording->query;
	const struct chunk *chunk = &recording->ahead;

	return query->channels >> header->kind & 1 && query->levels & le16toh(header->levels) &&
	       chunk->last_time + chunk->wall_offset >= query->since &&
	       chunk->first_time + chunk->wall_offset <= query->until;
}

static void summarise_chunk(struct recording *recording)
{
	struct recording_summary *summary = &recording->summary;
	const struct chunk *chunk = &recording->ahead;
	struct span payload = chunk->payload;
	struct mtr_section_header header;

	if (!summary->chunks++) {
		summary->first_time = chunk->first_time + chunk->wall_offset;
		summary->utc_offset = chunk->utc_offset;
	}
	summary->last_time = MAX(summary->last_time, chunk->last_time + chunk->wall_offset);
	summary->dropped += chunk->lost;
	if (chunk->lost || chunk->destroyed || chunk->flags & MTR_CHUNK_AFTER_GAP)
		count_destroyed(recording, chunk->destroyed,
				chunk->lost ? chunk->last_time : chunk->first_time);
	for (const void *stored; (stored = payload_next_section(&payload, &header));) {
		if (header.kind == MTR_SECTION_NOTES)
			keep_notes(recording, &header, stored);
		if (header.kind == MTR_SECTION_FABRIC)
			keep_fabric(recording, &header, stored);
		if (header.kind >= MT_CHANNEL_COUNT)
			continue;
		summary->records[header.kind] += le32toh(header.records);
		summary->stored_bytes[header.kind] += le32toh(header.stored_size);
	}
}

static void look_ahead(struct recording *recording)
{
	struct recording_summary *summary = &recording->summary;
	const struct chunk_reader *chunks = &recording->chunks;

	recording->has_ahead = chunk_reader_next(&recording->chunks, &recording->ahead);
	if (recording->has_ahead)
		summarise_chunk(recording);
	else if (!chunks->is_growing)
		summary->destroyed += chunks->destroyed_at_end;
	summary->bytes = chunks->offset;
	summary->damaged_bytes = chunks->damaged_bytes;
	summary->first_damage = chunks->first_damage;
	summary->error = chunks->error;
	summary->finished = chunks->finished;
	summary->rotated = chunks->rotated;
}

void recording_follow(struct recording *recording)
{
	recording->chunks.is_growing = true;
	if (!recording->has_ahead)
		look_ahead(recording);
}

static void open_chunk(struct recording *recording)
{
	struct span payload = recording->ahead.payload;
	struct mtr_section_header header;

	for (const void *stored; (stored = payload_next_section(&payload, &header));)
		if (header.kind < MT_CHANNEL_COUNT && is_wanted(recording, &header))
			open_section(recording, &header, stored);
	look_ahead(recording);
}

static bool must_open_chunk(const struct recording *recording)
{
	if (!recording->heap_size)
		return recording->has_ahead;
	return (uint64_t)recording->ahead.first_time < recording->heap[0]->steady &&
	       recording->has_ahead && recording->open_memory < OPEN_MEMORY_MAX;
}

static void release_spent(struct recording *recording)
{
	recording->open_memory -= recording->spent->memory;
	section_close(recording->spent);
	recording->spent = nullptr;
}

static void retire_first_lane(struct recording *recording)
{
	struct section *section = recording->heap[0]->section;

	if (!--section->lanes_left)
		recording->spent = section;
	recording->heap[0] = recording->heap[--recording->heap_size];
}

const struct record *recording_next(struct recording *recording)
{
	for (;;) {
		if (recording->spent)
			release_spent(recording);
		while (must_open_chunk(recording))
			open_chunk(recording);
		if (!recording->heap_size)
			return nullptr;

		struct section_lane *lane = recording->heap[0];
		const uint64_t time = lane->steady;
		const bool decoded = lane_decode(lane, &recording->record);

		if (!decoded) {
			count_destroyed(recording, lane->left, (int64_t)lane->section->last_time);
			lane->left = 0;
		}
		if (!lane->left)
			retire_first_lane(recording);
		if (recording->heap_size && (!lane->left || lane->steady != time))
			sift_down(recording);
		if (decoded)
			return &recording->record;
	}
}

struct recording *recording_open(struct chunk_source source, const char **problem)
{
	struct recording *recording = calloc(1, sizeof(*recording));

	if (!recording) {
		*problem = strerror(ENOMEM);
		chunk_reader_release(&(struct chunk_reader){ .source = source });
		return nullptr;
	}
	*problem = chunk_reader_start(&recording->chunks, source);
	if (!*problem) {
		recording->query = RECORDING_EVERYTHING;
		recording->summary.version = recording->chunks.version;
		look_ahead(recording);
		if (recording->has_ahead)
			return recording;
		*problem = "the recording is damaged or was cut short: it has no whole chunk";
	}
	recording_close(recording);
	return nullptr;
}

void recording_close(struct recording *recording)
{
	while (recording->spent || recording->heap_size) {
		if (recording->spent)
			release_spent(recording);
		else
			retire_first_lane(recording);
	}
	free(recording->fabric);
	chunk_reader_release(&recording->chunks);
	buffer_free(&recording->notes);
	free(recording->heap);
	free(recording);
}

void recording_select(struct recording *recording, const struct recording_query *query)
{
	recording->query = *query;
}

const struct recording_summary *recording_summary(const struct recording *recording)
{
	return &recording->summary;
}

const char *recording_note(const struct recording *recording, const char *key)
{
	const size_t size = strlen(key);
	const char *value = nullptr;

	for (size_t at = 0; at < recording->notes.size;) {
		const char *note = recording->notes.data + at;

		if (!strncmp(note, key, size) && note[size] == '=')
			value = note + size + 1;
		at += strlen(note) + 1;
	}
	return value;
}
