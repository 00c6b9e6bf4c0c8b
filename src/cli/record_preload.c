// SPDX-License-Identifier: BSD-2-Clause
/* Finds the preload, and has the loader put it into the command. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fail.h"
#include "cli/record.h"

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
	struct buffer value = {};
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
