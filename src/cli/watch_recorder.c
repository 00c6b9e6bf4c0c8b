// SPDX-License-Identifier: BSD-2-Clause
#include "cli/watch_recorder.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/io.h"
#include "store/chunk_file.h"

#define FILE_SIZE "8M"

enum {
	FILES_KEPT = 4
};

[[noreturn]] static void become_recorder(char *path, int pid, pid_t parent)
{
	char number[16], keep[16];
	char *arguments[] = { program_invocation_name,
			      "record",
			      "--rotate",
			      FILE_SIZE,
			      "--keep",
			      keep,
			      "-o",
			      path,
			      pid ? "--enable=mad" : "--kernel",
			      pid ? "-p" : nullptr,
			      number,
			      nullptr };

	snprintf(keep, sizeof(keep), "%d", FILES_KEPT);
	snprintf(number, sizeof(number), "%d", pid);
	/* Ctrl-Z must not stop it, and it must not outlive us. */
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() == parent && execv(arguments[0], arguments))
		complain("%s: %s", arguments[0], strerror(errno));
	_exit(EXIT_FAILURE);
}

bool watch_recorder_start(struct watch_recorder *recorder, int pid)
{
	const pid_t parent = getpid();

	if (asprintf(&recorder->folder, "%s/madtrace.XXXXXX", temporary_folder()) < 0)
		fail_out_of_memory();
	if (!mkdtemp(recorder->folder)) {
		complain("%s: %s", recorder->folder, strerror(errno));
		return false;
	}
	if (asprintf(&recorder->path, "%s/live.mtr", recorder->folder) < 0)
		fail_out_of_memory();

	const pid_t child = fork();

	if (!child)
		become_recorder(recorder->path, pid, parent);
	if (child < 0)
		complain("cannot start a recorder: %s", strerror(errno));
	recorder->child = MAX(child, 0);
	return child > 0;
}

static void reap(struct watch_recorder *recorder, int options)
{
	int status = 0;

	if (!recorder->child || !TEMP_FAILURE_RETRY(waitpid(recorder->child, &status, options)))
		return;
	if (WIFSIGNALED(status) && options & WNOHANG)
		complain("the recorder has ended: %s", strsignal(WTERMSIG(status)));
	recorder->has_failed = status && options & WNOHANG;
	recorder->child = 0;
}

bool watch_recorder_is_running(struct watch_recorder *recorder)
{
	reap(recorder, WNOHANG);
	return recorder->child;
}

void watch_recorder_stop(struct watch_recorder *recorder)
{
	char path[PATH_MAX];

	if (recorder->child)
		kill(recorder->child, SIGTERM);
	reap(recorder, 0);
	for (unsigned age = 0; recorder->path && age < FILES_KEPT; age++)
		if (rotated_path(recorder->path, age, path))
			unlink(path);
	if (recorder->path)
		rmdir(recorder->folder);
	free(recorder->path);
	free(recorder->folder);
}
