// SPDX-License-Identifier: BSD-2-Clause
/* A preload for machines without hardware counters: the kernel's task clock stands in for each. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "base/macros.h"

EXPORT long stand_in(long number, ...) __asm__("syscall");

long stand_in(long number, ...)
{
	long (*next)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	long words[6];
	va_list arguments;

	va_start(arguments);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);
	if (number == SYS_perf_event_open) {
		struct perf_event_attr *attributes = (struct perf_event_attr *)words[0];

		attributes->type = PERF_TYPE_SOFTWARE;
		attributes->config = PERF_COUNT_SW_TASK_CLOCK;
	}
	return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
