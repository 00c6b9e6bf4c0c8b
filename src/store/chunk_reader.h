/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the whole chunks of a file, front to back, and steps over damage. */
#ifndef STORE_CHUNK_READER_H
#define STORE_CHUNK_READER_H

#include "base/buffer.h"
#include "base/bytes.h"
#include "store/format.h"

/* A chunk's header in host order, and its payload. */
struct chunk {
	uint32_t flags;
	int64_t first_time;
	int64_t last_time;
	int64_t wall_offset;
	int32_t utc_offset;
	uint32_t records;
	uint64_t lost;
	uint64_t destroyed; /* records that damage took between the previous chunk and this */
	struct span payload;
};

/* A file; or its first `size` bytes and then another. The reader closes both. */
struct chunk_source {
	int fd;
	int sequel; /* or -1 */
	uint64_t size;
	/* If it is set, this is read instead. It returns zero at the end. */
	size_t (*read)(void *context, void *to, size_t room);
	void *context;
};

static inline struct chunk_source chunk_source_of(int fd)
{
	return (struct chunk_source){ .fd = fd, .sequel = -1 };
}

struct chunk_reader {
	struct chunk_source source;
	bool is_growing; /* so a chunk that is not whole yet is no damage */
	bool rotated;
	struct buffer window; /* bytes read, of which the first `used` are done with */
	size_t used;
	uint64_t offset; /* in the file, of the first byte not yet used */
	uint64_t records;
	uint16_t version;
	int error;		   /* the errno of a failed read */
	uint64_t damaged_bytes;	   /* between whole chunks, and after the last */
	uint64_t first_damage;	   /* its offset */
	uint64_t destroyed_at_end; /* records of a last chunk whose header alone is whole */
	bool finished;		   /* the latest chunk was marked as the last */
};

/* Reads the file's header. Returns null, or what is wrong with the file. */
const char *chunk_reader_start(struct chunk_reader *reader, struct chunk_source source);

/* False at the end. The payload is good until the next call. */
bool chunk_reader_next(struct chunk_reader *reader, struct chunk *chunk);

void chunk_reader_release(struct chunk_reader *reader);

/* Takes the next section from a chunk's payload. Returns its stored bytes, or null. */
const void *payload_next_section(struct span *payload, struct mtr_section_header *header);

#endif
