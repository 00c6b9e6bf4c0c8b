/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decides how large a chunk may grow and whether to compress it. A program that writes faster
 * than the compressor can follow gets small, plain chunks, so that it need not wait.
 */
#ifndef TRACE_PACE_H
#define TRACE_PACE_H

#include "store/chunk_builder.h"

struct pace {
	enum compression wanted;
	int64_t idle_ns; /* since the last decision */
	size_t bytes;
	double compress_ns_per_byte;
	bool hurrying;
};

static inline void pace_note_idle(struct pace *pace, int64_t ns)
{
	pace->idle_ns += ns;
}

/* How to compress the chunk that the encoder holds. */
enum compression pace_compression(struct pace *pace, const struct encoder *encoder);
void pace_note_compressed(struct pace *pace, size_t bytes, int64_t ns);

size_t pace_chunk_limit(const struct pace *pace, const struct encoder *encoder);

#endif
