// SPDX-License-Identifier: BSD-2-Clause
#include "base/progress.h"
#include "cli/command.h"

const char tool_name[] = "madtrace";

int main(int argc, char **argv)
{
	static const struct command *const commands[] = {
		&record_command, &report_command, &show_command,  &log_command,
		&export_command, &top_command,	  &serve_command, &qos_command,
		&info_command,	 &ctl_command,	  nullptr,
	};

	progress_enable();
	return command_main(
		"Records InfiniBand management traffic, and names the switch, cable or host at fault",
		commands, argc, argv);
}
