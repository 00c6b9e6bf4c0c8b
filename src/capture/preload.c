// SPDX-License-Identifier: BSD-2-Clause
#include "capture/preload.h"

#include <pthread.h>

#define MT_MODULE_ADDED_BY_HAND_
#include <madtrace/trace.h>

#include "trace/startup.h"

/* Early, because a program may clear its environment or give up its privileges. */
[[gnu::constructor]] static void join_recorder(void)
{
	startup_join();
}

static void add_sites(void)
{
	mt_module_add(&mt_this_module, __start_madtrace_sites, __stop_madtrace_sites);
}

void preload_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, add_sites);
}
