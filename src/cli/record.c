// SPDX-License-Identifier: BSD-2-Clause
#include "cli/record.h"

#include <getopt.h>
#include <stdio.h>

#include "cli/command.h"
#include "trace/selection.h"

enum option_code {
	OPTION_ENABLE = 256,
	OPTION_COMPRESS,
	OPTION_KEEP_KEYS,
	OPTION_KEEP_TEXT_LOG,
	OPTION_WAIT,
};

static enum compression parse_compression(const struct command *command, const char *name)
{
	static const char *const names[] = { "none", "fast", "best" };

	for (enum compression each = 0; each < ARRAY_SIZE(names); each++)
		if (!strcmp(name, names[each]))
			return each;
	command_misused(command, "--compress: '%s' is not none, fast or best", name);
}

static void add_pattern(const struct command *command, char patterns[PATTERNS_MAX],
			const char *pattern)
{
	const size_t used = strlen(patterns);
	const char *problem = *pattern ? selection_check(pattern) : "it is empty";

	if (problem)
		command_misused(command, "--enable '%s': %s", pattern, problem);
	if (used + strlen(pattern) + 2 > PATTERNS_MAX)
		command_misused(command, "--enable: the patterns are longer than %d bytes",
				PATTERNS_MAX);
	snprintf(patterns + used, PATTERNS_MAX - used, "%s\n", pattern);
}

static void take_option(const struct command *command, struct record_options *options, int code,
			char **argv)
{
	switch (code) {
	case 'o':
		options->path = optarg;
		break;
	case 'f':
		options->force = true;
		break;
	case OPTION_ENABLE:
		add_pattern(command, options->session.patterns, optarg);
		break;
	case OPTION_COMPRESS:
		options->compression = parse_compression(command, optarg);
		break;
	case OPTION_KEEP_KEYS:
		options->session.keep_keys = true;
		break;
	case OPTION_KEEP_TEXT_LOG:
		options->session.keep_text_log = true;
		break;
	case OPTION_WAIT:
		options->wait = true;
		break;
	case 'h':
		command_help(command);
	default:
		command_bad_option(command, code, argv);
	}
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option known[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "force", no_argument, NULL, 'f' },
		{ "enable", required_argument, NULL, OPTION_ENABLE },
		{ "compress", required_argument, NULL, OPTION_COMPRESS },
		{ "keep-keys", no_argument, NULL, OPTION_KEEP_KEYS },
		{ "keep-text-log", no_argument, NULL, OPTION_KEEP_TEXT_LOG },
		{ "wait", no_argument, NULL, OPTION_WAIT },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct record_options options = { .compression = COMPRESSION_FAST };

	for (int code; (code = getopt_long(argc, argv, "+:o:fh", known, NULL)) != -1;)
		take_option(command, &options, code, argv);
	if (optind == argc)
		command_misused(command, "name the command to record");
	options.command = argv + optind;
	return run_front(&options);
}

const struct command record_command = {
	.name = "record",
	.summary = "Run a command, and record its MADs and OpenSM's log",
	.usage = "[OPTION]... -- COMMAND [ARGUMENT]...",
	.help = "  -o, --output FILE  where to write; madtrace.mtr, or madtrace-2.mtr if that "
		"exists, ...\n"
		"  -f, --force        replace FILE if it exists\n"
		"  --enable PATTERN   record only these sites, such as mad or level:error,info\n"
		"  --compress HOW     none, fast (the default) or best\n"
		"  --keep-keys        do not mask M_Keys and other keys\n"
		"  --keep-text-log    leave OpenSM's extra log levels in its own log too\n"
		"  --wait             stay in the foreground if the command leaves a daemon "
		"behind\n"
		"\nThe exit status is the command's.\n"
		"\nExample:\n  madtrace record -o sweep.mtr -- opensm -D 0xbf\n",
	.run = run,
};
