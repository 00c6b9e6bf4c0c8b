// SPDX-License-Identifier: BSD-2-Clause
#include <madtrace/trace.h>
#include <stdbool.h>

#include "workload.h"

#define AS_FIELD(type, name) MT_INTEGER(type, name)
#define AS_ASSIGNMENT(type, name) entry->name = mad->name;

/* clang-format off */
MT_EVENT_CLASS(wide_class,
	MT_PROTO(const struct wide *mad),
	MT_FIELDS(WIDE_FIELDS(AS_FIELD)),
	MT_ASSIGN(WIDE_FIELDS(AS_ASSIGNMENT)),
	MT_PRINT(WIDE_FIELDS(AS_PERCENT), tid, wr_id, agent, device, qpn, attr_mod, remote_qpn, qkey,
		 length, timeout, retries_left, max_retries, retry, status, class_specific, attr_id,
		 dlid, pkey, port, sl, base_version, mgmt_class, class_version, method));
/* clang-format on */
MT_DEFINE_EVENT(wide_class, mad_send);

#define LOG_OFF(a, b) MT_DEBUG("qp %d length %d", a, b)
#define LOG_SHORT(count, size, name) MT_INFO("request %d of %d bytes on %s", count, size, name)
#define LOG_WIDE(mad) MT_TRACE(mad_send, mad)

/* `madtrace record` or MADTRACE_OUTPUT decides whether it records. */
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
