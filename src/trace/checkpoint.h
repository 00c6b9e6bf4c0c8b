/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Lets one writer take up where another was killed, with no record lost or doubled. Room in the
 * rings is given back only once their records are in the file. Before each chunk the writer notes
 * where things will stand after it; the file's size then shows whether that came true.
 */
#ifndef TRACE_CHECKPOINT_H
#define TRACE_CHECKPOINT_H

#include "store/chunk_file.h"
#include "trace/drain.h"

/* Before the chunk is written. `lost` is the count that the file will then have. */
void checkpoint_prepare(struct drain *drain, const struct chunk_file *file,
			const struct mtr_chunk_header *chunk, uint64_t lost);

/* After it, and also if it failed: its records have then been counted as lost. */
void checkpoint_commit(struct session *session, bool written);

/* Settles a chunk that was being written. The session's `checkpoint` then holds. */
void checkpoint_recover(struct session *session, uint64_t file_size);

/* Whether the session was made for the file that is open at `fd`, which begins as it then did. */
bool checkpoint_belongs_to(const struct session *session, int fd);

#endif
