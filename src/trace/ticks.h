/* SPDX-License-Identifier: BSD-2-Clause */
/* Records are stamped in ticks, which the writer turns into the monotonic clock's nanoseconds. */
#ifndef TRACE_TICKS_H
#define TRACE_TICKS_H

#include "base/clock.h"
#include "store/staged.h"

static inline uint64_t read_ticks(bool counts_cycles)
{
#if defined(__x86_64__)
	if (__builtin_expect(counts_cycles, 1))
		return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
	if (counts_cycles) {
		uint64_t ticks;

		__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
		return ticks;
	}
#endif
	(void)counts_cycles;
	return (uint64_t)clock_ns(CLOCK_MONOTONIC);
}

/* True where the kernel keeps its own time by the counter, and MADTRACE_CLOCK allows it. */
bool cycle_counter_is_stable(void);

struct tick_anchor {
	uint64_t ticks;
	int64_t ns;
};

struct tick_scale {
	bool counts_cycles;
	struct tick_line now;
	struct tick_anchor base;   /* the rate is measured from here to `now` */
	struct tick_anchor middle; /* becomes the base, so that the rate follows NTP */
};

void tick_scale_start(struct tick_scale *scale, bool counts_cycles);
/* Moves `now` to the present. */
void tick_scale_update(struct tick_scale *scale);

/* Spends a tenth of a millisecond on a first rate. */
void tick_scale_calibrate(struct tick_scale *scale);

#endif
