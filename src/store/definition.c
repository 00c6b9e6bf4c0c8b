// SPDX-License-Identifier: BSD-2-Clause
#include "store/definition.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "store/format.h"

struct output {
	definition_sink *sink;
	void *context;
};

static void emit_number(const struct output *output, uint64_t value)
{
	uint8_t bytes[VARINT_MAX];

	output->sink(output->context, bytes, (size_t)(put_varint(bytes, value) - bytes));
}

static void emit_string(const struct output *output, const char *text)
{
	if (!text)
		text = "";
	output->sink(output->context, text, strlen(text) + 1);
}

static size_t count_names(const struct mt_name *names)
{
	size_t count = 0;

	while (names && names[count].name)
		count++;
	return count;
}

static void emit_field(const struct output *output, const struct mt_field *field)
{
	const bool host_is_big = __BYTE_ORDER == __BIG_ENDIAN;
	const size_t name_count = count_names(field->names);

	emit_string(output, field->name);
	emit_number(output, field->type);
	emit_number(output, field->flags | (host_is_big ? MT_FIELD_BIG_ENDIAN : 0));
	emit_number(output, field->offset);
	emit_number(output, field->size);
	emit_number(output, field->shift);
	emit_number(output, field->bits);
	emit_number(output, name_count);
	for (size_t i = 0; i < name_count; i++) {
		emit_number(output, field->names[i].value);
		emit_string(output, field->names[i].name);
	}
}

void definition_encode(const struct mt_schema *schema, definition_sink *sink, void *context)
{
	const struct output output = { sink, context };
	size_t name_count = 0;

	for (uint32_t i = 0; i < schema->field_count; i++)
		name_count += count_names(schema->fields[i].names);
	emit_number(&output, schema->field_count);
	emit_number(&output, name_count);
	emit_number(&output, schema->channel);
	emit_number(&output, schema->level);
	emit_number(&output, schema->entry_size);
	emit_number(&output, schema->line);
	emit_string(&output, schema->name);
	emit_string(&output, schema->file);
	emit_string(&output, schema->function);
	emit_string(&output, schema->format);
	emit_string(&output, schema->arguments);
	for (uint32_t i = 0; i < schema->field_count; i++)
		emit_field(&output, &schema->fields[i]);
}

static uint64_t read_at_most(struct span *input, uint64_t most)
{
	const uint64_t value = span_varint(input);

	if (value <= most)
		return value;
	input->overrun = true;
	return 0;
}

static bool has_valid_size(const struct mt_field *field)
{
	switch (field->type) {
	case MT_FIELD_UNSIGNED:
	case MT_FIELD_SIGNED:
		return field->size && field->size <= 8 && powerof2(field->size) &&
		       field->shift + field->bits <= field->size * 8;
	case MT_FIELD_FLOAT:
		return field->size == sizeof(float) || field->size == sizeof(double);
	default:
		return !field_is_variable(field) || field->size >= sizeof(uint32_t);
	}
}

/* Slots for names, of which each field takes one more than it has. */
struct name_pool {
	struct mt_name *next;
	uint64_t left;
};

static void read_field(struct span *input, struct mt_field *field, struct name_pool *pool)
{
	field->name = span_string(input);
	field->type = (uint8_t)read_at_most(input, MT_FIELD_TYPE_COUNT - 1);
	field->flags = (uint8_t)read_at_most(input, UINT8_MAX);
	field->offset = (uint16_t)read_at_most(input, MTR_ENTRY_MAX);
	field->size = (uint16_t)read_at_most(input, MTR_ENTRY_MAX);
	field->shift = (uint8_t)read_at_most(input, 63);
	field->bits = (uint8_t)read_at_most(input, 63);

	uint64_t name_count = read_at_most(input, pool->left);

	pool->left -= name_count;
	field->names = name_count ? pool->next : nullptr;
	for (; name_count; name_count--, pool->next++) {
		pool->next->value = span_varint(input);
		pool->next->name = span_string(input);
	}
	pool->next++;
}

static bool read_schema(struct span *input, struct definition *definition, struct mt_field *fields,
			struct name_pool *pool)
{
	struct mt_schema *schema = &definition->schema;

	schema->channel = (uint16_t)read_at_most(input, MT_CHANNEL_COUNT - 1);
	schema->level = (uint16_t)read_at_most(input, UINT16_MAX);
	schema->entry_size = (uint32_t)read_at_most(input, MTR_ENTRY_MAX);
	schema->line = (uint32_t)read_at_most(input, UINT32_MAX);
	schema->name = span_string(input);
	schema->file = span_string(input);
	schema->function = span_string(input);
	schema->format = span_string(input);
	schema->arguments = span_string(input);
	schema->fields = fields;
	definition->words = (uint32_t)ALIGN8(schema->entry_size) / 8;
	for (struct mt_field *field = fields; field < fields + schema->field_count; field++) {
		read_field(input, field, pool);
		if (!has_valid_size(field) || field->offset + field->size > schema->entry_size)
			return false;
		definition->has_tail |= field_is_variable(field);
	}
	return !input->overrun;
}

struct definition *definition_decode(const void *bytes, size_t size)
{
	struct span input = span_of(bytes, size);
	const size_t field_count = read_at_most(&input, size / 8);
	const size_t name_count = read_at_most(&input, size / 2);
	const size_t counts_size = size - span_size(&input);

	if (input.overrun || size > DEFINITION_MAX)
		return nullptr;

	struct definition *definition =
		calloc(1, sizeof(*definition) + field_count * sizeof(struct mt_field) +
				  (name_count + field_count) * sizeof(struct mt_name) + size);
	if (!definition)
		return nullptr;

	struct mt_field *fields = (struct mt_field *)(definition + 1);
	struct name_pool pool = { (struct mt_name *)(fields + field_count), name_count };

	definition->bytes = memcpy(pool.next + name_count + field_count, bytes, size);
	definition->size = (uint32_t)size;
	definition->schema.field_count = (uint32_t)field_count;
	input = span_of(definition->bytes + counts_size, size - counts_size);
	if (read_schema(&input, definition, fields, &pool))
		return definition;
	free(definition);
	return nullptr;
}

const struct mt_field *schema_field(const struct mt_schema *schema, const char *name, size_t size)
{
	for (uint32_t i = 0; i < schema->field_count; i++) {
		const struct mt_field *field = &schema->fields[i];

		if (!strncmp(field->name, name, size) && !field->name[size])
			return field;
	}
	return nullptr;
}
