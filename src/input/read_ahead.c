// SPDX-License-Identifier: BSD-2-Clause
#include "input/read_ahead.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "input/queue.h"

enum {
	BATCHES = 8,
	BATCH_SIZE = 128 * KIB,
	PREFETCH_AHEAD = 2 * KIB,
	CACHE_LINE = 64,
};

struct batch {
	struct queue queue;
	bool is_last;
} __attribute__((aligned(CACHE_LINE)));

struct read_ahead {
	struct batch batches[BATCHES];
	struct batch *filling;
	struct input *input;
	struct observer observer;
	sem_t empty, full;
	_Atomic bool is_stopped;
};

static void add_to_batch(void *context, const struct observation *seen)
{
	queue_add(&((struct read_ahead *)context)->filling->queue, seen);
}

static void *fill_batches(void *context)
{
	struct read_ahead *ahead = context;
	const struct input_kind *kind = ahead->input->kind;
	bool more = true;

	for (size_t turn = 0; more; turn++) {
		TEMP_FAILURE_RETRY(sem_wait(&ahead->empty));
		ahead->filling = &ahead->batches[turn % BATCHES];
		while (more && ahead->filling->queue.bytes.size < BATCH_SIZE)
			more = kind->step(ahead->input, &ahead->observer);
		more &= !ahead->is_stopped;
		if (!more)
			kind->finish(ahead->input, &ahead->observer);
		ahead->filling->is_last = !more;
		sem_post(&ahead->full);
	}
	return nullptr;
}

static void empty_batch(struct queue *queue, const struct observer *observer)
{
	for (size_t fetched = 0; queue_first(queue);) {
		/* The other core wrote it. */
		for (; fetched < MIN(queue->taken + PREFETCH_AHEAD, queue->bytes.size);
		     fetched += CACHE_LINE)
			__builtin_prefetch(queue->bytes.data + fetched);
		observer->sink(observer->context, queue_take(queue));
	}
}

bool observe_with_read_ahead(struct input *input, const struct observer *observer,
			     const bool *is_stopped)
{
	struct read_ahead ahead = { .input = input, .observer = *observer };
	pthread_t thread;

	ahead.observer.sink = add_to_batch;
	ahead.observer.context = &ahead;
	sem_init(&ahead.empty, 0, BATCHES);
	sem_init(&ahead.full, 0, 0);
	if (pthread_create(&thread, nullptr, fill_batches, &ahead))
		return false;
	for (size_t turn = 0, more = true; more; turn++) {
		struct batch *batch = &ahead.batches[turn % BATCHES];

		TEMP_FAILURE_RETRY(sem_wait(&ahead.full));
		empty_batch(&batch->queue, observer);
		if (*is_stopped)
			ahead.is_stopped = true;
		more = !batch->is_last;
		sem_post(&ahead.empty);
	}
	pthread_join(thread, nullptr);
	for (size_t i = 0; i < BATCHES; i++)
		buffer_free(&ahead.batches[i].queue.bytes);
	return true;
}
