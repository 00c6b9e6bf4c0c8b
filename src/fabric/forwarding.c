// SPDX-License-Identifier: BSD-2-Clause
#include "fabric/forwarding.h"

#include <stdlib.h>

#include "base/fail.h"

/* Every LID in each of 21,000 switches. A fat tree of a full subnet has 4,000 to 10,000. */
#define ALL_BYTES_MAX (1024 * MIB)

static void *allocate(size_t size, size_t *bytes)
{
	*bytes += size;
	if (*bytes > ALL_BYTES_MAX) {
		complain("the input has more than 1 GiB of forwarding tables, which is the limit");
		exit(EXIT_FAILURE);
	}
	return must_allocate(1, size);
}

void forwarding_set_block(struct forwarding **table, uint32_t block,
			  const uint8_t ports[FORWARDING_BLOCK_LIDS], size_t *bytes)
{
	if (block >= LID_UNICAST_END / FORWARDING_BLOCK_LIDS)
		return;
	if (!*table)
		*table = allocate(sizeof(**table), bytes);

	const size_t first_lid = (size_t)block * FORWARDING_BLOCK_LIDS;
	uint8_t **page = &(*table)->pages[first_lid / FORWARDING_PAGE_LIDS];

	if (!*page)
		*page = allocate(FORWARDING_PAGE_LIDS, bytes);

	uint8_t *restrict to = *page + first_lid % FORWARDING_PAGE_LIDS;

	/* Port 255, which means none, becomes zero. */
	for (size_t i = 0; i < FORWARDING_BLOCK_LIDS; i++)
		to[i] = (uint8_t)(ports[i] + 1);
}

void forwarding_free(struct forwarding *table)
{
	for (size_t i = 0; table && i < ARRAY_SIZE(table->pages); i++)
		free(table->pages[i]);
	free(table);
}
