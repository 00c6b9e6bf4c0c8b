// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "base/table.h"
#include "cost/listing.h"
#include "cost/subcommand.h"
#include "output/json.h"
#include "output/sink.h"

struct sizes {
	struct extent hot, cold;
};

/* A function of one name in both files. */
struct pair {
	struct table_entry entry;
	char *name;
	struct routine *sides[2]; /* `absent` if that file lacks it */
	struct sizes sizes[2];
	bool is_same;
};

struct comparison {
	struct program programs[2];
	const char *function; /* null for all */
	bool is_summary;
	enum format format;
	struct table pairs;
	struct sizes totals[2];
	size_t differing;
};

static struct routine absent;

/* A name asks for its clones too. */
static bool is_wanted(const char *name, const char *wanted)
{
	return !wanted || (starts_with(name, wanted) && strchr(".", name[strlen(wanted)]));
}

/* Static functions of one name are paired in the order of their files' names. */
static int compare_routines(const void *first, const void *second)
{
	const struct symbol *a = ((const struct routine *)first)->main;
	const struct symbol *b = ((const struct routine *)second)->main;

	return strcmp(a->name, b->name)		?:
		       strcmp(a->file, b->file) ?:
						  COMPARE(a->address, b->address);
}

static void add_side(struct comparison *comparison, size_t side, const char *path)
{
	struct program *program = &comparison->programs[side];
	struct buffer name = {};

	program_open(program, path);
	if (!program->count)
		die("%s: it names no functions: is it stripped, or compiled with -flto?", path);
	qsort(program->routines, program->count, sizeof(*program->routines), compare_routines);
	FOREACH_IN(routine, program->routines, program->count) {
		struct pair *pair;
		uint64_t turn = 0;

		if (!is_wanted(routine->main->name, comparison->function))
			continue;
		name.size = 0;
		add_stable_name(&name, routine->main->name);
		do
			pair = table_obtain(&comparison->pairs, hash_text(buffer_text(&name)),
					    turn++, sizeof(*pair));
		while (pair->sides[side]);
		pair->name = pair->name ?: must_copy(routine->main->name);
		pair->sides[side] = routine;
	}
	buffer_free(&name);
}

static void measure(struct sizes *sizes, const struct routine *routine)
{
	FOREACH_IN(instruction, routine->instructions, routine->count)
		extent_add(instruction->is_cold ? &sizes->cold : &sizes->hot, instruction);
}

static bool is_shown(const struct comparison *comparison, const struct pair *pair)
{
	return !pair->is_same || comparison->function;
}

static bool is_listed_in_full(const struct comparison *comparison, const struct pair *pair)
{
	return is_shown(comparison, pair) && !comparison->is_summary;
}

static void compare(struct comparison *comparison, struct pair *pair)
{
	for (size_t side = 0; side < 2; side++) {
		if (pair->sides[side])
			routine_read(&comparison->programs[side], pair->sides[side]);
		pair->sides[side] = pair->sides[side] ?: &absent;
		measure(&pair->sizes[side], pair->sides[side]);
		measure(&comparison->totals[side], pair->sides[side]);
	}
	pair->is_same = routines_are_same(pair->sides[0], pair->sides[1]);
	comparison->differing += !pair->is_same;
	for (size_t side = 0; side < 2 && !is_listed_in_full(comparison, pair); side++)
		routine_forget(pair->sides[side]);
}

static const char *status_of(const struct pair *pair, bool is_json)
{
	if (pair->sides[0] == &absent)
		return is_json ? "only_in_b" : "only in B";
	if (pair->sides[1] == &absent)
		return is_json ? "only_in_a" : "only in A";
	return pair->is_same ? "same" : "differs";
}

static void add_row(struct words *cells, const char *name, const char *status,
		    const struct sizes sizes[2])
{
	const uint64_t numbers[][2] = { { sizes[0].hot.bytes, sizes[1].hot.bytes },
					{ sizes[0].hot.instructions, sizes[1].hot.instructions },
					{ sizes[0].cold.bytes, sizes[1].cold.bytes },
					{ sizes[0].cold.instructions,
					  sizes[1].cold.instructions } };

	words_add(cells, name);
	words_add(cells, status);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		words_printf(cells, numbers[i][0] == numbers[i][1] ? "%llu" : "%llu -> %llu",
			     (unsigned long long)numbers[i][0], (unsigned long long)numbers[i][1]);
}

static void print_table(const struct comparison *comparison, struct buffer *out)
{
	const size_t count = table_count(&comparison->pairs);
	struct grid grid = { .columns = "clrrrr" };

	buffer_printf(out, "Functions that differ: %zu of %zu.\n", comparison->differing, count);
	WORDS_ADD(&grid.cells, "function", "code", "hot bytes", "hot instructions", "cold bytes",
		  "cold instructions");
	TABLE_FOREACH(struct pair, pair, &comparison->pairs)
		if (is_shown(comparison, pair))
			add_row(&grid.cells, pair->name, status_of(pair, false), pair->sizes);
	if (!comparison->function)
		add_row(&grid.cells, "(all)", "", comparison->totals);
	grid_print(&grid, comparison->format, out);
}

/* No line of a listing can begin with a backtick, so none can end the fence. */
static void print_listing(const struct comparison *comparison, const struct pair *pair,
			  struct buffer *out)
{
	const bool is_fenced = comparison->format == FORMAT_MARKDOWN;

	buffer_add_text(out, is_fenced ? "\n```\n== " : "\n== ");
	add_escaped(out, pair->name);
	buffer_add_text(out, ": ");
	add_escaped(out, comparison->programs[0].path);
	buffer_add_text(out, " on the left, ");
	add_escaped(out, comparison->programs[1].path);
	buffer_add_text(out, " on the right; c is cold\n");
	listing_print(pair->sides[0], pair->sides[1], out);
	buffer_add_text(out, is_fenced ? "```\n" : "");
}

static void add_sizes_json(struct buffer *out, const char *key, const struct sizes *sizes)
{
	json_open(out, key, '{');
	json_unsigned(out, "hot_bytes", sizes->hot.bytes);
	json_unsigned(out, "hot_instructions", sizes->hot.instructions);
	json_unsigned(out, "cold_bytes", sizes->cold.bytes);
	json_unsigned(out, "cold_instructions", sizes->cold.instructions);
	json_close(out, '}');
}

static void print_json(const struct comparison *comparison, struct buffer *out)
{
	json_open(out, nullptr, '{');
	add_sizes_json(out, "a", &comparison->totals[0]);
	add_sizes_json(out, "b", &comparison->totals[1]);
	json_open(out, "functions", '[');
	TABLE_FOREACH(struct pair, pair, &comparison->pairs) {
		json_open(out, nullptr, '{');
		json_string(out, "name", pair->name);
		json_string(out, "status", status_of(pair, true));
		add_sizes_json(out, "a", &pair->sizes[0]);
		add_sizes_json(out, "b", &pair->sizes[1]);
		if (is_listed_in_full(comparison, pair))
			listing_add_json(pair->sides[0], pair->sides[1], out);
		json_close(out, '}');
	}
	buffer_add_text(out, "]}\n");
}

static void print(const struct comparison *comparison)
{
	struct buffer out = {};

	if (comparison->format == FORMAT_JSON) {
		print_json(comparison, &out);
	} else {
		print_table(comparison, &out);
		TABLE_FOREACH(struct pair, pair, &comparison->pairs) {
			if (is_listed_in_full(comparison, pair))
				print_listing(comparison, pair, &out);
			sink_flush_if_full(&out);
		}
	}
	sink_close(&out);
}

static int run(const struct command *self, int argc, char **argv)
{
	static const struct option options[] = { { "summary", no_argument, nullptr, OPTION_OWN },
						 COMMON_OPTIONS };
	static struct comparison comparison;

	while (next_option(self, argc, argv, options, &comparison.format) >= 0)
		comparison.is_summary = true;
	if (argc - optind < 2 || argc - optind > 3)
		command_misused(self, "it takes two files, and at most one function");
	comparison.function = argv[optind + 2];
	add_side(&comparison, 0, argv[optind]);
	add_side(&comparison, 1, argv[optind + 1]);
	if (comparison.programs[0].image.machine != comparison.programs[1].image.machine)
		die("the two files are for different machines");
	if (!table_count(&comparison.pairs))
		die("neither file has a function called %s: was it inlined?", comparison.function);
	TABLE_FOREACH(struct pair, pair, &comparison.pairs)
		compare(&comparison, pair);
	print(&comparison);
	program_close(&comparison.programs[0]);
	program_close(&comparison.programs[1]);
	return EXIT_SUCCESS;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Set the machine code of two objects or programs side by side",
	.usage = "[OPTION]... A B [FUNCTION]",
	.help = FORMAT_HELP "  --summary           only the sizes\n"
			    "\nExample:\n  madtrace-cost diff before/cq.o after/cq.o poll_cq\n",
	.run = run,
};
