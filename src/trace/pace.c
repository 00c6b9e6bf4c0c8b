// SPDX-License-Identifier: BSD-2-Clause
#include "trace/pace.h"

enum {
	/* The time that one of these takes to write is less than a ring takes to fill. */
	PLAIN_CHUNK = 256 * KIB,
	PACKED_CHUNK = 1 * MIB,
	/* Idle time is judged over this much, since it comes in bursts. */
	DECISION_BYTES = 2 * MIB,
};

constexpr double FIRST_GUESS_NS_PER_BYTE = 1.0;

/* MADs and OpenSM's log shrink so much that writing them plain would save nothing. */
static bool may_hurry(const struct pace *pace, const struct encoder *encoder)
{
	return pace->wanted == COMPRESSION_FAST &&
	       encoder_channels(encoder) == 1U << MT_CHANNEL_PROGRAM;
}

enum compression pace_compression(struct pace *pace, const struct encoder *encoder)
{
	const double cost = pace->compress_ns_per_byte ?: FIRST_GUESS_NS_PER_BYTE;

	pace->bytes += encoder_size(encoder);
	/* A chunk that is not full shows that there is time to spare. */
	if (!pace->hurrying || pace->bytes >= DECISION_BYTES ||
	    encoder_size(encoder) < PLAIN_CHUNK / 8) {
		pace->hurrying = may_hurry(pace, encoder) &&
				 (double)pace->idle_ns < cost * (double)pace->bytes &&
				 encoder_size(encoder) >= PLAIN_CHUNK / 8;
		pace->idle_ns = 0;
		pace->bytes = 0;
	}
	return pace->hurrying && may_hurry(pace, encoder) ? COMPRESSION_NONE : pace->wanted;
}

void pace_note_compressed(struct pace *pace, size_t bytes, int64_t ns)
{
	if (bytes >= PLAIN_CHUNK)
		pace->compress_ns_per_byte = (double)ns / (double)bytes;
}

size_t pace_chunk_limit(const struct pace *pace, const struct encoder *encoder)
{
	if (pace->wanted == COMPRESSION_NONE || pace->hurrying)
		return PLAIN_CHUNK;
	/* Each chunk repeats OpenSM's hundreds of formats. */
	return pace->wanted == COMPRESSION_BEST ||
			       encoder_channels(encoder) & 1U << MT_CHANNEL_OPENSM ?
		       SIZE_MAX :
		       PACKED_CHUNK;
}
