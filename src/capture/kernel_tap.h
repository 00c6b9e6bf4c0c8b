/* SPDX-License-Identifier: BSD-2-Clause */
/* A way of taking events from the running kernel. */
#ifndef CAPTURE_KERNEL_TAP_H
#define CAPTURE_KERNEL_TAP_H

#include <stddef.h>
#include <stdint.h>

#include "kernel/event.h"

/* The event may be changed. */
typedef void kernel_event_sink(void *context, struct kernel_event *event);

struct kernel_tap {
	const char *name;
	int fd;	       /* is readable when there are events */
	bool has_more; /* events wait in the tap itself */
	kernel_event_sink *sink;
	void *context;
	/* Passes on what has come, in order. Returns how many events the kernel has dropped in all.
	 */
	uint64_t (*drain)(struct kernel_tap *tap, bool is_last);
	/* Leaves nothing enabled, and frees the tap. */
	void (*close)(struct kernel_tap *tap);
};

/* These return null, with errno set, if they cannot. */
struct kernel_tap *bpf_tap_open(bool with_umad);
struct kernel_tap *tracefs_tap_open(void);

bool kernel_has_btf(const char *module);

/* Whether the events fetch a P_Key, which can sleep inside the tracepoint. */
bool tracefs_events_can_sleep(void);

/* Removes the instances of recorders that were killed. */
void tracefs_clear_leftovers(void);

#endif
