// SPDX-License-Identifier: BSD-2-Clause
#include "capture/opensm_sites.h"

#include <stdlib.h>

struct opensm_site *_Atomic opensm_sites[OPENSM_SITE_SLOTS];

struct opensm_site *opensm_site_add(const struct opensm_site *site)
{
	static _Atomic uint64_t count;
	/* Half the slots stay empty, so that every search ends soon. */
	struct opensm_site *copy = atomic_fetch_add(&count, 1) < OPENSM_SITE_SLOTS / 2 ?
					   malloc(sizeof(*copy)) :
					   nullptr;

	if (!copy)
		return nullptr;
	*copy = *site;
	/* Two threads may each add the same site; the second is then never found, and does no harm.
	 */
	for (size_t at = opensm_site_hash(&site->key);; at = (at + 1) % OPENSM_SITE_SLOTS) {
		struct opensm_site *empty = nullptr;

		if (atomic_compare_exchange_strong(&opensm_sites[at], &empty, copy))
			return copy;
	}
}
