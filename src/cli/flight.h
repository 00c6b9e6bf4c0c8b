/* SPDX-License-Identifier: BSD-2-Clause */
/* The flight recorder: the newest chunks, held in memory until there is a reason to write them. */
#ifndef CLI_FLIGHT_H
#define CLI_FLIGHT_H

#include <sys/queue.h>

#include "cli/archive.h"

struct held_chunk {
	STAILQ_ENTRY(held_chunk) link;
	struct mtr_chunk_header header; /* its payload follows */
};

struct flight {
	STAILQ_HEAD(, held_chunk) chunks;
	uint64_t size;
	uint64_t limit;
	uint64_t overwritten; /* records, in all */
	int error;	      /* of the last write */
	bool has_gap;	      /* since the last that were written */
	uint64_t lost; /* what the chunks that were let go had counted, until it is written */
};

void flight_init(struct flight *flight, uint64_t limit);

/* Returns 0 or an errno. */
int flight_hold(struct flight *flight, const struct mtr_chunk_header *chunk);

/* Writes and forgets what it holds. What cannot be written is kept for the next time. */
void flight_dump(struct flight *flight, struct archive *archive);

/* Lets the rest go, and has the last chunk count whatever losses they did. */
void flight_end(struct flight *flight, struct mtr_chunk_header *last);

#endif
