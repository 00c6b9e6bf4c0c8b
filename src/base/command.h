/* SPDX-License-Identifier: BSD-2-Clause */
/* A subcommand of madtrace or madtrace-cost: choosing it, its help, and its misuse. */
#ifndef BASE_COMMAND_H
#define BASE_COMMAND_H

#include "base/fail.h"

struct command {
	const char *name;
	const char *summary;
	const char *usage; /* what follows the name */
	const char *help;
	int (*run)(const struct command *command, int argc, char **argv);
};

/* Each program defines it: the name that its users type. */
extern const char tool_name[];

/* Runs the one that the arguments name, or prints the help or the version. null ends `commands`. */
int command_main(const char *purpose, const struct command *const *commands, int argc, char **argv);

/* These end the program: with status 0, and with EXIT_USAGE. */
[[noreturn]] void command_help(const struct command *command);
[[noreturn]] void command_misused(const struct command *command, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* For what getopt_long() returns, under an option string that begins with ':', for a bad option. */
[[noreturn]] void command_bad_option(const struct command *command, int code, char **argv);

#endif
