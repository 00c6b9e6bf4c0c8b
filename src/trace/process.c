// SPDX-License-Identifier: BSD-2-Clause
#include "trace/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "trace/dictionary.h"
#include "trace/selection.h"

struct process this_process = { .generation = 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char first_patterns[PATTERNS_MAX]; /* the recorder's, or the environment's */
static char later_patterns[PATTERNS_MAX]; /* from the API and from `madtrace ctl` */
static char standing_notice[256];

void process_lock(void)
{
	pthread_mutex_lock(&lock);
}

void process_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

static void take_patterns(const struct session *session)
{
	const char *patterns = session->options.patterns[0] ? session->options.patterns :
							      secure_getenv("MADTRACE_ENABLE");
	char text[256];

	snprintf(first_patterns, sizeof(first_patterns), "%.*s", PATTERNS_MAX - 1, patterns ?: "");
	later_patterns[0] = '\0';
	if (selection_check(first_patterns)) {
		snprintf(text, sizeof(text), "MADTRACE_ENABLE is ignored: %s",
			 selection_check(first_patterns));
		first_patterns[0] = '\0';
		process_warn(text);
	}
}

void process_set_session(struct session *session)
{
	if (session) {
		this_process.keep_keys = session->options.keep_keys;
		this_process.keep_text_log = session->options.keep_text_log;
		memcpy(this_process.secret, session->secret, sizeof(this_process.secret));
		/* A session in a file has no secret, since it would be on the disk. */
		if (session->is_file &&
		    getentropy(this_process.secret, sizeof(this_process.secret)))
			return;
		atomic_fetch_add(&session->processes, 1);
	}
	this_process.first_generation = current_generation() + 1;
	atomic_store(&this_process.session, session);
	if (session)
		take_patterns(session);
	if (session && standing_notice[0])
		process_warn(standing_notice);
	atomic_fetch_add(&this_process.generation, 1);
}

int process_select(const char *patterns, bool on)
{
	if (selection_check(patterns))
		return -EINVAL;
	if (!selection_append(later_patterns, sizeof(later_patterns), patterns, on))
		return -E2BIG;
	atomic_fetch_add(&this_process.generation, 1);
	return 0;
}

bool process_selects(const struct mt_schema *site)
{
	return process_session() &&
	       selection_amend(later_patterns, site, selection_matches(first_patterns, site));
}

void process_notice_closed(struct session *session)
{
	if (atomic_compare_exchange_strong(&this_process.session, &session, nullptr))
		atomic_fetch_add(&this_process.generation, 1);
}

void process_warn(const char *text)
{
	struct session *session = process_session();

	if (session)
		session_post_notice(session, text);
	if (!session || session->is_file)
		dprintf(STDERR_FILENO, "%s: madtrace: %s\n", program_invocation_short_name, text);
}

void process_notify_recorders(const char *text)
{
	process_lock();
	if (process_session() && !standing_notice[0])
		process_warn(text);
	snprintf(standing_notice, sizeof(standing_notice), "%s", text);
	process_unlock();
}

static uint64_t number_site(uint64_t *binding, const struct mt_schema *schema, bool selected)
{
	/* In this order: a number must never be taken for that of a later session. */
	const uint64_t generation = current_generation();
	struct session *session = process_session();
	const uint32_t site = session && selected ? dictionary_add(&session->dictionary, schema) ?:
						    SITE_UNRECORDABLE :
						    SITE_OFF;

	__atomic_store_n(binding, generation << 32 | site, __ATOMIC_RELEASE);
	return generation << 32 | site;
}

uint64_t site_bind(uint64_t *binding, const struct mt_schema *schema)
{
	return number_site(binding, schema, true);
}

uint64_t site_bind_if_selected(uint64_t *binding, const struct mt_schema *schema)
{
	process_lock();

	const uint64_t bound = number_site(binding, schema, process_selects(schema));

	process_unlock();
	return bound;
}
