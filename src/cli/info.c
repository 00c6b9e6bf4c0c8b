// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cli/reading.h"
#include "output/info_view.h"

static int run(const struct command *command, int argc, char **argv)
{
	struct reading reading;

	if (!reading_start(&reading, command, 0, argc, argv))
		return EXIT_FAILURE;
	/* With no channel selected, one step checks every chunk and decompresses none. */
	inputs_select(&reading.inputs, &(struct recording_query){ 0 });
	inputs_next(&reading.inputs);
	FOREACH_INPUT(input, &reading.inputs)
		(reading.json ? add_info_json : add_info_text)(&reading.out, input);
	return reading_finish(&reading, NULL);
}

const struct command info_command = {
	.name = "info",
	.summary = "Say what a recording holds, what it cost, and whether it is whole",
	.usage = "[--json] FILE...",
	.help = "  --json             one JSON object for each file\n"
		"\nExample:\n  madtrace info sweep.mtr\n",
	.run = run,
};
