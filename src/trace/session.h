/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The memory that traced processes share with one writer: a ring for each thread, and one
 * dictionary of sites. Pages are used only when touched. The writer trusts nothing in it.
 */
#ifndef TRACE_SESSION_H
#define TRACE_SESSION_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "store/encoder.h"

/* Names the session to the processes that inherit it. */
#define SESSION_VARIABLE "MADTRACE_SESSION"

enum {
	RING_COUNT = 4096,
	DICTIONARY_SLOTS = 2 * ENCODER_SITE_MAX,
	DICTIONARY_BYTES = 16 * MIB,
	PATTERNS_MAX = 4096,
	SESSION_NAME_MAX = 48,
	CACHE_LINE = 64,
	/* How long a full ring waits for a writer that shows no progress. */
	STALL_MS = 500,
};

/* Sites that are not in the dictionary. */
enum {
	SITE_WRAP,   /* the rest of this lap of the ring is unused */
	SITE_THREAD, /* a struct mtr_thread: who writes the ring from here on */
	SITE_FIRST,
};

/* Its payload follows, padded to 8 bytes. */
struct ring_record {
	uint32_t site;
	uint32_t size;
	uint64_t ticks;
};

/* Positions count bytes since the ring began, and wrap at 2^32. */
struct ring {
	_Alignas(CACHE_LINE) _Atomic uint32_t head;
	/* Cleared by a writer that is going to sleep: the next record must wake it. */
	_Atomic uint32_t watched;
	_Atomic uint64_t owner; /* the PID namespace and the thread */
	_Alignas(CACHE_LINE) _Atomic uint32_t tail;
	_Atomic uint32_t waiting; /* the owner sleeps until the tail moves */
};

struct dictionary_entry {
	uint32_t offset;
	uint32_t size;
};

/* Equal definitions get one number, however many processes bring them. */
struct dictionary {
	_Atomic uint32_t sites;
	_Atomic uint64_t used;
	_Atomic uint32_t slots[DICTIONARY_SLOTS]; /* site numbers, by hash */
	struct dictionary_entry entries[ENCODER_SITE_MAX];
	uint8_t bytes[DICTIONARY_BYTES];
};

struct session_options {
	bool keep_keys;
	bool keep_text_log;
	char patterns[PATTERNS_MAX]; /* see selection.h */
};

struct session {
	uint64_t layout;
	uint64_t token;
	uint32_t secret[4]; /* masks keys, and never reaches the file */
	bool counts_cycles; /* or else ticks are nanoseconds */
	struct session_options options;

	_Atomic uint32_t wake;	     /* the writer sleeps on it */
	_Atomic uint32_t heartbeat;  /* moves while the writer works */
	_Atomic uint32_t stalled_at; /* one more than a heartbeat that was waited for in vain */
	_Atomic uint32_t closed;
	_Atomic uint32_t processes;
	_Atomic uint32_t rings_used;
	_Atomic uint64_t lost;

	/* Something that a traced process wants the user to know. The first one wins. */
	_Atomic uint32_t notice_state;
	char notice[256];

	struct ring rings[RING_COUNT];
	struct dictionary dictionary;
	_Alignas(4096) uint8_t ring_bytes[];
};

enum notice_state {
	NOTICE_NONE,
	NOTICE_CLAIMED,
	NOTICE_READY
};

/* NULL with errno set. `name` receives the value for SESSION_VARIABLE. */
struct session *session_create(const struct session_options *options, char name[SESSION_NAME_MAX]);
/* NULL if that session is gone, or belongs to another user or another version. */
struct session *session_join(const char *name);

uint32_t ring_size(uint32_t index);
uint8_t *ring_bytes(struct session *session, uint32_t index);

void session_wake_writer(struct session *session);
void session_post_notice(struct session *session, const char *text);

/* Sleeps while *word is `value`, for at most `ms` if that is not negative. False on a time-out. */
bool futex_wait(_Atomic uint32_t *word, uint32_t value, int ms);
void futex_wake(_Atomic uint32_t *word);

#endif
