// SPDX-License-Identifier: BSD-2-Clause
#include <stdbool.h>

#include "workload.h"

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_provider.inc"

#define LOG_OFF(a, b) lttng_ust_tracepoint(bench, brief, a, b, "")
#define LOG_SHORT(count, size, name) lttng_ust_tracepoint(bench, brief, count, size, name)
#define LOG_WIDE(mad) lttng_ust_tracepoint(bench, wide, mad)

/* The session daemon decides whether it records. */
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
