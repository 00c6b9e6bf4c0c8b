/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The memory that traced processes share with one writer: a ring for each thread, and one
 * dictionary of sites. Pages are used only when touched. The writer trusts nothing in it.
 */
#ifndef TRACE_SESSION_H
#define TRACE_SESSION_H

#include <stdatomic.h>
#include <stdint.h>

#include <sys/types.h>

#include "store/connection.h"
#include "store/encoder.h"
#include "trace/ticks.h"

/* Names the session to the processes that inherit it. */
#define SESSION_VARIABLE "MADTRACE_SESSION"

enum {
	RING_COUNT = 4096,
	DICTIONARY_SLOTS = 2 * ENCODER_SITE_MAX,
	DICTIONARY_BYTES = 16 * MIB,
	CONTEXT_SLOTS = ENCODER_CONTEXT_SLOTS,
	/* Above its number, a record's site has the slot of its context, counted from 1. */
	RING_CONTEXT_SHIFT = 24,
	PATTERNS_MAX = 4096,
	SESSION_NAME_MAX = 48,
	CACHE_LINE = 64,
	/* How long a full ring waits for a writer that shows no progress. */
	STALL_MS = 500,
};

/* Sites that are not in the dictionary. */
enum {
	SITE_WRAP,    /* the rest of this lap of the ring is unused */
	SITE_THREAD,  /* a struct mtr_thread: who writes the ring from here on */
	SITE_CONTEXT, /* describes the context that has this slot from here on */
	SITE_FIRST,
};

/* Positions count bytes since the ring began, and wrap at 2^32. */
struct ring {
	alignas(CACHE_LINE) _Atomic uint32_t head;
	/* Cleared by a writer that is going to sleep: the next record must wake it. */
	_Atomic uint32_t watched;
	_Atomic uint64_t owner; /* the PID namespace and the thread */
	alignas(CACHE_LINE) _Atomic uint32_t tail;
	_Atomic uint32_t waiting;   /* the owner sleeps until the tail moves */
	int64_t time;		    /* of the last record before next_tail */
	uint32_t next_tail;	    /* see checkpoint.h */
	struct mtr_thread identity; /* as of the tail, kept here for the next writer */
};

/* What is known of a ring's contexts: by its owner, and as of the tail. */
struct ring_memory {
	alignas(4096) uint64_t described[CONTEXT_SLOTS];
	struct context_slot {
		uint32_t size;
		uint8_t bytes[CONNECTION_MAX];
	} contexts[CONTEXT_SLOTS];
};

/* How far the file has got. */
struct checkpoint {
	uint64_t records;
	uint64_t lost;
	struct tick_scale scale;
	int64_t wall_offset;
	int32_t utc_offset;
	uint64_t file_size;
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
	bool is_flight_recorder;
	char patterns[PATTERNS_MAX]; /* see selection.h */
};

struct session {
	uint64_t layout;
	uint64_t token;
	uint32_t secret[4]; /* masks keys, and never reaches the file */
	bool counts_cycles; /* or else ticks are nanoseconds */
	pid_t recorder;
	struct session_options options;

	/* Of a session in a file. */
	bool is_file;
	char boot[40];
	uint64_t first_checksum;
	struct checkpoint checkpoint, next_checkpoint;

	_Atomic uint32_t sleeping;
	_Atomic uint32_t dump_wanted;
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
	alignas(4096) uint8_t ring_bytes[];
};

enum notice_state {
	NOTICE_NONE,
	NOTICE_CLAIMED,
	NOTICE_READY,
	NOTICE_TAKEN,
};

/* null with errno set. `name` receives the value for SESSION_VARIABLE. */
struct session *session_create(const struct session_options *options, uid_t owner,
			       char name[SESSION_NAME_MAX]);
/* null if that session is gone, or belongs to another user or another version. */
struct session *session_join(const char *name);

/* The processes that have it, its maker included. */
size_t session_count_users(const char *name);

/* For zeroed memory of session_size() bytes. */
void session_init_in_file(struct session *session);
size_t session_size(void);
bool session_is_of_this_version(const struct session *session);
bool session_is_of_this_boot(const struct session *session);
bool session_has_writer(const struct session *session);

/* Puts private zeros in its place: a thread may still be in the middle of a record. */
void session_abandon(struct session *session);

/* For the recorder: no more will be read, and each ring's next record learns of it. */
void session_close(struct session *session);

uint32_t session_rings_in_use(const struct session *session);
uint32_t ring_size(uint32_t index);
uint8_t *ring_bytes(struct session *session, uint32_t index);
struct ring_memory *ring_memory(struct session *session, uint32_t index);
/* False if the ring is in a file, and the disk has no room for it. */
bool session_back_ring(struct session *session, uint32_t index);

void session_wake_writer(struct session *session);
/* The same, but it does not rely on anything that a traced program could have spoilt. */
void session_interrupt_writer(struct session *session);
void session_post_notice(struct session *session, const char *text);
/* False if it is no flight recorder. */
bool session_request_dump(struct session *session);

/* The writer's: sleeps unless it has been woken since it read `wake`. False if `ms` ran out. */
bool session_sleep(struct session *session, uint32_t wake, int ms);
/* The writer's: has the next record of any ring wake it. */
void session_stop_watching(struct session *session);
/* The writer's: gives room back. */
void ring_release(struct ring *ring, uint32_t tail);

/* Sleeps while *word is `value`, for at most `ms` if that is not negative. False on a time-out. */
bool futex_wait(_Atomic uint32_t *word, uint32_t value, int ms);

#endif
