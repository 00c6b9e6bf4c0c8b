/* SPDX-License-Identifier: BSD-2-Clause */
/* Records the running kernel's MAD events into a session, as any client of trace.h does. */
#ifndef CAPTURE_KERNEL_SOURCE_H
#define CAPTURE_KERNEL_SOURCE_H

#include "trace/session.h"

enum kernel_way {
	KERNEL_WAY_BEST,
	KERNEL_WAY_BPF,
	KERNEL_WAY_TRACEFS,
	KERNEL_WAY_TRACEFS_UNSAFE, /* even if the events can sleep */
};

struct kernel_source;

/* From here on the kernel keeps the events. null after a complaint that says what to do. */
struct kernel_source *kernel_source_open(enum kernel_way way);

/* "bpf" or "tracefs". */
const char *kernel_source_name(const struct kernel_source *source);

/* Starts a thread, so call it after any fork. */
void kernel_source_start(struct kernel_source *source, struct session *session);

/* Records what is left, and leaves nothing enabled. */
void kernel_source_close(struct kernel_source *source);

#endif
