// SPDX-License-Identifier: BSD-2-Clause
#include "store/chunk_reader.h"

#include <errno.h>
#include <unistd.h>

#include "base/hash.h"

enum {
	READ_AHEAD = 64 * KIB
};

/* Any time of a recording plus its offsets must stay clear of overflow. */
constexpr int64_t TIME_LIMIT = INT64_MAX / 2 - 100000 * NS_PER_S;

static size_t available(const struct chunk_reader *reader)
{
	return reader->window.size - reader->used;
}

static const char *next_byte(const struct chunk_reader *reader)
{
	return reader->window.data + reader->used;
}

static void advance(struct chunk_reader *reader, size_t size)
{
	reader->used += size;
	reader->offset += size;
}

static ssize_t read_source(struct chunk_source *source, void *to, size_t room)
{
	if (source->read)
		return (ssize_t)(source->read)(source->context, to, room);
	if (source->sequel < 0)
		return read(source->fd, to, room);
	if (!source->size)
		return read(source->sequel, to, room);

	const ssize_t count = read(source->fd, to, MIN(room, source->size));

	source->size -= (size_t)MAX(count, 0);
	return count;
}

/* Whether `size` bytes could be made available. */
static bool fill(struct chunk_reader *reader, size_t size)
{
	if (available(reader) < size && reader->used) {
		memmove(reader->window.data, next_byte(reader), available(reader));
		reader->window.size -= reader->used;
		reader->used = 0;
	}
	while (available(reader) < size && !reader->error) {
		const size_t room = size - available(reader) + READ_AHEAD;
		char *to = buffer_room(&reader->window, room);
		const ssize_t count = to ? read_source(&reader->source, to, room) : -1;

		if (!count)
			break;
		if (count > 0)
			reader->window.size += (size_t)count;
		else if (errno != EINTR)
			reader->error = errno;
	}
	return available(reader) >= size;
}

static bool is_whole_header(const struct mtr_chunk_header *header)
{
	const int64_t wall_offset = (int64_t)le64toh(header->wall_offset);

	return !memcmp(header->magic, MTR_CHUNK_MAGIC, MTR_MAGIC_SIZE) &&
	       le64toh(header->header_checksum) ==
		       hash_bytes(header, offsetof(struct mtr_chunk_header, header_checksum)) &&
	       le32toh(header->payload_size) <= MTR_CHUNK_MAX &&
	       le64toh(header->first_time) <= le64toh(header->last_time) &&
	       le64toh(header->last_time) < TIME_LIMIT && wall_offset > -TIME_LIMIT &&
	       wall_offset < TIME_LIMIT && le32toh(header->utc_offset) + 86400 <= 2 * 86400;
}

static void skip_damage(struct chunk_reader *reader, size_t size)
{
	if (size && !reader->damaged_bytes)
		reader->first_damage = reader->offset;
	reader->damaged_bytes += size;
	advance(reader, size);
}

/* Moves on by at least a byte, to where a chunk could begin. */
static void skip_to_magic(struct chunk_reader *reader)
{
	const char *magic = memmem(next_byte(reader) + 1, available(reader) - 1, MTR_CHUNK_MAGIC,
				   MTR_MAGIC_SIZE);

	skip_damage(reader, magic ? (size_t)(magic - next_byte(reader)) :
				    available(reader) - MTR_MAGIC_SIZE);
}

static bool holds_a_chunk_header(struct chunk_reader *reader)
{
	struct mtr_chunk_header header;

	for (fill(reader, READ_AHEAD); available(reader) >= sizeof(header); skip_to_magic(reader)) {
		memcpy(&header, next_byte(reader), sizeof(header));
		if (is_whole_header(&header))
			return true;
	}
	return false;
}

static const char *read_file_header(struct chunk_reader *reader)
{
	struct mtr_file_header header;
	const bool whole = fill(reader, sizeof(header));

	if (!available(reader))
		return "the file is empty";
	if (memcmp(next_byte(reader), MTR_FILE_MAGIC, MIN(available(reader), MTR_MAGIC_SIZE)) != 0)
		return holds_a_chunk_header(reader) ? nullptr : "not a madtrace recording";
	if (!whole)
		return "the recording was cut short before its first record";
	memcpy(&header, next_byte(reader), sizeof(header));
	reader->version = le16toh(header.version);
	if (reader->version > MTR_VERSION || header.required_features)
		return "the recording needs a newer madtrace, or its header is damaged";
	/* A longer header than this version's comes with a newer version. */
	advance(reader, sizeof(header));
	return nullptr;
}

const char *chunk_reader_start(struct chunk_reader *reader, struct chunk_source source)
{
	*reader = (struct chunk_reader){ .source = source, .version = MTR_VERSION };

	const char *problem = read_file_header(reader);

	return reader->error ? strerror(reader->error) : problem;
}

static void accept_chunk(struct chunk_reader *reader, const struct mtr_chunk_header *header,
			 struct chunk *chunk)
{
	const uint64_t before = le64toh(header->records_before);

	*chunk = (struct chunk){
		.flags = le32toh(header->flags),
		.first_time = (int64_t)le64toh(header->first_time),
		.last_time = (int64_t)le64toh(header->last_time),
		.wall_offset = (int64_t)le64toh(header->wall_offset),
		.utc_offset = (int32_t)le32toh(header->utc_offset),
		.records = le32toh(header->records),
		.lost = le64toh(header->lost),
		.destroyed = before > reader->records ? before - reader->records : 0,
		.payload =
			span_of(next_byte(reader) + sizeof(*header), le32toh(header->payload_size)),
	};
	reader->records = before + chunk->records;
	reader->destroyed_at_end = 0;
	reader->finished = chunk->flags & MTR_CHUNK_LAST;
	reader->rotated = chunk->flags & MTR_CHUNK_ROTATED;
	advance(reader, sizeof(*header) + span_size(&chunk->payload));
}

static bool has_whole_payload(struct chunk_reader *reader, const struct mtr_chunk_header *header)
{
	const size_t size = le32toh(header->payload_size);

	return fill(reader, sizeof(*header) + size) &&
	       hash_bytes(next_byte(reader) + sizeof(*header), size) ==
		       le64toh(header->payload_checksum);
}

bool chunk_reader_next(struct chunk_reader *reader, struct chunk *chunk)
{
	struct mtr_chunk_header header;

	for (; fill(reader, sizeof(header)); skip_to_magic(reader)) {
		memcpy(&header, next_byte(reader), sizeof(header));
		if (!is_whole_header(&header))
			continue;
		if (has_whole_payload(reader, &header)) {
			accept_chunk(reader, &header, chunk);
			return true;
		}
		if (reader->is_growing &&
		    available(reader) < sizeof(header) + le32toh(header.payload_size))
			return false;
		reader->destroyed_at_end += le32toh(header.records);
	}
	if (!reader->is_growing)
		skip_damage(reader, available(reader));
	return false;
}

void chunk_reader_release(struct chunk_reader *reader)
{
	close(reader->source.fd);
	if (reader->source.sequel >= 0)
		close(reader->source.sequel);
	buffer_free(&reader->window);
}

const void *payload_next_section(struct span *payload, struct mtr_section_header *header)
{
	const struct span bytes = span_take(payload, sizeof(*header));

	if (payload->overrun)
		return nullptr;
	memcpy(header, bytes.at, sizeof(*header));

	const struct span stored = span_take(payload, le32toh(header->stored_size));

	return payload->overrun ? nullptr : stored.at;
}
