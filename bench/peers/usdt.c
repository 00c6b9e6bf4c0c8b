// SPDX-License-Identifier: BSD-2-Clause
/* Only its cost while off is measured: switching a probe on takes a kernel tracer. */
#define _SDT_HAS_SEMAPHORES 1
#include <stdbool.h>
#include <sys/sdt.h>

#include "workload.h"

volatile unsigned short bench_off_semaphore __attribute__((section(".probes")));

#define LOG_OFF(a, b)                                                                              \
	do {                                                                                       \
		if (__builtin_expect(bench_off_semaphore, 0))                                      \
			DTRACE_PROBE2(bench, off, a, b);                                           \
	} while (0)
#define LOG_SHORT(count, size, name) (void)0
#define LOG_WIDE(mad) (void)0

static void peer_start(const char *file, bool on)
{
	(void)file, (void)on;
}

static void peer_flush(void)
{
}

static void peer_stop(void)
{
}

#include "harness.h"
