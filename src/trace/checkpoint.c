// SPDX-License-Identifier: BSD-2-Clause
#include "trace/checkpoint.h"

#include <unistd.h>

#define NOT_PREPARED UINT64_MAX

void checkpoint_prepare(struct drain *drain, const struct chunk_file *file,
			const struct mtr_chunk_header *chunk, uint64_t lost)
{
	struct session *session = drain->session;

	/* A kill may come between any two stores, so the size goes first and last. */
	session->next_checkpoint.file_size = NOT_PREPARED;
	atomic_signal_fence(memory_order_seq_cst);
	for (uint32_t i = 0; i < drain->ring_count; i++) {
		session->rings[i].next_tail = drain->rings[i].tail;
		session->rings[i].time = drain->rings[i].time;
	}
	session->next_checkpoint.records = file->records + le32toh(chunk->records);
	session->next_checkpoint.lost = lost;
	session->next_checkpoint.scale = drain->scale;
	session->next_checkpoint.wall_offset = (int64_t)le64toh(chunk->wall_offset);
	session->next_checkpoint.utc_offset = (int32_t)le32toh(chunk->utc_offset);
	if (!file->size)
		session->first_checksum = chunk->payload_checksum ^ chunk->first_time;
	atomic_signal_fence(memory_order_seq_cst);
	session->next_checkpoint.file_size = chunk_file_size_with(file, chunk);
}

void checkpoint_commit(struct session *session, bool written)
{
	for (uint32_t i = 0; i < session_rings_in_use(session); i++)
		ring_release(&session->rings[i], session->rings[i].next_tail);
	if (written)
		session->checkpoint = session->next_checkpoint;
}

void checkpoint_recover(struct session *session, uint64_t file_size)
{
	if (file_size >= session->next_checkpoint.file_size)
		checkpoint_commit(session, true);
}

bool checkpoint_belongs_to(const struct session *session, int fd)
{
	struct mtr_chunk_header first;

	return pread(fd, &first, sizeof(first), sizeof(struct mtr_file_header)) == sizeof(first) &&
	       session->first_checksum == (first.payload_checksum ^ first.first_time);
}
