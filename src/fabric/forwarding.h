/* SPDX-License-Identifier: BSD-2-Clause */
/* A switch's linear forwarding table, as far as it has been seen. */
#ifndef FABRIC_FORWARDING_H
#define FABRIC_FORWARDING_H

#include "mad/mad.h"

enum {
	FORWARDING_BLOCK_LIDS = SMP_DATA_SIZE,
	FORWARDING_PAGE_LIDS = 1024,
};

/* In pages, so that its memory follows the blocks that were seen, not the highest of them. */
struct forwarding {
	uint8_t *
		pages[LID_UNICAST_END / FORWARDING_PAGE_LIDS]; /* the port for each LID, plus one */
};

/* `bytes` counts all of a fabric's tables. Past their limit, it ends the program. */
void forwarding_set_block(struct forwarding **table, uint32_t block,
			  const uint8_t ports[FORWARDING_BLOCK_LIDS], size_t *bytes);
void forwarding_free(struct forwarding *table);

/* Negative if it is not known. The table may be null. */
static inline int forwarding_port(const struct forwarding *table, uint16_t lid)
{
	const uint8_t *page =
		table && lid < LID_UNICAST_END ? table->pages[lid / FORWARDING_PAGE_LIDS] : nullptr;

	return page ? page[lid % FORWARDING_PAGE_LIDS] - 1 : -1;
}

#endif
