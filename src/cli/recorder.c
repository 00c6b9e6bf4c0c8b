// SPDX-License-Identifier: BSD-2-Clause
/* The process that starts the command and writes the file until its last descendant is gone. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fail.h"
#include "cli/record.h"
#include "output/units.h"

/* How long the command's descendants get to end, before we go on without the front or without them.
 */
#define GRACE_NS (2 * NS_PER_S)
#define NEVER INT64_MAX

struct recorder {
	const struct record_options *options;
	struct session *session;
	int to_front;
	pid_t command;
	bool ended;
	int status;
	int64_t detach_at;
	int64_t give_up_at;
};

static void warn(const char *text)
{
	complain("%s", text);
}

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
		sigaction(SIGCHLD, &signals->on_child, NULL);
		sigprocmask(SIG_SETMASK, &signals->mask, NULL);
		execvp(recorder->options->command[0], recorder->options->command);
		error = errno;
		_exit(write(ends[1], &error, sizeof(error)) < 0 ? EXIT_FAILURE : 127);
	}
	close(ends[1]);
	if (read(ends[0], &error, sizeof(error)) != sizeof(error))
		error = 0;
	close(ends[0]);
	return error;
}

/* Whoever reads the command's output must not be kept waiting by our copy of the pipe. */
static void let_go_of(int fd)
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

		const int signal = sigtimedwait(&awaited, NULL, next == NEVER ? NULL : &limit);

		if (recorder->ended && (signal == SIGINT || signal == SIGTERM)) {
			recorder->give_up_at =
				MIN(recorder->give_up_at, clock_ns(CLOCK_MONOTONIC) + GRACE_NS);
			recorder->detach_at = NEVER;
		}
	}
}

static int64_t cpu_ns(const struct rusage *usage)
{
	return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * NS_PER_S +
	       (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * NS_PER_US;
}

static struct writer_totals finish_file(const struct recorder *recorder, struct writer *writer)
{
	const int status = recorder->status;
	struct rusage ours, theirs;
	char notes[256];

	writer_stop(writer);
	getrusage(RUSAGE_SELF, &ours);
	getrusage(RUSAGE_CHILDREN, &theirs);
	snprintf(notes, sizeof(notes),
		 "exit_status=%d\nprogram_cpu_ns=%" PRId64 "\nrecorder_cpu_ns=%" PRId64
		 "\nrecorder_peak_bytes=%ld\n",
		 WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
		 cpu_ns(&theirs), cpu_ns(&ours), ours.ru_maxrss * 1024);
	return writer_finish(writer, notes);
}

static void summarise(const struct recorder *recorder, struct writer_totals totals)
{
	const struct record_options *options = recorder->options;
	struct buffer size = { 0 };

	add_size(&size, totals.bytes);
	if (!atomic_load(&recorder->session->processes))
		complain("nothing was recorded: the preload did not take. Is %s static or setuid?",
			 options->command[0]);
	else if (!totals.records && !totals.lost)
		complain("nothing was recorded: %s",
			 options->session.patterns[0] ?
				 "no site that --enable selects was reached" :
				 "the command did not use libibumad, or used it only in a static "
				 "or setuid program");
	else
		complain("wrote %" PRIu64 " records to %s (%s)", totals.records, options->path,
			 buffer_text(&size));
	if (totals.lost)
		complain("%" PRIu64 " records were lost", totals.lost);
	buffer_free(&size);
}

static void remove_recording(const struct record_options *options, int fd)
{
	struct stat state;

	if (!fstat(fd, &state) && S_ISREG(state.st_mode))
		unlink(options->path);
}

static struct writer *start_writer(struct recorder *recorder, int fd)
{
	const struct record_options *options = recorder->options;
	char name[SESSION_NAME_MAX];

	recorder->session = session_create(&options->session, name);
	if (!recorder->session || setenv(SESSION_VARIABLE, name, 1)) {
		complain("cannot create shared memory: %s", strerror(errno));
		return NULL;
	}

	/* Only the program's name: its arguments may hold keys. */
	struct writer *writer = writer_start(
		recorder->session, &(struct writer_options){ .fd = fd,
							     .compression = options->compression,
							     .program = options->command[0],
							     .warn = warn });

	if (!writer)
		complain("%s: %s", options->path, strerror(errno));
	return writer;
}

int run_recorder(struct record_options *options, const struct inherited_signals *signals,
		 int to_front)
{
	struct recorder recorder = {
		.options = options, .to_front = to_front, .detach_at = NEVER, .give_up_at = NEVER
	};
	const int fd = add_preload() ? open_recording(options) : -1;
	struct writer *writer = fd >= 0 ? start_writer(&recorder, fd) : NULL;

	prctl(PR_SET_CHILD_SUBREAPER, 1);

	const int error = writer ? start_command(&recorder, signals) : 0;

	if (error)
		complain("%s: %s", options->command[0], strerror(error));
	if (!writer || error) {
		remove_recording(options, fd);
		/* The shell's statuses for a command that cannot be run. */
		return !writer ? EXIT_FAILURE : error == ENOENT ? 127 : 126;
	}
	/* Out of reach of whatever is sent to the command's process group. */
	setsid();
	tell_front(&recorder, NEWS_STARTED, recorder.command);
	let_go_of(STDIN_FILENO);
	let_go_of(STDOUT_FILENO);
	wait_for_descendants(&recorder);
	summarise(&recorder, finish_file(&recorder, writer));
	return EXIT_SUCCESS;
}
