// SPDX-License-Identifier: BSD-2-Clause
#include "input/umad_records.h"

#include <errno.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/fail.h"
#include "base/table.h"
#include "mad/mad.h"

enum {
	/* Of all the long MADs that are being put together. The rest of one is then left off. */
	REASSEMBLY_MAX = 32 * MIB
};

/* Long enough for any request that began before the end of a period to finish. */
#define READ_ON_NS (120 * NS_PER_S)

/* A record may wait this long for its chunk. */
#define WRITE_DELAY_NS (1200 * NS_PER_MS)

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
};

/* A site's fields, looked up once. Any may be missing. */
struct event_fields {
	enum event event;
#define DECLARE(name) const struct mt_field *name;
	FIELDS(DECLARE)
};

struct long_mad {
	struct table_entry entry;
	struct observation observation;
	size_t length;
	struct buffer bytes;
};

struct file_state {
	bool started;
	int64_t wall_offset;
	int64_t last_loss;
};

struct observer {
	observation_sink *sink;
	void *context;
	struct table long_mads; /* by file and thread */
	size_t reassembly_size;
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
	return fields;
}

static inline uint64_t number(const struct record *record, const struct mt_field *field)
{
	return field && field_is_number(field) ? record_integer(record, field) : 0;
}

static struct mt_bytes bytes(const struct record *record, const struct mt_field *field)
{
	return field ? record_bytes(record, field) : (struct mt_bytes){ "", 0 };
}

/* Into zeroed memory. */
static void copy(void *to, size_t room, struct mt_bytes from)
{
	memcpy(to, from.data, MIN(room, from.size));
}

static void read_endpoint(const struct record *record, const struct event_fields *fields,
			  struct endpoint *local)
{
	local->handle = number(record, fields->handle);
	local->port_guid = number(record, fields->port_guid);
	local->pid = record->thread->pid;
	local->lid = (uint16_t)number(record, fields->port_lid);
	local->port = (uint8_t)number(record, fields->port);
	local->agent = (uint8_t)number(record, fields->agent);
	copy(local->device, sizeof(local->device) - 1, bytes(record, fields->device));
}

static void read_address(const struct record *record, const struct event_fields *fields,
			 struct address *peer)
{
	peer->qpn = (uint32_t)number(record, fields->qpn);
	peer->qkey = (uint32_t)number(record, fields->qkey);
	peer->lid = (uint16_t)number(record, fields->lid);
	peer->pkey_index = (uint16_t)number(record, fields->pkey_index);
	peer->sl = (uint8_t)number(record, fields->sl);
	peer->has_gid = number(record, fields->grh_present);
	if (peer->has_gid)
		copy(peer->gid, sizeof(peer->gid), bytes(record, fields->gid));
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

static void finish_long_mad(struct observer *observer, struct long_mad *mad)
{
	if (mad->bytes.failed)
		fail_out_of_memory();
	mad->observation.mad = (const uint8_t *)mad->bytes.data;
	mad->observation.size = mad->bytes.size;
	observer->sink(observer->context, &mad->observation);
	observer->reassembly_size -= sizeof(*mad) + mad->bytes.size;
	buffer_free(&mad->bytes);
	table_remove(&observer->long_mads, mad);
}

static void extend_long_mad(struct observer *observer, struct long_mad *mad, size_t offset,
			    struct mt_bytes piece)
{
	const bool fits = offset == mad->bytes.size &&
			  (!offset || observer->reassembly_size < REASSEMBLY_MAX);

	if (fits) {
		buffer_add(&mad->bytes, piece.data, piece.size);
		observer->reassembly_size += piece.size;
	}
	if (!fits || mad->bytes.size >= mad->length)
		finish_long_mad(observer, mad);
}

static uint64_t thread_key(const struct record *record)
{
	return (uint64_t)record->thread->pid << 32 | record->thread->tid;
}

static void observe_mad(struct observer *observer, const struct record *record,
			const struct event_fields *fields, size_t file, struct observation *seen)
{
	const struct mt_bytes mad = bytes(record, fields->mad);
	const size_t length = number(record, fields->length);

	if (mad.size < MAD_HEADER_SIZE)
		return;
	seen->kind = kind_of_mad(fields->event, seen->error);
	seen->timeout_ms = (int32_t)number(record, fields->timeout_ms);
	seen->retries = (uint32_t)number(record, fields->retries);
	/* The kernel retries below libibumad. The simulator ignores the request to. */
	seen->retries_unseen = strncmp(seen->local.device, "ibsim", strlen("ibsim")) != 0;
	seen->mad = mad.data;
	seen->size = MAX(MIN(length, mad.size), MAD_HEADER_SIZE);
	read_address(record, fields, &seen->peer);
	if (length <= mad.size || seen->kind == OBSERVED_SEND_FAILED ||
	    observer->reassembly_size >= REASSEMBLY_MAX) {
		observer->sink(observer->context, seen);
		return;
	}

	struct long_mad *whole =
		table_obtain(&observer->long_mads, file, thread_key(record), sizeof(*whole));

	whole->observation = *seen;
	whole->length = length;
	observer->reassembly_size += sizeof(*whole);
	extend_long_mad(observer, whole, 0, mad);
}

static void observe_setup(const struct observer *observer, const struct record *record,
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
	seen->mgmt_class = (uint8_t)number(record, fields->mgmt_class);
	copy(seen->link_layer, sizeof(seen->link_layer) - 1, bytes(record, fields->link_layer));
	observer->sink(observer->context, seen);
}

static void observe_record(struct observer *observer, const struct record *record, size_t file,
			   int64_t steady)
{
	const struct event_fields *fields = fields_of(record);
	struct long_mad *unfinished =
		observer->reassembly_size ?
			table_find(&observer->long_mads, file, thread_key(record)) :
			NULL;

	if (unfinished && fields->event == EVENT_MORE)
		extend_long_mad(observer, unfinished, number(record, fields->offset),
				bytes(record, fields->data));
	else if (unfinished)
		finish_long_mad(observer, unfinished);
	if (fields->event == EVENT_OTHER || fields->event == EVENT_MORE)
		return;

	struct observation seen = {
		.time = record->time,
		.steady = steady,
		.utc_offset = record->utc_offset,
		.error = (int)number(record, fields->error),
	};

	read_endpoint(record, fields, &seen.local);
	if (fields->event < EVENT_MORE)
		observe_mad(observer, record, fields, file, &seen);
	else
		observe_setup(observer, record, fields, &seen);
}

static void observe_loss(const struct observer *observer, const struct input *input,
			 struct file_state *state, int64_t steady)
{
	const int64_t last_loss = recording_summary(input->recording)->last_loss;

	if (last_loss <= state->last_loss)
		return;
	state->last_loss = last_loss;
	observer->sink(observer->context,
		       &(struct observation){ .kind = OBSERVED_RECORDS_LOST,
					      .steady = steady,
					      .lost_until = last_loss + state->wall_offset });
}

static void observe_fabric(const struct observer *observer, const struct input *input,
			   int64_t steady)
{
	struct observation seen = { .kind = OBSERVED_FABRIC, .steady = steady };
	uint8_t *snapshot = recording_take_fabric(input->recording, &seen.size);

	seen.snapshot = snapshot;
	if (snapshot)
		observer->sink(observer->context, &seen);
	free(snapshot);
}

/* Until there is no record for now. Returns the time of the last, or `steady` if there is none. */
static int64_t observe_available(struct observer *observer, struct inputs *inputs,
				 struct file_state *states, int64_t steady)
{
	for (const struct record *record; (record = inputs_next(inputs));) {
		const size_t file = (size_t)(inputs->current - inputs->files);
		struct file_state *state = &states[file];

		if (!state->started)
			*state =
				(struct file_state){ .started = true,
						     .wall_offset = record->time - record->steady };
		steady = record->steady + state->wall_offset;
		observe_fabric(observer, inputs->current, steady);
		observe_loss(observer, inputs->current, state, steady);
		observe_record(observer, record, file, steady);
	}
	return steady;
}

void observe_inputs(struct inputs *inputs, int64_t until, observation_sink *sink, void *context)
{
	struct observer observer = { .sink = sink, .context = context };
	struct file_state *states = must_allocate(inputs->count, sizeof(*states));
	struct recording_query query = RECORDING_EVERYTHING;
	int64_t latest = 0, latest_read_at = 0;

	/* Earlier chunks cannot be skipped: they name the nodes. */
	query.channels = 1U << MT_CHANNEL_MAD;
	query.until = MIN(until, INT64_MAX - READ_ON_NS) + READ_ON_NS;
	inputs_select(inputs, &query);
	FOREACH_INPUT(input, inputs)
		observe_fabric(&observer, input, 0);
	do {
		const int64_t before = latest, now = clock_ns(CLOCK_MONOTONIC);

		latest = observe_available(&observer, inputs, states, latest);
		latest_read_at = latest == before ? latest_read_at : now;
		if (inputs->following)
			sink(context,
			     &(struct observation){
				     .kind = OBSERVED_LULL,
				     .steady = latest +
					       MAX(now - latest_read_at - WRITE_DELAY_NS, 0) });
	} while (inputs_wait(inputs));
	while (observer.long_mads.head)
		finish_long_mad(&observer, (struct long_mad *)observer.long_mads.head);
	free(states);
}
