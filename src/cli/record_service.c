// SPDX-License-Identifier: BSD-2-Clause
/*
 * `record --service`: this process becomes the command, so that a service manager sees no
 * difference, and the recorder runs beside it. Whatever goes wrong, the command is run.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fail.h"
#include "cli/record.h"
#include "cli/record_job.h"

enum {
	START_MS = 5000,
	LOOK_MS = 250,
	/* A service manager signals everyone at once: the command's last words are still wanted. */
	LAST_WORDS_S = 10,
};

static int catch_stop_signals(void)
{
	sigset_t signals;

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, nullptr);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* A daemon that the command leaves behind still has the session. */
static void wait_for_last_user(const struct record_job *job, pid_t command, int signals)
{
	struct pollfd sources[] = {
		{ .fd = signals, .events = POLLIN },
		{ .fd = (int)syscall(SYS_pidfd_open, command, 0), .events = POLLIN },
	};
	const bool has_pidfd = sources[1].fd >= 0;
	int64_t give_up_at = INT64_MAX;

	while (((has_pidfd ? sources[1].fd >= 0 : !kill(command, 0)) ||
		session_count_users(job->session_name) > 1) &&
	       clock_ns(CLOCK_MONOTONIC) < give_up_at) {
		poll(sources, ARRAY_SIZE(sources),
		     sources[0].fd >= 0 && sources[1].fd >= 0 ? -1 : LOOK_MS);
		if (sources[0].revents)
			give_up_at = clock_ns(CLOCK_MONOTONIC) + LAST_WORDS_S * NS_PER_S;
		for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
			sources[i].fd = sources[i].revents ? -1 : sources[i].fd;
	}
}

static int record_beside(struct record_options *options, pid_t command, int to_command)
{
	static struct record_job job;
	const int signals = catch_stop_signals();

	setsid();
	let_go_of(STDIN_FILENO);
	let_go_of(STDOUT_FILENO);
	if (!job_start(&job, options, options->command[0], geteuid()))
		return EXIT_FAILURE;
	if (write(to_command, job.session_name, sizeof(job.session_name)) < 0) {
		job_abandon(&job);
		return EXIT_FAILURE;
	}
	close(to_command);
	job_relay_kernel(&job);
	wait_for_last_user(&job, command, signals);
	session_request_dump(job.session);
	job_finish(&job, "", "the command used neither libibumad nor libmadtrace");
	return EXIT_SUCCESS;
}

/* Two forks, so that the command has no child that it does not know of. */
static bool start_recorder(struct record_options *options, char name[SESSION_NAME_MAX])
{
	const pid_t command = getpid();
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return false;

	const pid_t middle = fork();

	if (!middle) {
		close(ends[0]);
		_exit(fork() ? EXIT_SUCCESS : record_beside(options, command, ends[1]));
	}
	close(ends[1]);
	if (middle > 0)
		waitpid(middle, nullptr, 0);

	const bool has_started =
		poll(&(struct pollfd){ .fd = ends[0], .events = POLLIN }, 1, START_MS) > 0 &&
		read(ends[0], name, SESSION_NAME_MAX) == SESSION_NAME_MAX;

	close(ends[0]);
	return has_started;
}

int run_as_service(struct record_options *options)
{
	char name[SESSION_NAME_MAX];

	if (!start_recorder(options, name) || setenv(SESSION_VARIABLE, name, 1) || !add_preload())
		complain("%s runs unrecorded", options->command[0]);
	execvp(options->command[0], options->command);

	const int error = errno;

	complain("%s: %s", options->command[0], strerror(error));
	return status_of_failed_exec(error);
}
