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

struct chunk_reader {
	int fd;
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

/* Reads the file's header. Returns NULL, or what is wrong with the file. */
const char *chunk_reader_start(struct chunk_reader *reader, int fd);

/* False at the end. The payload is good until the next call. */
bool chunk_reader_next(struct chunk_reader *reader, struct chunk *chunk);

void chunk_reader_release(struct chunk_reader *reader);

#endif
