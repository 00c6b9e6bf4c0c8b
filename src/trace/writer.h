/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns a session's rings into chunks. It sleeps while nothing is traced. */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include "store/chunk_file.h"
#include "trace/session.h"

struct writer_options {
	enum compression compression;
	const char *program;
	const char *notes;	  /* more of them for the file's start, or null */
	const _Atomic bool *stop; /* set it and wake the writer, to end writer_run() */

	/* A session in a file writes here, in a way that another writer can carry on. */
	struct chunk_file *file;
	bool after_the_fact; /* the program is long gone: the clocks are those of the checkpoint */

	/* Any other passes its chunks on. The result is 0 or an errno. */
	int (*deliver)(void *context, struct mtr_chunk_header *chunk);
	void (*dump)(void *context); /* all that came before a request has been delivered */
	void (*warn)(const char *text);
	void *context;
	size_t chunk_limit; /* of raw bytes, or zero */
};

struct writer_totals {
	uint64_t records;
	uint64_t lost;
	int error; /* of the first chunk that could not be delivered */
};

struct writer;

/* Delivers the first chunk, unless it carries on a file. null with errno set. */
struct writer *writer_create(struct session *session, const struct writer_options *options);

/* Until it is stopped; it then flushes. */
void writer_run(struct writer *writer);

/* Delivers whatever the rings hold now. */
void writer_flush(struct writer *writer);

/* Delivers the last chunk, with lines of key=value. */
void writer_end_file(struct writer *writer, const char *notes);

struct writer_totals writer_destroy(struct writer *writer);

/* The notes that a file begins with. */
void writer_describe(const struct session *session, const char *program, struct buffer *notes);

#endif
