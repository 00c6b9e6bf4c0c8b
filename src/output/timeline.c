// SPDX-License-Identifier: BSD-2-Clause
#include "output/timeline.h"

#include <inttypes.h>

#include "base/digits.h"
#include "input/log_entries.h"
#include "mad/names.h"
#include "output/json.h"
#include "output/transaction_view.h"
#include "store/render.h"

/* Hosts have the same PIDs, so processes and threads get numbers of our own. */
struct track {
	struct table_entry entry;
	uint64_t number;
	uint64_t depth; /* of a thread's open scopes */
};

static void begin_event(const struct timeline *timeline, const char *phase, uint64_t process)
{
	buffer_add_text(timeline->out, ",\n{");
	json_string(timeline->out, "ph", phase);
	json_unsigned(timeline->out, "pid", process);
}

static void add_timestamp(const struct timeline *timeline, int64_t time)
{
	const uint64_t ns = (uint64_t)MAX(time - timeline->origin, 0);
	char fraction[8] = ".";

	json_unsigned(timeline->out, "ts", ns / NS_PER_US);
	buffer_add(timeline->out, fraction,
		   (size_t)(put_decimal(fraction + 1, ns % NS_PER_US, 3) - fraction));
}

static struct track *track_of(struct timeline *timeline, struct table *table, uint64_t owner,
			      uint64_t id)
{
	struct track *track = table_obtain(table, owner, id, sizeof(*track));

	if (!track->number)
		track->number = table_count(&timeline->processes) + table_count(&timeline->threads);
	return track;
}

static void name_track(struct timeline *timeline, uint64_t process, uint64_t thread,
		       const char *text, uint64_t number)
{
	struct buffer *out = timeline->out;

	begin_event(timeline, "M", process);
	json_unsigned(out, "tid", thread);
	json_string(out, "name", thread ? "thread_name" : "process_name");
	json_open(out, "args", '{');

	const size_t start = json_begin_string(out, "name");

	buffer_add_text(out, text);
	if (number)
		buffer_printf(out, " %" PRIu64, number);
	json_end_string(out, start);
	buffer_add_text(out, "}}");
}

static uint64_t process_of(struct timeline *timeline, uint16_t file, uint32_t pid)
{
	const bool is_new = !table_find(&timeline->processes, file, pid);
	const uint64_t number = track_of(timeline, &timeline->processes, file, pid)->number;

	if (is_new)
		name_track(timeline, number, 0, timeline->inputs->files[file].path, pid);
	return number;
}

static struct track *thread_of(struct timeline *timeline, uint64_t process, uint32_t id)
{
	const bool is_new = !table_find(&timeline->threads, process, id);
	struct track *thread = track_of(timeline, &timeline->threads, process, id);

	if (is_new)
		name_track(timeline, process, thread->number, "thread", id);
	return thread;
}

void timeline_begin(struct timeline *timeline, struct buffer *out, const struct inputs *inputs)
{
	int32_t utc_offset;

	*timeline = (struct timeline){ out, .inputs = inputs,
				       .origin = inputs_start(inputs, &utc_offset) };
	buffer_add_text(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{");
	buffer_add_text(out,
			"\"ph\":\"i\",\"s\":\"g\",\"pid\":0,\"tid\":0,\"ts\":0,\"name\":\"start\"");
	json_open(out, "args", '{');
	json_time(out, "time", timeline->origin);
	buffer_add_text(out, "}}");
}

static void add_edge(struct timeline *timeline, const struct transaction *transaction,
		     const char *phase, int64_t time)
{
	const uint16_t family = transaction_family(transaction);
	const uint8_t *mad = transaction_mad(transaction);
	struct buffer *out = timeline->out;
	struct spare_name spare;

	begin_event(timeline, phase,
		    process_of(timeline, transaction->local.file, transaction->local.pid));
	add_timestamp(timeline, time);
	json_string(out, "cat", "mad");
	json_open(out, "id2", '{');
	json_identifier(out, "local", timeline->transactions);
	json_close(out, '}');

	const size_t start = json_begin_string(out, "name");

	buffer_add_text(out, mad_class_name(family, &spare));
	buffer_add_char(out, ' ');
	buffer_add_text(out, mad_attribute_name(family, mad_attribute(mad), &spare));
	if (transaction->outcome != OUTCOME_ANSWERED)
		buffer_printf(out, " (%s)", outcome_name(transaction->outcome));
	json_end_string(out, start);
}

void timeline_add_transaction(struct timeline *timeline, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	struct buffer *out = timeline->out;

	timeline->transactions++;
	add_edge(timeline, transaction, "b", transaction->time);
	json_key(out, "args");
	add_transaction_json(out, placed, false);
	out->data[out->size - 1] = '}';
	add_edge(timeline, transaction, "e", transaction->time + transaction->duration_ns);
	json_close(out, '}');
}

/* Whichever kind of file it is from. */
struct message {
	uint32_t pid, thread;
	uint32_t level;
	const char *function; /* of a scope of the library's; else empty */
	const char *text;
};

static struct message message_of(struct timeline *timeline, const struct observation *seen)
{
	const struct record *record = seen->record;

	if (!record)
		return (struct message){ 0, seen->entry->thread, seen->entry->level, "",
					 seen->entry->text };

	const struct mt_schema *schema = record_schema(record);

	timeline->text.size = 0;
	if (schema->level & (MT_LEVEL_FUNC | MT_LEVEL_ERROR | MT_LEVEL_INFO | MT_LEVEL_SYS))
		render_record(record, &timeline->text);
	return (struct message){ record->thread->pid, record->thread->tid, schema->level,
				 schema->channel == MT_CHANNEL_PROGRAM ? schema->function : "",
				 buffer_text(&timeline->text) };
}

/* OpenSM's scopes are "function: [" and "function: ]". Returns the event's phase, or null. */
static const char *phase_of(struct message *message, size_t *size)
{
	const char *text = message->text;
	const size_t colon = strcspn(text, ":");

	*size = strcspn(text, "\n");
	if (message->level != MT_LEVEL_FUNC)
		return message->level & (MT_LEVEL_ERROR | MT_LEVEL_INFO | MT_LEVEL_SYS) ? "i" :
											  nullptr;
	if (*message->function) {
		*size = strlen(message->text = message->function);
		return strcmp(text, "enter") ? "E" : "B";
	}
	*size = colon;
	return !strncmp(text + colon, ": [", 3) ? "B" :
	       !strncmp(text + colon, ": ]", 3) ? "E" :
						  nullptr;
}

void timeline_add_message(struct timeline *timeline, const struct observation *seen)
{
	struct message message = message_of(timeline, seen);
	struct buffer *out = timeline->out;
	size_t size;
	const char *phase = phase_of(&message, &size);

	if (!phase)
		return;

	const uint64_t process = process_of(timeline, seen->local.file, message.pid);
	struct track *thread = thread_of(timeline, process, message.thread);

	/* The input may begin inside a scope. */
	if (*phase == 'E' && !thread->depth)
		return;
	thread->depth += (*phase == 'B') - (*phase == 'E');
	begin_event(timeline, phase, process);
	json_unsigned(out, "tid", thread->number);
	add_timestamp(timeline, seen->time);

	const size_t start = json_begin_string(out, "name");

	buffer_add(out, message.text, size);
	json_end_string(out, start);
	json_close(out, '}');
}

void timeline_end(struct timeline *timeline)
{
	buffer_add_text(timeline->out, "\n]}\n");
	buffer_free(&timeline->text);
	table_clear(&timeline->processes);
	table_clear(&timeline->threads);
}
