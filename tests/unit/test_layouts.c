// SPDX-License-Identifier: BSD-2-Clause
/* Our tables against libibmad's, and against themselves. */
#include <infiniband/mad.h>
#include <stdlib.h>

#include "mad/keys.h"
#include "mad/walk.h"
#include "output/mad_fields.h"
#include "support.h"

enum {
	SAMPLES = 64
};

static uint8_t samples[SAMPLES][MAD_SIZE];

static uint64_t their_value(uint8_t *sample, enum MAD_FIELDS field, unsigned bits)
{
	return bits > 32 ? mad_get_field64(sample, 0, field) : mad_get_field(sample, 0, field);
}

static bool reads_alike(const struct mad_field *ours, enum MAD_FIELDS theirs)
{
	for (size_t i = 0; i < SAMPLES; i++)
		if (mad_bits(samples[i], ours->offset, ours->bits) !=
		    their_value(samples[i], theirs, ours->bits))
			return false;
	return true;
}

/* Each of libibmad's fields is one of ours, bit for bit. */
static void expect_fields(const struct mad_layout *layout, enum MAD_FIELDS first,
			  enum MAD_FIELDS end)
{
	for (enum MAD_FIELDS theirs = first; theirs < end; theirs++) {
		bool found = false;

		for (size_t i = 0; i < layout->count; i++)
			found |= reads_alike(&layout->fields[i], theirs);
		if (!found)
			fail_msg("no field reads like libibmad's %s", mad_field_name(theirs));
	}
}

static void agrees_with_libibmad(void **state)
{
	(void)state;
	for (size_t i = 0; i < sizeof(samples); i++)
		samples[i / MAD_SIZE][i % MAD_SIZE] = (uint8_t)chance();
	expect_fields(&port_info, IB_PORT_FIRST_F, IB_PORT_LAST_F);
	expect_fields(&port_info, IB_PORT_CAPMASK2_F, IB_PORT_LINK_SPEED_EXT_LAST_F);
	expect_fields(&node_info, IB_NODE_FIRST_F, IB_NODE_LAST_F);
	expect_fields(&switch_info, IB_SW_FIRST_F, IB_SW_LAST_F);
	expect_fields(&sm_info, IB_SMINFO_GUID_F, IB_SMINFO_STATE_F + 1);
}

static ptrdiff_t next_free_bit;

static void check_placement(const struct mad_walk *walk, const struct mad_field *field,
			    ptrdiff_t bit)
{
	if (bit < next_free_bit || !mad_walk_holds(walk, field, bit))
		fail_msg("%s overlaps the field before it, or the MAD's end", field->name);
	if (field->kind <= MAD_HEX ? bit % 8 + field->bits > 64 : bit % 8 || field->bits % 8)
		fail_msg("%s cannot be read in one piece", field->name);
	next_free_bit = bit + field->bits * (ptrdiff_t)MAX(field->count, 1);
}

static void fields_neither_overlap_nor_overhang(void **state)
{
	uint8_t mad[MAD_SIZE] = { 1 };
	struct mad_walk walk = { .mad = mad, .size = MAD_SIZE, .visit = check_placement };

	(void)state;
	for (unsigned class = 0; class < 256; class ++) {
		for (uint16_t attribute = 0; attribute < 256; attribute++) {
			mad[1] = (uint8_t) class;
			store_be16(mad + 16, attribute);

			const struct mad_records records = mad_find_records(mad, MAD_SIZE);

			next_free_bit = 0;
			if (records.layout)
				mad_walk_record(&walk, &records, 0);
		}
	}
}

/* Each MAD has an allocation of its own, so that the address sanitizer sees any stray read. */
static void any_bytes_of_any_size_decode(void **state)
{
	static const uint8_t classes[] = { 0x01, 0x81, 0x03, 0x03, 0x03, 0x05, 0x21, 0x0a };
	static const uint32_t secret[4] = { 1, 2, 3, 4 };
	struct buffer out = { 0 };

	(void)state;
	for (int round = 0; round < 30000; round++) {
		const size_t size = MAD_HEADER_SIZE + chance() % 400;
		uint8_t *mad = malloc(size);

		for (size_t i = 0; i < size; i++)
			mad[i] = chance() % 2 ? (uint8_t)chance() : chance() % 3;
		mad[0] = 1;
		mad[1] = classes[chance() % sizeof(classes)];
		mad[3] = chance() % 2 ? 0x92 : 0x01;
		store_be16(mad + 16, chance() % 0x3c);
		mask_mad_keys(secret, mad, size);
		out.size = 0;
		add_mad_text(&out, mad, size, 0);
		add_mad_json(&out, NULL, mad, size);
		assert_null(memchr(out.data, '\033', out.size));
		assert_non_null(strstr(buffer_text(&out), "TransactionID"));
		free(mad);
	}
	buffer_free(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(agrees_with_libibmad),
		cmocka_unit_test(fields_neither_overlap_nor_overhang),
		cmocka_unit_test(any_bytes_of_any_size_decode),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
