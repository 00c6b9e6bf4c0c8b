// SPDX-License-Identifier: BSD-2-Clause
/* Recordings. The events of the libibumad interposer become observations. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/table.h"
#include "input/input.h"
#include "input/recorded_kernel.h"
#include "input/rmpp.h"
#include "trace/salvage.h"

/* No event takes this long from the kernel to its record. */
constexpr int64_t RELAY_DELAY_NS = 2 * NS_PER_S;

/* clang-format off */
#define FIELDS(X) \
	X(handle) X(port_guid) X(device) X(port_lid) X(port) X(agent) X(error) X(length) \
	X(timeout_ms) X(retries) X(qpn) X(qkey) X(lid) X(pkey_index) X(sl) X(grh_present) X(gid) \
	X(mad) X(mgmt_class) X(link_layer) X(offset) X(data)
/* clang-format on */

enum event {
	EVENT_OTHER,
	EVENT_SEND,
	EVENT_SEND_FAILED,
	EVENT_RECV,
	EVENT_MORE,
	EVENT_OPEN,
	EVENT_CLOSE,
	EVENT_REGISTER,
	EVENT_UNREGISTER,
	EVENT_KERNEL,
};

/* A site's fields, looked up once. Any may be missing. */
struct event_fields {
	enum event event;
#define DECLARE(name) const struct mt_field *name;
	FIELDS(DECLARE)
	struct kernel_site kernel;
};

struct long_mad {
	struct table_entry entry;
	struct observation observation;
	size_t length;
	struct buffer bytes;
};

struct reader {
	const struct observer *observer;
	struct table long_mads; /* by thread */
	size_t reassembly_size;
	bool started;
	int64_t wall_offset;
	int64_t last_loss;
	struct recorded_kernel *kernel; /* if it was recorded */
};

static const struct event_fields *fields_of(const struct record *record)
{
	static const char *const names[] = {
		[EVENT_SEND] = "umad_send",	    [EVENT_SEND_FAILED] = "umad_send_failed",
		[EVENT_RECV] = "umad_recv",	    [EVENT_MORE] = "umad_more",
		[EVENT_OPEN] = "umad_open",	    [EVENT_CLOSE] = "umad_close",
		[EVENT_REGISTER] = "umad_register", [EVENT_UNREGISTER] = "umad_unregister",
	};
	const struct mt_schema *schema = record_schema(record);

	if (record->site->cache)
		return record->site->cache;

	struct event_fields *fields = record->site->cache = must_allocate(1, sizeof(*fields));

	for (enum event event = EVENT_SEND; event < ARRAY_SIZE(names); event++)
		if (!strcmp(schema->name, names[event]))
			fields->event = event;
#define LOOK_UP(name) fields->name = schema_field(schema, #name, strlen(#name));
	FIELDS(LOOK_UP)
	if (kernel_site_look_up(&fields->kernel, schema))
		fields->event = EVENT_KERNEL;
	return fields;
}

static void read_endpoint(const struct record *record, const struct event_fields *fields,
			  struct endpoint *local)
{
	local->handle = record_number(record, fields->handle);
	local->port_guid = record_number(record, fields->port_guid);
	local->pid = record->thread->pid;
	local->lid = (uint16_t)record_number(record, fields->port_lid);
	local->port = (uint8_t)record_number(record, fields->port);
	local->agent = (uint8_t)record_number(record, fields->agent);
	record_copy(record, fields->device, local->device, sizeof(local->device) - 1);
}

static void read_address(const struct record *record, const struct event_fields *fields,
			 struct address *peer)
{
	peer->qpn = (uint32_t)record_number(record, fields->qpn);
	peer->qkey = (uint32_t)record_number(record, fields->qkey);
	peer->lid = (uint16_t)record_number(record, fields->lid);
	peer->pkey_index = (uint16_t)record_number(record, fields->pkey_index);
	peer->sl = (uint8_t)record_number(record, fields->sl);
	peer->has_gid = record_number(record, fields->grh_present);
	if (peer->has_gid)
		record_copy(record, fields->gid, peer->gid, sizeof(peer->gid));
}

static enum observation_kind kind_of_mad(enum event event, int error)
{
	if (event != EVENT_RECV)
		return event == EVENT_SEND ? OBSERVED_SENT : OBSERVED_SEND_FAILED;
	/* Old kernels mark a reply that they had to cut with ENOMEM. */
	if (!error || error == ENOMEM)
		return OBSERVED_RECEIVED;
	return error == ETIMEDOUT ? OBSERVED_TIMED_OUT : OBSERVED_SEND_FAILED;
}

static void take_mad(struct reader *reader, struct observation *seen, uint32_t task)
{
	/* The simulator's MADs never reach the kernel. */
	if (reader->kernel && seen->retries_unseen)
		recorded_kernel_hold(reader->kernel, seen, task);
	else
		observer_take(reader->observer, seen);
}

static void finish_long_mad(struct reader *reader, struct long_mad *mad)
{
	if (mad->bytes.failed)
		fail_out_of_memory();
	mad->observation.mad = (const uint8_t *)mad->bytes.data;
	mad->observation.size = mad->bytes.size;
	take_mad(reader, &mad->observation, (uint32_t)mad->entry.key.first);
	reader->reassembly_size -= sizeof(*mad) + mad->bytes.size;
	buffer_free(&mad->bytes);
	table_remove(&reader->long_mads, mad);
}

static void extend_long_mad(struct reader *reader, struct long_mad *mad, size_t offset,
			    struct mt_bytes piece)
{
	const bool fits =
		offset == mad->bytes.size && (!offset || reader->reassembly_size < REASSEMBLY_MAX);

	if (fits) {
		buffer_add(&mad->bytes, piece.data, piece.size);
		reader->reassembly_size += piece.size;
	}
	if (!fits || mad->bytes.size >= mad->length)
		finish_long_mad(reader, mad);
}

static uint64_t thread_key(const struct record *record)
{
	return (uint64_t)record->thread->pid << 32 | record->thread->tid;
}

static void observe_mad(struct reader *reader, const struct record *record,
			const struct event_fields *fields, struct observation *seen)
{
	const struct mt_bytes mad = record_bytes_if_any(record, fields->mad);
	const size_t length = record_number(record, fields->length);

	if (mad.size < MAD_HEADER_SIZE)
		return;
	seen->kind = kind_of_mad(fields->event, seen->error);
	seen->timeout_ms = (int32_t)record_number(record, fields->timeout_ms);
	seen->retries = (uint32_t)record_number(record, fields->retries);
	/* The kernel retries below libibumad. The simulator ignores the request to. */
	seen->retries_unseen = strncmp(seen->local.device, "ibsim", strlen("ibsim")) != 0;
	seen->mad = mad.data;
	seen->size = MAX(MIN(length, mad.size), MAD_HEADER_SIZE);
	read_address(record, fields, &seen->peer);
	if (length <= mad.size || seen->kind == OBSERVED_SEND_FAILED ||
	    reader->reassembly_size >= REASSEMBLY_MAX) {
		take_mad(reader, seen, record->thread->tid);
		return;
	}

	struct long_mad *whole =
		table_obtain(&reader->long_mads, thread_key(record), 0, sizeof(*whole));

	whole->observation = *seen;
	whole->length = length;
	reader->reassembly_size += sizeof(*whole);
	extend_long_mad(reader, whole, 0, mad);
}

static void observe_setup(const struct reader *reader, const struct record *record,
			  const struct event_fields *fields, struct observation *seen)
{
	const bool closes = fields->event == EVENT_CLOSE || fields->event == EVENT_UNREGISTER;

	if (closes == (seen->error != 0))
		return;
	if (closes)
		seen->kind =
			fields->event == EVENT_CLOSE ? OBSERVED_PORT_CLOSED : OBSERVED_AGENT_CLOSED;
	else
		seen->kind = fields->event == EVENT_OPEN ? OBSERVED_OPEN_FAILED :
							   OBSERVED_REGISTRATION_FAILED;
	seen->mgmt_class = (uint8_t)record_number(record, fields->mgmt_class);
	record_copy(record, fields->link_layer, seen->link_layer, sizeof(seen->link_layer) - 1);
	observer_take(reader->observer, seen);
}

static struct recorded_kernel *kernel_of(struct input *input)
{
	struct reader *reader = input->reader;

	if (!reader->kernel) {
		reader->kernel = must_allocate(1, sizeof(*reader->kernel));
		reader->kernel->kernel.is_complete = true;
		reader->kernel->kernel.steady_offset = reader->wall_offset;
	}
	reader->kernel->kernel.observer = reader->observer;
	reader->kernel->kernel.summary = &input->summary;
	return reader->kernel;
}

static void observe_record(struct input *input, const struct record *record, int64_t steady)
{
	struct reader *reader = input->reader;
	const struct event_fields *fields = fields_of(record);
	struct long_mad *unfinished =
		reader->reassembly_size ? table_find(&reader->long_mads, thread_key(record), 0) :
					  nullptr;

	if (unfinished && fields->event == EVENT_MORE)
		extend_long_mad(reader, unfinished, record_number(record, fields->offset),
				record_bytes_if_any(record, fields->data));
	else if (unfinished)
		finish_long_mad(reader, unfinished);
	if (fields->event == EVENT_KERNEL)
		recorded_kernel_take(kernel_of(input), &fields->kernel, record);
	if (fields->event == EVENT_OTHER || fields->event == EVENT_MORE ||
	    fields->event == EVENT_KERNEL)
		return;

	struct observation seen = {
		.time = record->time,
		.steady = steady,
		.utc_offset = record->utc_offset,
		.error = (int)record_number(record, fields->error),
	};

	read_endpoint(record, fields, &seen.local);
	if (fields->event < EVENT_MORE)
		observe_mad(reader, record, fields, &seen);
	else
		observe_setup(reader, record, fields, &seen);
}

static void observe_loss(struct reader *reader, const struct input *input, int64_t steady)
{
	const int64_t last_loss = recording_summary(input->recording)->last_loss;

	if (last_loss <= reader->last_loss)
		return;
	reader->last_loss = last_loss;
	observer_take(reader->observer,
		      &(struct observation){ .kind = OBSERVED_RECORDS_LOST,
					     .steady = steady,
					     .lost_until = last_loss + reader->wall_offset +
							   reader->observer->clock_offset });
}

static void observe_fabric(const struct reader *reader, const struct input *input, int64_t steady)
{
	size_t size;
	uint8_t *snapshot = recording_take_fabric(input->recording, &size);

	if (snapshot)
		observer_take(reader->observer, &(struct observation){ .kind = OBSERVED_FABRIC,
								       .steady = steady,
								       .snapshot = snapshot,
								       .size = size });
	free(snapshot);
}

static bool step(struct input *input, const struct observer *observer)
{
	struct reader *reader = input->reader = input->reader ?: must_allocate(1, sizeof(*reader));

	reader->observer = observer;
	if (!reader->started)
		observe_fabric(reader, input, 0);

	const struct record *record = recording_next(input->recording);

	if (!record && reader->kernel)
		recorded_kernel_release(kernel_of(input), INT64_MAX);
	if (!record)
		return false;
	if (!reader->started) {
		reader->wall_offset = record->time - record->steady;
		if (recording_note(input->recording, "kernel"))
			kernel_of(input);
	}
	reader->started = true;

	const int64_t steady = record->steady + reader->wall_offset;

	if (reader->kernel)
		recorded_kernel_release(kernel_of(input), steady - RELAY_DELAY_NS);
	observe_fabric(reader, input, steady);
	observe_loss(reader, input, steady);
	if (observer->wants_messages)
		observer_take(observer, &(struct observation){ .kind = OBSERVED_MESSAGE,
							       .time = record->time,
							       .steady = steady,
							       .record = record });
	if (record_schema(record)->channel == MT_CHANNEL_MAD && !observer->wants_only_messages)
		observe_record(input, record, steady);
	return true;
}

static void finish(struct input *input, const struct observer *)
{
	struct reader *reader = input->reader;

	while (reader->long_mads.head)
		finish_long_mad(reader, (struct long_mad *)reader->long_mads.head);
	if (!reader->kernel)
		return;
	recorded_kernel_release(reader->kernel, INT64_MAX);
	kernel_observer_finish(&reader->kernel->kernel,
			       (uint64_t)(recording_summary(input->recording)->last_time -
					  reader->kernel->kernel.wall_offset));
	buffer_free(&reader->kernel->held.bytes);
	free(reader->kernel);
	reader->kernel = nullptr;
}

static size_t read_stream(void *stream, void *to, size_t room)
{
	return stream_read(stream, to, room);
}

static const char *open_recording(struct input *input)
{
	struct stream *stream = input->stream;
	const struct chunk_source piped = {
		.fd = -1, .sequel = -1, .read = read_stream, .context = stream
	};
	const char *problem = nullptr;

	if (stream->archive) {
		input->recording = recording_open(piped, &problem);
	} else {
		lseek(stream->fd, 0, SEEK_SET);
		input->recording = salvage_open(input->path, dup(stream->fd), &problem);
	}
	return problem;
}

static void close_recording(struct input *input)
{
	if (input->recording)
		recording_close(input->recording);
	free(input->reader);
}

const struct input_kind recording_kind = { "recording", "record", open_recording,
					   step,	finish,	  close_recording };
