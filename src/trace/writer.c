// SPDX-License-Identifier: BSD-2-Clause
#include "trace/writer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "trace/checkpoint.h"
#include "trace/pace.h"
#include "trace/process.h"

enum {
	/* After this long with no new record, the chunk is written and the writer sleeps. */
	QUIET_MS = 200,
	CHUNK_AGE_MAX_MS = 1000,
	/* The two system clocks differ by a constant; a change above this is a step. */
	CLOCK_STEP_NS = 50 * NS_PER_US,
};

struct writer {
	struct session *session;
	struct drain *drain;
	struct writer_options options;
	struct chunk_builder builder;
	struct pace pace;
	struct buffer notes; /* that wait for the next chunk */
	int64_t wall_offset;
	int32_t utc_offset;
	time_t zone_checked;
	int64_t chunk_start;   /* no record that the next chunk counts was made before this */
	int64_t holding_since; /* when the first of them was seen; zero if there is none */
	uint64_t lost_seen;
	uint64_t lost_in_file;
	struct writer_totals totals;
};

static void follow_time_zone(struct writer *writer)
{
	const time_t now = time(nullptr);
	struct tm local;

	if (now == writer->zone_checked)
		return;
	writer->zone_checked = now;
	/* Ours keeps a fork from copying the C library's lock while we hold it. */
	process_lock();
	if (localtime_r(&now, &local))
		writer->utc_offset = (int32_t)local.tm_gmtoff;
	process_unlock();
}

static void follow_wall_clock(struct writer *writer)
{
	follow_time_zone(writer);
	for (int attempt = 0; attempt < 10; attempt++) {
		const int64_t before = clock_ns(CLOCK_MONOTONIC);
		const int64_t offset = clock_ns(CLOCK_REALTIME) - before;

		if (clock_ns(CLOCK_MONOTONIC) - before > CLOCK_STEP_NS / 4)
			continue;
		if (llabs(offset - writer->wall_offset) > CLOCK_STEP_NS)
			writer->wall_offset = offset;
		return;
	}
}

static void note_error(struct writer *writer, int error)
{
	char text[256];

	if (!error || writer->totals.error)
		return;
	writer->totals.error = error;
	snprintf(
		text, sizeof(text),
		"cannot write the recording: %s; the program runs on, and records are counted as lost",
		strerror(error));
	if (writer->options.warn)
		writer->options.warn(text);
}

static struct mtr_chunk_header *build_chunk(struct writer *writer, uint32_t flags, uint64_t lost)
{
	struct encoder *encoder = writer->drain->encoder;

	if (!writer->options.after_the_fact)
		follow_wall_clock(writer);

	const struct chunk_contents contents = {
		.encoder = encoder,
		.notes = writer->notes.size ? buffer_text(&writer->notes) : nullptr,
		.first_time = writer->chunk_start,
		.last_time = MAX(writer->drain->scale.now.ns, writer->chunk_start),
		.wall_offset = writer->wall_offset,
		.utc_offset = writer->utc_offset,
		.lost = lost > writer->lost_in_file ? lost - writer->lost_in_file : 0,
		.flags = flags,
		.compression = pace_compression(&writer->pace, encoder),
	};
	const int64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct mtr_chunk_header *chunk = chunk_build(&writer->builder, &contents);

	if (contents.compression != COMPRESSION_NONE)
		pace_note_compressed(&writer->pace, encoder_size(encoder),
				     clock_ns(CLOCK_THREAD_CPUTIME_ID) - start);
	return chunk;
}

static int deliver(struct writer *writer, struct mtr_chunk_header *chunk, uint64_t lost)
{
	if (!writer->options.file)
		return writer->options.deliver(writer->options.context, chunk);
	checkpoint_prepare(writer->drain, writer->options.file, chunk, lost);

	/* After the fact, the file is one in memory that never had a name. */
	const int error =
		!writer->options.after_the_fact && chunk_file_is_removed(writer->options.file) ?
			ENOENT :
			chunk_file_append(writer->options.file, chunk);

	checkpoint_commit(writer->session, !error);
	return error;
}

static int write_chunk(struct writer *writer, uint32_t flags)
{
	const uint64_t lost = atomic_load(&writer->session->lost);
	const uint32_t records = encoder_records(writer->drain->encoder);
	struct mtr_chunk_header *chunk = build_chunk(writer, flags, lost);
	const int error = chunk ? deliver(writer, chunk, lost) : ENOMEM;

	if (error) {
		writer->lost_seen = atomic_fetch_add(&writer->session->lost, records) + records;
	} else {
		writer->totals.records += records;
		writer->lost_in_file = lost;
		/* A reader relies on it: no later chunk begins before the next one does. */
		writer->chunk_start = MAX(writer->chunk_start, drain_watermark(writer->drain));
		writer->notes.size = 0;
	}
	drain_reset_encoder(writer->drain);
	writer->holding_since = 0;
	return error;
}

static void pass_on_notice(struct writer *writer)
{
	char text[sizeof(writer->session->notice)];
	uint32_t ready = NOTICE_READY;

	if (!atomic_compare_exchange_strong(&writer->session->notice_state, &ready, NOTICE_TAKEN))
		return;
	memcpy(text, writer->session->notice, sizeof(text));
	text[sizeof(text) - 1] = '\0';
	text[strcspn(text, "\n")] = '\0';
	if (writer->options.warn)
		writer->options.warn(text);
	buffer_printf(&writer->notes, "notice=%s\n", text);
}

static size_t chunk_limit(const struct writer *writer)
{
	return MIN(pace_chunk_limit(&writer->pace, writer->drain->encoder),
		   writer->options.chunk_limit ?: SIZE_MAX);
}

/* Whether there was anything new. */
static bool collect(struct writer *writer)
{
	const uint64_t lost = atomic_load(&writer->session->lost);
	const bool news = drain_look(writer->drain) || lost != writer->lost_seen;

	writer->lost_seen = lost;
	pass_on_notice(writer);
	while (!drain_take(writer->drain, chunk_limit(writer)))
		note_error(writer, write_chunk(writer, 0));
	if (news && !writer->holding_since)
		writer->holding_since = writer->drain->scale.now.ns;
	return news;
}

static bool is_chunk_due(const struct writer *writer, bool quiet)
{
	/* In a file session, the rings get their room back only with a chunk. */
	return writer->holding_since && (quiet || writer->options.file ||
					 writer->drain->scale.now.ns - writer->holding_since >=
						 CHUNK_AGE_MAX_MS * NS_PER_MS);
}

/* One pass over the rings. Whether there was anything new. */
static bool work(struct writer *writer, bool must_flush, bool waited_in_vain)
{
	const bool dump = writer->options.dump && atomic_exchange(&writer->session->dump_wanted, 0);
	const bool news = collect(writer);

	if (is_chunk_due(writer, must_flush || dump || (waited_in_vain && !news)))
		note_error(writer, write_chunk(writer, 0));
	if (dump)
		writer->options.dump(writer->options.context);
	return news;
}

void writer_flush(struct writer *writer)
{
	work(writer, true, false);
}

/* False if the time ran out. */
static bool sleep_until_woken(struct writer *writer, uint32_t wake, int ms)
{
	const int64_t start = clock_ns(CLOCK_MONOTONIC);
	const bool woken = session_sleep(writer->session, wake, ms);

	pace_note_idle(&writer->pace, clock_ns(CLOCK_MONOTONIC) - start);
	return woken;
}

void writer_run(struct writer *writer)
{
	/* Quiet periods in a row: after one it stops watching, and after the next it sleeps. */
	unsigned quiet = 0;

	for (bool timed_out = false;;) {
		const uint32_t wake = atomic_load(&writer->session->wake);

		if (atomic_load(writer->options.stop))
			break;
		quiet = work(writer, false, timed_out) ? 0 : MIN(quiet + timed_out, 2);
		if (quiet == 1)
			session_stop_watching(writer->session);
		timed_out = !sleep_until_woken(writer, wake, quiet == 2 ? -1 : QUIET_MS);
		if (quiet == 2)
			quiet = 0;
	}
	writer_flush(writer);
}

void writer_describe(const struct session *session, const char *program, struct buffer *notes)
{
	struct utsname host;

	uname(&host);
	buffer_printf(notes,
		      "madtrace=%s\nhost=%s\nsystem=%s %s %s\nprogram=%.*s\nclock=%s\nkeys=%s\n",
		      MADTRACE_VERSION, host.nodename, host.sysname, host.release, host.machine,
		      (int)strcspn(program, "\n"), program,
		      session->counts_cycles ? "cycle counter" : "monotonic",
		      session->options.keep_keys ? "kept" : "masked");
}

static int begin_file(struct writer *writer)
{
	writer_describe(writer->session, writer->options.program, &writer->notes);
	buffer_add_text(&writer->notes, writer->options.notes ?: "");
	writer->chunk_start = writer->drain->scale.now.ns;
	/* If the program is killed at once, this is all that is known of the counter's rate. */
	if (writer->options.file)
		tick_scale_calibrate(&writer->drain->scale);
	return write_chunk(writer, 0);
}

static int carry_on_file(struct writer *writer)
{
	const struct checkpoint checkpoint = writer->session->checkpoint;

	drain_resume(writer->drain, &checkpoint.scale, writer->options.after_the_fact);
	writer->chunk_start = writer->drain->scale.now.ns;
	writer->wall_offset = checkpoint.wall_offset;
	writer->utc_offset = checkpoint.utc_offset;
	writer->lost_in_file = writer->lost_seen = checkpoint.lost;
	return 0;
}

struct writer *writer_create(struct session *session, const struct writer_options *options)
{
	struct writer *writer = calloc(1, sizeof(*writer));

	if (!writer)
		return nullptr;
	writer->session = session;
	writer->options = *options;
	writer->pace.wanted = options->compression;
	writer->drain = drain_create(session, options->file != nullptr);
	if (writer->drain)
		writer->drain->slice_size = MIN(options->chunk_limit, ENCODER_FULL) / 4;
	writer->builder =
		(struct chunk_builder){ .progress = drain_heartbeat, .context = writer->drain };

	const int error = !writer->drain		       ? ENOMEM :
			  options->file && options->file->size ? carry_on_file(writer) :
								 begin_file(writer);

	if (!error)
		return writer;
	writer_destroy(writer);
	errno = error;
	return nullptr;
}

void writer_end_file(struct writer *writer, const char *notes)
{
	buffer_add_text(&writer->notes, notes);

	const int error = write_chunk(writer, MTR_CHUNK_LAST);

	note_error(writer, error);
	/* On a full disk, a bare header may still fit: it has the count of what was lost. */
	writer->notes.size = 0;
	if (error)
		write_chunk(writer, MTR_CHUNK_LAST);
}

struct writer_totals writer_destroy(struct writer *writer)
{
	struct writer_totals totals = writer->totals;

	totals.lost = atomic_load(&writer->session->lost);
	if (writer->drain)
		drain_destroy(writer->drain);
	chunk_builder_release(&writer->builder);
	buffer_free(&writer->notes);
	free(writer);
	return totals;
}
