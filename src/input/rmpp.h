/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts the segments of a transfer together again (IBA 13.6), as the kernel does for a program. */
#ifndef INPUT_RMPP_H
#define INPUT_RMPP_H

#include "base/macros.h"
#include "base/table.h"
#include "input/observation.h"

enum {
	/* Of all the long MADs that are being put together. The rest of one is then left off. */
	REASSEMBLY_MAX = 32 * MIB
};

/* Less than the engine's patience, so that what there is of a reply still finds its request. */
constexpr int64_t TRANSFER_PATIENCE_NS = 40 * NS_PER_S;

struct reassembly {
	struct table transfers;
	size_t bytes;
	uint64_t unfinished; /* transfers that were given up */
	/* Takes each whole MAD. Its bytes may be changed. */
	void (*deliver)(void *context, struct observation *seen, uint8_t *mad);
	void *context;
};

/* Whether a MAD is a segment of data, which must go to reassembly_add(). */
bool is_rmpp_segment(const uint8_t *mad, size_t size);

/* Returns true if the segment is the one that stands for the whole, which is delivered later. */
bool reassembly_add(struct reassembly *reassembly, const struct observation *seen, size_t length);

/* Delivers what there is of the transfers that have had no segment since `before`. */
void reassembly_expire(struct reassembly *reassembly, int64_t before);

#endif
