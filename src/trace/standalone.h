/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * MADTRACE_OUTPUT: recording with no other process. The processes that descend from the first
 * share one session and one file. Each has a thread that waits for its turn to be the writer, and
 * the last to exit finishes the file.
 */
#ifndef TRACE_STANDALONE_H
#define TRACE_STANDALONE_H

#include "trace/session.h"

/* null, after a warning, if it cannot record. */
struct session *standalone_start(const char *output);
void standalone_after_fork(void);
void standalone_stop(void);

#endif
