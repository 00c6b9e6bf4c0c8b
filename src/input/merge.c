// SPDX-License-Identifier: BSD-2-Clause
#include "input/merge.h"

#include <stdlib.h>
#include <sys/random.h>

#include "base/clock.h"
#include "input/queue.h"
#include "input/read_ahead.h"

enum {
	/* A smaller file is read before a thread has started. */
	READ_AHEAD_LEAST = 256 * KIB
};

/* A record may wait this long for its chunk. */
constexpr int64_t WRITE_DELAY_NS = 1200 * NS_PER_MS;

/* Half of the time after which the engine gives a request up. */
constexpr int64_t LAG_MOST_NS = 30 * NS_PER_S;

/* One input, with the observations of its last step. */
struct lane {
	struct input *input;
	struct observer observer;
	struct queue queue;
	bool finished;
	int64_t shift; /* of its steady times */
};

struct merge {
	struct inputs *inputs;
	struct lane *lanes;
	observation_sink *sink;
	void *context;
	int64_t latest;
	int64_t last_lull; /* while watching; zero before the first */
};

static void enqueue(void *lane, const struct observation *seen)
{
	queue_add(&((struct lane *)lane)->queue, seen);
}

static bool step(struct lane *lane, bool following)
{
	const struct input_kind *kind = lane->input->kind;

	if (lane->finished || input_is_awaited(lane->input))
		return false;
	if (kind->step(lane->input, &lane->observer))
		return true;
	if (following && lane->input->recording)
		return false;
	kind->finish(lane->input, &lane->observer);
	return lane->finished = true;
}

static struct observation *first_of(struct lane *lane, bool following)
{
	while (!queue_first(&lane->queue) && step(lane, following))
		;
	return queue_first(&lane->queue);
}

/*
 * A watched file's clock may be far behind the others', or behind that of the file that it has
 * replaced. Its requests would all seem overdue, so its steady time is brought forward.
 */
static void keep_up(const struct merge *merge, struct lane *lane, struct observation *seen)
{
	if (merge->last_lull && seen->mad &&
	    seen->steady + lane->shift < merge->last_lull - LAG_MOST_NS)
		lane->shift = merge->last_lull - seen->steady;
	seen->steady += lane->shift;
	if (seen->kind == OBSERVED_RECORDS_LOST)
		seen->lost_until += lane->shift;
}

static bool pass_on_earliest(struct merge *merge)
{
	struct observation *earliest = nullptr;
	struct lane *from = nullptr;

	for (struct lane *lane = merge->lanes; lane < merge->lanes + merge->inputs->count; lane++) {
		struct observation *first = first_of(lane, merge->inputs->following);

		if (first &&
		    (!earliest || first->steady + lane->shift < earliest->steady + from->shift)) {
			earliest = first;
			from = lane;
		}
	}
	if (!earliest)
		return false;
	keep_up(merge, from, earliest);
	merge->latest = MAX(merge->latest, earliest->steady);
	merge->sink(merge->context, queue_take(&from->queue));
	return true;
}

static void tell_of_lull(struct merge *merge, int64_t length)
{
	const struct observation lull = { .kind = OBSERVED_LULL, .steady = merge->latest + length };

	if (merge->inputs->pause && merge->latest)
		merge->last_lull = MAX(merge->last_lull, lull.steady);
	merge->sink(merge->context, &lull);
}

static void merge_lanes(struct merge *merge)
{
	int64_t latest_read_at = 0;

	do {
		const int64_t before = merge->latest, now = clock_ns(CLOCK_MONOTONIC);

		while (!merge->inputs->is_stopped && pass_on_earliest(merge))
			;
		latest_read_at = merge->latest == before ? latest_read_at : now;
		if (merge->inputs->following)
			tell_of_lull(merge, MAX(now - latest_read_at - WRITE_DELAY_NS, 0));
	} while (!merge->inputs->is_stopped && inputs_wait(merge->inputs));
}

/* A pipe's observations must not wait for a batch to fill. */
static void read_alone(struct lane *lane, const bool *is_stopped)
{
	const struct input *input = lane->input;

	if (!input->recording && !lane->observer.wants_messages && input_can_be_reread(input) &&
	    input->stream->file_size >= READ_AHEAD_LEAST &&
	    observe_with_read_ahead(lane->input, &lane->observer, is_stopped))
		return;
	while (!*is_stopped && step(lane, false))
		;
	if (!lane->finished)
		input->kind->finish(lane->input, &lane->observer);
}

static void select_records(struct inputs *inputs, unsigned what, int64_t until)
{
	struct recording_query query = RECORDING_EVERYTHING;

	query.channels = what & OBSERVE_MESSAGES ? ALL_CHANNELS : what ? 1U << MT_CHANNEL_MAD : 0;
	query.until = MIN(until, INT64_MAX - EXCHANGE_MAX_NS) + EXCHANGE_MAX_NS;
	FOREACH_INPUT(input, inputs)
		query.until = input->clock_offset ? INT64_MAX : query.until;
	inputs_select(inputs, &query);
}

static void make_secret(uint32_t secret[4])
{
	if (getrandom(secret, 4 * sizeof(*secret), 0) < 0) {
		complain("cannot mask keys: the system gives no random numbers");
		exit(EXIT_FAILURE);
	}
}

void observe_inputs(struct inputs *inputs, unsigned what, int64_t until, observation_sink *sink,
		    void *context)
{
	struct merge merge = { inputs, must_allocate(inputs->count, sizeof(struct lane)),
			       sink,   context,
			       0,      0 };
	const bool is_alone = inputs->count == 1 && !inputs->following;
	uint32_t secret[4];

	if (!inputs->leaves_keys)
		make_secret(secret);
	select_records(inputs, what, until);
	for (size_t i = 0; i < inputs->count; i++) {
		merge.lanes[i].input = &inputs->files[i];
		merge.lanes[i].observer = (struct observer){
			.sink = is_alone ? sink : enqueue,
			.context = is_alone ? context : &merge.lanes[i],
			.file = (uint16_t)i,
			.wants_messages = what & OBSERVE_MESSAGES,
			.wants_only_messages = what == OBSERVE_MESSAGES,
			.clock_offset = inputs->files[i].clock_offset,
			.secret = inputs->leaves_keys ? nullptr : secret,
		};
	}
	if (is_alone)
		read_alone(merge.lanes, &inputs->is_stopped);
	else
		merge_lanes(&merge);
	for (size_t i = 0; i < inputs->count; i++)
		buffer_free(&merge.lanes[i].queue.bytes);
	free(merge.lanes);
}
