// SPDX-License-Identifier: BSD-2-Clause
#include "mad/keys.h"

#include "mad/walk.h"

static void speck_round(uint32_t *x, uint32_t *y, uint32_t key)
{
	*x = ((*x >> 8 | *x << 24) + *y) ^ key;
	*y = (*y << 3 | *y >> 29) ^ *x;
}

/* Speck64/128: the traced process may load no cryptographic library. */
static uint64_t encrypt(const uint32_t secret[4], uint64_t block)
{
	uint32_t x = (uint32_t)(block >> 32), y = (uint32_t)block;
	uint32_t key = secret[0], schedule[] = { secret[1], secret[2], secret[3] };

	for (uint32_t round = 0; round < 27; round++) {
		speck_round(&x, &y, key);
		speck_round(&schedule[round % 3], &key, round);
	}
	return (uint64_t)x << 32 | y;
}

uint64_t mask_key(const uint32_t secret[4], uint64_t key)
{
	if (!key)
		return 0;
	/* The one key that would become zero takes the place that zero leaves free. */
	return encrypt(secret, key) ?: encrypt(secret, 0);
}

void mask_key_bytes(const uint32_t secret[4], uint8_t *key, size_t size)
{
	uint8_t part[8] = {};

	for (; size >= 8; size -= 8, key += 8)
		store_be64(key, mask_key(secret, load_be64(key)));
	if (!size)
		return;
	store_be64(part, mask_key(secret, load_be64(memcpy(part, key, size))));
	memcpy(key, part, size);
}

struct masking {
	const uint32_t *secret;
	uint8_t *mad;
};

/* Half a key is still half a secret, so whatever part of it is here gets masked. */
static void mask_field(const struct mad_walk *walk, const struct mad_field *field, ptrdiff_t bit)
{
	const struct masking *masking = walk->context;
	const ptrdiff_t start = MAX(bit, walk->first_bit) / 8;
	const ptrdiff_t end = MIN((bit + field->bits) / 8, (ptrdiff_t)walk->size);

	if (start < end)
		mask_key_bytes(masking->secret, masking->mad + start, (size_t)(end - start));
}

/* Omni-Path's layouts are not known, so all the data of whatever may hold a key is masked. */
static void mask_omni_path(const uint32_t secret[4], uint8_t *mad, size_t size)
{
	/* Notice, PortInfo, SMInfo and Aggregate; Notice and the records of ports, SMs and
	 * services. */
	static const uint8_t keyed_smps[] = { 0x02, 0x15, 0x20, 0x80 },
			     keyed_records[] = { 0x02, 0x12, 0x18, 0x31 };
	const bool is_sa = mad_class(mad) == CLASS_SA;
	const size_t data = is_sa ? SA_DATA : mad_is_directed(mad) ? 192 : 32;

	if (is_sa && size > SA_KEY)
		mask_key_bytes(secret, mad + SA_KEY, MIN(size - SA_KEY, 8));
	if ((is_sa || mad_is_smp(mad)) && size > data && mad_attribute(mad) <= UINT8_MAX &&
	    memchr(is_sa ? keyed_records : keyed_smps, mad_attribute(mad), sizeof(keyed_smps)))
		mask_key_bytes(secret, mad + data, size - data);
}

void mask_mad_keys(const uint32_t secret[4], uint8_t *mad, size_t size)
{
	struct masking masking = { secret, mad };
	struct mad_walk walk = { .mad = mad,
				 .size = size,
				 .keys_only = true,
				 .visit = mask_field,
				 .context = &masking };

	if (size <= MAD_HEADER_SIZE)
		return;

	const struct mad_records records = mad_find_records(mad, size);

	mad_walk_header(&walk);
	if (!mad_is_infiniband(mad))
		mask_omni_path(secret, mad, size);
	for (size_t i = 0; records.layout && i < records.count; i++)
		mad_walk_record(&walk, &records, i);
}
