// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cost/site_cost.h"
#include "cost/subcommand.h"
#include "output/json.h"
#include "output/sink.h"

static const char *const switching_names[] = { "patched", "flag", "always_on" };

static void add_extent(struct words *cells, const struct extent *extent, bool is_known)
{
	words_printf(cells, is_known ? "%llu" : "-", (unsigned long long)extent->bytes);
	words_printf(cells, is_known ? "%llu" : "-", (unsigned long long)extent->instructions);
}

static void print_table(const struct site_cost *sites, size_t count, enum format format,
			struct buffer *out)
{
	struct grid grid = { .columns = "cclrrrrrc" };
	unsigned long long hot = 0, cold = 0;

	WORDS_ADD(&grid.cells, "site", "function", "switch", "copies", "hot bytes", "instructions",
		  "cold bytes", "instructions", "event or message");
	FOREACH_IN(site, sites, count) {
		words_printf(&grid.cells, "%s:%u", site->file, site->line);
		words_add(&grid.cells, site->function);
		words_add(&grid.cells, site->switching == SWITCH_NONE ?
					       "always on" :
					       switching_names[site->switching]);
		words_printf(&grid.cells, "%zu", site->copies);
		add_extent(&grid.cells, &site->hot, site->knows_hot);
		add_extent(&grid.cells, &site->cold, site->knows_cold);
		words_add(&grid.cells, *site->name ? site->name : site->format);
		hot += site->hot.bytes;
		cold += site->cold.bytes;
	}
	buffer_printf(out,
		      "%zu site%s: %llu hot bytes, which run while they are off, and %llu cold.\n",
		      count, plural(count), hot, cold);
	if (count)
		grid_print(&grid, format, out);
	words_free(&grid.cells);
}

static void print_json(const struct site_cost *sites, size_t count, struct buffer *out)
{
	json_open(out, nullptr, '{');
	json_open(out, "sites", '[');
	FOREACH_IN(site, sites, count) {
		json_open(out, nullptr, '{');
		json_string(out, "file", site->file);
		json_unsigned(out, "line", site->line);
		json_string(out, "function", site->function);
		json_string(out, "event", *site->name ? site->name : nullptr);
		json_string(out, "format", *site->format ? site->format : nullptr);
		json_string(out, "switch", switching_names[site->switching]);
		json_unsigned(out, "copies", site->copies);
		json_if_known(out, "hot_bytes", site->knows_hot ? (int64_t)site->hot.bytes : -1);
		json_if_known(out, "hot_instructions",
			      site->knows_hot ? (int64_t)site->hot.instructions : -1);
		json_if_known(out, "cold_bytes", site->knows_cold ? (int64_t)site->cold.bytes : -1);
		json_if_known(out, "cold_instructions",
			      site->knows_cold ? (int64_t)site->cold.instructions : -1);
		json_close(out, '}');
	}
	buffer_add_text(out, "]}\n");
}

static void explain_gaps(const struct site_cost *sites, size_t count, const char *path)
{
	size_t unknown = 0;

	FOREACH_IN(site, sites, count)
		unknown += site->switching != SWITCH_NONE && !site->knows_cold;
	if (!count)
		complain("%s has no madtrace sites", path);
	if (unknown)
		complain("%s: the code of %zu site%s was not found: is it stripped?", path, unknown,
			 plural(unknown));
}

static int run(const struct command *self, int argc, char **argv)
{
	static const struct option options[] = { COMMON_OPTIONS };
	static struct program program;
	enum format format = FORMAT_TEXT;
	struct buffer out = {};
	size_t count;

	next_option(self, argc, argv, options, &format);
	if (argc - optind != 1)
		command_misused(self, "it takes one program or shared library");
	program_open(&program, argv[optind]);

	struct site_cost *sites = find_site_costs(&program, &count);

	explain_gaps(sites, count, program.path);
	if (format == FORMAT_JSON)
		print_json(sites, count, &out);
	else
		print_table(sites, count, format, &out);
	sink_close(&out);
	free(sites);
	program_close(&program);
	return EXIT_SUCCESS;
}

const struct command sites_command = {
	.name = "sites",
	.summary = "List the madtrace sites of a program, with the hot and cold bytes of each",
	.usage = "[OPTION]... PROGRAM",
	.help = FORMAT_HELP "\nExample:\n  madtrace-cost sites ./storage_client\n",
	.run = run,
};
