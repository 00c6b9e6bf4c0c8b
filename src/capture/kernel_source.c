// SPDX-License-Identifier: BSD-2-Clause
#include "capture/kernel_source.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "base/fail.h"
#include "capture/kernel_events.h"
#include "capture/kernel_ports.h"
#include "capture/kernel_tap.h"
#include "trace/service.h"
#include "trace/sites.h"

enum {
	/* Events are left to gather for this long, so that a burst does not wake us for each. */
	GATHER_MS = 25
};

struct kernel_source {
	struct kernel_tap *tap;
	struct session *session;
	pthread_t thread;
	int stop;
	uint16_t hz;
	uint64_t dropped;
	uint64_t batch_ns, batch_ticks;
	struct table ports;
};

static bool has_module(const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/module/%s", name);
	return !access(path, F_OK);
}

static void explain(const char *what, int error)
{
	if (error == EPERM || error == EACCES)
		complain("cannot trace the kernel: %s. Run it as root. Under Secure Boot, "
			 "the kernel's lockdown must not be 'confidentiality'",
			 strerror(error));
	else
		complain(
			"cannot trace the kernel with %s: %s. It needs Linux 5.2 or later, built with "
			"tracepoints, and for BPF 5.11 with BTF",
			what, strerror(error));
}

static struct kernel_tap *open_tracefs(enum kernel_way way)
{
	if (way != KERNEL_WAY_TRACEFS_UNSAFE && tracefs_events_can_sleep()) {
		complain(
			"this kernel's ib_mad events can sleep, and raise a kernel warning. Use a newer "
			"kernel, or insist with --kernel-via tracefs-unsafe");
		return nullptr;
	}

	struct kernel_tap *tap = tracefs_tap_open();

	if (!tap)
		explain("tracefs", geteuid() ? EPERM : errno);
	else
		complain("payloads are missing: tracefs gives only the MADs' headers");
	return tap;
}

static struct kernel_tap *open_tap(enum kernel_way way)
{
	if (way != KERNEL_WAY_BEST && way != KERNEL_WAY_BPF)
		return open_tracefs(way);

	const bool has_btf = kernel_has_btf("ib_core");
	struct kernel_tap *tap = has_btf ? bpf_tap_open(kernel_has_btf("ib_umad")) : nullptr;
	const int error = errno;

	if (tap)
		return tap;
	if (!has_btf)
		complain("the kernel has no BTF for ib_core, which BPF needs");
	else if (!geteuid() && (way == KERNEL_WAY_BEST || error != EPERM))
		complain("the kernel refuses the BPF program: %s. MADTRACE_DEBUG_BPF=1 shows why",
			 strerror(error));
	else
		explain("BPF", error);
	return way == KERNEL_WAY_BEST && !(has_btf && geteuid()) ? open_tracefs(way) : nullptr;
}

/* The coarse clock moves once a jiffy. */
static uint16_t kernel_hz(void)
{
	struct timespec tick = {};

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return tick.tv_nsec ? (uint16_t)((NS_PER_S + tick.tv_nsec / 2) / tick.tv_nsec) : 0;
}

static void relay(void *context, struct kernel_event *event)
{
	struct kernel_source *source = context;

	event->hz = source->hz;
	if (event->kind < KERNEL_ROUTE_OUT)
		kernel_ports_describe(&source->ports, event);
	/* An event has its own time. Its record's need only be later, so a whole batch shares one.
	 */
	if (event->time >= source->batch_ns) {
		source->batch_ns = (uint64_t)clock_ns(CLOCK_MONOTONIC);
		source->batch_ticks = read_ticks(source->session->counts_cycles);
	}
	trace_kernel_event(event, source->batch_ticks);
	if (event->kind == KERNEL_HAND_BACK || (event->kind == KERNEL_SEND_DONE && event->status))
		session_request_dump(source->session);
}

struct kernel_source *kernel_source_open(enum kernel_way way)
{
	if (!has_module("ib_core")) {
		complain("the kernel has no RDMA support loaded: run 'modprobe ib_umad'");
		return nullptr;
	}
	tracefs_clear_leftovers();

	struct kernel_tap *tap = open_tap(way);

	if (!tap)
		return nullptr;
	if (!has_module("ib_umad"))
		complain(
			"ib_umad is not loaded, so programs' reads and writes will not be seen: run "
			"'modprobe ib_umad' first");

	struct kernel_source *source = must_allocate(1, sizeof(*source));

	*source = (struct kernel_source){ .tap = tap, .stop = -1, .hz = kernel_hz() };
	tap->sink = relay;
	tap->context = source;
	return source;
}

const char *kernel_source_name(const struct kernel_source *source)
{
	return source->tap->name;
}

static void drain(struct kernel_source *source, bool is_last)
{
	const uint64_t dropped = source->tap->drain(source->tap, is_last);

	if (dropped <= source->dropped)
		return;
	atomic_fetch_add(&source->session->lost, dropped - source->dropped);
	source->dropped = dropped;
	session_wake_writer(source->session);
}

static void *relay_until_stopped(void *context)
{
	struct kernel_source *source = context;
	struct pollfd sources[] = { { .fd = source->stop, .events = POLLIN },
				    { .fd = source->tap->fd, .events = POLLIN } };

	do {
		poll(sources, ARRAY_SIZE(sources), source->tap->has_more ? 0 : -1);
		poll(sources, 1, GATHER_MS);
		drain(source, sources[0].revents);
	} while (!sources[0].revents);
	return nullptr;
}

void kernel_source_start(struct kernel_source *source, struct session *session)
{
	mt_this_module.start = __start_madtrace_sites;
	mt_this_module.stop = __stop_madtrace_sites;
	process_lock();
	process_set_session(source->session = session);
	sites_add(&mt_this_module);
	process_unlock();
	source->stop = eventfd(0, EFD_CLOEXEC);

	const int error = source->stop < 0 ? errno :
					     thread_start_quietly(&source->thread,
								  relay_until_stopped, source);

	if (error) {
		complain("the kernel is not recorded: %s", strerror(error));
		source->session = nullptr;
	}
}

void kernel_source_close(struct kernel_source *source)
{
	if (source->session && !eventfd_write(source->stop, 1))
		pthread_join(source->thread, nullptr);
	close(source->stop);
	source->tap->close(source->tap);
	table_clear(&source->ports);
	free(source);
}
