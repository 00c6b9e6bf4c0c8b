// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cost/audit_view.h"
#include "cost/code_change.h"
#include "cost/progress.h"
#include "cost/subcommand.h"
#include "cost/tallies.h"
#include "output/sink.h"

enum {
	OPTION_BUILD = OPTION_OWN,
	OPTION_RUN,
	OPTION_NO_TIMING,
	OPTION_BUDGET,
	OPTION_REPORTED,
	OPTION_CPUS,
	OPTION_JOBS,
	OPTION_ONLY,
	OPTION_SYSTEM_HEADERS,
	OPTION_ONE_BY_ONE,
	OPTION_KEEP,
	OPTION_QUIET,
};

static const struct option options[] = {
	{ "build", required_argument, nullptr, OPTION_BUILD },
	{ "run", required_argument, nullptr, OPTION_RUN },
	{ "no-timing", no_argument, nullptr, OPTION_NO_TIMING },
	{ "budget", required_argument, nullptr, OPTION_BUDGET },
	{ "reported", no_argument, nullptr, OPTION_REPORTED },
	{ "cpus", required_argument, nullptr, OPTION_CPUS },
	{ "jobs", required_argument, nullptr, OPTION_JOBS },
	{ "only", required_argument, nullptr, OPTION_ONLY },
	{ "system-headers", no_argument, nullptr, OPTION_SYSTEM_HEADERS },
	{ "one-by-one", no_argument, nullptr, OPTION_ONE_BY_ONE },
	{ "keep", no_argument, nullptr, OPTION_KEEP },
	{ "quiet", no_argument, nullptr, OPTION_QUIET },
	COMMON_OPTIONS,
};

struct request {
	const char *build;
	bool skips_timing, one_by_one;
	enum format format;
	size_t only_size;
	struct timing_plan plan;
	struct workspace workspace;
};

static double parse_budget(const struct command *self, const char *text)
{
	char *unit;
	const double count = strtod(text, &unit);

	if (!isfinite(count) || count <= 0 || (*unit && !is_listed(unit, strlen(unit), "s m ")))
		command_misused(self, "--budget takes a time such as 20, 20s or 2m, not '%s'",
				text);
	return *unit == 'm' ? 60 * count : count;
}

static unsigned parse_jobs(const struct command *self, const char *text)
{
	char *end;
	const long jobs = strtol(text, &end, 10);

	if (*end || jobs < 1 || jobs > INT_MAX)
		command_misused(self, "--jobs takes a number from 1 on, not '%s'", text);
	return (unsigned)jobs;
}

static void parse_cpus(const struct command *self, const char *text, cpu_set_t *cpus)
{
	cpu_set_t allowed;
	char *end;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	CPU_ZERO(cpus);
	for (const char *at = text;; at = end + 1) {
		const unsigned long first = strtoul(at, &end, 10);
		const unsigned long last = *end == '-' ? strtoul(at = end + 1, &end, 10) : first;

		if (end == at || last < first || (*end && *end != ','))
			command_misused(self, "--cpus takes a list such as 3 or 0,2-5, not '%s'",
					text);
		for (unsigned long cpu = first; cpu <= last; cpu++) {
			if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, &allowed))
				command_misused(self, "CPU %lu is not available", cpu);
			CPU_SET(cpu, cpus);
		}
		if (!*end)
			return;
	}
}

static void add_pattern(const struct command *self, struct request *request, const char *text)
{
	char *only = request->workspace.settings.only;
	const char *pattern = starts_with(text, "./") ? text + 2 : text;
	size_t size = strlen(pattern);

	while (size && pattern[size - 1] == '/')
		size--;
	if (!size || request->only_size + size + 2 > sizeof(request->workspace.settings.only))
		command_misused(self, "the patterns of --only are %s", size ? "too long" : "empty");
	snprintf(only + request->only_size, size + 1, "%s", pattern);
	request->only_size += size + 1;
}

static void take_option(const struct command *self, struct request *request, int code)
{
	request->skips_timing |= code == OPTION_NO_TIMING;
	request->plan.run_reports_cost |= code == OPTION_REPORTED;
	request->one_by_one |= code == OPTION_ONE_BY_ONE;
	request->workspace.is_kept |= code == OPTION_KEEP;
	request->workspace.settings.takes_system_headers |= code == OPTION_SYSTEM_HEADERS;
	if (code == OPTION_BUILD)
		request->build = optarg;
	else if (code == OPTION_RUN)
		request->plan.run = optarg;
	else if (code == OPTION_BUDGET)
		request->plan.budget = parse_budget(self, optarg);
	else if (code == OPTION_CPUS)
		parse_cpus(self, optarg, &request->plan.cpus);
	else if (code == OPTION_JOBS)
		request->plan.jobs = parse_jobs(self, optarg);
	else if (code == OPTION_ONLY)
		add_pattern(self, request, optarg);
	else if (code == OPTION_QUIET)
		progress_silence();
}

/* The last CPU, because the first tends to take the interrupts. */
static void choose_cpus(struct timing_plan *plan)
{
	sched_getaffinity(0, sizeof(plan->cpus), &plan->cpus);
	plan->jobs = (unsigned)CPU_COUNT(&plan->cpus);
	for (int cpu = 0; CPU_COUNT(&plan->cpus) > 1; cpu++)
		CPU_CLR(cpu, &plan->cpus);
}

static void parse(const struct command *self, struct request *request, int argc, char **argv)
{
	choose_cpus(&request->plan);
	for (int code; (code = next_option(self, argc, argv, options, &request->format)) >= 0;)
		take_option(self, request, code);
	if (optind < argc)
		command_misused(self, "'%s' is no option: put quotes around each COMMAND",
				argv[optind]);
	if (!request->build)
		command_misused(self, "--build is missing");
	request->workspace.settings.records_links = request->plan.run && !request->skips_timing;
}

/* The wrapper names its scratch folders for what it did: c for compiling, l for only linking. */
static void require_compiles(const struct workspace *workspace)
{
	struct words paths = workspace_list(workspace, "scratch");
	const bool has_compiled = paths.count && *basename(paths.items[0]) == 'c';

	words_free(&paths);
	if (!has_compiled)
		die("the build compiled nothing with $CC. Put the command in single quotes; and if "
		    "a makefile sets its own compiler, overrule it: --build 'make CC=\"$CC\"'");
}

static void count(struct audit *audit, struct request *request)
{
	const struct tallies tallies = tallies_create();
	uint64_t total = 0;

	request->workspace.settings.segment = tallies.segment;
	request->workspace.settings.records_links = false;
	workspace_build(&request->workspace, COUNTING, request->build);
	/* The build may have run what it made. */
	FOREACH_IN(site, audit->sites, audit->site_count) {
		struct tally *tally = tallies_obtain(&tallies, place_key(&(*site)->place));

		tally->right = tally->wrong = 0;
	}
	progress_step("Counting");
	workspace_run(&request->workspace, request->plan.run, false);
	FOREACH_IN(site, audit->sites, audit->site_count) {
		const struct tally *tally = tallies_obtain(&tallies, place_key(&(*site)->place));

		total += ((*site)->right = tally->right) + ((*site)->wrong = tally->wrong);
	}
	if (!total)
		complain("no hint ran: does the run use the programs that the build made?");
	audit->is_counted = true;
}

static void run_once(struct request *request, bool is_timed)
{
	struct workspace *workspace = &request->workspace;
	struct timing_plan *plan = &request->plan;
	const enum variant variant = workspace->settings.variant;

	progress_step("Running the %s variant", variant_names[variant]);

	const int64_t elapsed =
		is_timed ? layouts_discover(&plan->layouts[variant], workspace, plan->run) :
			   workspace_run(workspace, plan->run, false);

	plan->run_time = plan->run_time ? MIN(plan->run_time, elapsed) : elapsed;
}

static void time_variants(struct audit *audit, struct request *request)
{
	if (!timing_is_possible(&audit->timing, &request->plan))
		return;
	request->workspace.settings.records_links = true;
	for (enum variant variant = REMOVED; variant <= SWAPPED; variant++) {
		workspace_build(&request->workspace, variant, request->build);
		run_once(request, true);
	}
	timing_measure(&audit->timing, &request->plan, &request->workspace);
}

static void examine(struct audit *audit, struct request *request)
{
	audit->is_timed = request->workspace.settings.records_links;
	if (request->plan.run)
		run_once(request, audit->is_timed);
	find_code_changes(audit, &request->workspace, request->plan.jobs, request->one_by_one);
	if (request->plan.run)
		count(audit, request);
	if (audit->is_timed)
		time_variants(audit, request);
}

static int run(const struct command *self, int argc, char **argv)
{
	static struct request request;
	static struct audit audit;
	struct buffer out = {};

	parse(self, &request, argc, argv);
	workspace_create(&request.workspace);
	workspace_build(&request.workspace, AS_WRITTEN, request.build);
	require_compiles(&request.workspace);
	audit_load(&audit, &request.workspace);
	if (audit.site_count)
		examine(&audit, &request);
	else
		complain("no hints: %s uses __builtin_expect",
			 request.only_size ? "no compiled file that --only matches" :
					     "nothing that was compiled with $CC");

	audit_print(&audit, request.format, &out);
	sink_close(&out);
	return EXIT_SUCCESS;
}

const struct command hints_command = {
	.name = "hints",
	.summary = "Audit the branch hints of the project in the current folder",
	.usage = "--build COMMAND [--run COMMAND] [OPTION]...",
	.help = FORMAT_HELP
	"  --build COMMAND     builds a copy of the project, with $CC or $CXX\n"
	"  --run COMMAND       a workload to count and time; without it, only code is compared\n"
	"  --no-timing         count, but do not time\n"
	"  --budget TIME       for the timing, as 20s or 2m (30s, or more for a slow run)\n"
	"  --reported          compare the first number on the run's last line, not its time\n"
	"  --cpus LIST         where the timed runs are pinned, as 0,2-5 (the last CPU)\n"
	"  --only PATTERN      only the hints of a folder, a file or FILE:LINE; may be repeated\n"
	"  --system-headers    also the hints in system headers\n"
	"  --one-by-one        a compile for every answer, instead of batches\n"
	"  --jobs N            compiles and links at once (one for each CPU)\n"
	"  --keep              keep the built variants, and say where\n"
	"  --quiet             show no progress\n"
	"\nExample:\n  madtrace-cost hints --build 'make CC=\"$CC\"' --run './bench input'\n",
	.run = run,
};
