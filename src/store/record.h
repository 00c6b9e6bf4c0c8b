/* SPDX-License-Identifier: BSD-2-Clause */
/* One record as a reader sees it, and the values of its fields. */
#ifndef STORE_RECORD_H
#define STORE_RECORD_H

#include "store/connection.h"
#include "store/definition.h"
#include "store/format.h"

/* A site within one section. `cache` is for whoever reads it, and is freed with the section. */
struct record_site {
	struct definition *definition;
	struct renderer *renderer;
	void *cache;
};

struct record {
	int64_t time;	/* nanoseconds since 1970 */
	int64_t steady; /* on the host's monotonic clock */
	int32_t utc_offset;
	uint32_t tail_size;
	struct record_site *site;
	const struct mtr_thread *thread;
	const struct mt_connection *connection; /* or null */
	const uint8_t *entry;			/* 8 bytes may be read at any offset within it */
	const uint8_t *tail;
};

static inline const struct mt_schema *record_schema(const struct record *record)
{
	return &record->site->definition->schema;
}

/* The bits of a number; a signed one is extended. */
static inline uint64_t record_integer(const struct record *record, const struct mt_field *field)
{
	const uint8_t *at = record->entry + field->offset;
	const unsigned width = field->size * 8U;
	const unsigned bits = field->bits ? field->bits : width;
	/* With the value's top bit at the top of the word, one shift masks or extends it. */
	const uint64_t top =
		field->flags & MT_FIELD_BIG_ENDIAN ? load_be64(at) : load_le64(at) << (64 - width);
	const uint64_t value = field->bits ? top << (width - field->shift - bits) : top;

	return field->type == MT_FIELD_SIGNED ? (uint64_t)((int64_t)value >> (64 - bits)) :
						value >> (64 - bits);
}

double record_float(const struct record *record, const struct mt_field *field);

/* Of a field that is no number. */
struct mt_bytes record_bytes(const struct record *record, const struct mt_field *field);
bool record_was_cut(const struct record *record, const struct mt_field *field);

/* For a field that a file may lack, or have with another type: then zero. */
static inline uint64_t record_number(const struct record *record, const struct mt_field *field)
{
	return field && field_is_number(field) ? record_integer(record, field) : 0;
}

static inline struct mt_bytes record_bytes_if_any(const struct record *record,
						  const struct mt_field *field)
{
	return field ? record_bytes(record, field) : (struct mt_bytes){ "", 0 };
}

/* Into zeroed memory. */
static inline void record_copy(const struct record *record, const struct mt_field *field, void *to,
			       size_t room)
{
	const struct mt_bytes from = record_bytes_if_any(record, field);

	memcpy(to, from.data, MIN(room, from.size));
}

/* null if the value has no name. */
const char *name_of_value(const struct mt_name *names, uint64_t value);

#endif
