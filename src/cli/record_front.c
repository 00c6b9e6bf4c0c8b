// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fail.h"
#include "cli/record.h"

struct front {
	pid_t recorder;
	pid_t command; /* zero until it has started */
	bool ended;
	int status;
	bool recorder_done;
	int recorder_status;
	bool detached;
};

static void take_message(struct front *front, struct pollfd *from_recorder)
{
	struct recorder_message message;

	if (read(from_recorder->fd, &message, sizeof(message)) != sizeof(message)) {
		from_recorder->fd = -1;
	} else if (message.news == NEWS_STARTED) {
		front->command = message.value;
	} else if (message.news == NEWS_ENDED) {
		front->ended = true;
		front->status = message.value;
	} else {
		front->detached = true;
	}
}

/* The command becomes our child if the recorder dies. */
static void reap(struct front *front)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		if (pid == front->command) {
			front->ended = true;
			front->status = status;
		} else if (pid == front->recorder) {
			front->recorder_done = true;
			front->recorder_status = status;
			if (WIFSIGNALED(status))
				complain("the recorder died (%s): the command runs on, unrecorded",
					 strsignal(WTERMSIG(status)));
		}
	}
}

static void take_signal(struct front *front, int signals)
{
	struct signalfd_siginfo info;

	if (read(signals, &info, sizeof(info)) != sizeof(info))
		return;
	if (info.ssi_signo == SIGCHLD)
		reap(front);
	else if (front->ended)
		kill(front->recorder, (int)info.ssi_signo);
	/* What the terminal sends reaches the command by itself, as it is in our process group. */
	else if (front->command && (pid_t)info.ssi_pid != front->command &&
		 (info.ssi_code != SI_KERNEL ||
		  (info.ssi_signo == SIGHUP && getsid(0) == getpid())))
		kill(front->command, (int)info.ssi_signo);
}

static bool is_over(const struct front *front)
{
	return front->detached || (front->recorder_done && (front->ended || !front->command));
}

static void watch(struct front *front, int from_recorder, int signals)
{
	struct pollfd sources[] = { { .fd = from_recorder, .events = POLLIN },
				    { .fd = signals, .events = POLLIN } };

	/* Signals wait until it is known whom they are for, and messages go before them. */
	take_message(front, &sources[0]);
	while (!is_over(front) && poll(sources, ARRAY_SIZE(sources), -1) >= 0) {
		if (sources[0].revents)
			take_message(front, &sources[0]);
		else
			take_signal(front, signals);
	}
}

/* Whoever waits for us sees the command's own end, a fatal signal included. */
static int end_like(int status)
{
	sigset_t one;

	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&one);
	sigaddset(&one, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &one, nullptr);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}

static int take_over_signals(struct inherited_signals *inherited)
{
	sigset_t taken;

	sigfillset(&taken);
	/* Job control is to stop us together with the command. */
	sigdelset(&taken, SIGTSTP);
	sigdelset(&taken, SIGTTIN);
	sigdelset(&taken, SIGTTOU);
	sigprocmask(SIG_BLOCK, &taken, &inherited->mask);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &inherited->on_child);
	sigdelset(&taken, SIGPIPE);
	return signalfd(-1, &taken, SFD_CLOEXEC);
}

int run_front(struct record_options *options)
{
	struct inherited_signals inherited;
	struct front front = {};
	const int signals = take_over_signals(&inherited);
	int ends[2];

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (signals < 0 || pipe2(ends, O_CLOEXEC) || (front.recorder = fork()) < 0) {
		complain("cannot start the recorder: %s", strerror(errno));
		return EXIT_FAILURE;
	}
	if (!front.recorder) {
		close(ends[0]);
		close(signals);
		exit(run_recorder(options, &inherited, ends[1]));
	}
	close(ends[1]);
	watch(&front, ends[0], signals);
	if (front.ended)
		return end_like(front.status);
	return WIFEXITED(front.recorder_status) ? WEXITSTATUS(front.recorder_status) : EXIT_FAILURE;
}
