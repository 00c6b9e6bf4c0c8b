// SPDX-License-Identifier: BSD-2-Clause
#include "cost/tallies.h"

#include <stdatomic.h>
#include <sys/shm.h>

#include "cost/support.h"

enum {
	SLOTS = 1 << 18
};

struct tallies tallies_attach(int segment)
{
	void *slots = shmat(segment, nullptr, 0);

	if (slots == (void *)-1)
		die_of("shared memory for the counts");
	return (struct tallies){ slots, segment };
}

struct tallies tallies_create(void)
{
	const int segment = shmget(IPC_PRIVATE, SLOTS * sizeof(struct tally), IPC_CREAT | 0600);

	if (segment < 0)
		die_of("shared memory for the counts");

	const struct tallies tallies = tallies_attach(segment);

	/* Linux lets others attach a removed segment for as long as someone has it. */
	shmctl(segment, IPC_RMID, nullptr);
	return tallies;
}

struct tally *tallies_obtain(const struct tallies *tallies, uint64_t key)
{
	for (size_t step = 0; step < SLOTS; step++) {
		struct tally *tally = &tallies->slots[(key + step) % SLOTS];
		uint64_t found = 0;

		if (atomic_compare_exchange_strong(&tally->key, &found, key) || found == key)
			return tally;
	}
	die("there are more than %d hints: choose some with --only", SLOTS);
}
