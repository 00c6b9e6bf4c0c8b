// SPDX-License-Identifier: BSD-2-Clause
#include "trace/session.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Change the low digits with any change to what session.h lays out. */
#define SESSION_LAYOUT UINT64_C(0x6d61647472630001)

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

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

/* Each ring's memory comes just before its bytes. */
static size_t ring_offset(uint32_t index)
{
	size_t offset = index * sizeof(struct ring_memory);

	FOREACH(tier, tiers) {
		const uint32_t count = MIN(index, tier->count);

		offset += (size_t)count * tier->size;
		index -= count;
	}
	return offset;
}

struct ring_memory *ring_memory(struct session *session, uint32_t index)
{
	return (struct ring_memory *)(session->ring_bytes + ring_offset(index));
}

uint8_t *ring_bytes(struct session *session, uint32_t index)
{
	return (uint8_t *)(ring_memory(session, index) + 1);
}

size_t session_size(void)
{
	return sizeof(struct session) + ring_offset(RING_COUNT) + ENCODER_READ_PAST;
}

/* Has the kernel add zero to a word of each page: it reports what would be a fatal signal to us. */
static bool can_write(uint8_t *page, size_t size)
{
	for (const uint8_t *end = page + size; page < end; page += getpagesize())
		if (syscall(SYS_futex, page, FUTEX_WAKE_OP, 0, 0, page,
			    FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) < 0)
			return false;
	return true;
}

bool session_back_ring(struct session *session, uint32_t index)
{
	uint8_t *start = (uint8_t *)ring_memory(session, index);
	const size_t before = (uintptr_t)start % (uintptr_t)getpagesize();
	const size_t size = before + sizeof(struct ring_memory) + ring_size(index);

	/* Kernels before 5.14 have no such advice. */
	return !session->is_file || !madvise(start - before, size, MADV_POPULATE_WRITE) ||
	       (errno == EINVAL && can_write(start - before, size));
}

static struct session *attach(int id)
{
	void *memory = shmat(id, nullptr, 0);

	if ((intptr_t)memory == -1)
		return nullptr;
	madvise(memory, session_size(), MADV_DONTDUMP);
	return memory;
}

static int give_to(int id, uid_t owner)
{
	struct shmid_ds state;

	if (shmctl(id, IPC_STAT, &state))
		return -1;
	state.shm_perm.uid = owner;
	return shmctl(id, IPC_SET, &state);
}

/*
 * System V memory takes no descriptor in the traced program, cannot be cut short under the writer,
 * and once marked for removal goes with its last user, however that one ends.
 */
struct session *session_create(const struct session_options *options, uid_t owner,
			       char name[SESSION_NAME_MAX])
{
	const int id = shmget(IPC_PRIVATE, session_size(), IPC_CREAT | SHM_NORESERVE | 0600);

	if (id < 0)
		return nullptr;

	struct session *session = give_to(id, owner) ? nullptr : attach(id);
	const int error = errno;

	shmctl(id, IPC_RMID, nullptr);
	errno = error;
	if (!session || getentropy(&session->token, sizeof(session->token)) ||
	    getentropy(session->secret, sizeof(session->secret)))
		return nullptr;
	session->layout = SESSION_LAYOUT;
	session->counts_cycles = cycle_counter_is_stable();
	session->recorder = getpid();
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
		return nullptr;

	struct session *session = attach(id);

	if (!session || (session_is_of_this_version(session) &&
			 session->token == strtoull(rest + 1, nullptr, 16) && !session->closed))
		return session;
	shmdt(session);
	return nullptr;
}

size_t session_count_users(const char *name)
{
	struct shmid_ds state;

	return shmctl((int)strtol(name, nullptr, 10), IPC_STAT, &state) ? 0 : state.shm_nattch;
}

static void read_boot(char boot[sizeof(((struct session *)0)->boot)])
{
	const int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	if (fd < 0 || read(fd, boot, sizeof(((struct session *)0)->boot)) < 0)
		boot[0] = '\0';
	if (fd >= 0)
		close(fd);
}

void session_init_in_file(struct session *session)
{
	session->is_file = true;
	session->counts_cycles = cycle_counter_is_stable();
	read_boot(session->boot);
	session->layout = SESSION_LAYOUT;
}

bool session_is_of_this_version(const struct session *session)
{
	return session->layout == SESSION_LAYOUT;
}

bool session_is_of_this_boot(const struct session *session)
{
	char boot[sizeof(session->boot)] = "";

	read_boot(boot);
	return !memcmp(boot, session->boot, sizeof(boot));
}

bool session_has_writer(const struct session *session)
{
	return session->is_file ||
	       (!session->closed && (!kill(session->recorder, 0) || errno != ESRCH));
}

void session_abandon(struct session *session)
{
	/* If this fails, the old memory stays, which is as safe. */
	(void)!mmap(session, session_size(), PROT_READ | PROT_WRITE,
		    MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void session_close(struct session *session)
{
	atomic_store(&session->closed, 1);
	session_stop_watching(session);
}

bool futex_wait(_Atomic uint32_t *word, uint32_t value, int ms)
{
	const struct timespec limit = timespec_of(ms * NS_PER_MS);

	return !syscall(SYS_futex, word, FUTEX_WAIT, value, ms < 0 ? nullptr : &limit) ||
	       errno != ETIMEDOUT;
}

static void futex_wake(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

/* Sequentially consistent against the function below: one of the two sees the other's store. */
void session_wake_writer(struct session *session)
{
	atomic_fetch_add(&session->wake, 1);
	if (atomic_load(&session->sleeping) && atomic_exchange(&session->sleeping, 0))
		futex_wake(&session->wake);
}

bool session_sleep(struct session *session, uint32_t wake, int ms)
{
	atomic_store(&session->sleeping, 1);

	const bool woken = futex_wait(&session->wake, wake, ms);

	atomic_store(&session->sleeping, 0);
	return woken;
}

void session_interrupt_writer(struct session *session)
{
	atomic_fetch_add(&session->wake, 1);
	futex_wake(&session->wake);
}

uint32_t session_rings_in_use(const struct session *session)
{
	/* Read once: a traced program may be scribbling on it. */
	const uint32_t used = atomic_load(&session->rings_used);

	return MIN(used, RING_COUNT);
}

void session_stop_watching(struct session *session)
{
	for (uint32_t i = 0; i < session_rings_in_use(session); i++)
		atomic_store(&session->rings[i].watched, 0);
}

void ring_release(struct ring *ring, uint32_t tail)
{
	/* Sequentially consistent against the owner, who sets `waiting` and then reads the tail. */
	atomic_store(&ring->tail, tail);
	if (atomic_load(&ring->waiting) && atomic_exchange(&ring->waiting, 0))
		futex_wake(&ring->tail);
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

bool session_request_dump(struct session *session)
{
	if (session->options.is_flight_recorder && !atomic_exchange(&session->dump_wanted, 1))
		session_wake_writer(session);
	return session->options.is_flight_recorder;
}
