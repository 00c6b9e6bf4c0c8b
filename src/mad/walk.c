// SPDX-License-Identifier: BSD-2-Clause
#include "mad/walk.h"

enum {
	SA_ATTRIBUTE_OFFSET = 44,
	/* It begins in the part of the header that is kept for it. */
	CONGESTION_LOG_DATA = 32,
};

static bool is_table(const uint8_t *mad, size_t size)
{
	return mad_class(mad) == CLASS_SA && size >= SA_DATA &&
	       (mad_method(mad) == METHOD_GET_TABLE_RESP ||
		mad_method(mad) == METHOD_GET_MULTI_RESP);
}

struct mad_records mad_find_records(const uint8_t *mad, size_t size)
{
	const uint16_t family = mad_family(mad, size);
	const struct mad_attribute *attribute = mad_find_attribute(family, mad_attribute(mad));
	const size_t offset = family == CLASS_CONGESTION && mad_attribute(mad) == CONGESTION_LOG ?
				      CONGESTION_LOG_DATA :
				      mad_class_layout(family)->data_offset;
	struct mad_records records = {
		.layout = attribute ? attribute->layout : nullptr,
		.data_offset = offset,
		.first = (ptrdiff_t)offset,
		.count = size > offset,
	};

	if (!records.count || !mad_is_infiniband(mad) || !is_table(mad, size))
		return records;
	records.stride = load_be16(mad + SA_ATTRIBUTE_OFFSET) * (size_t)8;
	if (!records.stride)
		return records;
	if (mad_is_rmpp(mad, size) && size <= MAD_SIZE && rmpp_segment(mad) > 1)
		records.first -= (ptrdiff_t)((rmpp_segment(mad) - 1ULL) * (MAD_SIZE - SA_DATA) %
					     records.stride);
	records.count = howmany((size_t)((ptrdiff_t)size - records.first), records.stride);
	return records;
}

bool mad_walk_holds(const struct mad_walk *walk, const struct mad_field *field, ptrdiff_t bit)
{
	const size_t last = field->stride * (MAX(field->count, 1U) - 1);

	return bit >= walk->first_bit && (size_t)bit + last + field->bits <= walk->size * 8;
}

static const struct mad_layout *inner_layout(const struct mad_walk *walk,
					     const struct mad_field *field, ptrdiff_t bit)
{
	if (field->kind == MAD_NESTED)
		return field->layout;
	if (field->kind == MAD_VARIANT && bit - field->offset >= walk->first_bit &&
	    (size_t)bit <= walk->size * 8)
		return field->choose(walk->mad, walk->mad + (bit - field->offset) / 8);
	return nullptr;
}

static void walk_layout(const struct mad_walk *walk, const struct mad_layout *layout,
			ptrdiff_t start)
{
	for (const struct mad_field *field = layout->fields; field < layout->fields + layout->count;
	     field++) {
		if (walk->keys_only && field->kind < MAD_KEY)
			continue;

		const ptrdiff_t bit = start + field->offset;
		const struct mad_layout *inner = inner_layout(walk, field, bit);

		if (inner)
			walk_layout(walk, inner, bit);
		else if (!walk->keys_only || field->kind == MAD_KEY)
			walk->visit(walk, field, bit);
	}
}

void mad_walk_header(struct mad_walk *walk)
{
	walk->first_bit = 0;
	if (!walk->keys_only)
		walk_layout(walk, &common_header, 0);
	walk_layout(walk, mad_class_layout(mad_family(walk->mad, walk->size))->header, 0);
}

void mad_walk_record(struct mad_walk *walk, const struct mad_records *records, size_t index)
{
	walk->first_bit = (ptrdiff_t)records->data_offset * 8;
	walk_layout(walk, records->layout,
		    (records->first + (ptrdiff_t)(index * records->stride)) * 8);
}

size_t mad_layout_size(const struct mad_layout *layout)
{
	const struct mad_field *last = &layout->fields[layout->count - 1];

	if (last->layout)
		return last->offset / 8 + mad_layout_size(last->layout);
	return howmany(last->offset + last->stride * (MAX(last->count, 1U) - 1) + last->bits, 8);
}

uint64_t mad_bits(const uint8_t *mad, size_t bit, unsigned bits)
{
	const size_t end = bit + bits;
	uint64_t value = 0;

	for (size_t at = bit / 8; at < howmany(end, 8); at++)
		value = value << 8 | mad[at];
	return value >> (-end & 7) & UINT64_MAX >> (64 - bits);
}
