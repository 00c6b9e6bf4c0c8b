// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/clocks.h"

#include <stdlib.h>

#include "analysis/engine.h"
#include "analysis/sighting.h"
#include "base/fail.h"
#include "base/hash.h"
#include "input/merge.h"

enum {
	REMEMBERED_MAX = 131072,
	SAMPLES_MAX = 127,
};

/* Of an exchange that one of the two has not seen both ends of. */
constexpr int64_t COARSE_ERROR_NS = 5 * NS_PER_S;
constexpr int64_t ZONE_STEP_NS = 900 * NS_PER_S;

struct remembered {
	struct table_entry entry;
	struct sighting sighting;
	int64_t middle;
	int64_t latency;
};

struct sample {
	int64_t offset; /* what the second file's times need, to be the first's */
	int64_t error;
};

/* Keyed by the two files. */
struct pair {
	struct table_entry entry;
	uint64_t shared;
	size_t count;
	struct sample samples[SAMPLES_MAX];
};

struct alignment {
	struct table remembered, pairs;
	uint16_t file;
	size_t quota, used;
	uint64_t thinning; /* only exchanges whose hash has none of these bits are remembered */
};

static void add_sample(struct alignment *alignment, uint16_t first, struct sample sample)
{
	struct pair *pair = table_obtain(&alignment->pairs, first, alignment->file, sizeof(*pair));
	const bool is_coarse = sample.error >= COARSE_ERROR_NS;

	pair->shared++;
	if (pair->count && is_coarse != (pair->samples->error >= COARSE_ERROR_NS)) {
		if (is_coarse)
			return;
		pair->count = 0;
	}
	if (pair->count < SAMPLES_MAX)
		pair->samples[pair->count++] = sample;
}

/* Each end's time halfway through the exchange is the same moment, give or take the flight. */
static void compare(struct alignment *alignment, const struct remembered *first,
		    const struct remembered *second)
{
	struct sample sample = { first->middle - second->middle,
				 MIN(first->latency, second->latency) == NO_LATENCY ?
					 COARSE_ERROR_NS :
					 llabs(first->latency - second->latency) / 2 };

	if (!sightings_agree(&first->sighting, &second->sighting))
		return;
	if (sightings_share_a_host(&first->sighting, &second->sighting)) {
		/* One clock, but a log's zone is not known. Anything else is another run. */
		const int64_t shifted = llabs(sample.offset) + COARSE_ERROR_NS;

		if (shifted % ZONE_STEP_NS > 2 * COARSE_ERROR_NS)
			return;
		sample = (struct sample){
			(shifted - shifted % ZONE_STEP_NS) * (sample.offset < 0 ? -1 : 1), 0
		};
	}
	add_sample(alignment, first->sighting.file, sample);
}

static bool is_thinned_out(const struct alignment *alignment, struct table_key key)
{
	return hash_pair(key.first, key.second) >> 32 & alignment->thinning;
}

static void thin_out(struct alignment *alignment)
{
	alignment->thinning = alignment->thinning << 1 | 1;
	for (struct remembered *each = (struct remembered *)alignment->remembered.head, *next; each;
	     each = next) {
		next = (struct remembered *)each->entry.next;
		if (each->sighting.file == alignment->file &&
		    is_thinned_out(alignment, each->entry.key)) {
			table_remove(&alignment->remembered, each);
			alignment->used--;
		}
	}
}

static void take(void *context, const struct transaction *transaction)
{
	struct alignment *alignment = context;
	struct remembered seen = { .middle = transaction->time + transaction->latency_ns / 2,
				   .latency = transaction->retries ? NO_LATENCY :
								     transaction->latency_ns };

	/* Traps may all have one TID. */
	if (!sighting_of(transaction, &seen.sighting) ||
	    mad_method(transaction_mad(transaction)) == METHOD_TRAP)
		return;
	seen.sighting.file = alignment->file;

	const struct table_key key = seen.sighting.key;
	struct remembered *known = table_find(&alignment->remembered, key.first, key.second);

	if (known)
		compare(alignment, known, &seen);
	if (known || !alignment->quota || is_thinned_out(alignment, key))
		return;
	known = table_obtain(&alignment->remembered, key.first, key.second, sizeof(*known));
	seen.entry = known->entry;
	*known = seen;
	if (++alignment->used > alignment->quota)
		thin_out(alignment);
}

static void observe(void *engine, const struct observation *seen)
{
	engine_observe(engine, seen);
}

static bool read_file(struct alignment *alignment, const struct input *input)
{
	struct engine engine;
	struct inputs alone;

	if (!inputs_reopen(&alone, input, 1))
		return false;
	alignment->used = alignment->thinning = 0;
	engine_start(&engine, take, alignment);
	observe_inputs(&alone, OBSERVE_MADS, INT64_MAX, observe, &engine);
	engine_finish(&engine);
	inputs_close(&alone);
	return true;
}

static int compare_samples(const void *a, const void *b)
{
	return COMPARE(((const struct sample *)a)->offset, ((const struct sample *)b)->offset);
}

/* An offset that is within its own error is none. */
static int64_t offset_of(struct pair *pair)
{
	qsort(pair->samples, pair->count, sizeof(*pair->samples), compare_samples);

	const struct sample median = pair->samples[pair->count / 2];

	return llabs(median.offset) > median.error ? median.offset : 0;
}

static void spread_from(struct inputs *inputs, const struct table *pairs, bool *is_set, size_t from)
{
	is_set[from] = true;
	TABLE_FOREACH(struct pair, pair, pairs) {
		const struct table_key key = pair->entry.key;
		const size_t to = key.first == from  ? key.second :
				  key.second == from ? key.first :
						       from;

		if (is_set[to])
			continue;
		inputs->files[to].clock_offset = inputs->files[from].clock_offset +
						 offset_of(pair) * (key.first == from ? 1 : -1);
		inputs->files[to].shared_exchanges = pair->shared;
		spread_from(inputs, pairs, is_set, to);
	}
}

static int compare_sizes(const void *a, const void *b)
{
	const struct input *first = *(const struct input *const *)a,
			   *second = *(const struct input *const *)b;

	return COMPARE(first->stream->file_size, second->stream->file_size) ?:
									      COMPARE(first, second);
}

/* The small files come first, so that they are remembered whole and the largest need not be. */
static bool read_files(struct alignment *alignment, const struct inputs *inputs)
{
	const struct input **order = must_allocate(inputs->count, sizeof(struct input *));
	size_t count = 0, done = 0;

	FOREACH_INPUT(input, inputs)
		if (input_can_be_reread(input))
			order[count++] = input;
	qsort(order, count, sizeof(struct input *), compare_sizes);
	for (count = count > 1 ? count : 0; done < count; done++) {
		alignment->file = (uint16_t)(order[done] - inputs->files);
		alignment->quota = done + 1 < count ? REMEMBERED_MAX / (count - 1) : 0;
		if (!read_file(alignment, order[done]))
			break;
	}
	free(order);
	return done == count;
}

static bool are_one_recording(const struct inputs *inputs)
{
	FOREACH_INPUT(input, inputs)
		if (!inputs_are_rotations(inputs->files, input))
			return false;
	return true;
}

bool align_clocks(struct inputs *inputs)
{
	if (are_one_recording(inputs))
		return true;

	struct alignment alignment = {};
	const bool readable = read_files(&alignment, inputs);
	bool *is_set = must_allocate(inputs->count, sizeof(*is_set));

	for (size_t i = 0; i < inputs->count; i++)
		if (!is_set[i])
			spread_from(inputs, &alignment.pairs, is_set, i);
	free(is_set);
	table_clear(&alignment.remembered);
	table_clear(&alignment.pairs);
	return readable;
}
