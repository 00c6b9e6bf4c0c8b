// SPDX-License-Identifier: BSD-2-Clause
#include "cli/record.h"

#include <getopt.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/command.h"

enum option_code {
	OPTION_ENABLE = 256,
	OPTION_COMPRESS,
	OPTION_KEEP_KEYS,
	OPTION_KEEP_TEXT_LOG,
	OPTION_WAIT,
	OPTION_RING,
	OPTION_ROTATE,
	OPTION_KEEP,
	OPTION_SERVICE,
	OPTION_KERNEL,
	OPTION_KERNEL_VIA,
};

enum {
	SIZE_LEAST = 16 * KIB,
	KEEP_MOST = 10000,
};

static enum compression parse_compression(const struct command *command, const char *name)
{
	static const char *const names[] = { "none", "fast", "best" };

	for (enum compression each = 0; each < ARRAY_SIZE(names); each++)
		if (!strcmp(name, names[each]))
			return each;
	command_misused(command, "--compress: '%s' is not none, fast or best", name);
}

static enum kernel_way parse_kernel_way(const struct command *command, const char *name)
{
	static const char *const names[] = { "best", "bpf", "tracefs", "tracefs-unsafe" };

	for (enum kernel_way each = 0; each < ARRAY_SIZE(names); each++)
		if (!strcmp(name, names[each]))
			return each;
	command_misused(command, "--kernel-via: '%s' is not bpf, tracefs or tracefs-unsafe", name);
}

/* Such as 65536, 64k, 1.5M or 2GiB. */
static uint64_t parse_size(const struct command *command, const char *text)
{
	char *unit;
	double size = strtod(text, &unit);

	for (const char *prefix = "kKmMgG", *found = *unit ? strchr(prefix, *unit) : nullptr;
	     found && prefix <= found; prefix += 2) {
		size *= 1024;
		unit += prefix + 2 > found;
	}
	if ((*unit && strcasecmp(unit, "B") != 0 && strcasecmp(unit, "iB") != 0) ||
	    !(size >= SIZE_LEAST && size < 1e18))
		command_misused(command, "'%s' is not a size of 16K or more", text);
	return (uint64_t)size;
}

static unsigned parse_keep(const struct command *command, const char *text)
{
	char *end;
	const long count = strtol(text, &end, 10);

	if (*end || count < 1 || count > KEEP_MOST)
		command_misused(command, "--keep: '%s' is not a number from 1 to %d", text,
				KEEP_MOST);
	return (unsigned)count;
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
		command_add_patterns(command, options->session.patterns, PATTERNS_MAX, optarg,
				     true);
		break;
	case 'p':
		options->pid = command_pid(command, optarg);
		break;
	case OPTION_RING:
		options->ring_size = parse_size(command, optarg);
		options->session.is_flight_recorder = true;
		break;
	case OPTION_ROTATE:
		options->rotate_size = parse_size(command, optarg);
		break;
	case OPTION_KEEP:
		options->keep = parse_keep(command, optarg);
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
	case OPTION_KERNEL_VIA:
		options->kernel_way = parse_kernel_way(command, optarg);
		[[fallthrough]];
	case OPTION_KERNEL:
		options->kernel = true;
		break;
	case OPTION_SERVICE:
		options->service = true;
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
		{ "output", required_argument, nullptr, 'o' },
		{ "force", no_argument, nullptr, 'f' },
		{ "enable", required_argument, nullptr, OPTION_ENABLE },
		{ "compress", required_argument, nullptr, OPTION_COMPRESS },
		{ "keep-keys", no_argument, nullptr, OPTION_KEEP_KEYS },
		{ "keep-text-log", no_argument, nullptr, OPTION_KEEP_TEXT_LOG },
		{ "wait", no_argument, nullptr, OPTION_WAIT },
		{ "pid", required_argument, nullptr, 'p' },
		{ "ring", required_argument, nullptr, OPTION_RING },
		{ "rotate", required_argument, nullptr, OPTION_ROTATE },
		{ "keep", required_argument, nullptr, OPTION_KEEP },
		{ "service", no_argument, nullptr, OPTION_SERVICE },
		{ "kernel", no_argument, nullptr, OPTION_KERNEL },
		{ "kernel-via", required_argument, nullptr, OPTION_KERNEL_VIA },
		{ "help", no_argument, nullptr, 'h' },
		{},
	};
	struct record_options options = { .compression = COMPRESSION_FAST };

	for (int code; (code = getopt_long(argc, argv, "+:o:fp:h", known, nullptr)) != -1;)
		take_option(command, &options, code, argv);
	if (optind < argc ? options.pid : !options.pid && !options.kernel)
		command_misused(command,
				"name either a command to run, or a process with -p, or --kernel");
	if (options.keep && !options.rotate_size)
		command_misused(command, "--keep goes with --rotate");
	if (options.service && !(options.path && options.rotate_size))
		command_misused(command, "--service goes with -o and --rotate");
	options.keep = options.keep ?: options.rotate_size ? KEEP_MOST : 1;
	options.command = argv + optind;
	if (optind == argc)
		return run_attached(&options);
	return options.service ? run_as_service(&options) : run_front(&options);
}

const struct command record_command = {
	.name = "record",
	.summary = "Record a program's MADs, log messages and events",
	.usage = "[OPTION]... (-- COMMAND [ARGUMENT]... | -p PID | --kernel)",
	.help = "  -o, --output FILE  where to write; madtrace.mtr, or madtrace-2.mtr if that "
		"exists, ...\n"
		"  -f, --force        replace FILE if it exists\n"
		"  -p, --pid PID      attach to a program that has the library or the preload, until Ctrl-C\n"
		"  --kernel           record every MAD that passes through this host's kernel, with its\n"
		"                     retries and send errors; alone, until Ctrl-C. It needs root\n"
		"  --kernel-via WAY   bpf (whole MADs), tracefs (headers), or tracefs-unsafe on an old kernel\n"
		"  --ring SIZE        keep the newest SIZE in memory, and write it on an error, a time-out,\n"
		"                     a crash or 'madtrace ctl --dump'\n"
		"  --rotate SIZE      at SIZE, such as 100M, rename FILE to FILE.1 and begin anew\n"
		"  --keep N           keep N files in all and delete older ones; the default is 10,000\n"
		"  --enable PATTERN   record only these sites, such as mad or level:error,info\n"
		"  --compress HOW     none, fast (the default) or best\n"
		"  --keep-keys        do not mask M_Keys and other keys\n"
		"  --keep-text-log    leave OpenSM's extra log levels in its own log too\n"
		"  --service          for systemd: become the command, run it even if recording fails, and\n"
		"                     rotate an existing FILE away\n"
		"  --wait             stay in the foreground if the command leaves a daemon "
		"behind\n"
		"\nThe exit status is the command's.\n"
		"\nExample:\n  madtrace record -o sweep.mtr -- opensm -D 0xbf\n",
	.run = run,
};
