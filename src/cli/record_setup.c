// SPDX-License-Identifier: BSD-2-Clause
/* What must be in place before the command starts: the output file and the preload. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "cli/record.h"

static int create(const char *path)
{
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static int create_numbered(struct record_options *options)
{
	static char path[32] = "madtrace.mtr";
	int fd;

	for (unsigned number = 2; (fd = create(path)) < 0 && errno == EEXIST; number++)
		snprintf(path, sizeof(path), "madtrace-%u.mtr", number);
	options->path = path;
	return fd;
}

/* A pipe or a device has no contents to lose. A file is replaced, so that it gets our mode. */
static int open_existing(const struct record_options *options)
{
	struct stat state;

	if (!stat(options->path, &state) && !S_ISREG(state.st_mode))
		return open(options->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	errno = EEXIST;
	return options->force && !unlink(options->path) ? create(options->path) : -1;
}

int open_recording(struct record_options *options)
{
	int fd = options->path ? create(options->path) : create_numbered(options);

	if (fd < 0 && errno == EEXIST)
		fd = open_existing(options);
	if (fd < 0 && errno == EEXIST)
		complain("%s exists: name another file, or add --force to replace it",
			 options->path);
	else if (fd < 0)
		complain("%s: %s", options->path, strerror(errno));
	return fd;
}

/* The build tree is laid out like an install, so one relative path serves both. */
static bool find_preload(char path[PATH_MAX])
{
	char guess[PATH_MAX + sizeof(MADTRACE_PRELOAD)];

	if (!realpath("/proc/self/exe", guess)) {
		complain("/proc/self/exe: %s", strerror(errno));
		return false;
	}
	memcpy(basename(guess), MADTRACE_PRELOAD, sizeof(MADTRACE_PRELOAD));
	if (realpath(guess, path))
		return true;
	complain("%s: %s", guess, strerror(errno));
	return false;
}

bool add_preload(void)
{
	const char *before = getenv("LD_PRELOAD");
	struct buffer value = { 0 };
	char path[PATH_MAX];

	if (!find_preload(path))
		return false;
	/* The loader splits its list at these, and has no way to quote them. */
	if (strpbrk(path, " :"))
		snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(),
			 open(path, O_RDONLY | O_CLOEXEC));
	/* A sanitizer's runtime must stay first; anything else may stand in for libibumad. */
	if (before && strstr(before, "san.so"))
		buffer_printf(&value, "%s:%s", before, path);
	else
		buffer_printf(&value, "%s%s%s", path, before && *before ? ":" : "", before ?: "");
	if (setenv("LD_PRELOAD", buffer_text(&value), 1) || value.failed)
		fail_out_of_memory();
	buffer_free(&value);
	return true;
}
