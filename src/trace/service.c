// SPDX-License-Identifier: BSD-2-Clause
#include "trace/service.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE 2U
#endif

static _Atomic long services;

struct launch {
	const char *name;
	int (*prepare)(void);
	void (*run)(void);
	int error;
	sem_t prepared;
};

int thread_start_quietly(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	const int error = pthread_create(thread, nullptr, run, argument);

	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	return error;
}

/* Kernels before 5.9 lack the first call, and containers often forbid the second. */
static int take_own_descriptors(void)
{
	if (!syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE))
		return 0;
	if (unshare(CLONE_FILES))
		return errno;
	closefrom(0);
	return 0;
}

static void *serve(void *argument)
{
	struct launch *launch = argument;
	void (*const run)(void) = launch->run;

	prctl(PR_SET_NAME, launch->name);
	services++;

	const int error = launch->error = take_own_descriptors() ?: launch->prepare();

	sem_post(&launch->prepared);
	if (!error)
		run();
	services--;
	return nullptr;
}

static long count_threads(void)
{
	FILE *status = fopen("/proc/self/status", "re");
	char line[256];
	long count = 0;

	while (status && !count && fgets(line, sizeof(line), status))
		if (!strncmp(line, "Threads:", strlen("Threads:")))
			count = strtol(line + strlen("Threads:"), nullptr, 10);
	if (status)
		fclose(status);
	return count ?: LONG_MAX;
}

/* A process ends with its last thread, and ours must not keep it alive. */
static void *end_with_last_thread(void *)
{
	/* Besides the services, there are this thread and what is left of the first. */
	while (count_threads() > services + 2)
		usleep(100000);
	exit(EXIT_SUCCESS);
}

static void on_exit_of_first_thread(void *unused)
{
	pthread_t thread;

	if (!thread_start_quietly(&thread, end_with_last_thread, unused))
		pthread_detach(thread);
}

static void watch_first_thread(void)
{
	static pthread_key_t key;
	static bool has_key;

	if (gettid() != getpid())
		return;
	has_key = has_key || !pthread_key_create(&key, on_exit_of_first_thread);
	if (has_key)
		pthread_setspecific(key, &key);
}

int service_start(const char *name, int (*prepare)(void), void (*run)(void))
{
	struct launch launch = { .name = name, .prepare = prepare, .run = run };
	pthread_t thread;

	sem_init(&launch.prepared, 0, 0);

	const int error = thread_start_quietly(&thread, serve, &launch);

	if (error)
		return error;
	pthread_detach(thread);
	while (sem_wait(&launch.prepared))
		;
	watch_first_thread();
	return launch.error;
}

void service_forget(void)
{
	services = 0;
}
