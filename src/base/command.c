// SPDX-License-Identifier: BSD-2-Clause
#include "base/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void command_help(const struct command *command)
{
	printf("Usage: %s %s %s\n\n%s.\n\n%s", tool_name, command->name, command->usage,
	       command->summary, command->help);
	exit(EXIT_SUCCESS);
}

void command_misused(const struct command *command, const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "%s %s: ", tool_name, command->name);
	va_start(arguments);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fprintf(stderr, "\nUsage: %s %s %s\nTry '%s %s --help'.\n", tool_name, command->name,
		command->usage, tool_name, command->name);
	exit(EXIT_USAGE);
}

void command_bad_option(const struct command *command, int code, char **argv)
{
	if (code == ':')
		command_misused(command, "%s needs a value", argv[optind - 1]);
	if (optopt > 0 && optopt < 128)
		command_misused(command, "unknown option -%c", optopt);
	command_misused(command, "unknown option %s", argv[optind - 1]);
}

static void print_usage(FILE *to, const char *purpose, const struct command *const *commands)
{
	fprintf(to, "Usage: %s COMMAND [OPTION]...\n\n%s.\n\n", tool_name, purpose);
	for (; *commands; commands++)
		fprintf(to, "  %-8s %s\n", (*commands)->name, (*commands)->summary);
	fprintf(to, "\nTry '%s COMMAND --help'.\n", tool_name);
}

static const struct command *find_command(const struct command *const *commands, const char *name)
{
	while (*commands && strcmp(name, (*commands)->name) != 0)
		commands++;
	return *commands;
}

int command_main(const char *purpose, const struct command *const *commands, int argc, char **argv)
{
	const char *first = argc > 1 ? argv[1] : "";
	const struct command *command = find_command(commands, first);

	if (command)
		return command->run(command, argc - 1, argv + 1);
	if (!strcmp(first, "--version") || !strcmp(first, "-V")) {
		printf("%s " MADTRACE_VERSION "\n", tool_name);
		return EXIT_SUCCESS;
	}
	if (!strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help")) {
		if (argc > 2 && (command = find_command(commands, argv[2])))
			command_help(command);
		print_usage(stdout, purpose, commands);
		return EXIT_SUCCESS;
	}
	if (argc > 1)
		complain("unknown command '%s'", first);
	print_usage(stderr, purpose, commands);
	return EXIT_USAGE;
}
