// SPDX-License-Identifier: BSD-2-Clause
#include "trace/slice.h"

struct walk {
	uint32_t position;
	int64_t age; /* of the last record passed, in ticks */
};

/* Passes records until it has gone `size` bytes, or the next is younger than `least_age`. */
static struct walk walk_ring(struct drain *drain, uint32_t index, size_t size, int64_t least_age)
{
	const struct ring_reader *reader = &drain->rings[index];
	const uint8_t *bytes = ring_bytes(drain->session, index);
	const uint32_t capacity = ring_size(index), pending = reader->head - reader->tail;
	struct walk walk = { reader->tail, INT64_MAX };

	while (walk.position - reader->tail < MIN(size, pending)) {
		const uint32_t offset = walk.position % capacity;
		const uint32_t room = MIN(reader->head - walk.position, capacity - offset);
		const volatile struct staged_record *record =
			(const struct staged_record *)(bytes + offset);
		const size_t stride = sizeof(*record) + ALIGN8((size_t)record->size);

		/* What is malformed is for the taker to count. */
		if (record->site == SITE_WRAP || stride > room || pending > capacity) {
			walk.position = pending > capacity ? reader->head : walk.position + room;
			continue;
		}
		/* The rings' own records have no time. */
		if (record->ticks) {
			const int64_t age = (int64_t)(drain->scale.now.ticks - record->ticks);

			if (age < least_age)
				break;
			walk.age = age;
		}
		walk.position += (uint32_t)stride;
	}
	return walk;
}

bool slice_rings(struct drain *drain, size_t size)
{
	uint32_t busy = 0, leader = RING_COUNT, leader_end = 0;
	int64_t horizon = INT64_MIN;

	for (uint32_t i = 0; i < drain->ring_count; i++)
		busy += drain->rings[i].head != drain->rings[i].tail;
	/* The ring whose share ends earliest sets the time. */
	for (uint32_t i = 0; i < drain->ring_count && busy > 1 && size; i++) {
		const struct walk share = walk_ring(drain, i, MAX(size / busy, 1), INT64_MIN);

		if (share.position != drain->rings[i].head && share.age >= horizon) {
			horizon = share.age;
			leader = i;
			leader_end = share.position;
		}
	}
	for (uint32_t i = 0; i < drain->ring_count; i++) {
		struct ring_reader *reader = &drain->rings[i];

		if (leader == RING_COUNT)
			reader->slice_end = reader->head;
		else
			reader->slice_end = i == leader ?
						    leader_end :
						    walk_ring(drain, i, SIZE_MAX, horizon).position;
	}
	return busy;
}
