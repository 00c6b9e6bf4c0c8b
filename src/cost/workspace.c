// SPDX-License-Identifier: BSD-2-Clause
#include "cost/workspace.h"

#include <ctype.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/io.h"
#include "cost/process.h"
#include "cost/progress.h"
#include "cost/tree_copy.h"

enum {
	OPEN_FOLDERS = 32
};

static struct workspace *to_remove;
static bool has_current;

static int unlock_entry(const char *path, const struct stat *status, int, struct FTW *)
{
	if (S_ISDIR(status->st_mode))
		chmod(path, S_IRWXU);
	return 0;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
	remove(path);
	return 0;
}

/* Between current/ and the variant's own name. */
static bool move_copy(const struct workspace *workspace, bool into_use)
{
	char *current = text_of("%s/current", workspace->path);
	char *own = text_of("%s/%s", workspace->path, variant_names[workspace->settings.variant]);
	const bool moved = !rename(into_use ? own : current, into_use ? current : own);

	free(current);
	free(own);
	return moved;
}

static void clean_up(void)
{
	process_end_all();

	if (to_remove->is_kept) {
		move_copy(to_remove, false);
		complain("the variants are kept in %s", to_remove->path);
		return;
	}
	nftw(to_remove->path, unlock_entry, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
	nftw(to_remove->path, remove_entry, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT | FTW_DEPTH);
}

static void add_quoted(struct buffer *out, const char *text)
{
	buffer_add_text(out, " '");
	for (; *text; text++)
		*text == '\'' ? buffer_add_text(out, "'\\''") : buffer_add_char(out, *text);
	buffer_add_char(out, '\'');
}

/* The script has the compiler's name, which some builds look at. */
static void hook_compiler(const struct workspace *workspace, const char *variable,
			  const char *folder, const char *fallback)
{
	const char *given = getenv(variable) ?: "";
	const size_t blanks = strspn(given, " \t");
	const char *compiler = blanks < strlen(given) ? given + blanks : fallback;
	char *first = text_of("%.*s", (int)strcspn(compiler, " \t"), compiler);
	char *path = text_of("%s/%s/%s", workspace->path, folder, basename(first));
	char *self = realpath("/proc/self/exe", nullptr);
	struct buffer script = {};

	if (!self)
		die_of("/proc/self/exe");
	buffer_add_text(&script, "#!/bin/sh\nexec");
	add_quoted(&script, self);
	buffer_add_text(&script, " " WRAP_OPTION);
	add_quoted(&script, workspace->path);
	/* A relative path would be lost as soon as the build changes its folder. */
	if (strchr(first, '/') && (*first == '.' || isalnum((uint8_t)*first))) {
		add_quoted(&script, workspace->settings.original);
		buffer_printf(&script, "/%s -- \"$@\"\n", compiler);
	} else {
		buffer_printf(&script, " %s -- \"$@\"\n", compiler);
	}
	write_file(path, script.data, script.size);
	if (chmod(path, S_IRWXU) || access(path, X_OK))
		die("%s cannot be run: set TMPDIR to a folder where programs can", path);
	setenv(variable, path, 1);
	buffer_free(&script);
	free(self);
	free(path);
	free(first);
}

static void make_inner_folder(const struct workspace *workspace, const char *name)
{
	char *path = text_of("%s/%s", workspace->path, name);

	make_folder(path);
	free(path);
}

void workspace_create(struct workspace *workspace)
{
	static const char *const folders[] = { "cc", "cxx", "units", "objects", "scratch" };
	struct settings *settings = &workspace->settings;
	char *pattern = text_of("%s/madtrace-cost.XXXXXX", temporary_folder());

	if (!getcwd(settings->original, sizeof(settings->original)))
		die_of("the current folder");
	/* NOLINTNEXTLINE(*NonNullParamChecker): it is an array */
	if (!strcmp(settings->original, "/"))
		die("run this in the project's folder, which is copied");
	process_supervise();
	if (!mkdtemp(pattern) || !(workspace->path = realpath(pattern, nullptr)))
		die_of(pattern);
	free(pattern);
	to_remove = workspace;
	atexit(clean_up);
	if (strpbrk(workspace->path, " \t\n"))
		die("$CC cannot name a path with a space in it: set TMPDIR to another folder");
	workspace->log = text_of("%s/log", workspace->path);
	snprintf(settings->copy, sizeof(settings->copy), "%s/current/%s", workspace->path,
		 basename(settings->original));
	FOREACH(folder, folders)
		make_inner_folder(workspace, *folder);
	hook_compiler(workspace, "CC", "cc", "cc");
	hook_compiler(workspace, "CXX", "cxx", "c++");
	setenv("PWD", settings->copy, 1);
}

static void set_variant(struct workspace *workspace, enum variant variant)
{
	char *path = text_of("%s/settings", workspace->path);

	if (has_current && !move_copy(workspace, false))
		die_of(workspace->settings.copy);
	has_current = true;
	workspace->settings.variant = variant;
	/* A new file: to truncate one makes some file systems write it out, in the midst of timing.
	 */
	unlink(path);
	write_file(path, &workspace->settings, sizeof(workspace->settings));
	free(path);
}

void workspace_use(struct workspace *workspace, enum variant variant)
{
	if (variant == workspace->settings.variant)
		return;
	set_variant(workspace, variant);
	if (!move_copy(workspace, true))
		die_of(workspace->settings.copy);
}

static bool is_in_path(char character)
{
	return isalnum((uint8_t)character) || (character && strchr("._-+~", character));
}

/* A command that names the project's folder in full is made to name the copy. */
static void add_redirected(struct buffer *out, const char *command, const struct settings *settings)
{
	const size_t size = strlen(settings->original);

	for (const char *at = command; *at;) {
		const bool begins =
			at == command || !is_in_path(at[-1]) ||
			(at - command >= 2 && at[-2] == '-' && isupper((uint8_t)at[-1]));

		if (begins && starts_with(at, settings->original) && !is_in_path(at[size])) {
			buffer_add_text(out, settings->copy);
			at += size;
		} else {
			buffer_add_char(out, *at++);
		}
	}
}

static int64_t run_shell(const struct workspace *workspace, const char *step, const char *command,
			 bool drops_stdout)
{
	struct buffer text = {};

	add_redirected(&text, command, &workspace->settings);
	unlink(workspace->log);

	char *const argv[] = { "/bin/sh", "-c", (char *)buffer_text(&text), nullptr };
	const int64_t start = clock_ns(CLOCK_MONOTONIC);
	const int status = process_run(&(struct launch){ .argv = argv,
							 .folder = workspace->settings.copy,
							 .log = workspace->log,
							 .drops_stdout = drops_stdout });
	const int64_t elapsed = clock_ns(CLOCK_MONOTONIC) - start;
	char what[64];

	buffer_free(&text);
	if (!status)
		return elapsed;
	snprintf(what, sizeof(what), "the %s of the %s variant", step,
		 variant_names[workspace->settings.variant]);
	process_failed(workspace->log, status, what);
}

void workspace_build(struct workspace *workspace, enum variant variant, const char *command)
{
	char *links = text_of("links-%s", variant_names[variant]);

	progress_step("Building the %s variant", variant_names[variant]);
	set_variant(workspace, variant);
	make_inner_folder(workspace, links);
	make_inner_folder(workspace, "current");
	free(links);
	tree_copy(workspace->settings.original, workspace->settings.copy, workspace->path);
	run_shell(workspace, "build", command, false);
}

int64_t workspace_run(const struct workspace *workspace, const char *command, bool drops_stdout)
{
	return run_shell(workspace, "run", command, drops_stdout);
}

struct words workspace_list(const struct workspace *workspace, const char *folder)
{
	char *path = text_of("%s/%s", workspace->path, folder);
	const struct words paths = list_folder(path);

	free(path);
	return paths;
}
