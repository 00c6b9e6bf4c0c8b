// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cli/reading.h"
#include "input/merge.h"
#include "output/info_view.h"

static void ignore(void *, const struct observation *)
{
}

static int run(const struct command *command, int argc, char **argv)
{
	struct reading reading;

	reading_parse(&reading, command, TAKES_JSON, nullptr, argc, argv);
	if (!inputs_open(&reading.inputs, reading.paths, reading.path_count))
		return EXIT_FAILURE;
	/* With no channel selected, every chunk is checked and none is decompressed. */
	reading.inputs.leaves_keys = true;
	observe_inputs(&reading.inputs, 0, INT64_MAX, ignore, nullptr);
	FOREACH_INPUT(input, &reading.inputs)
		(reading.json ? add_info_json : add_info_text)(&reading.out, input);
	return reading_finish(&reading);
}

const struct command info_command = {
	.name = "info",
	.summary = "Say what a file holds, what it cost, and whether it is whole",
	.usage = "[--json] FILE...",
	.help = "  --json             one JSON object for each file\n"
		"\nExample:\n  madtrace info sweep.mtr\n",
	.run = run,
};
