/* SPDX-License-Identifier: BSD-2-Clause */
/* One recording: a session, the thread that writes it, and where its chunks go. */
#ifndef CLI_RECORD_JOB_H
#define CLI_RECORD_JOB_H

#include <pthread.h>

#include "cli/flight.h"

struct record_job {
	struct session *session;
	char session_name[SESSION_NAME_MAX];
	struct writer *writer;
	pthread_t thread;
	_Atomic bool stop;
	bool has_begun; /* the first chunk has been delivered */
	struct archive archive;
	struct flight flight;
	struct kernel_source *kernel; /* or null */
};

/* `owner` is the user whose processes will write to the session. False after a complaint. */
bool job_start(struct record_job *job, struct record_options *options, const char *program,
	       uid_t owner);

/* Begins to write what the kernel has kept since the start. It must come after any fork. */
void job_relay_kernel(struct record_job *job);

/* Ends the file with the notes, and tells the user how it went: `if_empty` says why there is
 * nothing. */
void job_finish(struct record_job *job, const char *notes, const char *if_empty);

/* For a recording that could not begin: removes the file. */
void job_abandon(struct record_job *job);

/* User and system time, of RUSAGE_SELF or RUSAGE_CHILDREN. */
int64_t cpu_time_ns(int who);

#endif
