// SPDX-License-Identifier: BSD-2-Clause
/* Hands top and serve over to madtrace-watch, whose argv[0] is the path of this program. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/watch_commands.h"

static int hand_over(int argc, char **argv)
{
	char self[PATH_MAX];
	struct buffer path = {};

	if (!realpath("/proc/self/exe", self)) {
		complain("/proc/self/exe: %s", strerror(errno));
		return EXIT_FAILURE;
	}

	char **arguments = must_allocate((size_t)argc + 2, sizeof(*arguments));

	arguments[0] = self;
	memcpy(arguments + 1, argv, (size_t)argc * sizeof(*argv));
	buffer_add(&path, self, (size_t)(basename(self) - self));
	buffer_add_text(&path, MADTRACE_WATCH);
	execv(buffer_text(&path), arguments);
	complain("%s: %s", buffer_text(&path), strerror(errno));
	buffer_free(&path);
	free(arguments);
	return EXIT_FAILURE;
}

int run_top(const struct command *, int argc, char **argv)
{
	return hand_over(argc, argv);
}

int run_serve(const struct command *, int argc, char **argv)
{
	return hand_over(argc, argv);
}
