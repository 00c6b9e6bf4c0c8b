// SPDX-License-Identifier: BSD-2-Clause
/* Format strings from a file. The input is a format, a null byte, its arguments' names and another.
 */
#include <stdlib.h>

#include "fuzz.h"
#include "store/render.h"

enum {
	ENTRY_SIZE = 64
};

static const struct mt_name names[] = { { 1, "one" }, { 2, "two" }, { 0, nullptr } };
static const struct mt_field fields[] = {
	{ .name = "a", .offset = 0, .size = 4, .type = MT_FIELD_SIGNED },
	{ .name = "b", .offset = 8, .size = 8, .type = MT_FIELD_UNSIGNED },
	{ .name = "c", .offset = 16, .size = 8, .type = MT_FIELD_FLOAT },
	{ .name = "d", .offset = 24, .size = 8, .type = MT_FIELD_STRING },
	{ .name = "e", .offset = 32, .size = 1, .names = names, .flags = MT_FIELD_BIT_NAMES },
	{ .name = "f", .offset = 33, .size = 7, .type = MT_FIELD_CHARS },
	{ .name = "g", .offset = 40, .size = 16, .type = MT_FIELD_ARRAY, .flags = MT_FIELD_GID },
	{ .name = "h", .offset = 56, .size = 2, .names = names, .flags = MT_FIELD_BIG_ENDIAN },
};

static void add_piece(void *bytes, const void *piece, size_t size)
{
	buffer_add(bytes, piece, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = span_of(data, size);
	struct mt_schema schema = { "",		"", "", "", "", fields, ARRAY_SIZE(fields),
				    ENTRY_SIZE, 0,  1,	0 };
	struct buffer bytes = {}, out = {};
	uint8_t entry[ENTRY_SIZE + 8] = {};

	schema.format = span_string(&input);
	schema.arguments = span_string(&input);
	memcpy(entry, input.at, MIN(span_size(&input), ENTRY_SIZE));
	store_le64(entry + 24, size);
	definition_encode(&schema, add_piece, &bytes);

	struct record_site site = { .definition = definition_decode(bytes.data, bytes.size) };

	if (site.definition && size <= MTR_RECORD_MAX)
		render_record(&(struct record){ .site = &site,
						.entry = entry,
						.tail = data,
						.tail_size = (uint32_t)size },
			      &out);
	renderer_free(site.renderer);
	free(site.definition);
	buffer_free(&bytes);
	buffer_free(&out);
	return 0;
}
