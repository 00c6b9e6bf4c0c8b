// SPDX-License-Identifier: BSD-2-Clause
#include "cost/tree_copy.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cost/compile_line.h"
#include "cost/process.h"
#include "cost/progress.h"

struct copier {
	const char *from, *to, *workspace;
};

static bool holds(const char *folder, const char *name)
{
	char *path = text_of("%s/%s", folder, name);
	const bool found = !access(path, F_OK);

	free(path);
	return found;
}

/* What CMake or Meson has configured names the original, and would build there. */
static bool is_configured(const char *path)
{
	const char *name = basename(path);

	return !strcmp(name, "CMakeCache.txt") || !strcmp(name, "CMakeFiles") ||
	       holds(path, "meson-private/coredata.dat") ||
	       (holds(path, "CMakeCache.txt") && !holds(path, "CMakeLists.txt"));
}

/* A link into the project leads into the copy, and any other to where it did. */
static void copy_link(const struct copier *copier, const char *from, const char *to)
{
	char written[PATH_MAX] = "";
	char *real = realpath(from, nullptr);

	if (readlink(from, written, sizeof(written) - 1) < 0)
		die_of(from);

	const char *inner = path_within(real ?: written, copier->from);
	char *target = inner && *written == '/' ? text_of("%s/%s", copier->to, inner) :
						  must_copy(real && !inner ? real : written);

	if (symlink(target, to))
		die_of(to);
	free(target);
	free(real);
}

static void copy_entry(const struct copier *copier, const char *from, const char *to);

static void copy_folder(const struct copier *copier, const char *from, const char *to)
{
	struct words paths = list_folder(from);

	make_folder(to);
	FOREACH_IN(path, paths.items, paths.count) {
		char *target = text_of("%s/%s", to, basename(*path));

		if (is_configured(*path))
			progress_step("  without %s, which is configured for the original",
				      path_within(*path, copier->from));
		else if (strcmp(*path, copier->workspace) != 0)
			copy_entry(copier, *path, target);
		free(target);
	}
	words_free(&paths);
}

/* The history is large and the same for every variant, so they share one copy. */
static void share_history(const struct copier *copier, const char *from, const char *to)
{
	char *shared = text_of("%s/git", copier->workspace);

	if (access(shared, F_OK))
		copy_folder(copier, from, shared);
	if (symlink(shared, to))
		die_of(to);
	free(shared);
}

static void copy_entry(const struct copier *copier, const char *from, const char *to)
{
	struct stat status;

	process_check_interrupt();
	if (lstat(from, &status))
		return;
	if (S_ISLNK(status.st_mode)) {
		copy_link(copier, from, to);
	} else if (S_ISDIR(status.st_mode)) {
		if (!strcmp(path_within(from, copier->from), ".git"))
			share_history(copier, from, to);
		else
			copy_folder(copier, from, to);
	} else if (S_ISREG(status.st_mode) && copy_file(from, to) && !is_source_name(from)) {
		/* Sources stay new, so that make compiles them. Old times keep it from doing more.
		 */
		utimensat(AT_FDCWD, to, (struct timespec[]){ status.st_atim, status.st_mtim }, 0);
	}
}

void tree_copy(const char *from, const char *to, const char *workspace)
{
	copy_folder(&(struct copier){ from, to, workspace }, from, to);
}
