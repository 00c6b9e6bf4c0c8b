/* SPDX-License-Identifier: BSD-2-Clause */
/* The session that this process writes to, and the numbers that its sites have there. */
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
	struct session *_Atomic session;
};

extern struct process this_process __attribute__((visibility("hidden")));

/* NULL while nothing records. Joins the session of SESSION_VARIABLE on the first call. */
struct session *process_session(void);

/* The session must stay mapped for as long as the process lives. */
void process_use_session(struct session *session);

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

/* Numbers the site if the session's patterns select it. Returns what it stored in *binding. */
uint64_t site_bind(uint64_t *binding, const struct mt_schema *schema);

#endif
