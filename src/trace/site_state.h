/* SPDX-License-Identifier: BSD-2-Clause */
/* What the library keeps in a struct mt_site. */
#ifndef TRACE_SITE_STATE_H
#define TRACE_SITE_STATE_H

#include "trace/api.h"

#include "trace/message.h"

struct site_state {
	uint64_t binding;
	struct message_plan plan; /* valid once the binding is */
	_Atomic int64_t window_start;
	_Atomic uint32_t admitted;
	_Atomic uint32_t suppressed;
} __attribute__((may_alias));

static_assert(sizeof(struct site_state) <= sizeof(((struct mt_site *)0)->state), "it fits");

static inline struct site_state *state_of(struct mt_site *site)
{
	return (struct site_state *)site->state;
}

static inline bool site_is_on(const struct mt_site *site)
{
	return __atomic_load_n(&site->on, __ATOMIC_RELAXED);
}

/* All but its fields. */
static inline struct mt_schema site_schema(const struct mt_site *site)
{
	return (struct mt_schema){
		.name = site->name,
		.file = site->file,
		.function = site->function,
		.format = site->format,
		.line = site->line,
		.level = site->level,
		.channel = site->level == MT_LEVEL_MAD ? MT_CHANNEL_MAD : MT_CHANNEL_PROGRAM,
	};
}

#endif
