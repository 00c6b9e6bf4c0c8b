// SPDX-License-Identifier: BSD-2-Clause
#include "trace/patch.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* ThreadSanitizer takes code for read-only, and crashes on a store to it, even an atomic one. */
#define WRITES_CODE __attribute__((no_sanitize_thread))

#if defined(__aarch64__)

#define NOP 0xd503201fU
#define BRANCH 0x14000000U

bool patch_is_jump(const uint8_t *code)
{
	return *(const uint32_t *)code != NOP;
}

/* The architecture allows these two to be exchanged while another core executes them. */
WRITES_CODE void patch_write(uint8_t *code, const uint8_t *target, bool jump)
{
	*(volatile uint32_t *)code =
		jump ? BRANCH | ((uint32_t)(target - code) >> 2 & 0x3ffffff) : NOP;
	__builtin___clear_cache((char *)code, (char *)code + 4);
}

#else /* x86-64; other machines have no sites to patch */

enum {
	TEST_EAX = 0xa9,
	JUMP = 0xe9,
};

bool patch_is_jump(const uint8_t *code)
{
	return *code == JUMP;
}

/* Both are five bytes with the same last four, so either is whole however it is fetched. */
WRITES_CODE void patch_write(uint8_t *code, const uint8_t *, bool jump)
{
	*(volatile uint8_t *)code = jump ? JUMP : TEST_EAX;
}

#endif

int patch_allow(uint8_t *first, uint8_t *last, bool writable)
{
	uint8_t *start = first - (uintptr_t)first % (uintptr_t)getpagesize();

	/* NOLINTNEXTLINE(*MmapWriteExec): other threads run this code while it is patched */
	return mprotect(start, (size_t)(last - start) + 1,
			PROT_READ | PROT_EXEC | (writable ? PROT_WRITE : 0)) ?
		       -errno :
		       0;
}

/* Where the kernel lacks this, a thread runs the old instruction a little longer, which is safe. */
void patch_synchronise(void)
{
	if (!syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0))
		syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}
