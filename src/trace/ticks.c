// SPDX-License-Identifier: BSD-2-Clause
#include "trace/ticks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cycle_counter_is_stable(void)
{
	const char *choice = secure_getenv("MADTRACE_CLOCK");
	char source[32] = "";

	if (choice && !strcmp(choice, "monotonic"))
		return false;

	FILE *file =
		fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");

	if (!file)
		return false;

	const bool known = fgets(source, sizeof(source), file);

	fclose(file);
	return known && (!strcmp(source, "tsc\n") || !strcmp(source, "arch_sys_counter\n"));
}

/* The tightest of a few readings, since any one may be interrupted. */
static struct tick_anchor read_anchor(bool counts_cycles)
{
	struct tick_anchor best = {};
	uint64_t best_gap = UINT64_MAX;

	if (!counts_cycles) {
		best.ns = clock_ns(CLOCK_MONOTONIC);
		best.ticks = (uint64_t)best.ns;
		return best;
	}
	for (int attempt = 0; attempt < 3; attempt++) {
		const uint64_t before = read_ticks(true);
		const int64_t ns = clock_ns(CLOCK_MONOTONIC);
		const uint64_t gap = read_ticks(true) - before;

		if (gap < best_gap) {
			best = (struct tick_anchor){ before + gap / 2, ns };
			best_gap = gap;
		}
	}
	return best;
}

void tick_scale_start(struct tick_scale *scale, bool counts_cycles)
{
	const struct tick_anchor now = read_anchor(counts_cycles);

	*scale = (struct tick_scale){ counts_cycles, { now.ticks, now.ns, 1, 0 }, now, now };
}

void tick_scale_calibrate(struct tick_scale *scale)
{
	do
		tick_scale_update(scale);
	while (scale->now.ns - scale->base.ns < 100 * NS_PER_US);
}

void tick_scale_update(struct tick_scale *scale)
{
	const struct tick_anchor now = read_anchor(scale->counts_cycles);

	scale->now.ticks = now.ticks;
	scale->now.ns = now.ns;
	if (scale->now.ticks > scale->base.ticks) {
		const double rate = (double)(scale->now.ns - scale->base.ns) /
				    (double)(scale->now.ticks - scale->base.ticks);

		scale->now.ns_per_tick = MIN(rate, 1000);
	}
	if (scale->now.ns - scale->middle.ns > NS_PER_S) {
		scale->base = scale->middle;
		scale->middle = now;
	}
}
