/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A session that lies in FILE.rings beside its recording, so that it outlives processes that are
 * killed. Whoever maps it holds a shared lock, which goes with the mapping: through a fork, and
 * not through an exec.
 */
#ifndef TRACE_SESSION_FILE_H
#define TRACE_SESSION_FILE_H

#include "trace/session.h"

enum session_file_use {
	SESSION_FILE_CREATE,
	SESSION_FILE_JOIN,
	SESSION_FILE_ALONE, /* only if no process has it, and none can join until it is unmapped */
	SESSION_FILE_COPY,  /* only if no process has it; changes stay in this process */
};

/* `path` is the recording's. null with errno set. */
struct session *session_file_map(const char *path, enum session_file_use use);
void session_file_unmap(struct session *session);
bool session_file_exists(const char *path);
void session_file_remove(const char *path);

#endif
