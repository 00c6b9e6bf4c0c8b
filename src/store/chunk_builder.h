/* SPDX-License-Identifier: BSD-2-Clause */
/* Compresses sections, and frames them as a chunk in memory. */
#ifndef STORE_CHUNK_BUILDER_H
#define STORE_CHUNK_BUILDER_H

#include "store/encoder.h"

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_FAST,
	COMPRESSION_BEST,
};

struct chunk_contents {
	struct encoder *encoder;     /* may be null */
	const char *notes;	     /* lines of key=value, or null */
	const struct buffer *fabric; /* or null */
	int64_t first_time;	     /* widened to cover the records */
	int64_t last_time;
	int64_t wall_offset;
	int32_t utc_offset;
	uint64_t lost;
	uint32_t flags;
	enum compression compression;
};

struct chunk_builder {
	/* Called often during long work, if it is set. */
	void (*progress)(void *context);
	void *context;
	struct ZSTD_CCtx_s *zstd;
	struct encoded_section section;
	struct buffer chunk;
};

/* The chunk, good until the next call, with its payload after it. null if memory runs out. */
struct mtr_chunk_header *chunk_build(struct chunk_builder *builder,
				     const struct chunk_contents *contents);

void chunk_builder_release(struct chunk_builder *builder);

static inline size_t chunk_size(const struct mtr_chunk_header *chunk)
{
	return sizeof(*chunk) + le32toh(chunk->payload_size);
}

#endif
