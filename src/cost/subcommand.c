// SPDX-License-Identifier: BSD-2-Clause
#include "cost/subcommand.h"

static enum format format_named(const struct command *self, const char *name)
{
	static const char *const names[] = { "text", "markdown", "json" };

	FOREACH(each, names)
		if (!strcmp(name, *each))
			return (enum format)(each - names);
	command_misused(self, "the format is text, markdown or json, not '%s'", name);
}

int next_option(const struct command *self, int argc, char **argv, const struct option *options,
		enum format *format)
{
	for (;;) {
		const int code = getopt_long(argc, argv, ":h", options, nullptr);

		if (code < 0 || code >= OPTION_OWN)
			return code;
		if (code == 'h')
			command_help(self);
		if (code == ':' || code == '?')
			command_bad_option(self, code, argv);
		*format = code == OPTION_JSON	  ? FORMAT_JSON :
			  code == OPTION_MARKDOWN ? FORMAT_MARKDOWN :
						    format_named(self, optarg);
	}
}
