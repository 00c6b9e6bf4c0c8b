// SPDX-License-Identifier: BSD-2-Clause
/* OpenSM's text logs, and the error lines of the diagnostic tools. */
#include <stdlib.h>

#include "base/fail.h"
#include "input/log_reader.h"
#include "mad/keys.h"
#include "mad/text_keys.h"

enum {
	TELLING_LEVELS = MT_LEVEL_ERROR | MT_LEVEL_INFO | MT_LEVEL_SYS | MT_LEVEL_FRAMES,
	ALL_LEVELS = 0xff,
};

/* The entries of one failure follow each other within this. */
constexpr int64_t FAILURE_SPAN_NS = 1 * NS_PER_S;

struct observation log_observation(const struct log_reader *reader, enum observation_kind kind)
{
	const struct log_entry *entry = reader->entry;

	return (struct observation){
		.kind = kind,
		.time = entry->time,
		.steady = entry->time,
		.utc_offset = entry->utc_offset,
		.lacks = entry->is_from_tool ? LACKS_TIME | LACKS_TID : 0,
		.local = { .handle = (uint64_t)reader->observer->file << 32 | reader->run,
			   .port_guid = entry->is_from_tool ? 0 : reader->port_guid,
			   .pid = entry->is_from_tool ? entry->thread : 0,
			   .vantage = VANTAGE_LOG },
	};
}

void log_observe(struct log_reader *reader, struct observation *seen)
{
	observer_take(reader->observer, seen);
}

void rebuilt_begin(struct rebuilt *rebuilt, const struct log_reader *reader,
		   enum observation_kind kind, uint8_t class, uint8_t method)
{
	*rebuilt = (struct rebuilt){
		.seen = log_observation(reader, kind),
		.mad = { MAD_BASE_VERSION_IB, class, class == CLASS_SA ? 2 : 1, method },
	};
	rebuilt->seen.lacks |= LACKS_DATA;
	rebuilt->seen.size = MAD_HEADER_SIZE;
}

void rebuilt_set_route(struct rebuilt *rebuilt, const char *route)
{
	uint8_t ports[SMP_HOPS_MAX + 1];
	const size_t count = route_at(route, ports);

	/* Old versions print zeros here, and the route in the dump below. */
	if (!count || (count > 1 && !ports[1]))
		return;
	rebuilt->mad[1] = CLASS_SMP_DIRECTED;
	rebuilt->mad[7] = (uint8_t)(count - 1);
	memset(rebuilt->mad + SMP_DR_SLID, 0xff, 4);
	memcpy(rebuilt->mad + SMP_INITIAL_PATH, ports, count);
	rebuilt->seen.size = MAD_SIZE;
}

void rebuilt_observe(struct rebuilt *rebuilt, struct log_reader *reader)
{
	rebuilt->seen.mad = rebuilt->mad;
	if (reader->observer->secret)
		mask_mad_keys(reader->observer->secret, rebuilt->mad, rebuilt->seen.size);
	reader->entries.summary->mads++;
	log_observe(reader, &rebuilt->seen);
}

void log_end_failure(struct log_reader *reader)
{
	struct rebuilt *failure = &reader->failure;

	if (!reader->has_failure)
		return;
	if (failure->seen.lacks & LACKS_TID)
		failure->seen.lacks |= LACKS_CONTEXT;
	if (failure->seen.lacks & LACKS_TID || !reader->dumps_smps || !mad_is_smp(failure->mad))
		failure->seen.lacks |= LACKS_SUCCESSES;
	rebuilt_observe(failure, reader);
	reader->has_failure = false;
}

struct rebuilt *log_begin_failure(struct log_reader *reader, enum observation_kind kind,
				  uint8_t class, uint8_t method)
{
	log_end_failure(reader);
	rebuilt_begin(&reader->failure, reader, kind, class, method);
	reader->failure_thread = reader->entry->thread;
	reader->has_failure = true;
	return &reader->failure;
}

static bool observe_entry(struct log_reader *reader)
{
	const struct log_entry *entry = reader->entry;

	if (reader->has_failure && entry->time - reader->failure.seen.time > FAILURE_SPAN_NS)
		log_end_failure(reader);
	if (entry_is_a_dump(entry))
		return observe_dump(reader);
	if (entry->level == MT_LEVEL_FRAMES || !(entry->level & TELLING_LEVELS))
		return true;
	return (entry->is_from_tool ? observe_tool_message : observe_opensm_message)(
		reader, phrase_of(entry->text, entry->size, &reader->lower));
}

static void observe_message(struct log_reader *reader)
{
	struct observation seen = log_observation(reader, OBSERVED_MESSAGE);

	if (reader->observer->secret && entry_is_a_dump(reader->entry))
		mask_dump_data(reader->observer->secret, reader->entry);
	if (reader->observer->secret)
		mask_text_keys(reader->observer->secret, reader->entry->text, reader->entry->size);
	seen.record = nullptr;
	seen.entry = reader->entry;
	log_observe(reader, &seen);
}

static bool step(struct input *input, const struct observer *observer)
{
	struct log_reader *reader = input->reader;

	reader->observer = observer;
	if (!reader->entry_is_unused)
		reader->entry = log_entries_next(
			&reader->entries, observer->wants_messages ? ALL_LEVELS : TELLING_LEVELS);
	reader->entry_is_unused = false;
	if (!reader->entry)
		return false;
	if (!observer->wants_only_messages && !observe_entry(reader))
		flaws_add(&input->summary.malformed, reader->entry->line);
	if (observer->wants_messages)
		observe_message(reader);
	input->summary.has_successes = reader->dumps_smps;
	return true;
}

static const char *open_log(struct input *input)
{
	struct log_reader *reader = input->reader = must_allocate(1, sizeof(*reader));

	log_entries_start(&reader->entries, input->stream, &input->summary);
	reader->entry = log_entries_next(&reader->entries, ALL_LEVELS);
	reader->entry_is_unused = true;
	return nullptr;
}

static void finish(struct input *input, const struct observer *)
{
	log_end_failure(input->reader);
}

static void close_log(struct input *input)
{
	struct log_reader *reader = input->reader;

	log_entries_release(&reader->entries);
	buffer_free(&reader->lower);
	free(reader);
}

const struct input_kind text_log_kind = { "log", "line", open_log, step, finish, close_log };
