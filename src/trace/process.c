// SPDX-License-Identifier: BSD-2-Clause
#include "trace/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "trace/dictionary.h"
#include "trace/producer.h"
#include "trace/selection.h"

struct process this_process = { .generation = 1 };

static void handle_forks(void)
{
	pthread_atfork(NULL, NULL, producer_forget_rings);
}

void process_use_session(struct session *session)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, handle_forks);
	atomic_fetch_add(&session->processes, 1);
	atomic_store(&this_process.session, session);
	atomic_fetch_add(&this_process.generation, 1);
}

static void join_inherited_session(void)
{
	const int saved_errno = errno;
	const char *name = secure_getenv(SESSION_VARIABLE);
	struct session *session = name ? session_join(name) : NULL;

	if (session)
		process_use_session(session);
	errno = saved_errno;
}

struct session *process_session(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, join_inherited_session);
	return atomic_load(&this_process.session);
}

/* Early, because a program may clear its environment or give up its privileges. */
static __attribute__((constructor)) void start(void)
{
	process_session();
}

uint64_t site_bind(uint64_t *binding, const struct mt_schema *schema)
{
	const int saved_errno = errno;
	process_session();

	/* In this order: a number must never be taken for that of a later session. */
	const uint64_t generation = current_generation();
	struct session *session = atomic_load(&this_process.session);
	uint32_t site = SITE_OFF;

	if (session && selection_matches(session->options.patterns, schema))
		site = dictionary_add(&session->dictionary, schema) ?: SITE_UNRECORDABLE;
	__atomic_store_n(binding, generation << 32 | site, __ATOMIC_RELEASE);
	errno = saved_errno;
	return generation << 32 | site;
}
