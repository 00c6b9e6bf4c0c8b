/* SPDX-License-Identifier: BSD-2-Clause */
/* A schema as bytes: the form in which it crosses shared memory and lies in a file. */
#ifndef STORE_DEFINITION_H
#define STORE_DEFINITION_H

#include <madtrace/schema.h>

enum {
	DEFINITION_MAX = 64 * 1024
};

struct definition {
	struct mt_schema schema;
	const uint8_t *bytes;
	uint32_t size;
	uint32_t words; /* of the entry */
	bool has_tail;
};

/*
 * Passes the encoded schema to `sink` piece by piece. It allocates nothing, so a signal handler
 * may call it.
 */
typedef void definition_sink(void *context, const void *piece, size_t size);
void definition_encode(const struct mt_schema *schema, definition_sink *sink, void *context);

/* Copies and checks untrusted bytes. null if they are malformed; otherwise free() the result. */
struct definition *definition_decode(const void *bytes, size_t size);

static inline bool field_is_variable(const struct mt_field *field)
{
	return field->type == MT_FIELD_STRING || field->type == MT_FIELD_BYTES;
}

static inline bool field_is_number(const struct mt_field *field)
{
	return field->type <= MT_FIELD_FLOAT;
}

/* null if there is none. */
const struct mt_field *schema_field(const struct mt_schema *schema, const char *name, size_t size);

#endif
