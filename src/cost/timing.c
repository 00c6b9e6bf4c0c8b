// SPDX-License-Identifier: BSD-2-Clause
#include "cost/timing.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cost/progress.h"

enum {
	LAYOUTS_MIN = 6,
	LAYOUTS_MAX = 32,
	ROUNDS_WANTED = 6,
	ROUNDS_MAX = 48,
	DEFAULT_BUDGET = 30,
	DEFAULT_BUDGET_MAX = 600,
};

/* In percent. Narrower intervals than this are not worth more rounds. */
static const double fine_enough = 0.2;

const char *const arm_names[ARMS] = { "as written", "removed", "swapped", "control" };
const char *const timing_verdict_names[] = { "inconclusive", "slower", "faster" };
static const enum variant variant_of[ARMS] = { AS_WRITTEN, REMOVED, SWAPPED, AS_WRITTEN };

struct experiment {
	const struct timing_plan *plan;
	struct workspace *workspace;
	struct timing *timing;
	uint64_t seed;
	double deadline;
	double samples[METERS][ARMS][LAYOUTS_MAX][ROUNDS_MAX];
};

static double now(void)
{
	return (double)clock_ns(CLOCK_MONOTONIC) / NS_PER_S;
}

/* Of one run of one layout of each arm. */
static double turn_time(const struct timing_plan *plan)
{
	return ARMS * (double)plan->run_time / NS_PER_S;
}

/* The default stretches, so that a slow run gets two rounds. */
static double budget_of(const struct timing_plan *plan)
{
	const double two_rounds = 2.5 * LAYOUTS_MIN * turn_time(plan);

	return plan->budget > 0 ? plan->budget :
				  MIN(MAX(DEFAULT_BUDGET, two_rounds), DEFAULT_BUDGET_MAX);
}

bool timing_is_possible(struct timing *timing, const struct timing_plan *plan)
{
	const double least = LAYOUTS_MIN * turn_time(plan);

	for (size_t arm = 0; arm < ARMS; arm++)
		for (size_t meter = 0; meter < METERS; meter++)
			timing->changes[arm][meter] = (struct interval){ NAN, NAN, NAN };
	if (!plan->layouts[AS_WRITTEN].count)
		timing->obstacle =
			must_copy("the run loads nothing that the build linked with $CC");
	else if (least > budget_of(plan))
		timing->obstacle =
			text_of("a run takes %.2f s, so the budget must be %.0f s or more",
				(double)plan->run_time / NS_PER_S, ceil(1.25 * least));
	return !timing->obstacle;
}

static size_t layout_number(enum arm arm, size_t layout)
{
	return arm == ARM_CONTROL ? LAYOUTS_MAX + layout : layout;
}

static void add_layouts(struct experiment *experiment, size_t total)
{
	const size_t first = experiment->timing->layouts;

	for (enum arm arm = 0; arm < ARMS && total > first; arm++) {
		progress_update("linking: %s", arm_names[arm]);
		layouts_link(&experiment->plan->layouts[variant_of[arm]], experiment->workspace,
			     layout_number(arm, first), total - first, experiment->seed,
			     experiment->plan->jobs);
	}
	experiment->timing->layouts = MAX(first, total);
}

/* As many as the budget can link and then run several times. */
static void link_layouts(struct experiment *experiment, double budget)
{
	const double start = now();

	add_layouts(experiment, LAYOUTS_MIN);

	const double each =
		(now() - start) / LAYOUTS_MIN + ROUNDS_WANTED * turn_time(experiment->plan);

	add_layouts(experiment, (size_t)MIN(budget / each, LAYOUTS_MAX));
}

/* The first number on the last line that has any text. */
static double read_reported_cost(const char *log)
{
	struct buffer output = {};

	read_file(log, &output);
	while (output.size && isspace((uint8_t)output.data[output.size - 1]))
		output.size--;

	const char *text = buffer_text(&output), *line = strrchr(text, '\n') ?: text;
	const char *number = line;

	while (*number &&
	       !(isdigit((uint8_t)*number) && (number == line || strchr(" \t\n=:", number[-1]))))
		number++;

	const double cost = strtod(number, nullptr);

	if (!(cost > 0) || !isfinite(cost))
		die("--reported: the last line that the run printed has no number above zero");
	buffer_free(&output);
	return cost;
}

static void measure(struct experiment *experiment, enum arm arm, size_t layout)
{
	const bool is_reported = experiment->plan->run_reports_cost;
	double readings[METERS];
	struct meters meters;

	layouts_install(&experiment->plan->layouts[variant_of[arm]], experiment->workspace,
			layout_number(arm, layout));
	meters_start(&meters);

	const int64_t elapsed =
		workspace_run(experiment->workspace, experiment->plan->run, !is_reported);

	meters_stop(&meters, readings);
	readings[METER_ELAPSED] = (double)elapsed;
	if (is_reported)
		readings[METER_REPORTED] = read_reported_cost(experiment->workspace->log);
	for (size_t meter = 0; meter < METERS; meter++)
		experiment->samples[meter][arm][layout][experiment->timing->rounds] =
			readings[meter];
}

/* Every layout once. The arms take turns in a random order, so drift falls on all alike. */
static void run_round(struct experiment *experiment)
{
	struct timing *timing = experiment->timing;
	size_t layouts[ARMS][LAYOUTS_MAX], arms[ARMS];

	for (size_t arm = 0; arm < ARMS; arm++)
		shuffle(layouts[arm], timing->layouts, ++experiment->seed);
	for (size_t turn = 0; turn < timing->layouts; turn++) {
		shuffle(arms, ARMS, ++experiment->seed);
		FOREACH(arm, arms)
			measure(experiment, (enum arm) * arm, layouts[*arm][turn]);
		progress_update("round %zu of %zu layouts, at most %.0f s to go",
				timing->rounds + 1, timing->layouts,
				MAX(experiment->deadline - now(), 0));
	}
	timing->rounds++;
}

static void summarise(struct experiment *experiment, enum meter meter)
{
	struct timing *timing = experiment->timing;
	double typical[ARMS][LAYOUTS_MAX];

	for (size_t arm = 0; arm < ARMS; arm++) {
		for (size_t i = 0; i < timing->layouts; i++)
			typical[arm][i] =
				typical_of(experiment->samples[meter][arm][i], timing->rounds);
		timing->changes[arm][meter] =
			interval_between(typical[ARM_REFERENCE], typical[arm], timing->layouts);
	}
	if (meter == METER_ELAPSED)
		timing->run_time = typical_of(typical[ARM_REFERENCE], timing->layouts);
}

static double widest(const struct timing *timing, enum meter meter)
{
	double width = NAN;

	for (enum arm arm = ARM_REMOVED; arm < ARMS; arm++)
		width = fmax(width,
			     timing->changes[arm][meter].high - timing->changes[arm][meter].low);
	return width;
}

/*
 * The elapsed time, unless other work has blurred it. This and the decision to stop go by the
 * widths alone: to go by the differences would find false ones.
 */
static enum meter sharpest_meter(const struct timing *timing)
{
	enum meter best = METER_ELAPSED;

	for (enum meter meter = METER_CPU_TIME; meter <= METER_CYCLES; meter++)
		if (2 * widest(timing, meter) < widest(timing, best))
			best = meter;
	return best;
}

static bool is_fine_enough(const struct timing *timing)
{
	return timing->rounds >= ROUNDS_WANTED && widest(timing, timing->basis) <= 2 * fine_enough;
}

static void run_rounds(struct experiment *experiment)
{
	struct timing *timing = experiment->timing;
	const double start = now();

	do {
		run_round(experiment);
		for (enum meter meter = 0; meter < METERS; meter++)
			summarise(experiment, meter);
		timing->basis = experiment->plan->run_reports_cost ? METER_REPORTED :
								     sharpest_meter(timing);
	} while (timing->rounds < ROUNDS_MAX && !is_fine_enough(timing) &&
		 now() + (now() - start) / (double)timing->rounds <= experiment->deadline);
}

static enum timing_verdict verdict_beyond(const struct interval *interval, double doubt)
{
	return interval->low > doubt   ? TIMING_SLOWER :
	       interval->high < -doubt ? TIMING_FASTER :
					 TIMING_INCONCLUSIVE;
}

/* If identical code seems to differ, a real difference must be larger than that. */
static void judge(struct timing *timing)
{
	const struct interval *control = &timing->changes[ARM_CONTROL][timing->basis];

	timing->verdicts[ARM_CONTROL] = verdict_beyond(control, 0);
	for (enum arm arm = ARM_REMOVED; arm <= ARM_SWAPPED; arm++)
		timing->verdicts[arm] =
			verdict_beyond(&timing->changes[arm][timing->basis],
				       timing->verdicts[ARM_CONTROL] ? fabs(control->change) : 0);
}

void timing_measure(struct timing *timing, const struct timing_plan *plan,
		    struct workspace *workspace)
{
	static struct experiment experiment;
	const double budget = budget_of(plan);

	experiment.plan = plan;
	experiment.workspace = workspace;
	experiment.timing = timing;
	experiment.seed = (uint64_t)clock_ns(CLOCK_REALTIME);
	experiment.deadline = now() + budget;
	progress_step("Timing, for up to %.3g s", budget);
	link_layouts(&experiment, budget);
	if (sched_setaffinity(0, sizeof(plan->cpus), &plan->cpus))
		die_of("--cpus");
	run_rounds(&experiment);

	judge(timing);
}
