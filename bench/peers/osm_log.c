// SPDX-License-Identifier: BSD-2-Clause
#define FILE_ID 1
#include <opensm/osm_log.h>
#include <stdbool.h>

#include "workload.h"

static osm_log_t the_log;

#define LOG_OFF(a, b) OSM_LOG(&the_log, OSM_LOG_DEBUG, "qp %d length %d\n", a, b)
#define LOG_SHORT(count, size, name)                                                               \
	OSM_LOG(&the_log, OSM_LOG_INFO, "request %d of %d bytes on %s\n", count, size, name)
#define LOG_WIDE(mad)                                                                              \
	osm_log_v2(&the_log, OSM_LOG_INFO, FILE_ID,                                                \
		   WIDE_FIELDS(AS_PERCENT) "\n" WIDE_FIELDS(AS_ARGUMENT))

static void peer_start(const char *file, bool on)
{
	osm_log_init_v2(&the_log, FALSE, on ? OSM_LOG_INFO : 0, file, 0, FALSE);
}

static void peer_flush(void)
{
	fflush(the_log.out_port);
}

static void peer_stop(void)
{
	osm_log_destroy(&the_log);
}

#include "harness.h"
