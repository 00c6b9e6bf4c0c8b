/* SPDX-License-Identifier: BSD-2-Clause */
/* Standard output, written in large pieces. */
#ifndef OUTPUT_SINK_H
#define OUTPUT_SINK_H

#include "base/buffer.h"

enum {
	SINK_FLUSH_SIZE = 64 * KIB
};

/* Writes and empties the buffer. Ends the program if that fails. */
void sink_flush(struct buffer *out);

static inline void sink_flush_if_full(struct buffer *out)
{
	if (out->size >= SINK_FLUSH_SIZE)
		sink_flush(out);
}

/* Flushes and frees. */
void sink_close(struct buffer *out);

#endif
