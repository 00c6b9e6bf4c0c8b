/* SPDX-License-Identifier: BSD-2-Clause */
/* Compresses sections, frames them as chunks and appends those to a file. */
#ifndef STORE_CHUNK_WRITER_H
#define STORE_CHUNK_WRITER_H

#include "store/encoder.h"

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_FAST,
	COMPRESSION_BEST,
};

struct chunk_contents {
	struct encoder *encoder; /* may be NULL */
	const char *notes;	 /* lines of key=value, or NULL */
	int64_t first_time;	 /* widened to cover the records */
	int64_t last_time;
	int64_t wall_offset;
	int32_t utc_offset;
	uint64_t lost;
	uint32_t flags;
	enum compression compression;
};

struct chunk_writer {
	int fd;
	uint64_t size; /* of the file so far */
	uint64_t records;
	/* Called often during long work, if it is set. */
	void (*progress)(void *context);
	void *context;
	struct ZSTD_CCtx_s *zstd;
	struct encoded_section section;
	struct buffer chunk;
};

/*
 * Writes one chunk, after the file's header if it is the first. Returns 0 or a negative errno.
 * A failed write is taken back, so that a later chunk can follow the last whole one.
 */
int chunk_writer_write(struct chunk_writer *writer, const struct chunk_contents *contents);

/* Leaves the file open. */
void chunk_writer_release(struct chunk_writer *writer);

#endif
