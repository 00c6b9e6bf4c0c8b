/* SPDX-License-Identifier: BSD-2-Clause */
/* Other programs: starting them, waiting for them, and ending them when this one is told to end. */
#ifndef COST_PROCESS_H
#define COST_PROCESS_H

#include <sys/types.h>

#include "cost/support.h"

struct launch {
	char *const *argv;
	const char *folder; /* null for the current one */
	const char *input;  /* with a log; null for none */
	const char *log;    /* takes its output; null leaves it ours */
	bool drops_stdout;
};

/* Work that can go on side by side, as one process for each index. */
struct jobs {
	size_t count;
	pid_t (*start)(void *context, size_t index);
	void (*finish)(void *context, size_t index, int status);
	void *context;
};

/* From now on children have process groups of their own, which an interrupt or exit() kills. */
void process_supervise(void);
void process_end_all(void);
/* Exits if an interrupt has come. */
void process_check_interrupt(void);

pid_t process_start(const struct launch *launch);
/* A status as the shell gives it. */
int process_run(const struct launch *launch);
void process_run_jobs(const struct jobs *jobs, unsigned at_once);
/* Prints the end of a log, and exits after saying that `what` failed. */
[[noreturn]] void process_failed(const char *log, int status, const char *what);

#endif
