/* SPDX-License-Identifier: BSD-2-Clause */
/* The subcommands of madtrace-cost, and the options that all of them take. */
#ifndef COST_SUBCOMMAND_H
#define COST_SUBCOMMAND_H

#include <getopt.h>

#include "base/command.h"
#include "cost/grid.h"

extern const struct command hints_command, diff_command, sites_command;

enum {
	OPTION_JSON = 256,
	OPTION_MARKDOWN,
	OPTION_FORMAT,
	OPTION_OWN, /* the first for a subcommand's own use */
};

#define FORMAT_HELP "  --json, --markdown  or --format text|markdown|json\n"

/* Each table of options ends with these. */
/* clang-format off */
#define COMMON_OPTIONS \
	{ "json", no_argument, nullptr, OPTION_JSON }, \
	{ "markdown", no_argument, nullptr, OPTION_MARKDOWN }, \
	{ "format", required_argument, nullptr, OPTION_FORMAT }, \
	{ "help", no_argument, nullptr, 'h' }, \
	{}
/* clang-format on */

/* The next of the subcommand's own options, or -1. */
int next_option(const struct command *self, int argc, char **argv, const struct option *options,
		enum format *format);

#endif
