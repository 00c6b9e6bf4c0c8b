/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * OpenSM's log has no sites of its own, so they are made as it runs, and found again by the
 * addresses of their constant text. The table is lock-free, and only grows.
 */
#ifndef CAPTURE_OPENSM_SITES_H
#define CAPTURE_OPENSM_SITES_H

#include "base/hash.h"
#include "trace/message.h"

struct opensm_site_key {
	const void *format;   /* or the description of a dump */
	const char *function; /* the first argument, where it is part of the site */
	const char *prefix;
	uint8_t level;
};

struct opensm_site {
	struct opensm_site_key key;
	uint64_t binding;
	bool is_deferred;      /* or else it is formatted at once, and recorded as text */
	uint32_t secret_slots; /* bits: the arguments that are keys */
	struct message_plan plan;
};

enum {
	OPENSM_SITE_BITS = 14,
	OPENSM_SITE_SLOTS = 1 << OPENSM_SITE_BITS,
};

[[gnu::visibility("hidden")]] extern struct opensm_site *_Atomic opensm_sites[OPENSM_SITE_SLOTS];

static inline size_t opensm_site_hash(const struct opensm_site_key *key)
{
	return hash_pair((uintptr_t)key->format + key->level, (uintptr_t)key->function) >>
	       (64 - OPENSM_SITE_BITS);
}

static inline struct opensm_site *opensm_site_find(const struct opensm_site_key *key)
{
	for (size_t at = opensm_site_hash(key);; at = (at + 1) % OPENSM_SITE_SLOTS) {
		struct opensm_site *site =
			atomic_load_explicit(&opensm_sites[at], memory_order_acquire);

		if (!site ||
		    (site->key.format == key->format && site->key.function == key->function &&
		     site->key.prefix == key->prefix && site->key.level == key->level))
			return site;
	}
}

/* Keeps a copy of the site. null if there is no room. */
struct opensm_site *opensm_site_add(const struct opensm_site *site);

#endif
