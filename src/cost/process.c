// SPDX-License-Identifier: BSD-2-Clause
#include "cost/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signals.h"
#include "output/escape.h"

enum {
	CHILDREN_MAX = 256,
	LOG_SHOWN = 32 * KIB,
	SIGNAL_STATUS = 128,
};

static volatile sig_atomic_t interruption;
static volatile pid_t children[CHILDREN_MAX];
static bool supervising;

static void kill_children(int number)
{
	FOREACH(child, children)
		if (*child)
			kill(-*child, number);
}

static void on_interrupt(int number)
{
	const int saved = errno;

	kill_children(interruption ? SIGKILL : SIGTERM);
	interruption = number;
	errno = saved;
}

void process_supervise(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
	supervising = true;
	FOREACH(number, endings)
		catch_unless_ignored(*number, on_interrupt);
}

void process_end_all(void)
{
	kill_children(SIGKILL);
	while (wait(nullptr) > 0)
		;
}

void process_check_interrupt(void)
{
	if (interruption)
		exit(SIGNAL_STATUS + interruption);
}

static void replace_child(pid_t old, pid_t new)
{
	for (size_t i = 0; i < CHILDREN_MAX; i++) {
		if (children[i] == old) {
			children[i] = new;
			return;
		}
	}
}

static void redirect(posix_spawn_file_actions_t *actions, const struct launch *launch)
{
	posix_spawn_file_actions_addopen(actions, STDIN_FILENO, launch->input ?: "/dev/null",
					 O_RDONLY, 0);
	posix_spawn_file_actions_addopen(actions, STDERR_FILENO, launch->log,
					 O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
	if (launch->drops_stdout)
		posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	else
		posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
}

pid_t process_start(const struct launch *launch)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	pid_t pid;

	process_check_interrupt();
	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attributes);
	if (supervising)
		posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
	if (launch->log)
		redirect(&actions, launch);
	if (launch->folder)
		posix_spawn_file_actions_addchdir_np(&actions, launch->folder);
	errno = posix_spawnp(&pid, launch->argv[0], &actions, &attributes, launch->argv, environ);
	if (errno)
		die_of(launch->argv[0]);
	replace_child(0, pid);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

static int wait_for(pid_t *pid)
{
	int status;

	process_check_interrupt();
	*pid = waitpid(*pid, &status, 0);
	if (*pid < 0)
		die_of("wait");
	process_check_interrupt();
	replace_child(*pid, 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
}

int process_run(const struct launch *launch)
{
	pid_t pid = process_start(launch);

	return wait_for(&pid);
}

void process_run_jobs(const struct jobs *jobs, unsigned at_once)
{
	pid_t *pids = must_allocate(jobs->count, sizeof(*pids));

	for (size_t started = 0, finished = 0; finished < jobs->count;) {
		for (; started < MIN(jobs->count, finished + MIN(at_once, CHILDREN_MAX)); started++)
			pids[started] = jobs->start(jobs->context, started);

		pid_t pid = -1;
		const int status = wait_for(&pid);

		for (size_t i = 0; i < started; i++) {
			if (pids[i] == pid) {
				pids[i] = 0;
				finished++;
				jobs->finish(jobs->context, i, status);
			}
		}
	}
	free(pids);
}

void process_failed(const char *log, int status, const char *what)
{
	struct buffer output = {}, shown = {};

	if (before_printing)
		before_printing(STDERR_FILENO);
	read_file(log, &output);

	const size_t skipped = output.size - MIN(output.size, LOG_SHOWN);

	if (skipped)
		complain("the first %zu bytes of the output are left out", skipped);
	buffer_add(&shown, output.data + skipped, output.size - skipped);
	escape_from(&shown, 0, ESCAPE_LINES);
	if (shown.size && shown.data[shown.size - 1] != '\n')
		buffer_add_char(&shown, '\n');
	fputs(buffer_text(&shown), stderr);
	buffer_free(&output);
	buffer_free(&shown);
	die("%s failed with status %d", what, status);
}
