// SPDX-License-Identifier: BSD-2-Clause
#include <getopt.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/remote.h"
#include "output/json.h"
#include "output/sink.h"
#include "store/level.h"

struct listed_site {
	struct definition *definition;
	bool on;
};

struct site_list {
	struct listed_site *sites;
	size_t count;
};

struct ctl_options {
	char patterns[PATTERNS_MAX];
	bool dump;
	bool json;
	pid_t pid;
};

static void keep_site(void *context, struct definition *site, bool on)
{
	struct site_list *list = context;

	list->sites = must_make_room(list->sites, list->count, sizeof(*list->sites));
	list->sites[list->count++] = (struct listed_site){ site, on };
}

static int compare_sites(const void *a, const void *b)
{
	const struct mt_schema *first = &((const struct listed_site *)a)->definition->schema;
	const struct mt_schema *second = &((const struct listed_site *)b)->definition->schema;

	return strcmp(first->file, second->file)		 ?:
		       COMPARE(first->line, second->line)	 ?:
		       strcmp(first->name, second->name)	 ?:
		       COMPARE(first->level, second->level)	 ?:
		       strcmp(first->function, second->function) ?:
		       strcmp(first->format, second->format);
}

static void add_site_text(struct buffer *out, const struct mt_schema *site, bool on)
{
	const size_t start = out->size;

	buffer_printf(out, "%-3s  %-7s  %s:%u  %s", on ? "on" : "off", level_name(site->level),
		      site->file, site->line, site->function);
	if (*site->name)
		buffer_printf(out, "  %s", site->name);
	if (*site->format)
		buffer_printf(out, "  \"%s\"", site->format);
	escape_from(out, start, ESCAPE_LINE);
	buffer_add_char(out, '\n');
}

static void add_site_json(struct buffer *out, const struct mt_schema *site, bool on)
{
	json_open(out, nullptr, '{');
	json_bool(out, "on", on);
	json_string(out, "level", level_name(site->level));
	json_string(out, "file", site->file);
	json_unsigned(out, "line", site->line);
	json_string(out, "function", site->function);
	json_string(out, "event", *site->name ? site->name : nullptr);
	json_string(out, "format", *site->format ? site->format : nullptr);
	buffer_add_text(out, "}\n");
}

/* The compiler may have copied a site, by inlining or unrolling. */
static void print_sites(struct site_list *list, bool json)
{
	struct buffer out = {};

	if (list->count)
		qsort(list->sites, list->count, sizeof(*list->sites), compare_sites);
	for (size_t i = 0; i < list->count; i++)
		if (!i || compare_sites(&list->sites[i - 1], &list->sites[i]))
			(json ? add_site_json : add_site_text)(
				&out, &list->sites[i].definition->schema, list->sites[i].on);
	sink_close(&out);
}

static bool request(pid_t pid, const char *verb, const char *argument, struct site_list *list)
{
	struct remotes remotes;
	const bool done =
		remotes_connect(&remotes, pid) &&
		remotes_request(&remotes, verb, argument, list ? keep_site : nullptr, list);

	remotes_close(&remotes);
	return done;
}

static bool list_sites(const struct ctl_options *options)
{
	struct site_list list = {};
	const bool done = request(options->pid, CONTROL_LIST, "", &list);

	print_sites(&list, options->json);
	while (list.count)
		free(list.sites[--list.count].definition);
	free(list.sites);
	return done;
}

static void parse(const struct command *command, struct ctl_options *options, int argc, char **argv)
{
	static const struct option known[] = {
		{ "enable", required_argument, nullptr, 'e' },
		{ "disable", required_argument, nullptr, 'd' },
		{ "dump", no_argument, nullptr, 'D' },
		{ "json", no_argument, nullptr, 'j' },
		{ "help", no_argument, nullptr, 'h' },
		{},
	};

	for (int code; (code = getopt_long(argc, argv, ":h", known, nullptr)) != -1;) {
		if (code == 'h')
			command_help(command);
		if (code == '?' || code == ':')
			command_bad_option(command, code, argv);
		if (code == 'e' || code == 'd')
			command_add_patterns(command, options->patterns, sizeof(options->patterns),
					     optarg, code == 'e');
		options->dump |= code == 'D';
		options->json |= code == 'j';
	}
	if (optind + 1 != argc)
		command_misused(command, "name one process");
	options->pid = command_pid(command, argv[optind]);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct ctl_options options = {};
	bool done = true;

	parse(command, &options, argc, argv);
	if (options.patterns[0])
		done = request(options.pid, CONTROL_SELECT, options.patterns, nullptr);
	if (options.dump && done)
		done = request(options.pid, CONTROL_DUMP, "", nullptr);
	if (!options.patterns[0] && !options.dump)
		done = list_sites(&options);
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command ctl_command = {
	.name = "ctl",
	.summary = "List the sites of a running program, or switch them",
	.usage = "PID [OPTION]...",
	.help = "  --enable PATTERN   turn these sites on, for the recording that is under way\n"
		"  --disable PATTERN  turn them off\n"
		"  --dump             have the flight recorder write what it holds\n"
		"  --json             list them as one JSON object a line\n"
		"\nExample:\n  madtrace ctl 4242 --disable '*' --enable file:path.c,level:debug\n",
	.run = run,
};
