/* SPDX-License-Identifier: BSD-2-Clause */
/* LTTng includes this several times over, with other meanings for its macros. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng_provider.inc"

#if !defined(LTTNG_PROVIDER_INC) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define LTTNG_PROVIDER_INC

#include <lttng/tracepoint.h>

#define AS_LTTNG_FIELD(type, name) lttng_ust_field_integer(type, name, mad->name)

LTTNG_UST_TRACEPOINT_EVENT(bench, brief,
	LTTNG_UST_TP_ARGS(int, count, int, size, const char *, name),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, count, count)
		lttng_ust_field_integer(int, size, size) lttng_ust_field_string(name, name)))

LTTNG_UST_TRACEPOINT_EVENT(bench, wide,
	LTTNG_UST_TP_ARGS(const struct wide *, mad),
	LTTNG_UST_TP_FIELDS(WIDE_FIELDS(AS_LTTNG_FIELD)))

#endif

#include <lttng/tracepoint-event.h>
