// SPDX-License-Identifier: BSD-2-Clause
/* Takes the events' own fields, in a tracefs instance that nobody else uses. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fail.h"
#include "base/process_name.h"
#include "capture/kernel_tap.h"
#include "kernel/binary.h"

#define INSTANCE_PREFIX "madtrace-"

enum {
	ALL_BUFFERS_KIB = 32 * 1024,
	BUFFER_LEAST_KIB = 512,
	BUFFER_MOST_KIB = 8 * 1024,
	HELD_MAX = 16384,
	/* Fewer than fill the smallest buffer, so after so few none can have been dropped. */
	FEW_EVENTS = 1000,
};

struct tracefs_tap {
	struct kernel_tap tap;
	struct tracefs_instance *instance;
	struct binary_decoder decoder;
	int free_buffer;
	/* Each CPU has its own buffer, so an event waits until all have been read up to its time.
	 */
	struct kernel_event held[HELD_MAX];
	size_t held_count;
	uint64_t batch, dropped, malformed;
	uint32_t named_task;
	char name[16];
};

bool tracefs_events_can_sleep(void)
{
	char *format =
		tracefs_event_file_read(nullptr, "ib_mad", "ib_mad_ib_send_mad", "format", nullptr);
	const bool has_pkey = format && strstr(format, " pkey;");

	free(format);
	return has_pkey;
}

/* A living recorder has files open in its instance, so the kernel refuses to remove that. */
void tracefs_clear_leftovers(void)
{
	const char *root;
	char pattern[PATH_MAX];
	glob_t found;

	if (tracefs_tracing_dir_is_mounted(false, &root) != 1)
		return;
	snprintf(pattern, sizeof(pattern), "%s/instances/" INSTANCE_PREFIX "[0-9]*", root);
	if (glob(pattern, 0, nullptr, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		rmdir(found.gl_pathv[i]);
	globfree(&found);
}

static void name_task(struct tracefs_tap *tracefs, struct kernel_event *event)
{
	if (event->task != tracefs->named_task)
		read_process_name((pid_t)event->task, tracefs->name, sizeof(tracefs->name));
	tracefs->named_task = event->task;
	memcpy(event->program, tracefs->name, sizeof(event->program));
}

static void pass_on_until(struct tracefs_tap *tracefs, uint64_t time)
{
	struct kernel_event *event = tracefs->held, *end = event + tracefs->held_count;

	for (; event < end && event->time <= time; event++) {
		if (event->kind == KERNEL_WRITE || event->kind == KERNEL_CONNECT)
			name_task(tracefs, event);
		tracefs->tap.sink(tracefs->tap.context, event);
	}
	tracefs->held_count = (size_t)(end - event);
	memmove(tracefs->held, event, tracefs->held_count * sizeof(*event));
}

static int hold(struct tep_event *, struct tep_record *record, int, void *context)
{
	struct tracefs_tap *tracefs = context;
	struct kernel_event event;
	const enum binary_result result = binary_decode(&tracefs->decoder, record, &event);

	tracefs->batch++;
	tracefs->malformed += result == BINARY_MALFORMED;
	if (result != BINARY_EVENT)
		return 0;
	if (tracefs->held_count == HELD_MAX)
		pass_on_until(tracefs, tracefs->held[HELD_MAX / 2].time);

	struct kernel_event *place = tracefs->held + tracefs->held_count++;

	for (; place > tracefs->held && place[-1].time > event.time; place--)
		*place = place[-1];
	*place = event;
	return 0;
}

static uint64_t count_dropped(struct tracefs_instance *instance)
{
	static const char *const labels[] = { "\noverrun:", "commit overrun:", "dropped events:" };
	uint64_t dropped = 0;
	char path[48];

	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		snprintf(path, sizeof(path), "per_cpu/cpu%ld/stats", cpu);

		char *stats = tracefs_instance_file_read(instance, path, nullptr);

		FOREACH(label, labels) {
			const char *found = stats ? strstr(stats, *label) : nullptr;

			dropped += found ? strtoull(found + strlen(*label), nullptr, 10) : 0;
		}
		free(stats);
	}
	return dropped;
}

static uint64_t drain(struct kernel_tap *tap, bool is_last)
{
	struct tracefs_tap *tracefs = (struct tracefs_tap *)tap;

	if (is_last)
		tracefs_trace_off(tracefs->instance);
	tracefs->batch = 0;
	const uint64_t start = (uint64_t)clock_ns(CLOCK_MONOTONIC);

	tracefs_iterate_raw_events(tracefs->decoder.tep, tracefs->instance, nullptr, 0, hold,
				   tracefs);
	pass_on_until(tracefs, is_last ? UINT64_MAX : start);
	if (is_last || tracefs->batch >= FEW_EVENTS)
		tracefs->dropped = count_dropped(tracefs->instance);
	tap->has_more = tracefs->held_count;
	return tracefs->dropped + tracefs->malformed;
}

static void close_tap(struct kernel_tap *tap)
{
	struct tracefs_tap *tracefs = (struct tracefs_tap *)tap;

	close(tap->fd);
	close(tracefs->free_buffer);
	if (tracefs->instance && tracefs_instance_destroy(tracefs->instance))
		tracefs_event_disable(tracefs->instance, nullptr, nullptr);
	tracefs_instance_free(tracefs->instance);
	tep_free(tracefs->decoder.tep);
	free(tracefs);
}

static bool set(struct tracefs_instance *instance, const char *file, const char *value)
{
	return tracefs_instance_file_write(instance, file, value) >= 0;
}

static int hold_open(struct tracefs_instance *instance, const char *file, int flags)
{
	return tracefs_instance_file_open(instance, file, flags | O_CLOEXEC);
}

static bool set_up(struct tracefs_tap *tracefs)
{
	struct tracefs_instance *instance = tracefs->instance;
	const long share = ALL_BUFFERS_KIB / sysconf(_SC_NPROCESSORS_CONF);

	/* If we are killed, closing this stops the tracing and frees the buffers. */
	tracefs->free_buffer = hold_open(instance, "free_buffer", O_WRONLY);
	tracefs->tap.fd = hold_open(instance, "trace_pipe", O_RDONLY | O_NONBLOCK);
	set(instance, "buffer_percent", "0");
	return tracefs->tap.fd >= 0 && set(instance, "options/disable_on_free", "1") &&
	       set(instance, "options/overwrite", "0") && set(instance, "trace_clock", "mono") &&
	       !tracefs_instance_set_buffer_size(
		       instance, (size_t)MIN(MAX(share, BUFFER_LEAST_KIB), BUFFER_MOST_KIB), -1);
}

static bool enable_events(struct tracefs_tap *tracefs)
{
	static const char *const systems[] = { "ib_mad", "ib_umad", "rdma_cma", nullptr };
	struct tep_handle *tep = tracefs_local_events_system(nullptr, systems);
	char path[96];

	errno = ENOENT;
	if (!tep || !binary_decoder_init(&tracefs->decoder, tep))
		return false;
	for (size_t kind = 0; kind < KERNEL_EVENT_COUNT; kind++) {
		snprintf(path, sizeof(path), "events/%s/%s/enable", tracepoints[kind].system,
			 tracepoints[kind].name);
		/* The completion that follows it says all that SEND_AGENT does. */
		if (tracefs->decoder.formats[kind].id && kind != KERNEL_SEND_AGENT &&
		    !set(tracefs->instance, path, "1"))
			return false;
	}
	return true;
}

struct kernel_tap *tracefs_tap_open(void)
{
	struct tracefs_tap *tracefs = must_allocate(1, sizeof(*tracefs));
	char name[32];

	tracefs->tap = (struct kernel_tap){
		.name = "tracefs", .fd = -1, .drain = drain, .close = close_tap
	};
	tracefs->free_buffer = -1;
	snprintf(name, sizeof(name), INSTANCE_PREFIX "%d", getpid());
	tracefs->instance = tracefs_instance_create(name);
	if (tracefs->instance && set_up(tracefs) && enable_events(tracefs))
		return &tracefs->tap;

	const int error = errno;

	close_tap(&tracefs->tap);
	errno = error;
	return nullptr;
}
