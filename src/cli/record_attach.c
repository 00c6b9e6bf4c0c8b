// SPDX-License-Identifier: BSD-2-Clause
/* Records a running process until it ends, or the kernel alone, until we are told to stop. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/process_name.h"
#include "cli/record.h"
#include "cli/record_job.h"
#include "cli/remote.h"

static int take_over_signals(void)
{
	sigset_t stopping;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&stopping);
	sigaddset(&stopping, SIGINT);
	sigaddset(&stopping, SIGTERM);
	sigaddset(&stopping, SIGHUP);
	sigprocmask(SIG_BLOCK, &stopping, nullptr);
	return signalfd(-1, &stopping, SFD_CLOEXEC);
}

/* Whether the process is still there. */
static bool wait_for_end(int process, int signals)
{
	struct pollfd sources[] = { { .fd = signals, .events = POLLIN },
				    { .fd = process, .events = POLLIN } };

	while (poll(sources, ARRAY_SIZE(sources), -1) < 0)
		;
	return !sources[1].revents;
}

static int record_kernel(struct record_job *job, struct record_options *options, int signals)
{
	if (!job_start(job, options, "the kernel", geteuid()))
		return EXIT_FAILURE;
	job_relay_kernel(job);
	complain("recording the kernel to %s; press Ctrl-C to stop", options->path);
	wait_for_end(-1, signals);
	session_request_dump(job->session);
	job_finish(job, "", "no MAD passed through the kernel");
	return EXIT_SUCCESS;
}

int run_attached(struct record_options *options)
{
	static struct record_job job;
	const int signals = take_over_signals();
	struct remotes remotes;
	char program[64];

	if (!options->pid)
		return record_kernel(&job, options, signals);
	read_process_name(options->pid, program, sizeof(program));
	if (!remotes_connect(&remotes, options->pid) ||
	    !job_start(&job, options, program, remotes.owner))
		return EXIT_FAILURE;
	if (!remotes_request(&remotes, CONTROL_ATTACH, job.session_name, nullptr, nullptr)) {
		job_abandon(&job);
		return EXIT_FAILURE;
	}
	job_relay_kernel(&job);
	complain("recording process %d to %s; press Ctrl-C to stop", options->pid, options->path);
	if (wait_for_end(remotes.fds[0], signals))
		remotes_request(&remotes, CONTROL_DETACH, "", nullptr, nullptr);
	/* We cannot learn whether it crashed, and whoever stops us wants what there is. */
	session_request_dump(job.session);
	job_finish(&job, "", "the process reached none of its sites");
	remotes_close(&remotes);
	return EXIT_SUCCESS;
}
