/* SPDX-License-Identifier: BSD-2-Clause */
/* A subcommand of madtrace. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/fail.h"

struct command {
	const char *name;
	const char *summary;
	const char *usage; /* what follows the name */
	const char *help;
	int (*run)(const struct command *command, int argc, char **argv);
};

extern const struct command record_command, report_command, show_command, log_command, info_command;

/* These end the program: with status 0, and with EXIT_USAGE. */
_Noreturn void command_help(const struct command *command);
_Noreturn void command_misused(const struct command *command, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* For what getopt_long() returns, under an option string that begins with ':', for a bad option. */
_Noreturn void command_bad_option(const struct command *command, int code, char **argv);

#endif
