/* SPDX-License-Identifier: BSD-2-Clause */
/* The thread that turns a session's rings into a file. It sleeps while nothing is traced. */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include "store/chunk_writer.h"
#include "trace/session.h"

struct writer_options {
	int fd;
	enum compression compression;
	const char *program;
	/* Called from the writer's thread with what the user must know. */
	void (*warn)(const char *text);
};

struct writer_totals {
	uint64_t records;
	uint64_t lost;
	uint64_t bytes;
	int error; /* the errno of the first write that failed */
};

struct writer;

/* Writes the start of the file and starts the thread. NULL with errno set. */
struct writer *writer_start(struct session *session, const struct writer_options *options);

/* Ends the thread and writes whatever the rings still hold. */
void writer_stop(struct writer *writer);

/* After writer_stop(): ends the file with lines of key=value, and frees the writer. */
struct writer_totals writer_finish(struct writer *writer, const char *notes);

#endif
