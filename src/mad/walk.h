/* SPDX-License-Identifier: BSD-2-Clause */
/* Visits the fields of a MAD, whatever its size and whatever it claims. */
#ifndef MAD_WALK_H
#define MAD_WALK_H

#include "mad/layout.h"
#include "mad/mad.h"

struct mad_walk {
	const uint8_t *mad;
	size_t size;
	bool keys_only;
	/*
	 * `bit` counts from the start of the MAD. Where a record is split between RMPP segments
	 * or cut short, the field may lie partly or wholly outside `first_bit` and the size.
	 */
	void (*visit)(const struct mad_walk *walk, const struct mad_field *field, ptrdiff_t bit);
	ptrdiff_t first_bit;
	void *context;
};

/* The records in a MAD: one, or all of a table's that it holds a part of. */
struct mad_records {
	const struct mad_layout *layout; /* null if the attribute's is not known */
	size_t data_offset;
	ptrdiff_t first; /* in bytes; before the data if the record began in an earlier segment */
	size_t stride;
	size_t count;
};

/* The MAD must have at least its common header. */
struct mad_records mad_find_records(const uint8_t *mad, size_t size);
void mad_walk_header(struct mad_walk *walk);
void mad_walk_record(struct mad_walk *walk, const struct mad_records *records, size_t index);

bool mad_walk_holds(const struct mad_walk *walk, const struct mad_field *field, ptrdiff_t bit);

/* In bytes, to the end of its last field. */
size_t mad_layout_size(const struct mad_layout *layout);

/* Up to 64 bits, which lie within eight bytes. */
uint64_t mad_bits(const uint8_t *mad, size_t bit, unsigned bits);

#endif
