// SPDX-License-Identifier: BSD-2-Clause
#include "cli/flight.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/fail.h"

void flight_init(struct flight *flight, uint64_t limit)
{
	*flight = (struct flight){ .limit = limit };
	STAILQ_INIT(&flight->chunks);
}

static void forget_oldest(struct flight *flight)
{
	struct held_chunk *oldest = STAILQ_FIRST(&flight->chunks);

	STAILQ_REMOVE_HEAD(&flight->chunks, link);
	flight->size -= chunk_size(&oldest->header);
	free(oldest);
}

static void let_oldest_go(struct flight *flight)
{
	const struct mtr_chunk_header *oldest = &STAILQ_FIRST(&flight->chunks)->header;

	flight->overwritten += le32toh(oldest->records);
	flight->lost += le64toh(oldest->lost);
	flight->has_gap = true;
	forget_oldest(flight);
}

int flight_hold(struct flight *flight, const struct mtr_chunk_header *chunk)
{
	while (flight->size && flight->size + chunk_size(chunk) > flight->limit)
		let_oldest_go(flight);

	struct held_chunk *held = malloc(offsetof(struct held_chunk, header) + chunk_size(chunk));

	if (!held)
		return ENOMEM;
	memcpy((char *)held + offsetof(struct held_chunk, header), chunk, chunk_size(chunk));
	STAILQ_INSERT_TAIL(&flight->chunks, held, link);
	flight->size += chunk_size(chunk);
	return 0;
}

static void hand_losses_to(struct flight *flight, struct mtr_chunk_header *chunk)
{
	chunk->lost = htole64(le64toh(chunk->lost) + flight->lost);
	flight->lost = 0;
}

static int write_oldest(struct flight *flight, struct archive *archive)
{
	struct mtr_chunk_header *oldest = &STAILQ_FIRST(&flight->chunks)->header;
	char notes[64];

	snprintf(notes, sizeof(notes), "overwritten=%" PRIu64 "\n", flight->overwritten);

	const int error = flight->has_gap ? archive_mark_gap(archive, oldest, notes) : 0;

	flight->has_gap = error;
	hand_losses_to(flight, oldest);
	return error ?: archive_append(archive, oldest);
}

void flight_dump(struct flight *flight, struct archive *archive)
{
	for (; flight->size; forget_oldest(flight)) {
		const int error = write_oldest(flight, archive);

		if (error && error != flight->error)
			complain("cannot write the recording: %s", strerror(error));
		flight->error = error;
		if (error)
			return;
	}
}

void flight_end(struct flight *flight, struct mtr_chunk_header *last)
{
	while (flight->size)
		let_oldest_go(flight);
	hand_losses_to(flight, last);
}
