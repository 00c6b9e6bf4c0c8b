// SPDX-License-Identifier: BSD-2-Clause
/* The command line of a command that reads files. */
#include <getopt.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/reading.h"
#include "mad/names.h"
#include "store/level.h"

enum option_code {
	OPTION_JSON = 256,
	OPTION_ALL,
	OPTION_FOLLOW,
	OPTION_KEEP_KEYS,
	OPTION_FORMAT,
	OPTION_TOPOLOGY,
	OPTION_NAME_MAP,
	OPTION_ORIGIN,
	OPTION_KERNEL,
	OPTION_WINDOW,
	OPTION_SINCE,
	OPTION_UNTIL,
	OPTION_CLASS,
	OPTION_ATTRIBUTE,
	OPTION_NODE,
	OPTION_OUTCOME,
	OPTION_TID,
	OPTION_LEVEL,
	OPTION_OWN,
};

enum {
	OWN_OPTIONS_MAX = 16
};

static const struct known_option {
	struct option option;
	unsigned group;
} known_options[] = {
	{ { "help", no_argument, nullptr, 'h' }, 0 },
	{ { "json", no_argument, nullptr, OPTION_JSON }, TAKES_JSON },
	{ { "keep-keys", no_argument, nullptr, OPTION_KEEP_KEYS }, TAKES_KEYS },
	{ { "format", required_argument, nullptr, OPTION_FORMAT }, TAKES_OUTPUT },
	{ { "output", required_argument, nullptr, 'o' }, TAKES_OUTPUT },
	{ { "force", no_argument, nullptr, 'f' }, TAKES_OUTPUT | TAKES_FORCE },
	{ { "pid", required_argument, nullptr, 'p' }, TAKES_LIVE },
	{ { "kernel", no_argument, nullptr, OPTION_KERNEL }, TAKES_LIVE },
	{ { "window", required_argument, nullptr, OPTION_WINDOW }, TAKES_LIVE },
	{ { "topology", required_argument, nullptr, OPTION_TOPOLOGY }, TAKES_FABRIC },
	{ { "node-name-map", required_argument, nullptr, OPTION_NAME_MAP }, TAKES_FABRIC },
	{ { "origin", required_argument, nullptr, OPTION_ORIGIN }, TAKES_FABRIC },
	{ { "verbose", no_argument, nullptr, 'v' }, TAKES_VERBOSE },
	{ { "all", no_argument, nullptr, OPTION_ALL }, TAKES_ALL },
	{ { "follow", no_argument, nullptr, OPTION_FOLLOW }, TAKES_FOLLOW },
	{ { "since", required_argument, nullptr, OPTION_SINCE }, TAKES_TIMES },
	{ { "until", required_argument, nullptr, OPTION_UNTIL }, TAKES_TIMES },
	{ { "class", required_argument, nullptr, OPTION_CLASS }, TAKES_MAD_FILTERS },
	{ { "attribute", required_argument, nullptr, OPTION_ATTRIBUTE }, TAKES_MAD_FILTERS },
	{ { "node", required_argument, nullptr, OPTION_NODE }, TAKES_MAD_FILTERS },
	{ { "outcome", required_argument, nullptr, OPTION_OUTCOME }, TAKES_MAD_FILTERS },
	{ { "tid", required_argument, nullptr, OPTION_TID }, TAKES_MAD_FILTERS },
	{ { "level", required_argument, nullptr, OPTION_LEVEL }, TAKES_LEVELS },
};

/* Decimal, or hex after 0x. A leading zero does not mean octal. */
static struct filter_value value_of(const char *text)
{
	struct filter_value value = { .text = text };

	value.is_number = command_number(text, &value.number);
	return value;
}

static bool is_class(struct filter_value value)
{
	for (unsigned family = 0; !value.is_number && family < FAMILY_COUNT; family++)
		if (mad_class_is_called((uint16_t)family, value.text))
			return true;
	return value.is_number && value.number <= UINT8_MAX;
}

static bool append(struct filter_list *list, struct filter_value value,
		   const struct command *command)
{
	if (list->count == FILTER_VALUES_MAX)
		command_misused(command, "an option takes at most %d values", FILTER_VALUES_MAX);
	list->values[list->count++] = value;
	return true;
}

static bool add_outcome(struct filter *filter, const char *name)
{
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
		if (!strcasecmp(name, outcome_name(outcome))) {
			filter->outcomes |= 1U << outcome;
			return true;
		}
	}
	return false;
}

static bool add_level(struct filter *filter, struct filter_value value)
{
	const uint32_t levels =
		value.is_number ? (uint32_t)value.number : level_from_name(value.text);

	filter->levels |= levels;
	return levels;
}

static bool add_value(struct filter *filter, const struct command *command, int code,
		      struct filter_value value)
{
	switch (code) {
	case OPTION_CLASS:
		return is_class(value) && append(&filter->classes, value, command);
	case OPTION_ATTRIBUTE:
		return (value.is_number ? value.number <= UINT16_MAX :
					  mad_attribute_name_exists(value.text)) &&
		       append(&filter->attributes, value, command);
	case OPTION_NODE:
		return *value.text && append(&filter->nodes, value, command);
	case OPTION_TID:
		return value.is_number && append(&filter->tids, value, command);
	case OPTION_OUTCOME:
		return add_outcome(filter, value.text);
	default:
		return add_level(filter, value);
	}
}

static void take_option_value(struct reading *reading, const struct command *command,
			      const struct option *option, char *values)
{
	const int code = option->val;

	if (code == OPTION_SINCE || code == OPTION_UNTIL) {
		if (!moment_parse(values, code == OPTION_SINCE ? &reading->since : &reading->until))
			command_misused(command, "--%s: '%s' is not a time", option->name, values);
		return;
	}
	/* A node's name may hold a comma. */
	for (const char *text; (text = strsep(&values, code == OPTION_NODE ? "" : ","));)
		if (!add_value(&reading->filter, command, code, value_of(text)))
			command_misused(command, "--%s: '%s' is not known", option->name, text);
}

static void take_option(struct reading *reading, const struct command *command, int code)
{
	reading->json |= code == OPTION_JSON;
	reading->verbose |= code == 'v';
	reading->all |= code == OPTION_ALL;
	reading->follow |= code == OPTION_FOLLOW;
	reading->keep_keys |= code == OPTION_KEEP_KEYS;
	reading->force |= code == 'f';
	reading->kernel |= code == OPTION_KERNEL;
	if (code == OPTION_FORMAT || code == 'o')
		*(code == 'o' ? &reading->output : &reading->format) = optarg;
	else if (code == OPTION_TOPOLOGY || code == OPTION_NAME_MAP)
		append(code == OPTION_TOPOLOGY ? &reading->topologies : &reading->name_maps,
		       value_of(optarg), command);
	else if (code == OPTION_ORIGIN)
		reading->origin = value_of(optarg);
	else if (code == OPTION_WINDOW)
		reading->window = optarg;
	else if (code == 'p')
		reading->pid = command_pid(command, optarg);
}

static void take_own_option(const struct own_option *option)
{
	if (option->value)
		*option->value = optarg;
	else
		*option->flag = true;
}

static void list_options(struct option *next, unsigned takes, const struct own_option *own)
{
	FOREACH(known, known_options)
		if (!known->group || known->group & takes)
			*next++ = known->option;
	for (int i = 0; own && own[i].name && i < OWN_OPTIONS_MAX; i++)
		*next++ = (struct option){ own[i].name,
					   own[i].value ? required_argument : no_argument, nullptr,
					   OPTION_OWN + i };
}

void reading_parse(struct reading *reading, const struct command *command, unsigned takes,
		   const struct own_option *own, int argc, char **argv)
{
	const char *letters = takes & TAKES_OUTPUT  ? ":hvfo:" :
			      takes & TAKES_VERBOSE ? ":hv" :
			      takes & TAKES_FORCE   ? ":hf" :
			      takes & TAKES_LIVE    ? ":hp:" :
						      ":h";
	struct option options[ARRAY_SIZE(known_options) + OWN_OPTIONS_MAX + 1] = {};
	int index = 0;

	*reading = (struct reading){};
	list_options(options, takes, own);
	for (int code; (code = getopt_long(argc, argv, letters, options, &index)) != -1;) {
		if (code == 'h')
			command_help(command);
		if (code == '?' || code == ':')
			command_bad_option(command, code, argv);
		take_option(reading, command, code);
		if (own && code >= OPTION_OWN)
			take_own_option(&own[code - OPTION_OWN]);
		else if (code >= OPTION_SINCE)
			take_option_value(reading, command, &options[index], optarg);
	}
	if (optind == argc && !(takes & TAKES_NO_FILE))
		command_misused(command, "name at least one file");
	if (argc - optind > INPUTS_MAX)
		command_misused(command, "name at most %d files", INPUTS_MAX);
	reading->paths = argv + optind;
	reading->path_count = (size_t)(argc - optind);
}
