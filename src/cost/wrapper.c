// SPDX-License-Identifier: BSD-2-Clause
#include "cost/wrapper.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "cost/compile_line.h"
#include "cost/image.h"
#include "cost/places.h"
#include "cost/process.h"
#include "cost/tallies.h"
#include "cost/workspace.h"

/* To clang, a flag that one step of a split command has no use for may be an error. */
#define ALLOW_UNUSED "-Qunused-arguments"

struct wrapper {
	const char *workspace;
	struct settings settings;
	struct words compiler;
	struct compile_line line;
	char folder[PATH_MAX];
	char *scratch; /* this process's own */
};

/* One source on its way to an object. */
struct compilation {
	const struct argument *source;
	const char *output;
	struct unit unit;
	enum dialect dialect;
	bool is_clang;
	struct place *places;
	size_t chosen;
};

static int run(struct words *command, const char *log)
{
	const int status = process_run(&(struct launch){ .argv = command->items, .log = log });

	words_free(command);
	return status;
}

static struct words begin_command(const struct wrapper *wrapper, unsigned roles)
{
	struct words command = {};

	words_add_all(&command, wrapper->compiler.items);
	compile_line_add(&command, &wrapper->line, roles);
	words_add(&command, "-ffunction-sections");
	return command;
}

static char *with_suffix(const char *path, const char *suffix)
{
	const char *dot = strrchr(basename(path), '.');

	return text_of("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, suffix);
}

/* The compiler would name the dependency file and its target after the preprocessor's output. */
static void name_dependencies(struct words *command, const struct compile_line *line,
			      const char *output)
{
	char *file = with_suffix(output, ".d");

	if (compile_line_has(line, "-MD") || compile_line_has(line, "-MMD")) {
		if (!compile_line_has(line, "-MF"))
			WORDS_ADD(command, "-MF", file);
		if (!compile_line_has(line, "-MT") && !compile_line_has(line, "-MQ"))
			WORDS_ADD(command, "-MQ", (char *)output);
	}
	free(file);
}

static bool preprocess(const struct wrapper *wrapper, struct compilation *job)
{
	struct words command = begin_command(wrapper, ROLE_FLAG | ROLE_DEPENDENCY);
	char *path = text_of("%s/preprocessed", wrapper->scratch);

	name_dependencies(&command, &wrapper->line, job->output);
	WORDS_ADD(&command, "-w", "-E", "-dD", "-o", path);
	argument_add(&command, job->source);

	const bool done = !run(&command, "/dev/null") && read_file(path, &job->unit.text);
	const char *version =
		done ? strstr(job->unit.text.data, "\n#define __cplusplus ") : nullptr;

	job->dialect = !version ? DIALECT_C : version[21] == '1' ? DIALECT_CXX98 : DIALECT_CXX;
	job->is_clang = done && strstr(job->unit.text.data, "\n#define __clang__ ");
	unlink(path);
	free(path);
	return done;
}

static bool is_chosen(const struct settings *settings, const struct place *place)
{
	if (place->is_foreign && !settings->takes_system_headers)
		return false;

	char *line = text_of("%s:%u", place->file, place->line);
	bool matches = !*settings->only;

	for (const char *pattern = settings->only; *pattern; pattern += strlen(pattern) + 1)
		matches |= !fnmatch(pattern, place->file, FNM_LEADING_DIR) ||
			   !fnmatch(pattern, line, 0);
	free(line);
	return matches;
}

/* A hint that is left alone loses its line. */
static void choose_hints(const struct wrapper *wrapper, struct compilation *job)
{
	unit_find_hints(&job->unit);
	job->places = places_find(&job->unit, wrapper->settings.copy);
	FOREACH_IN(place, job->places, job->unit.count) {
		if (is_chosen(&wrapper->settings, place))
			job->chosen++;
		else
			place->line = 0;
	}
}

static char *language_option(const struct compilation *job)
{
	return job->dialect == DIALECT_C ? "-xcpp-output" : "-xc++-cpp-output";
}

static uint64_t identify(const struct wrapper *wrapper, const struct buffer *text)
{
	struct words command = begin_command(wrapper, ROLE_FLAG);

	words_printf(&command, "%s %d", wrapper->folder, wrapper->line.stage == STAGE_ASSEMBLY);

	const uint64_t hash = hash_pair(hash_bytes(text->data, text->size), words_hash(&command));

	words_free(&command);
	return hash;
}

/* All that it takes to compile the unit again. */
static void record_unit(const struct wrapper *wrapper, const struct compilation *job)
{
	struct words paths = {}, command = begin_command(wrapper, ROLE_FLAG);
	struct buffer text = {};
	char *folder = text_of("%s/units/%016llx", wrapper->workspace,
			       (unsigned long long)identify(wrapper, &job->unit.text));

	words_printf(&paths, "%s/text", folder);
	words_printf(&paths, "%s/places", folder);
	words_printf(&paths, "%s/command", folder);
	WORDS_ADD(&command, language_option(job), (char *)wrapper->folder);
	if (!mkdir(folder, S_IRWXU)) {
		unit_renumber(&job->unit, &text);
		write_file(paths.items[0], text.data, text.size);
		places_save(job->places, job->unit.count, paths.items[1]);
		words_save(&command, paths.items[2]);
	}
	buffer_free(&text);
	words_free(&command);
	words_free(&paths);
	free(folder);
}

static void rewrite(const struct wrapper *wrapper, const struct compilation *job, const char *path)
{
	struct edit *edits = must_allocate(job->unit.count, sizeof(*edits));
	struct tallies tallies = {};
	struct buffer text = {};

	if (wrapper->settings.variant == COUNTING) {
		tallies = tallies_attach(wrapper->settings.segment);
		rewrite_add_counter(&text, job->dialect, tallies.segment);
	}
	for (size_t i = 0; i < job->unit.count; i++) {
		if (!job->places[i].line)
			continue;
		edits[i].variant = wrapper->settings.variant;
		if (tallies.slots)
			edits[i].counter = tallies_word(
				&tallies, tallies_obtain(&tallies, place_key(&job->places[i])));
	}
	rewrite_unit(&text, &job->unit, job->dialect, edits);
	write_file(path, text.data, text.size);
	buffer_free(&text);
	free(edits);
}

static struct words begin_compile(const struct wrapper *wrapper, const struct compilation *job)
{
	struct words command = begin_command(wrapper, ROLE_FLAG);

	WORDS_ADD(&command, wrapper->line.stage == STAGE_ASSEMBLY ? "-S" : "-c", "-o",
		  (char *)job->output);
	return command;
}

/* With no warnings: expanded macros draw some that the source does not. */
static int compile_rewritten(const struct wrapper *wrapper, struct compilation *job)
{
	struct words command = begin_compile(wrapper, job);
	char *path = text_of("%s/%s", wrapper->scratch, basename(job->source->text));

	unit_drop_macros(&job->unit);
	if (wrapper->settings.variant == AS_WRITTEN)
		record_unit(wrapper, job);
	rewrite(wrapper, job, path);
	WORDS_ADD(&command, "-w", language_option(job), path);

	const int status = run(&command, nullptr);

	unlink(path);
	free(path);
	return status;
}

static int compile_plainly(const struct wrapper *wrapper, const struct compilation *job)
{
	struct words command = begin_compile(wrapper, job);

	if (job->is_clang)
		words_add(&command, ALLOW_UNUSED);
	argument_add(&command, job->source);
	return run(&command, nullptr);
}

static bool writes_more_than_object(const struct compile_line *line)
{
	static const char *const flags[] = { "-gsplit-dwarf",	"--coverage",	 "-fprofile",
					     "-ftest-coverage", "-fstack-usage", "-save-temps" };

	FOREACH(flag, flags)
		if (compile_line_has(line, *flag))
			return true;
	return false;
}

/* A source with no hints is compiled for the first variant only. */
static int compile_once(const struct wrapper *wrapper, const struct compilation *job)
{
	struct stat status;

	if (writes_more_than_object(&wrapper->line) || !strcmp(job->output, "-") ||
	    (!stat(job->output, &status) && !S_ISREG(status.st_mode)))
		return compile_plainly(wrapper, job);

	char *kept = text_of("%s/objects/%016llx", wrapper->workspace,
			     (unsigned long long)identify(wrapper, &job->unit.text));
	char *draft = text_of("%s/draft", wrapper->scratch);
	int result = 0;

	if (!copy_file(kept, job->output) && !(result = compile_plainly(wrapper, job)) &&
	    copy_file(job->output, draft))
		rename(draft, kept);
	free(draft);
	free(kept);
	return result;
}

static int compile(const struct wrapper *wrapper, const struct argument *source, const char *output)
{
	struct compilation job = { .source = source, .output = output };
	int status;

	if (preprocess(wrapper, &job)) {
		choose_hints(wrapper, &job);
		status =
			job.chosen ? compile_rewritten(wrapper, &job) : compile_once(wrapper, &job);
	} else {
		status = compile_plainly(wrapper, &job);
	}
	places_free(job.places, job.unit.count);
	unit_free(&job.unit);
	return status;
}

static int compile_all(const struct wrapper *wrapper)
{
	const struct compile_line *line = &wrapper->line;
	const bool is_assembly = line->stage == STAGE_ASSEMBLY;
	int status = 0;

	FOREACH_IN(argument, line->arguments, line->count) {
		if (argument->role != ROLE_SOURCE)
			continue;

		char *usual = with_suffix(basename(argument->text), is_assembly ? ".s" : ".o");

		status = compile(wrapper, argument, line->output ?: usual) ?: status;
		free(usual);
	}
	if (status || line->output || !compile_line_count(line, ROLE_INPUT))
		return status;

	struct words rest = begin_command(wrapper, ROLE_FLAG | ROLE_DEPENDENCY | ROLE_INPUT);

	words_add(&rest, is_assembly ? "-S" : "-c");
	return run(&rest, nullptr);
}

/* The command, and beside it: the folder, the output, its identity and its functions. */
static void record_link(const struct wrapper *wrapper, const struct words *command,
			const char *output)
{
	struct image image;
	struct words facts = {};
	char *real = realpath(output, nullptr);

	if (real && !image_open(&image, real)) {
		char *path = text_of("%s/links-%s/%s", wrapper->workspace,
				     variant_names[wrapper->settings.variant],
				     basename(wrapper->scratch));
		char *command_path = text_of("%s/command", wrapper->scratch);

		WORDS_ADD(&facts, (char *)wrapper->folder, real, command_path);
		words_printf(&facts, "%llx", (unsigned long long)image_identity(&image));
		FOREACH_IN(function, image.functions, image.function_count)
			words_add(&facts, function->name);
		words_save(command, command_path);
		if (!image.is_object)
			words_save(&facts, path);
		image_close(&image);
		words_free(&facts);
		free(command_path);
		free(path);
	}
	free(real);
}

/* The objects are kept in the scratch folder, to be linked again when the build may have lost them.
 */
static int add_link_argument(const struct wrapper *wrapper, const struct argument *argument,
			     struct words *command)
{
	const char *text = argument->text, *dot = strrchr(text, '.');
	char *object = text_of("%s/%zu.o", wrapper->scratch, command->count);
	int status = 0;

	if (argument->role == ROLE_SOURCE) {
		status = compile(wrapper, argument, object);
		words_add(command, object);
	} else if (argument->role == ROLE_INPUT && wrapper->settings.records_links && dot &&
		   !strcmp(dot, ".o") && copy_file(text, object)) {
		words_add(command, object);
	} else if (!is_listed(text, strlen(text), "-s -Wl,-s -Wl,--strip-all ")) {
		argument_add(command, argument);
	}
	free(object);
	return status;
}

static int link_all(const struct wrapper *wrapper)
{
	const char *output = wrapper->line.output ?: "a.out";
	struct words command = begin_command(wrapper, 0), whole = {};
	int status = 0;

	if (compile_line_count(&wrapper->line, ROLE_SOURCE))
		words_add(&command, "-w");
	FOREACH_IN(argument, wrapper->line.arguments, wrapper->line.count)
		status = add_link_argument(wrapper, argument, &command) ?: status;
	if (!status) {
		words_add_all(&whole, command.items);
		WORDS_ADD(&whole, "-o", (char *)output);
		status = run(&whole, nullptr);
	}
	if (!status && wrapper->settings.records_links)
		record_link(wrapper, &command, output);
	words_free(&command);
	return status;
}

/* What autoconf, CMake and Meson try out is not the project's code. */
static bool is_probe(const struct wrapper *wrapper)
{
	static const char *const signs[] = { "conftest.",  "/CMakeTmp",	    "/CMakeScratch",
					     "CompilerId", "meson-private", "/_CMakeLTOTest" };

	FOREACH(sign, signs) {
		if (strstr(path_within(wrapper->folder, wrapper->settings.copy) ?: "", *sign))
			return true;
		FOREACH_IN(argument, wrapper->line.arguments, wrapper->line.count)
			if (argument->role == ROLE_SOURCE && strstr(argument->text, *sign))
				return true;
	}
	return false;
}

static bool has_work(const struct wrapper *wrapper)
{
	const struct compile_line *line = &wrapper->line;
	const size_t sources = compile_line_count(line, ROLE_SOURCE);

	if (line->stage == STAGE_OTHER || is_probe(wrapper))
		return false;
	if (line->stage != STAGE_LINK)
		return sources == 1 || (sources && !line->output);
	FOREACH_IN(argument, line->arguments, line->count) {
		const char *name = argument->language ?: strrchr(argument->text, '.') ?: "";

		if (argument->role == ROLE_INPUT &&
		    is_listed(name, strlen(name), ".h .hpp .hh .hxx c-header c++-header "))
			return false;
	}
	return sources || compile_line_count(line, ROLE_INPUT);
}

static void load_settings(struct wrapper *wrapper)
{
	char *path = text_of("%s/settings", wrapper->workspace);
	struct buffer contents = {};

	if (!read_file(path, &contents) || contents.size != sizeof(wrapper->settings))
		die("%s: the audit that set this compiler has ended", path);
	memcpy(&wrapper->settings, contents.data, contents.size);
	if (!getcwd(wrapper->folder, sizeof(wrapper->folder)))
		die_of("the current folder");
	if (path_within(wrapper->folder, wrapper->settings.original) &&
	    !path_within(wrapper->folder, wrapper->workspace))
		die("the build has left its copy for %s: let it use relative paths",
		    wrapper->folder);
	buffer_free(&contents);
	free(path);
}

int wrap_compiler(char **argv)
{
	static struct wrapper wrapper;

	wrapper.workspace = *argv++;
	load_settings(&wrapper);
	for (; *argv && strcmp(*argv, "--") != 0; argv++)
		words_add(&wrapper.compiler, *argv);
	if (!*argv++ || !wrapper.compiler.count)
		die(WRAP_OPTION " is for the audit's own use");
	wrapper.line = compile_line_parse(argv);
	if (!has_work(&wrapper)) {
		words_add_all(&wrapper.compiler, argv);
		execvp(wrapper.compiler.items[0], wrapper.compiler.items);
		die_of(wrapper.compiler.items[0]);
	}
	wrapper.scratch = text_of("%s/scratch/%c.XXXXXX", wrapper.workspace,
				  compile_line_count(&wrapper.line, ROLE_SOURCE) ? 'c' : 'l');
	if (!mkdtemp(wrapper.scratch))
		die_of(wrapper.scratch);
	return wrapper.line.stage == STAGE_LINK ? link_all(&wrapper) : compile_all(&wrapper);
}
