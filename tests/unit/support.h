/* SPDX-License-Identifier: BSD-2-Clause */
/* What the unit tests share: cmocka, seeded chance, and a recording of the test itself. */
#ifndef TESTS_UNIT_SUPPORT_H
#define TESTS_UNIT_SUPPORT_H

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "store/recording.h"
#include "trace/writer.h"

/* The same sequence on every run, unless MADTRACE_TEST_SEED names another. */
uint64_t chance(void);

struct recorded {
	struct session *session;
	struct writer *writer;
	struct writer_totals totals;
	struct chunk_file file;
	pthread_t thread;
	_Atomic bool stop;
};

/* Makes this process write to a new session. Nothing drains it until the writer is started. */
void begin_session(struct recorded *recorded);
void start_writer(struct recorded *recorded);
/* Finishes the file, and opens it. */
struct recording *end_session(struct recorded *recorded);

/* The text of a record, good until the next call. */
const char *text_of(const struct record *record);

#endif
