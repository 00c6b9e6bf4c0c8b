// SPDX-License-Identifier: BSD-2-Clause
#include "cost/subcommand.h"
#include "cost/workspace.h"
#include "cost/wrapper.h"

const char tool_name[] = "madtrace-cost";

int main(int argc, char **argv)
{
	static const struct command *const commands[] = { &hints_command, &diff_command,
							  &sites_command, nullptr };

	if (argc > 2 && !strcmp(argv[1], WRAP_OPTION))
		return wrap_compiler(argv + 2);
	return command_main(
		"Measures what likely() and unlikely() are worth, and what a tracepoint adds",
		commands, argc, argv);
}
