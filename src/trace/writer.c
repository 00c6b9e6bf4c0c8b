// SPDX-License-Identifier: BSD-2-Clause
#include "trace/writer.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "trace/drain.h"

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
	struct chunk_writer file;
	struct buffer notes; /* that wait for the next chunk */
	pthread_t thread;
	_Atomic bool stopping;
	bool passed_on_notice;
	int64_t wall_offset;
	int64_t chunk_start;   /* no record that the next chunk counts was made before this */
	int64_t holding_since; /* when the first of them was seen; zero if there is none */
	uint64_t dropped_seen;
	uint64_t unwritten; /* records of chunks that could not be written */
	uint64_t lost_in_file;
	int error;
};

static uint64_t lost_so_far(const struct writer *writer)
{
	return atomic_load(&writer->session->lost) + writer->drain->malformed + writer->unwritten;
}

static void follow_wall_clock(struct writer *writer)
{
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

static int32_t utc_offset(void)
{
	const time_t now = time(NULL);
	struct tm local;

	return localtime_r(&now, &local) ? (int32_t)local.tm_gmtoff : 0;
}

static void report_write_error(struct writer *writer, int error)
{
	char text[256];

	if (writer->error)
		return;
	writer->error = error;
	snprintf(text, sizeof(text),
		 "cannot write the recording: %s; the program runs on, and records are counted as "
		 "lost",
		 strerror(error));
	writer->options.warn(text);
}

static int write_chunk(struct writer *writer, uint32_t flags)
{
	const uint64_t lost = lost_so_far(writer);

	follow_wall_clock(writer);

	const struct chunk_contents contents = {
		.encoder = writer->drain->encoder,
		.notes = writer->notes.size ? buffer_text(&writer->notes) : NULL,
		.first_time = writer->chunk_start,
		.last_time = writer->drain->scale.now.ns,
		.wall_offset = writer->wall_offset,
		.utc_offset = utc_offset(),
		.lost = lost > writer->lost_in_file ? lost - writer->lost_in_file : 0,
		.flags = flags,
		.compression = writer->options.compression,
	};
	const int error = -chunk_writer_write(&writer->file, &contents);

	if (error) {
		writer->unwritten += encoder_records(writer->drain->encoder);
	} else {
		writer->lost_in_file = lost;
		writer->chunk_start = contents.last_time;
		writer->notes.size = 0;
	}
	drain_reset_encoder(writer->drain);
	return error;
}

static void flush(struct writer *writer)
{
	const int error = write_chunk(writer, 0);

	if (error)
		report_write_error(writer, error);
	writer->holding_since = 0;
}

static void pass_on_notice(struct writer *writer)
{
	char text[sizeof(writer->session->notice)];

	if (writer->passed_on_notice || atomic_load(&writer->session->notice_state) != NOTICE_READY)
		return;
	writer->passed_on_notice = true;
	memcpy(text, writer->session->notice, sizeof(text));
	text[sizeof(text) - 1] = '\0';
	text[strcspn(text, "\n")] = '\0';
	writer->options.warn(text);
	buffer_printf(&writer->notes, "notice=%s\n", text);
}

/* Whether there was anything new. */
static bool collect(struct writer *writer)
{
	const uint64_t dropped = atomic_load(&writer->session->lost);
	const bool news = drain_look(writer->drain) || dropped != writer->dropped_seen;

	writer->dropped_seen = dropped;
	pass_on_notice(writer);
	while (!drain_take(writer->drain))
		flush(writer);
	if (news && !writer->holding_since)
		writer->holding_since = writer->drain->scale.now.ns;
	return news;
}

static void *run(void *argument)
{
	struct writer *writer = argument;
	struct session *session = writer->session;
	/* Quiet periods in a row: after one it stops watching, and after the next it sleeps. */
	unsigned quiet = 0;
	bool timed_out = false;

	for (;;) {
		const uint32_t wake = atomic_load(&session->wake);

		if (atomic_load(&writer->stopping))
			return NULL;
		quiet = collect(writer) ? 0 : MIN(quiet + timed_out, 2);
		if (writer->holding_since &&
		    (quiet || writer->drain->scale.now.ns - writer->holding_since >=
				      CHUNK_AGE_MAX_MS * NS_PER_MS))
			flush(writer);
		if (quiet == 1)
			drain_stop_watching(writer->drain);
		timed_out = !futex_wait(&session->wake, wake, quiet == 2 ? -1 : QUIET_MS);
		if (quiet == 2)
			quiet = 0;
	}
}

static int write_first_chunk(struct writer *writer)
{
	const struct session *session = writer->session;
	const char *program = writer->options.program;
	struct utsname host;

	uname(&host);
	buffer_printf(&writer->notes,
		      "madtrace=%s\nhost=%s\nsystem=%s %s %s\nprogram=%.*s\nclock=%s\nkeys=%s\n",
		      MADTRACE_VERSION, host.nodename, host.sysname, host.release, host.machine,
		      (int)strcspn(program, "\n"), program,
		      session->counts_cycles ? "cycle counter" : "monotonic",
		      session->options.keep_keys ? "kept" : "masked");
	writer->chunk_start = writer->drain->start_time;
	return write_chunk(writer, 0);
}

/* The thread takes no signal that was meant for the program. */
static int start_thread(struct writer *writer)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	const int error = pthread_create(&writer->thread, NULL, run, writer);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

static void destroy(struct writer *writer)
{
	if (writer->drain)
		drain_destroy(writer->drain);
	chunk_writer_release(&writer->file);
	buffer_free(&writer->notes);
	free(writer);
}

struct writer *writer_start(struct session *session, const struct writer_options *options)
{
	struct writer *writer = calloc(1, sizeof(*writer));

	if (!writer)
		return NULL;
	writer->session = session;
	writer->options = *options;
	writer->drain = drain_create(session);
	writer->file = (struct chunk_writer){ .fd = options->fd,
					      .progress = drain_heartbeat,
					      .context = writer->drain };

	const int error =
		writer->drain ? write_first_chunk(writer) ?: start_thread(writer) : ENOMEM;

	if (!error)
		return writer;
	destroy(writer);
	errno = error;
	return NULL;
}

void writer_stop(struct writer *writer)
{
	atomic_store(&writer->stopping, true);
	session_wake_writer(writer->session);
	pthread_join(writer->thread, NULL);
	atomic_store(&writer->session->closed, 1);
	collect(writer);
	if (writer->holding_since)
		flush(writer);
}

struct writer_totals writer_finish(struct writer *writer, const char *notes)
{
	buffer_add_text(&writer->notes, notes);

	int error = write_chunk(writer, MTR_CHUNK_LAST);

	if (error) {
		report_write_error(writer, error);
		/* On a full disk, a bare header may still fit: it has the count of what was lost.
		 */
		writer->notes.size = 0;
		write_chunk(writer, MTR_CHUNK_LAST);
	}

	const struct writer_totals totals = {
		.records = writer->file.records,
		.lost = lost_so_far(writer),
		.bytes = writer->file.size,
		.error = writer->error,
	};

	destroy(writer);
	return totals;
}
