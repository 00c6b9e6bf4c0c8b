// SPDX-License-Identifier: BSD-2-Clause
#include "trace/session.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "trace/ticks.h"

/* Change the low digits with any change to what session.h lays out. */
#define SESSION_LAYOUT UINT64_C(0x6d61647472630001)

/* The first threads get the large rings: hundreds of busy ones still fit the memory limit. */
static const struct tier {
	uint32_t count;
	uint32_t size;
} tiers[] = {
	{ 16, 1 * MIB },
	{ 32, 256 * KIB },
	{ 80, 64 * KIB },
	{ RING_COUNT - 128, 32 * KIB },
};

uint32_t ring_size(uint32_t index)
{
	const struct tier *tier = tiers;

	for (; index >= tier->count; tier++)
		index -= tier->count;
	return tier->size;
}

static size_t ring_offset(uint32_t index)
{
	size_t offset = 0;

	FOREACH(tier, tiers) {
		const uint32_t count = MIN(index, tier->count);

		offset += (size_t)count * tier->size;
		index -= count;
	}
	return offset;
}

uint8_t *ring_bytes(struct session *session, uint32_t index)
{
	return session->ring_bytes + ring_offset(index);
}

static size_t session_size(void)
{
	return sizeof(struct session) + ring_offset(RING_COUNT);
}

static struct session *attach(int id)
{
	void *memory = shmat(id, NULL, 0);

	if ((intptr_t)memory == -1)
		return NULL;
	madvise(memory, session_size(), MADV_DONTDUMP);
	return memory;
}

/*
 * System V memory takes no descriptor in the traced program, cannot be cut short under the writer,
 * and once marked for removal goes with its last user, however that one ends.
 */
struct session *session_create(const struct session_options *options, char name[SESSION_NAME_MAX])
{
	const int id = shmget(IPC_PRIVATE, session_size(), IPC_CREAT | SHM_NORESERVE | 0600);

	if (id < 0)
		return NULL;

	struct session *session = attach(id);
	const int error = errno;

	shmctl(id, IPC_RMID, NULL);
	errno = error;
	if (!session || getentropy(&session->token, sizeof(session->token)) ||
	    getentropy(session->secret, sizeof(session->secret)))
		return NULL;
	session->layout = SESSION_LAYOUT;
	session->counts_cycles = cycle_counter_is_stable();
	session->options = *options;
	snprintf(name, SESSION_NAME_MAX, "%d:%" PRIx64, id, session->token);
	return session;
}

struct session *session_join(const char *name)
{
	char *rest;
	const int id = (int)strtol(name, &rest, 10);
	struct shmid_ds state;

	if (*rest != ':' || shmctl(id, IPC_STAT, &state) || state.shm_segsz != session_size())
		return NULL;

	struct session *session = attach(id);

	if (!session ||
	    (session->layout == SESSION_LAYOUT && session->token == strtoull(rest + 1, NULL, 16)))
		return session;
	shmdt(session);
	return NULL;
}

bool futex_wait(_Atomic uint32_t *word, uint32_t value, int ms)
{
	const struct timespec limit = timespec_of(ms * NS_PER_MS);

	return !syscall(SYS_futex, word, FUTEX_WAIT, value, ms < 0 ? NULL : &limit) ||
	       errno != ETIMEDOUT;
}

void futex_wake(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

void session_wake_writer(struct session *session)
{
	atomic_fetch_add(&session->wake, 1);
	futex_wake(&session->wake);
}

void session_post_notice(struct session *session, const char *text)
{
	uint32_t expected = NOTICE_NONE;

	if (!atomic_compare_exchange_strong(&session->notice_state, &expected, NOTICE_CLAIMED))
		return;
	snprintf(session->notice, sizeof(session->notice), "%s", text);
	atomic_store(&session->notice_state, NOTICE_READY);
	session_wake_writer(session);
}
