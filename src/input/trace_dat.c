// SPDX-License-Identifier: BSD-2-Clause
/* trace-cmd's files, through libtracecmd. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/io.h"
#include "input/kernel_observer.h"
#include "kernel/binary.h"

enum {
	CPUS_MAX = 8192
};

#define COPY_MAX (4096ULL * MIB)

/* One CPU of one instance, with the record that it has next. */
struct buffer_cursor {
	struct tracecmd_input *file;
	int cpu;
	struct tep_record *next;
};

struct trace_dat {
	struct tracecmd_input **files; /* the top instance, then the others */
	size_t file_count;
	struct buffer_cursor *cursors; /* in order of time */
	size_t cursor_count;
	struct binary_decoder decoder;
	struct kernel_observer kernel;
	uint32_t named_task;
	char name[16];
};

/* Moves the first cursor to its place, or drops it if it has ended. */
static void sort_first(struct trace_dat *trace)
{
	const struct buffer_cursor first = trace->cursors[0];
	size_t place = 0;

	for (; place + 1 < trace->cursor_count &&
	       (!first.next || trace->cursors[place + 1].next->ts < first.next->ts);
	     place++)
		trace->cursors[place] = trace->cursors[place + 1];
	trace->cursors[place] = first;
	trace->cursor_count -= !first.next;
}

static void add_buffers(struct trace_dat *trace, struct tracecmd_input *file, int cpus)
{
	trace->files[trace->file_count++] = file;
	for (int cpu = cpus - 1; cpu >= 0; cpu--) {
		memmove(trace->cursors + 1, trace->cursors,
			trace->cursor_count++ * sizeof(*trace->cursors));
		trace->cursors[0] =
			(struct buffer_cursor){ file, cpu, tracecmd_read_data(file, cpu) };
		sort_first(trace);
	}
}

static int create_nameless_file(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/madtrace.XXXXXX", temporary_folder());

	const int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

/* libtracecmd seeks, so a pipe or a compressed file needs a copy. */
static int seekable_copy(struct stream *stream)
{
	if (!stream->archive)
		return lseek(stream->fd, 0, SEEK_SET) ? -1 : dup(stream->fd);

	const int fd = create_nameless_file();
	char block[64 * KIB];
	int error = 0;

	if (fd < 0)
		return -1;
	for (size_t size; !error && (size = stream_read(stream, block, sizeof(block)));)
		error = stream->bytes > COPY_MAX ? EFBIG : write_all(fd, block, size);
	if (!error && !lseek(fd, 0, SEEK_SET))
		return fd;
	close(fd);
	errno = error;
	return -1;
}

static const char *why_not_copied(struct input_summary *summary)
{
	if (errno == EFBIG)
		return "more than 4 GiB cannot be read from a pipe or a compressed file: "
		       "decompress it first";
	snprintf(summary->problem, sizeof(summary->problem), "cannot copy it to %s: %s",
		 temporary_folder(), strerror(errno));
	return summary->problem;
}

static const char *open_trace(struct input *input)
{
	struct trace_dat *trace = input->reader = must_allocate(1, sizeof(*trace));
	const int fd = seekable_copy(input->stream);

	if (fd < 0)
		return why_not_copied(&input->summary);
	tracecmd_set_loglevel(TEP_LOG_NONE);
	tep_set_loglevel(TEP_LOG_NONE);

	struct tracecmd_input *top = tracecmd_open_fd(fd, TRACECMD_FL_LOAD_NO_PLUGINS);

	if (!top)
		return "libtracecmd cannot read this trace.dat: it is cut short or damaged";

	const size_t instances = (size_t)tracecmd_buffer_instances(top);
	const int cpus = MIN(MAX(tep_get_cpus(tracecmd_get_tep(top)), 0), CPUS_MAX);

	trace->files = must_allocate(instances + 1, sizeof(struct tracecmd_input *));
	trace->cursors = must_allocate((instances + 1) * (size_t)cpus + 1, sizeof(*trace->cursors));
	add_buffers(trace, top, cpus);
	for (size_t i = 0; i < instances; i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(top, (int)i);

		if (instance)
			add_buffers(trace, instance, cpus);
	}
	if (!binary_decoder_init(&trace->decoder, tracecmd_get_tep(top)))
		return "this trace has no MAD events: record with 'trace-cmd record -e ib_mad -e ib_umad "
		       "-e rdma_cma'";
	input->stream->bytes = MAX(input->stream->bytes, input->stream->file_size);
	input->summary.has_successes = true;
	if (trace->cursor_count)
		input->summary.first_time = input->summary.last_time =
			(int64_t)(trace->cursors->next->ts & TRACE_TIME_MASK);
	trace->kernel.summary = &input->summary;
	return nullptr;
}

static void name_task(struct trace_dat *trace, struct kernel_event *event)
{
	if (event->task != trace->named_task)
		snprintf(trace->name, sizeof(trace->name), "%s",
			 tep_data_comm_from_pid(trace->decoder.tep, (int)event->task));
	trace->named_task = event->task;
	memcpy(event->program, trace->name, sizeof(event->program));
}

static void observe_record(struct input *input, const struct tep_record *record)
{
	struct trace_dat *trace = input->reader;
	struct input_summary *summary = &input->summary;
	struct kernel_event event;
	const enum binary_result result = binary_decode(&trace->decoder, record, &event);

	summary->units++;
	summary->last_time = (int64_t)(event.time = record->ts & TRACE_TIME_MASK);
	if (record->missed_events) {
		summary->dropped += (uint64_t)MAX(record->missed_events, 1);
		kernel_observe_loss(&trace->kernel, event.time);
	}
	if (result == BINARY_MALFORMED)
		flaws_add(&summary->malformed, summary->units);
	if (result != BINARY_EVENT)
		return;
	if (event.kind == KERNEL_WRITE || mad_class(event.mad) == CLASS_CM ||
	    mad_class(event.mad) == CLASS_SA)
		name_task(trace, &event);
	kernel_observe(&trace->kernel, &event);
}

static bool step(struct input *input, const struct observer *observer)
{
	struct trace_dat *trace = input->reader;
	struct buffer_cursor *first = trace->cursors;

	trace->kernel.observer = observer;
	if (!trace->cursor_count)
		return false;
	observe_record(input, first->next);
	tracecmd_free_record(first->next);
	first->next = tracecmd_read_data(first->file, first->cpu);
	sort_first(trace);
	return true;
}

static void finish(struct input *input, const struct observer *)
{
	kernel_observer_finish(&((struct trace_dat *)input->reader)->kernel,
			       (uint64_t)input->summary.last_time);
}

static void close_trace(struct input *input)
{
	struct trace_dat *trace = input->reader;

	while (trace->cursor_count)
		tracecmd_free_record(trace->cursors[--trace->cursor_count].next);
	while (trace->file_count)
		tracecmd_close(trace->files[--trace->file_count]);
	free(trace->cursors);
	free(trace->files);
	free(trace);
}

const struct input_kind trace_dat_kind = {
	"trace", "event", open_trace, step, finish, close_trace
};
