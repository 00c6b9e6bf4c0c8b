// SPDX-License-Identifier: BSD-2-Clause
/* The process that starts the command and writes the file until its last descendant is gone. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fail.h"
#include "cli/record.h"
#include "cli/record_job.h"

/* How long the command's descendants get to end, before we go on without the front or without them.
 */
constexpr int64_t GRACE_NS = 2 * NS_PER_S;
#define NEVER INT64_MAX

struct recorder {
	const struct record_options *options;
	struct record_job job;
	int to_front;
	pid_t command;
	bool ended;
	int status;
	int64_t detach_at;
	int64_t give_up_at;
};

static void tell_front(const struct recorder *recorder, enum recorder_news news, int value)
{
	const struct recorder_message message = { news, value };

	/* A front that has been killed needs no news. */
	if (write(recorder->to_front, &message, sizeof(message)) < 0 && errno != EPIPE)
		complain("cannot report the command's status: %s", strerror(errno));
}

/* Returns 0, or the errno of a failed exec. */
static int start_command(struct recorder *recorder, const struct inherited_signals *signals)
{
	int ends[2], error = 0;

	if (pipe2(ends, O_CLOEXEC) || (recorder->command = fork()) < 0)
		return errno;
	if (!recorder->command) {
		/* From here, so that the front knows the command even if the recorder dies at once.
		 */
		tell_front(recorder, NEWS_STARTED, getpid());
		sigaction(SIGCHLD, &signals->on_child, nullptr);
		sigprocmask(SIG_SETMASK, &signals->mask, nullptr);
		execvp(recorder->options->command[0], recorder->options->command);
		error = errno;
		_exit(write(ends[1], &error, sizeof(error)) < 0 ? EXIT_FAILURE :
								  status_of_failed_exec(error));
	}
	close(ends[1]);
	if (read(ends[0], &error, sizeof(error)) != sizeof(error))
		error = 0;
	close(ends[0]);
	return error;
}

void let_go_of(int fd)
{
	const int null = open("/dev/null", O_RDWR);

	if (null >= 0 && null != fd) {
		dup2(null, fd);
		close(null);
	}
}

/* False once no descendant is left. */
static bool reap(struct recorder *recorder)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (WIFSIGNALED(status))
			session_request_dump(recorder->job.session);
		if (pid != recorder->command || recorder->ended)
			continue;
		recorder->ended = true;
		recorder->status = status;
		if (!recorder->options->wait)
			recorder->detach_at = clock_ns(CLOCK_MONOTONIC) + GRACE_NS;
		tell_front(recorder, NEWS_ENDED, status);
	}
	return !pid;
}

static void detach(struct recorder *recorder)
{
	complain("%s has left a process running: recording to %s goes on in the background, as "
		 "process %d",
		 recorder->options->command[0], recorder->options->path, getpid());
	let_go_of(STDERR_FILENO);
	tell_front(recorder, NEWS_DETACHED, 0);
	recorder->detach_at = NEVER;
}

/* A service manager signals everyone at once: the command's last words are still wanted. */
static void wait_for_descendants(struct recorder *recorder)
{
	sigset_t awaited;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SIGINT);
	sigaddset(&awaited, SIGTERM);
	while (reap(recorder)) {
		const int64_t now = clock_ns(CLOCK_MONOTONIC);
		const int64_t next = MIN(recorder->detach_at, recorder->give_up_at);
		const struct timespec limit = timespec_of(MAX(next - now, 0));

		if (now >= recorder->give_up_at)
			return;
		if (now >= recorder->detach_at)
			detach(recorder);

		const int signal =
			sigtimedwait(&awaited, nullptr, next == NEVER ? nullptr : &limit);

		if (recorder->ended && (signal == SIGINT || signal == SIGTERM)) {
			recorder->give_up_at =
				MIN(recorder->give_up_at, clock_ns(CLOCK_MONOTONIC) + GRACE_NS);
			recorder->detach_at = NEVER;
		}
	}
}

static void finish(struct recorder *recorder)
{
	const int status = recorder->status;
	const bool preload_took = atomic_load(&recorder->job.session->processes);
	char notes[128];

	snprintf(notes, sizeof(notes), "exit_status=%d\nprogram_cpu_ns=%" PRId64 "\n",
		 WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
		 cpu_time_ns(RUSAGE_CHILDREN));
	job_finish(
		&recorder->job, notes,
		recorder->options->kernel ?
			"no MAD passed through the kernel" :
		preload_took ?
			"the command used neither libibumad nor libmadtrace, or only in a static or setuid program" :
			"the preload did not take. Is the command static or setuid?");
}

int run_recorder(struct record_options *options, const struct inherited_signals *signals,
		 int to_front)
{
	struct recorder recorder = {
		.options = options, .to_front = to_front, .detach_at = NEVER, .give_up_at = NEVER
	};

	/* Only the program's name is recorded: its arguments may hold keys. */
	if (!add_preload() || !job_start(&recorder.job, options, options->command[0], geteuid()))
		return EXIT_FAILURE;
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	const int error = setenv(SESSION_VARIABLE, recorder.job.session_name, 1) ?
				  errno :
				  start_command(&recorder, signals);

	if (error) {
		complain("%s: %s", options->command[0], strerror(error));
		job_abandon(&recorder.job);
		return status_of_failed_exec(error);
	}
	/* Out of reach of whatever is sent to the command's process group. */
	setsid();
	job_relay_kernel(&recorder.job);
	let_go_of(STDIN_FILENO);
	let_go_of(STDOUT_FILENO);
	wait_for_descendants(&recorder);
	finish(&recorder);
	return EXIT_SUCCESS;
}
