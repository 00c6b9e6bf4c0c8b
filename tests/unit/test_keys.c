// SPDX-License-Identifier: BSD-2-Clause
#include <stdio.h>

#include "mad/keys.h"
#include "mad/mad.h"
#include "mad/text_keys.h"
#include "support.h"

static const uint32_t secret[4] = { 0x03020100, 0x0b0a0908, 0x13121110, 0x1b1a1918 };

static void masks_with_speck_and_keeps_zero(void **)
{
	/* The test vector of the cipher's authors. */
	assert_int_equal(mask_key(secret, 0x3b7265747475432d), 0x8c6fa548454e028b);
	assert_int_equal(mask_key(secret, 0), 0);
}

/* Byte ranges, from the structures of rdma-core and OpenSM. */
static const struct keyed_mad {
	uint8_t class, method;
	uint16_t attribute, trap, stride;
	size_t size;
	struct {
		size_t start, size;
	} keys[4];
} keyed_mads[] = {
	{ 0x81, 0x01, 0x11, 0, 0, 256, { { 24, 8 } } },
	{ 0x81, 0x02, 0x15, 0, 0, 256, { { 24, 8 }, { 64, 8 } } },
	{ 0x01, 0x81, 0x20, 0, 0, 256, { { 24, 8 }, { 72, 8 } } },
	{ 0x01, 0x05, 0x02, 256, 0, 256, { { 24, 8 }, { 88, 8 } } },
	{ 0x03, 0x06, 0x02, 256, 0, 256, { { 36, 8 }, { 80, 8 } } },
	{ 0x03, 0x02, 0x31, 0, 0, 256, { { 36, 8 }, { 88, 16 } } },
	{ 0x03, 0x81, 0x18, 0, 0, 256, { { 36, 8 }, { 68, 8 } } },
	{ 0x03, 0x01, 0x3b, 0, 0, 256, { { 36, 8 }, { 56, 16 } } },
	/* A table that is cut in the middle of its third key. */
	{ 0x03, 0x92, 0x12, 0, 9, 208, { { 36, 8 }, { 60, 8 }, { 132, 8 }, { 204, 4 } } },
	{ 0x04, 0x01, 0x12, 0, 0, 256, { { 24, 8 } } },
	{ 0x05, 0x02, 0x10, 0, 0, 256, { { 24, 8 }, { 64, 8 } } },
	{ 0x05, 0x05, 0x02, 259, 0, 256, { { 24, 8 }, { 88, 8 } } },
	{ 0x21, 0x02, 0x12, 0, 0, 256, { { 24, 8 }, { 64, 8 } } },
	{ 0x21, 0x05, 0x02, 0, 0, 256, { { 24, 8 }, { 90, 8 } } },
	{ 0x0a, 0x01, 0x17, 0, 0, 256, { { 24, 8 } } },
	{ 0x07, 0x03, 0x10, 0, 0, 256, { { 0, 0 } } },
};

static void fill(uint8_t mad[MAD_SIZE], const struct keyed_mad *kind)
{
	memset(mad, 0xa4, MAD_SIZE);
	mad[0] = 1;
	mad[1] = kind->class;
	mad[3] = kind->method;
	store_be16(mad + 16, kind->attribute);
	store_be16(mad + 44, kind->stride);
	if (kind->attribute == 2)
		store_be16(mad + (kind->class == CLASS_SA ? SA_DATA : SMP_DATA) + 4, kind->trap);
}

static void masks_each_key_of_a_mad_and_nothing_else(void **)
{
	uint8_t mad[MAD_SIZE], expected[MAD_SIZE];

	FOREACH(kind, keyed_mads) {
		fill(mad, kind);
		fill(expected, kind);
		FOREACH(key, kind->keys)
			mask_key_bytes(secret, expected + key->start, key->size);
		assert_true(!kind->keys[0].size || memcmp(mad, expected, MAD_SIZE) != 0);
		mask_mad_keys(secret, mad, kind->size);
		assert_memory_equal(mad, expected, MAD_SIZE);
	}
}

static void masks_a_later_segment_of_a_table(void **)
{
	uint8_t mad[MAD_SIZE], expected[MAD_SIZE];

	fill(mad,
	     &(struct keyed_mad){ .class = 0x03, .method = 0x92, .attribute = 0x12, .stride = 9 });
	mad[26] = 1;
	store_be32(mad + 28, 2);
	memcpy(expected, mad, MAD_SIZE);
	/* This segment has bytes 200 to 399 of the table, whose keys lie at 4 + 72n. */
	mask_key_bytes(secret, expected + 36, 8);
	for (size_t key = 220; key < 400; key += 72)
		mask_key_bytes(secret, expected + SA_DATA + key - 200, 8);
	mask_mad_keys(secret, mad, MAD_SIZE);
	assert_memory_equal(mad, expected, MAD_SIZE);
}

static void expect_text(const char *format, bool masked)
{
	char text[200], expected[200];

	snprintf(text, sizeof(text), format, 0x3b7265747475432dULL);
	snprintf(expected, sizeof(expected), format,
		 masked ? 0x8c6fa548454e028bULL : 0x3b7265747475432dULL);
	mask_text_keys(secret, text, strlen(text));
	assert_string_equal(text, expected);
}

static void masks_keys_in_text(void **)
{
	expect_text("\t\tm_key....................0x%016llx\n", true);
	expect_text("sm_key..................0x%016llx", true);
	expect_text("Given SM_Key:0x%016llx\n", true);
	expect_text("TID 0x12, MKey 0x%016llx\n", true);
	expect_text("Key:0x1 previously exists in:/var/guid2mkey with value:0x%016llx\n", true);
	expect_text("Got key:0x1 value:0x%016llx\n", true);
	expect_text("Got key:0x1 value:0x%016llx 0x0002\n", false);
	expect_text("Got key:0x1 value:0x%016llx:1\n", false);
	expect_text("Found mkey for guid 0x%016llx\n", false);
	expect_text("m_key_lease_period.......0x%016llx, pkey 0x8001", false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(masks_with_speck_and_keeps_zero),
		cmocka_unit_test(masks_each_key_of_a_mad_and_nothing_else),
		cmocka_unit_test(masks_a_later_segment_of_a_table),
		cmocka_unit_test(masks_keys_in_text),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
