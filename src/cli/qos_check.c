// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cli/qos.h"
#include "output/json.h"
#include "output/qos_view.h"
#include "qos/check.h"

struct totals {
	size_t errors, warnings;
};

static void add_text(struct buffer *out, struct qos_files *files, struct judge *judge,
		     struct totals totals)
{
	add_problems_text(out, files->partitions_path, &files->partitions.problems,
			  SEVERITY_WARNING);
	add_problems_text(out, files->policy_path, &judge->model.problems, SEVERITY_WARNING);
	qos_add_consequences(out, files, judge);
	buffer_printf(out, "%zu error%s, %zu warning%s, in %zu rule%s%s\n", totals.errors,
		      plural(totals.errors), totals.warnings, plural(totals.warnings),
		      files->policy.rules.count, plural(files->policy.rules.count),
		      judge->model.subnet.is_complete ?
			      "" :
			      "; ports were not checked, for lack of --topology");
}

static void add_json(struct buffer *out, struct qos_files *files, struct judge *judge,
		     struct totals totals)
{
	json_open(out, nullptr, '{');
	json_bool(out, "discarded", judge->model.problems.counts[SEVERITY_FATAL]);
	json_bool(out, "partitions_discarded", files->partitions.problems.counts[SEVERITY_FATAL]);
	json_unsigned(out, "errors", totals.errors);
	json_unsigned(out, "warnings", totals.warnings);
	json_open(out, "problems", '[');
	add_problems_json(out, files->partitions_path, &files->partitions.problems);
	add_problems_json(out, files->policy_path, &judge->model.problems);
	buffer_add_text(out, "]}\n");
}

static struct totals check(struct reading *reading, struct qos_files *files, struct judge *judge)
{
	struct problems *in_policy = &judge->model.problems,
			*in_partitions = &files->partitions.problems;

	qos_note_sm(files, judge);
	check_model(&judge->model, in_partitions);

	const struct totals totals = { problems_errors(in_policy) + problems_errors(in_partitions),
				       problems_warnings(in_policy) +
					       problems_warnings(in_partitions) };

	(reading->json ? add_json : add_text)(&reading->out, files, judge, totals);
	return totals;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct qos_files files = {};
	bool is_strict = false;
	const struct own_option own[] = { POLICY_OPTIONS(files),
					  { "strict", .flag = &is_strict },
					  {} };
	struct reading reading;
	struct judge judge;

	reading_parse(&reading, command, TAKES_JSON | TAKES_FABRIC | TAKES_NO_FILE, own, argc,
		      argv);
	if (reading.path_count + (files.policy_path != nullptr) != 1)
		command_misused(command, "name one policy");
	files.policy_path = files.policy_path ?: reading.paths[0];
	if (!qos_read_files(&files, &judge) || !qos_bind_topology(&files, &judge, &reading)) {
		qos_release(&files, &judge);
		return EXIT_FAILURE;
	}

	const struct totals totals = check(&reading, &files, &judge);

	qos_release(&files, &judge);
	return reading_finish(&reading)				       ?:
		       totals.errors || (is_strict && totals.warnings) ? EXIT_FAILURE :
									 EXIT_SUCCESS;
}

const struct command qos_check_command = {
	.name = "qos check",
	.summary = "Find what makes OpenSM discard a policy, and rules that can never match",
	.usage = "[--policy] FILE [OPTION]...",
	/* clang-format off */
	.help = POLICY_HELP TOPOLOGY_HELP
		"  --strict           fail on a warning too\n"
		"  --json             one JSON object\n"
		"\nThe status is 1 if there is an error.\n"
		"\nExample:\n  madtrace qos check qos-policy.conf --partitions partitions.conf --topology fabric.txt\n",
	/* clang-format on */
	.run = run,
};
