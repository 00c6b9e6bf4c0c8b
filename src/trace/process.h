/* SPDX-License-Identifier: BSD-2-Clause */
/* The session that this process writes to, which of its sites are selected, and their numbers. */
#ifndef TRACE_PROCESS_H
#define TRACE_PROCESS_H

#include "trace/session.h"

/*
 * A site remembers its number as a binding: the generation in the upper half, the number in the
 * lower. A new generation makes every site ask again.
 */
enum {
	SITE_OFF = 0,
	SITE_UNRECORDABLE = 1, /* on, but the dictionary has no room: its records count as lost */
};

struct process {
	_Atomic uint32_t generation;
	_Atomic uint32_t first_generation; /* of the session: its numbers hold from there on */
	struct session *_Atomic session;
	/* Copied from the session, which may go at any moment. */
	_Atomic bool keep_keys;
	_Atomic bool keep_text_log;
	uint32_t secret[4];
};

[[gnu::visibility("hidden")]] extern struct process this_process;

/* Guards the selection, the list of modules, and changes of session. No record ever takes it. */
void process_lock(void);
void process_unlock(void);

/* With the lock held. null ends the recording. A session's memory must never be unmapped. */
void process_set_session(struct session *session);

/* With the lock held: adds patterns after the session's. Returns 0, -EINVAL or -E2BIG. */
int process_select(const char *patterns, bool on);

/* With the lock held. False for all while nothing records. */
bool process_selects(const struct mt_schema *site);

/* For a thread that finds its session closed. Safe in a signal handler. */
void process_notice_closed(struct session *session);

/* Tells the user, through the recorder if there is one. */
void process_warn(const char *text);

/* The same, for what matters only to a recording: now, and to each that starts later. */
void process_notify_recorders(const char *text);

static inline struct session *process_session(void)
{
	return atomic_load_explicit(&this_process.session, memory_order_acquire);
}

static inline uint32_t current_generation(void)
{
	return atomic_load_explicit(&this_process.generation, memory_order_acquire);
}

static inline uint64_t binding_load(const uint64_t *binding)
{
	return __atomic_load_n(binding, __ATOMIC_ACQUIRE);
}

static inline bool binding_is_current(uint64_t binding)
{
	return binding >> 32 == current_generation();
}

/* Numbers a site that is on, and returns what it stored in *binding. Safe in a signal handler. */
uint64_t site_bind(uint64_t *binding, const struct mt_schema *schema);

/* For a site that is made at run time, and so has not been switched. It takes the lock. */
uint64_t site_bind_if_selected(uint64_t *binding, const struct mt_schema *schema);

#endif
