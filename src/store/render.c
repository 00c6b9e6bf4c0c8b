// SPDX-License-Identifier: BSD-2-Clause
#include "store/render.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"
#include "store/conversion.h"

enum action {
	ACTION_NOTHING,
	/* The common conversions, with at most zero padding. */
	ACTION_DECIMAL,
	ACTION_HEX,
	ACTION_POINTER,
	/* The rest. */
	ACTION_TEXT,
	ACTION_PRINTF,
};

/* Literal text, then at most one conversion. */
struct step {
	const char *literal;
	uint32_t literal_size;
	enum action action;
	uint32_t least_digits;
	const char *alphabet;
	const struct mt_field *field;
	const struct mt_field *width_field;
	const struct mt_field *precision_field;
	struct conversion conversion;
};

struct renderer {
	size_t room; /* for all but ACTION_TEXT and ACTION_PRINTF */
	size_t step_count;
	struct step steps[];
};

/* Literals are copied in whole blocks, which is faster than an exact copy. */
enum {
	COPY_BLOCK = 32
};

struct argument_list {
	const struct mt_schema *schema;
	const char *names;
	uint32_t taken;
};

static const struct mt_field *next_argument(struct argument_list *list)
{
	const struct mt_schema *schema = list->schema;

	if (!*schema->arguments)
		return list->taken < schema->field_count ? &schema->fields[list->taken++] : nullptr;

	const char *name = list->names + strspn(list->names, ", ");
	const size_t size = strcspn(name, ", ");

	list->names = name + size;
	return size ? schema_field(schema, name, size) : nullptr;
}

static bool is_integer(const struct mt_field *field)
{
	return field && field->type <= MT_FIELD_SIGNED;
}

static enum action choose_action(const struct step *step)
{
	const struct conversion *conversion = &step->conversion;
	const bool bare = !conversion->flags && conversion->width == CONVERSION_ABSENT;
	const bool zero_padded = conversion->flags == CONVERSION_ZERO && conversion->width >= 0;
	const bool simple = (bare || zero_padded) && conversion->precision == CONVERSION_ABSENT;

	if (conversion->kind == CONVERSION_FLOAT && step->field->type == MT_FIELD_FLOAT)
		return ACTION_PRINTF;
	/* A field that does not suit its conversion is still shown. */
	if (conversion->kind >= CONVERSION_FLOAT || !is_integer(step->field))
		return ACTION_TEXT;
	if (simple && strchr("diu", conversion->letter))
		return ACTION_DECIMAL;
	if (simple && strchr("xX", conversion->letter))
		return ACTION_HEX;
	return simple && bare && conversion->letter == 'p' ? ACTION_POINTER : ACTION_PRINTF;
}

static void compile_conversion(struct step *step, struct argument_list *arguments)
{
	const struct conversion *conversion = &step->conversion;

	step->literal_size = (uint32_t)(conversion->start - step->literal);
	if (conversion->kind == CONVERSION_PERCENT) {
		step->literal_size++;
		return;
	}
	if (conversion->kind != CONVERSION_OTHER) {
		if (conversion->width == CONVERSION_STAR)
			step->width_field = next_argument(arguments);
		if (conversion->precision == CONVERSION_STAR)
			step->precision_field = next_argument(arguments);
		step->field = next_argument(arguments);
	}
	if (!step->field) {
		step->literal_size = (uint32_t)(conversion->end - step->literal);
		return;
	}
	/* An event's format is not checked by the compiler: %u and %x show a whole field. */
	if (*arguments->schema->name && conversion->size == sizeof(int) && is_integer(step->field))
		step->conversion.size = (uint8_t)MAX(step->field->size, sizeof(int));
	step->action = choose_action(step);
	step->least_digits = (uint32_t)MAX(conversion->width, 1);
	step->alphabet = conversion->letter == 'X' ? HEX_UPPER : HEX_LOWER;
}

static struct renderer *compile(const struct mt_schema *schema)
{
	const size_t size = strlen(schema->format);
	struct argument_list arguments = { .schema = schema, .names = schema->arguments };
	struct conversion conversion;
	size_t count = 1;

	for (const char *at = schema->format; conversion_find(at, &conversion); at = conversion.end)
		count++;

	struct renderer *renderer =
		calloc(1, sizeof(*renderer) + count * sizeof(struct step) + size + COPY_BLOCK);

	if (!renderer)
		return nullptr;

	struct step *step = renderer->steps;

	renderer->step_count = count;
	renderer->room = size + COPY_BLOCK;
	step->literal = memcpy(step + count, schema->format, size);
	for (; conversion_find(step->literal, &step->conversion); step++) {
		compile_conversion(step, &arguments);
		renderer->room += DIGITS_MAX + step->least_digits;
		step[1].literal = step->conversion.end;
	}
	step->literal_size = (uint32_t)strlen(step->literal);
	return renderer;
}

void renderer_free(struct renderer *renderer)
{
	free(renderer);
}

/* The field as the C type that the conversion's length modifier names. */
static inline uint64_t argument_value(const struct record *record, const struct step *step)
{
	const unsigned unused = 64 - step->conversion.size * 8U;
	const uint64_t top = record_integer(record, step->field) << unused;

	return step->conversion.kind == CONVERSION_SIGNED ? (uint64_t)((int64_t)top >> unused) :
							    top >> unused;
}

static inline char *put_integer(char *to, const struct record *record, const struct step *step)
{
	const uint64_t value = argument_value(record, step);

	if (step->action == ACTION_HEX)
		return put_hex(to, value, step->least_digits, step->alphabet);
	if (step->action == ACTION_POINTER)
		return value ? put_hex(mempcpy(to, "0x", 2), value, 1, HEX_LOWER) :
			       mempcpy(to, "(nil)", 5);
	if (step->conversion.kind != CONVERSION_SIGNED || (int64_t)value >= 0)
		return put_decimal(to, value, step->least_digits);
	*to++ = '-';
	return put_decimal(to, -value, step->least_digits - 1);
}

static int star_value(const struct record *record, const struct mt_field *field, int32_t written,
		      int absent)
{
	if (is_integer(field)) {
		const int value = (int)record_integer(record, field);

		return MAX(MIN(value, MTR_RECORD_MAX), -MTR_RECORD_MAX);
	}
	return written < 0 ? absent : written;
}

static int width_of(const struct record *record, const struct step *step)
{
	return star_value(record, step->width_field, step->conversion.width, 0);
}

static int precision_of(const struct record *record, const struct step *step)
{
	return star_value(record, step->precision_field, step->conversion.precision, -1);
}

/* The rare cases go to the C library, under a format built here from the parsed parts. */
static void add_by_printf(const struct record *record, const struct step *step, struct buffer *out)
{
	const struct conversion *conversion = &step->conversion;
	const int width = width_of(record, step);
	const int precision = precision_of(record, step);
	const bool is_long =
		conversion->kind == CONVERSION_SIGNED || conversion->kind == CONVERSION_UNSIGNED;
	char format[16] = "%";
	char *at = format + 1;

	for (unsigned bit = 0; CONVERSION_FLAG_CHARACTERS[bit]; bit++)
		if (conversion->flags >> bit & 1)
			*at++ = CONVERSION_FLAG_CHARACTERS[bit];
	*stpcpy(at, is_long ? "*.*ll" : "*.*") = conversion->letter;

	if (conversion->kind == CONVERSION_FLOAT)
		buffer_printf(out, format, width, precision, record_float(record, step->field));
	else if (conversion->kind == CONVERSION_POINTER)
		buffer_printf(out, format, width, precision,
			      (void *)(uintptr_t)argument_value(record, step));
	else if (conversion->kind == CONVERSION_CHARACTER)
		buffer_printf(out, format, width, precision, (int)argument_value(record, step));
	else
		buffer_printf(out, format, width, precision,
			      (unsigned long long)argument_value(record, step));
}

static void add_named_integer(const struct mt_field *field, uint64_t value, struct buffer *out)
{
	if (field->names && field->flags & MT_FIELD_BIT_NAMES) {
		for (const struct mt_name *bit = field->names; bit->name; bit++)
			if (value & bit->value)
				buffer_add_text(out, bit->name);
		return;
	}

	const char *name = name_of_value(field->names, value);

	if (name)
		buffer_add_text(out, name);
	else if (field->type == MT_FIELD_SIGNED)
		buffer_printf(out, "%lld", (long long)value);
	else
		buffer_add_decimal(out, value);
}

static void add_bytes(const struct mt_field *field, struct mt_bytes bytes, struct buffer *out)
{
	if (field->type == MT_FIELD_STRING || field->type == MT_FIELD_CHARS)
		buffer_add(out, bytes.data, bytes.size);
	else if (field->flags & MT_FIELD_GID && bytes.size == 16)
		buffer_add_gid(out, bytes.data);
	else if (field->flags & MT_FIELD_DECIMAL_LIST)
		buffer_add_decimal_list(out, bytes.data, bytes.size);
	else
		buffer_add_hex_bytes(out, bytes.data, bytes.size);
}

void render_field(const struct record *record, const struct mt_field *field, struct buffer *out)
{
	if (is_integer(field))
		add_named_integer(field, record_integer(record, field), out);
	else if (field->type == MT_FIELD_FLOAT)
		buffer_printf(out, "%g", record_float(record, field));
	else
		add_bytes(field, record_bytes(record, field), out);
}

static void add_text(const struct record *record, const struct step *step, struct buffer *out)
{
	const size_t start = out->size;
	const int width = width_of(record, step);
	const int precision = precision_of(record, step);

	render_field(record, step->field, out);
	if (precision >= 0 && step->conversion.kind >= CONVERSION_STRING)
		out->size = MIN(out->size, start + (size_t)precision);
	if (record_was_cut(record, step->field))
		buffer_add_text(out, RENDER_CUT_MARK);
	if (width)
		buffer_pad_from(out, start, (size_t)abs(width),
				width < 0 || step->conversion.flags & CONVERSION_LEFT);
}

static inline char *put_literal(char *to, const struct step *step)
{
	for (size_t done = 0; done < step->literal_size; done += COPY_BLOCK)
		memcpy(to + done, step->literal + done, COPY_BLOCK);
	return to + step->literal_size;
}

void render_record(const struct record *record, struct buffer *out)
{
	if (!record->site->renderer)
		record->site->renderer = compile(record_schema(record));

	const struct renderer *renderer = record->site->renderer;

	if (!renderer) {
		out->failed = true;
		return;
	}

	const struct step *end = renderer->steps + renderer->step_count;
	char *to = buffer_room(out, renderer->room);

	for (const struct step *step = renderer->steps; to && step < end; step++) {
		to = put_literal(to, step);
		if (step->action >= ACTION_TEXT) {
			buffer_end_at(out, to);
			(step->action == ACTION_TEXT ? add_text : add_by_printf)(record, step, out);
			to = buffer_room(out, renderer->room);
		} else if (step->action != ACTION_NOTHING) {
			to = put_integer(to, record, step);
		}
	}
	if (to)
		buffer_end_at(out, to);
}
