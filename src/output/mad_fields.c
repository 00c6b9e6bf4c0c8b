// SPDX-License-Identifier: BSD-2-Clause
#include "output/mad_fields.h"

#include "mad/walk.h"
#include "mad/words.h"
#include "output/json.h"

enum {
	NAME_WIDTH = 30,
	HEX_ROW = 32,
};

struct printer {
	struct buffer *out;
	size_t indent;
};

static bool is_number(const struct mad_field *field)
{
	return field->kind == MAD_DECIMAL || field->kind == MAD_HEX;
}

static uint64_t element(const struct mad_walk *walk, const struct mad_field *field, ptrdiff_t bit,
			size_t index)
{
	return mad_bits(walk->mad, (size_t)bit + index * field->stride, field->bits);
}

/* Of a field that is no number. */
static void add_bytes(struct buffer *out, const struct mad_walk *walk,
		      const struct mad_field *field, ptrdiff_t bit)
{
	const uint8_t *at = walk->mad + bit / 8;
	const size_t size = field->bits / 8;

	if (field->kind == MAD_IP && !load_be64(at) && !load_be32(at + 8)) {
		buffer_printf(out, "%u.%u.%u.%u", at[12], at[13], at[14], at[15]);
	} else if (field->kind == MAD_GID || field->kind == MAD_IP) {
		buffer_add_gid(out, at);
	} else if (field->kind == MAD_TEXT) {
		buffer_add(out, at, strnlen((const char *)at, size));
	} else if (field->kind == MAD_PATH) {
		buffer_add_decimal_list(out, at, MIN(smp_hop_count(walk->mad) + 1U, size));
	} else {
		buffer_add_text(out, "0x");
		buffer_add_hex_bytes(out, at, size);
	}
}

static bool has_words(const struct mad_field *field)
{
	return field->names || field->meaning;
}

/* Closes what was opened at `start`; or takes it back, if no words follow it. */
static void add_words(struct buffer *out, size_t start, const struct mad_walk *walk,
		      const struct mad_field *field, uint64_t value, char closing)
{
	const size_t opened = out->size;

	mad_add_meaning(out, walk->mad, field, value);
	if (out->size > opened)
		buffer_add_char(out, closing);
	else
		out->size = start;
}

static void add_number_text(struct buffer *out, const struct mad_walk *walk,
			    const struct mad_field *field, uint64_t value)
{
	if (field->kind == MAD_HEX)
		buffer_add_hex(out, value, howmany(field->bits, 4U));
	else
		buffer_add_decimal(out, value);
	if (has_words(field)) {
		const size_t start = out->size;

		buffer_add_text(out, " (");
		add_words(out, start, walk, field, value, ')');
	}
}

static void print_text(const struct mad_walk *walk, const struct mad_field *field, ptrdiff_t bit)
{
	const struct printer *printer = walk->context;
	struct buffer *out = printer->out;

	if (!mad_walk_holds(walk, field, bit))
		return;
	buffer_fill(out, ' ', printer->indent);
	buffer_add_text(out, field->name);
	buffer_fill(out, ' ', NAME_WIDTH - MIN(strlen(field->name), NAME_WIDTH - 1));

	const size_t start = out->size;

	for (size_t i = 0; is_number(field) && i < MAX(field->count, 1U); i++) {
		buffer_fill(out, ' ', i > 0);
		add_number_text(out, walk, field, element(walk, field, bit, i));
	}
	if (!is_number(field)) {
		add_bytes(out, walk, field, bit);
		escape_from(out, start, ESCAPE_LINE);
	}
	buffer_add_char(out, '\n');
}

static void add_hex_rows(struct buffer *out, const uint8_t *bytes, size_t size, size_t indent)
{
	while (size && !bytes[size - 1])
		size--;
	for (size_t at = 0; at < size; at += HEX_ROW) {
		buffer_fill(out, ' ', indent);
		buffer_printf(out, "Data+%-*zu", NAME_WIDTH - (int)strlen("Data+"), at);
		buffer_add_hex_bytes(out, bytes + at, MIN(size - at, HEX_ROW));
		buffer_add_char(out, '\n');
	}
}

void add_mad_text(struct buffer *out, const uint8_t *mad, size_t size, size_t indent)
{
	const struct mad_records records = mad_find_records(mad, size);
	struct printer printer = { out, indent };
	struct mad_walk walk = {
		.mad = mad, .size = size, .visit = print_text, .context = &printer
	};

	mad_walk_header(&walk);
	if (records.count && !records.layout)
		add_hex_rows(out, mad + records.data_offset, size - records.data_offset,
			     indent + 2);
	printer.indent += 2;
	for (size_t i = 0; records.layout && i < records.count; i++) {
		if (records.count > 1)
			buffer_printf(out, "%*srecord %zu\n", (int)indent, "", i + 1);
		mad_walk_record(&walk, &records, i);
	}
}

static void add_number_json(struct buffer *out, const char *key, const struct mad_field *field,
			    uint64_t value)
{
	if (field->bits > 32 && field->kind == MAD_HEX)
		json_identifier(out, key, value);
	else
		json_unsigned(out, key, value);
}

static void print_json(const struct mad_walk *walk, const struct mad_field *field, ptrdiff_t bit)
{
	struct buffer *out = walk->context;

	if (!mad_walk_holds(walk, field, bit))
		return;
	if (!is_number(field)) {
		const size_t start = json_begin_string(out, field->name);

		add_bytes(out, walk, field, bit);
		json_end_string(out, start);
	} else if (field->count) {
		json_open(out, field->name, '[');
		for (size_t i = 0; i < field->count; i++)
			add_number_json(out, nullptr, field, element(walk, field, bit, i));
		json_close(out, ']');
	} else {
		add_number_json(out, field->name, field, element(walk, field, bit, 0));
	}
	if (has_words(field)) {
		const size_t start = out->size;

		buffer_add_text(out, ",\"");
		buffer_add_text(out, field->name);
		buffer_add_text(out, "Text\":\"");
		add_words(out, start, walk, field, element(walk, field, bit, 0), '"');
	}
}

void add_mad_json(struct buffer *out, const char *key, const uint8_t *mad, size_t size)
{
	const struct mad_records records = mad_find_records(mad, size);
	struct mad_walk walk = { .mad = mad, .size = size, .visit = print_json, .context = out };

	json_open(out, key, '{');
	json_unsigned(out, "length", size);
	json_open(out, "header", '{');
	mad_walk_header(&walk);
	json_close(out, '}');
	json_open(out, "records", '[');
	for (size_t i = 0; records.layout && i < records.count; i++) {
		json_open(out, nullptr, '{');
		mad_walk_record(&walk, &records, i);
		json_close(out, '}');
	}
	json_close(out, ']');
	if (records.count && !records.layout) {
		const size_t start = json_begin_string(out, "data");

		buffer_add_hex_bytes(out, mad + records.data_offset, size - records.data_offset);
		json_end_string(out, start);
	}
	json_close(out, '}');
}
