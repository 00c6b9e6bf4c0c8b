// SPDX-License-Identifier: BSD-2-Clause
#include "trace/dictionary.h"

#include "base/hash.h"

struct digest {
	uint64_t hash;
	size_t size;
};

static void digest_piece(void *context, const void *piece, size_t size)
{
	struct digest *digest = context;

	digest->hash = hash_pair(digest->hash, hash_bytes(piece, size));
	digest->size += size;
}

/* The context is where the next piece should stand, or null after a difference. */
static void compare_piece(void *context, const void *piece, size_t size)
{
	const uint8_t **at = context;

	*at = *at && !memcmp(*at, piece, size) ? *at + size : nullptr;
}

static void copy_piece(void *context, const void *piece, size_t size)
{
	uint8_t **at = context;

	*at = mempcpy(*at, piece, size);
}

/* An entry of size zero if there is no such site. */
static struct dictionary_entry entry_of(const struct dictionary *dictionary, uint32_t site)
{
	if (site < SITE_FIRST || site >= ENCODER_SITE_MAX)
		return (struct dictionary_entry){};

	/* Read once: another process may be scribbling on it. */
	const struct dictionary_entry entry =
		*(const volatile struct dictionary_entry *)&dictionary->entries[site];

	return (uint64_t)entry.offset + entry.size <= DICTIONARY_BYTES ?
		       entry :
		       (struct dictionary_entry){};
}

static bool holds(const struct dictionary *dictionary, uint32_t site,
		  const struct mt_schema *schema, size_t size)
{
	const struct dictionary_entry entry = entry_of(dictionary, site);
	const uint8_t *at = entry.size == size ? dictionary->bytes + entry.offset : nullptr;

	if (at)
		definition_encode(schema, compare_piece, &at);
	return at;
}

static uint32_t store(struct dictionary *dictionary, const struct mt_schema *schema, size_t size)
{
	const uint64_t offset = atomic_fetch_add(&dictionary->used, size);

	if (offset > DICTIONARY_BYTES - size)
		return 0;

	const uint32_t site = SITE_FIRST + atomic_fetch_add(&dictionary->sites, 1);
	/* NOLINTNEXTLINE(*NullPointerArithm): the dictionary is mapped */
	uint8_t *at = dictionary->bytes + offset;

	if (site >= ENCODER_SITE_MAX)
		return 0;
	definition_encode(schema, copy_piece, &at);
	dictionary->entries[site] = (struct dictionary_entry){ (uint32_t)offset, (uint32_t)size };
	return site;
}

uint32_t dictionary_add(struct dictionary *dictionary, const struct mt_schema *schema)
{
	struct digest digest = {};
	uint32_t ours = 0;

	definition_encode(schema, digest_piece, &digest);
	if (digest.size > DEFINITION_MAX)
		return 0;
	for (uint32_t probe = 0; probe < DICTIONARY_SLOTS; probe++) {
		_Atomic uint32_t *slot =
			&dictionary->slots[((digest.hash >> 32) + probe) % DICTIONARY_SLOTS];
		uint32_t site = atomic_load(slot);

		if (!site) {
			if (!ours)
				ours = store(dictionary, schema, digest.size);
			/* The exchange publishes the bytes to whoever finds the number here. */
			if (!ours || atomic_compare_exchange_strong(slot, &site, ours))
				return ours;
		}
		if (holds(dictionary, site, schema, digest.size))
			return site;
	}
	return 0;
}

struct definition *dictionary_read(const struct dictionary *dictionary, uint32_t site)
{
	const struct dictionary_entry entry = entry_of(dictionary, site);

	return definition_decode(dictionary->bytes + entry.offset, entry.size);
}
