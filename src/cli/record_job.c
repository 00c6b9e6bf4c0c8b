// SPDX-License-Identifier: BSD-2-Clause
#include "cli/record_job.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/fail.h"
#include "output/escape.h"
#include "output/units.h"
#include "trace/service.h"

/* The text may come from the traced program. */
static void warn(const char *text)
{
	struct buffer safe = {};

	add_escaped(&safe, text);
	complain("%s", buffer_text(&safe));
	buffer_free(&safe);
}

static int deliver(void *context, struct mtr_chunk_header *chunk)
{
	struct record_job *job = context;
	const struct record_options *options = job->archive.options;
	const bool is_last = le32toh(chunk->flags) & MTR_CHUNK_LAST;
	const bool is_held = options->ring_size && job->has_begun && !is_last;

	job->has_begun = true;

	if (is_last)
		flight_end(&job->flight, chunk);

	const int error =
		is_held ? flight_hold(&job->flight, chunk) : archive_append(&job->archive, chunk);

	if (options->ring_size || options->rotate_size)
		archive_learn(&job->archive, chunk);
	return error;
}

static void dump(void *context)
{
	struct record_job *job = context;

	flight_dump(&job->flight, &job->archive);
}

static void *write_until_stopped(void *writer)
{
	writer_run(writer);
	return nullptr;
}

/* Several chunks must fit into a flight recorder, or into a file, even if they do not compress. */
static size_t chunk_limit(const struct record_options *options)
{
	const uint64_t for_ring = options->ring_size / 4, for_file = options->rotate_size / 2;

	return for_ring && for_file ? MIN(for_ring, for_file) : for_ring + for_file;
}

static int start_writer(struct record_job *job, const struct record_options *options,
			const char *program)
{
	char notes[32] = "";

	if (job->kernel)
		snprintf(notes, sizeof(notes), "kernel=%s\n", kernel_source_name(job->kernel));
	writer_describe(job->session, program, &job->archive.description);
	buffer_add_text(&job->archive.description, notes);
	job->writer = writer_create(job->session, &(struct writer_options){
							  .compression = options->compression,
							  .program = program,
							  .notes = notes,
							  .stop = &job->stop,
							  .deliver = deliver,
							  .dump = dump,
							  .warn = warn,
							  .context = job,
							  .chunk_limit = chunk_limit(options),
						  });
	return job->writer ? thread_start_quietly(&job->thread, write_until_stopped, job->writer) :
			     errno;
}

static bool start_recording(struct record_job *job, struct record_options *options,
			    const char *program, uid_t owner)
{
	job->session = session_create(&options->session, owner, job->session_name);
	if (!job->session) {
		complain("cannot create shared memory: %s", strerror(errno));
		return false;
	}
	flight_init(&job->flight, options->ring_size);
	if (!archive_open(&job->archive, options))
		return false;

	const int error = start_writer(job, options, program);

	if (error) {
		complain("%s: %s", options->path, strerror(error));
		archive_remove(&job->archive);
	}
	return !error;
}

bool job_start(struct record_job *job, struct record_options *options, const char *program,
	       uid_t owner)
{
	if (options->kernel && !(job->kernel = kernel_source_open(options->kernel_way)))
		return false;
	if (start_recording(job, options, program, owner))
		return true;
	if (job->kernel)
		kernel_source_close(job->kernel);
	return false;
}

void job_relay_kernel(struct record_job *job)
{
	if (job->kernel)
		kernel_source_start(job->kernel, job->session);
}

static void stop_writer(struct record_job *job)
{
	if (job->kernel)
		kernel_source_close(job->kernel);
	session_close(job->session);
	job->stop = true;
	session_interrupt_writer(job->session);
	pthread_join(job->thread, nullptr);
}

void job_abandon(struct record_job *job)
{
	stop_writer(job);
	writer_destroy(job->writer);
	archive_remove(&job->archive);
	archive_close(&job->archive);
}

int64_t cpu_time_ns(int who)
{
	struct rusage usage;

	getrusage(who, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_S +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * NS_PER_US;
}

static void end_file(struct record_job *job, const char *notes)
{
	struct buffer all = {};
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	buffer_printf(&all, "%srecorder_cpu_ns=%" PRId64 "\nrecorder_peak_bytes=%ld\n", notes,
		      cpu_time_ns(RUSAGE_SELF), usage.ru_maxrss * 1024);
	writer_end_file(job->writer, buffer_text(&all));
	buffer_free(&all);
}

static void summarise(const struct record_job *job, struct writer_totals totals,
		      const char *if_empty)
{
	const struct archive *archive = &job->archive;
	struct buffer size = {};

	add_size(&size, archive->bytes);
	if (totals.records || totals.lost)
		complain("wrote %" PRIu64 " records to %s (%s)", archive->records, archive->path,
			 buffer_text(&size));
	else
		complain("nothing was recorded: %s",
			 archive->options->session.patterns[0] && job->session->processes ?
				 "no site that --enable selects was reached" :
				 if_empty);
	if (job->flight.overwritten)
		complain("the flight recorder let %" PRIu64 " records go: nothing called for them",
			 job->flight.overwritten);
	if (totals.lost)
		complain("%" PRIu64 " records were lost", totals.lost);
	buffer_free(&size);
}

void job_finish(struct record_job *job, const char *notes, const char *if_empty)
{
	stop_writer(job);
	end_file(job, notes);
	summarise(job, writer_destroy(job->writer), if_empty);
	archive_close(&job->archive);
}
