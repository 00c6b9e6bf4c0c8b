// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cli/reading.h"
#include "output/report_view.h"

static int run(const struct command *command, int argc, char **argv)
{
	struct reading reading;
	struct fabric fabric = { 0 };
	struct diagnosis diagnosis;

	if (!reading_start(&reading, command, TAKES_TIMES | TAKES_MAD_FILTERS | TAKES_ALL, argc,
			   argv) ||
	    (reading.filter.nodes.count && !reading_learn_fabric(&reading, &fabric)))
		return EXIT_FAILURE;
	diagnose(&diagnosis, &reading.inputs, &fabric, &reading.filter);
	if (reading.json)
		add_report_json(&reading.out, &diagnosis, &reading.inputs);
	else
		add_report_text(&reading.out, &diagnosis, &reading.inputs, reading.all);

	const int status = reading_finish(&reading, &fabric);

	diagnosis_release(&diagnosis);
	fabric_release(&fabric);
	return status;
}

const struct command report_command = {
	.name = "report",
	.summary = "Name what is at fault, then count requests, losses and latencies",
	.usage = "[OPTION]... FILE...",
	/* clang-format off */
	.help = "  --json             one JSON object, with every row\n"
		"  --all              every finding and row, not just a screenful\n"
		TIME_HELP MAD_FILTER_HELP
		"\nThe times narrow the whole report. The other filters narrow only its counts.\n"
		"\nExample:\n  madtrace report sweep.mtr --since 07:55\n",
	/* clang-format on */
	.run = run,
};
