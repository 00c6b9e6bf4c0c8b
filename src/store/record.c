// SPDX-License-Identifier: BSD-2-Clause
#include "store/record.h"

double record_float(const struct record *record, const struct mt_field *field)
{
	const uint64_t bits = record_integer(record, field);
	const uint32_t narrow_bits = (uint32_t)bits;
	double wide;
	float narrow;

	memcpy(&wide, &bits, sizeof(wide));
	memcpy(&narrow, &narrow_bits, sizeof(narrow));
	return field->size == sizeof(narrow) ? narrow : wide;
}

static uint32_t stored_length(const struct record *record, const struct mt_field *field)
{
	return load_le32(record->entry + field->offset);
}

/* The variable fields follow each other in the tail, in the order of the schema. */
static struct mt_bytes from_tail(const struct record *record, const struct mt_field *field)
{
	size_t start = 0;

	for (const struct mt_field *before = record_schema(record)->fields; before < field;
	     before++)
		if (field_is_variable(before))
			start += stored_length(record, before) & ~MTR_LENGTH_CUT;
	start = MIN(start, record->tail_size);
	return (struct mt_bytes){ record->tail + start,
				  MIN(stored_length(record, field) & ~MTR_LENGTH_CUT,
				      record->tail_size - start) };
}

struct mt_bytes record_bytes(const struct record *record, const struct mt_field *field)
{
	const uint8_t *at = record->entry + field->offset;

	if (field_is_variable(field))
		return from_tail(record, field);
	if (field->type == MT_FIELD_CHARS)
		return (struct mt_bytes){ at, strnlen((const char *)at, field->size) };
	return (struct mt_bytes){ at, field->size };
}

bool record_was_cut(const struct record *record, const struct mt_field *field)
{
	return field_is_variable(field) && stored_length(record, field) & MTR_LENGTH_CUT;
}

const char *name_of_value(const struct mt_name *names, uint64_t value)
{
	for (; names && names->name; names++)
		if (names->value == value || names->value == MT_NAME_OTHERWISE)
			return names->name;
	return nullptr;
}
