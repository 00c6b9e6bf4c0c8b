// SPDX-License-Identifier: BSD-2-Clause
#include "cli/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "trace/selection.h"

void command_help(const struct command *command)
{
	printf("Usage: madtrace %s %s\n\n%s.\n\n%s", command->name, command->usage,
	       command->summary, command->help);
	exit(EXIT_SUCCESS);
}

void command_misused(const struct command *command, const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "madtrace %s: ", command->name);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fprintf(stderr, "\nUsage: madtrace %s %s\nTry 'madtrace %s --help'.\n", command->name,
		command->usage, command->name);
	exit(EXIT_USAGE);
}

int command_pid(const struct command *command, const char *text)
{
	char *end;
	const long pid = strtol(text, &end, 10);

	if (*end || pid <= 0 || pid > INT32_MAX)
		command_misused(command, "'%s' is not the ID of a process", text);
	return (int)pid;
}

void command_add_patterns(const struct command *command, char *list, size_t room,
			  const char *patterns, bool on)
{
	const char *problem = *patterns ? selection_check(patterns) : "it is empty";

	if (problem)
		command_misused(command, "pattern '%s': %s", patterns, problem);
	if (!selection_append(list, room, patterns, on))
		command_misused(command, "the patterns are too long");
}

void command_bad_option(const struct command *command, int code, char **argv)
{
	if (code == ':')
		command_misused(command, "%s needs a value", argv[optind - 1]);
	if (optopt > 0 && optopt < 128)
		command_misused(command, "unknown option -%c", optopt);
	command_misused(command, "unknown option %s", argv[optind - 1]);
}
