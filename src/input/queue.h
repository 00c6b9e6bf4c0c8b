/* SPDX-License-Identifier: BSD-2-Clause */
/* Observations that wait their turn, each followed by a copy of its bytes. */
#ifndef INPUT_QUEUE_H
#define INPUT_QUEUE_H

#include "base/buffer.h"
#include "base/fail.h"
#include "input/observation.h"

struct queue {
	struct buffer bytes;
	size_t taken;
};

static inline void queue_add(struct queue *queue, const struct observation *seen)
{
	const size_t size = sizeof(*seen) + ALIGN8(seen->size);
	struct observation *copy = (struct observation *)buffer_room(&queue->bytes, size);

	if (!copy)
		fail_out_of_memory();
	*copy = *seen;
	if (seen->size)
		memcpy(copy + 1, seen->mad ?: seen->snapshot, seen->size);
	queue->bytes.size += size;
}

/* null if there is none. The queue is then ready to be filled again. */
static inline struct observation *queue_first(struct queue *queue)
{
	if (queue->taken < queue->bytes.size)
		return (struct observation *)(queue->bytes.data + queue->taken);
	queue->taken = queue->bytes.size = 0;
	return nullptr;
}

/* For a queue that may never be empty. */
static inline void queue_compact(struct queue *queue)
{
	if (queue->taken <= queue->bytes.size / 2)
		return;
	memmove(queue->bytes.data, queue->bytes.data + queue->taken,
		queue->bytes.size -= queue->taken);
	queue->taken = 0;
}

/* There must be one. It is good until the queue is next added to. */
static inline const struct observation *queue_take(struct queue *queue)
{
	struct observation *first = (struct observation *)(queue->bytes.data + queue->taken);

	if (first->size)
		*(first->mad ? &first->mad : &first->snapshot) = (const uint8_t *)(first + 1);
	queue->taken += sizeof(*first) + ALIGN8(first->size);
	return first;
}

#endif
