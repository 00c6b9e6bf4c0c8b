/* SPDX-License-Identifier: BSD-2-Clause */
/* What the parts of the OpenSM interposer share. */
#ifndef CAPTURE_OPENSM_H
#define CAPTURE_OPENSM_H

#include <stdio.h>

#include "base/buffer.h"
#include "capture/opensm_interface.h"
#include "capture/opensm_symbols.h"
#include "trace/process.h"

#define OPENSM_LIBRARY "libopensm.so"

enum {
	/* Stands for the module of a call that names none. */
	OPENSM_NO_MODULE = -1,
	/* What OpenSM's own log holds at its default level, and keeps. */
	OPENSM_OWN_LEVELS = MT_LEVEL_ERROR | MT_LEVEL_INFO | MT_LEVEL_SYS,
	OPENSM_LINE_MAX = 4096,
};

struct opensm_slot {
	void *_Atomic target;
	void *real;
	void *ours;
	const char *name;
};

#define DECLARE_SLOT(name)                                                                         \
	extern struct opensm_slot slot_##name __attribute__((visibility("hidden")));
OPENSM_SYMBOLS(DECLARE_SLOT)

/* libopensm's own definition of a function that we take. */
#define OPENSM_REAL(name) ((typeof(&take_##name))slot_##name.real)

/* Points the slot at ours if the library's interface is verified, or else at the library's. */
void *opensm_resolve(struct opensm_slot *slot);

/* Set while libopensm writes a dump to its own log: the dump is recorded already. */
[[gnu::tls_model("initial-exec"), gnu::visibility("hidden")]]
extern thread_local bool opensm_passing_on;

/* Those of the message's levels that the log has on. */
static inline uint8_t opensm_active(const struct opensm_log *log, uint8_t level, int module)
{
	return level & (log->level | (module == OPENSM_NO_MODULE ? 0 : log->per_module[module]));
}

/* Whether a message that has been recorded goes to OpenSM's own log too. */
static inline bool opensm_keeps(uint8_t active)
{
	return active & OPENSM_OWN_LEVELS ||
	       atomic_load_explicit(&this_process.keep_text_log, memory_order_relaxed);
}

/* Appends text to a format, in such a way that it prints as it is. */
void format_add_literal(struct buffer *format, const char *text);

/* Begins the format of a message with the log's prefix, if it has one. */
void format_add_prefix(struct buffer *format, const char *prefix);

void take_osm_log(struct opensm_log *log, uint8_t level, const char *format, ...);
void take_osm_log_v2(struct opensm_log *log, uint8_t level, int module, const char *format, ...);

#endif
