// SPDX-License-Identifier: BSD-2-Clause
#include "output/log_view.h"

#include "base/digits.h"
#include "output/json.h"
#include "output/units.h"
#include "store/level.h"
#include "store/render.h"

/* Jan 02 07:55:27 373329 [169876C0] 0x10 -> */
static inline void add_opensm_prefix(struct buffer *out, int64_t time, int32_t utc_offset,
				     uint32_t handle, uint32_t level)
{
	/* A thread writes many lines within one microsecond, so the last prefix is kept. */
	static struct {
		int64_t time;
		uint32_t handle;
		size_t size;
		char text[64];
	} last;
	const size_t start = out->size;

	if (!last.size || time != last.time || handle != last.handle) {
		add_time(out, time, utc_offset, TIME_OPENSM);

		char *to = buffer_room(out, DIGITS_MAX);

		if (!to)
			return;
		to = put_hex(mempcpy(to, " [", 2), handle, 4, HEX_UPPER);
		last.size = (size_t)((char *)mempcpy(to, "] 0x", 4) - (out->data + start));
		last.time = time;
		last.handle = handle;
		memcpy(last.text, out->data + start, last.size);
		out->size = start;
	}

	char *to = buffer_room(out, sizeof(last.text) + DIGITS_MAX);

	if (!to)
		return;
	memcpy(to, last.text, sizeof(last.text));
	to = put_hex(to + last.size, level & 0xff, 2, HEX_LOWER);
	buffer_end_at(out, mempcpy(to, " -> ", 4));
}

static void drop_final_newline(struct buffer *out, size_t start)
{
	if (out->size > start && out->data[out->size - 1] == '\n')
		out->size--;
}

static void add_message(struct buffer *out, const struct record *record)
{
	const size_t start = out->size;

	render_record(record, out);
	drop_final_newline(out, start);
}

void add_log_text(struct buffer *out, const struct record *record)
{
	const struct mt_schema *schema = record_schema(record);

	if (schema->channel == MT_CHANNEL_OPENSM) {
		add_opensm_prefix(out, record->time, record->utc_offset, record->thread->handle,
				  schema->level);
		render_record(record, out);
		return;
	}
	add_time(out, record->time, record->utc_offset, TIME_MICROSECONDS);
	buffer_add_text(out, " [");
	buffer_add_decimal(out, record->thread->tid);
	buffer_add_text(out, "] ");
	buffer_add_text(out, level_name(schema->level));
	buffer_add_char(out, ' ');
	buffer_add_text(out, *schema->name ? schema->name : schema->function);
	buffer_add_text(out, ": ");
	if (record->connection && buffer_room(out, CONNECTION_TEXT_MAX))
		buffer_end_at(out, connection_put_text(record->connection, out->data + out->size));
	add_message(out, record);
	buffer_add_char(out, '\n');
}

static void add_field_json(struct buffer *out, const struct record *record,
			   const struct mt_field *field)
{
	size_t start = json_begin_string(out, nullptr);

	buffer_add_text(out, field->name);
	json_end_string(out, start);
	buffer_add_char(out, ':');
	if (field->type == MT_FIELD_FLOAT) {
		json_double(out, nullptr, record_float(record, field));
	} else if (field->type == MT_FIELD_UNSIGNED && field->size == 8 && !field->names) {
		json_identifier(out, nullptr, record_integer(record, field));
	} else if (field_is_number(field) && !field->names) {
		render_field(record, field, out);
	} else {
		start = json_begin_string(out, nullptr);
		render_field(record, field, out);
		json_end_string(out, start);
	}
}

static void add_if_set(struct buffer *out, const char *key, const char *text)
{
	if (*text)
		json_string(out, key, text);
}

static void add_connection_json(struct buffer *out, const struct mt_connection *connection)
{
	json_open(out, "context", '{');
	json_string(out, "name", connection->name);
	json_string(out, "source", connection->source);
	json_string(out, "destination", connection->destination);
	json_string(out, "device", connection->device);
	json_if_known(out, "port", connection->port);
	json_close(out, '}');
}

void add_log_json(struct buffer *out, const struct record *record)
{
	const struct mt_schema *schema = record_schema(record);

	json_open(out, nullptr, '{');
	json_time(out, "time", record->time);
	json_unsigned(out, "pid", record->thread->pid);
	json_unsigned(out, "thread", record->thread->tid);
	json_string(out, "level", level_name(schema->level));
	add_if_set(out, "event", schema->name);
	add_if_set(out, "function", schema->function);
	add_if_set(out, "file", schema->file);
	if (schema->line)
		json_unsigned(out, "line", schema->line);

	const size_t start = json_begin_string(out, "message");

	add_message(out, record);
	json_end_string(out, start);
	if (record->connection)
		add_connection_json(out, record->connection);
	if (*schema->name) {
		json_open(out, "fields", '{');
		for (uint32_t i = 0; i < schema->field_count; i++)
			add_field_json(out, record, &schema->fields[i]);
		json_close(out, '}');
	}
	buffer_add_text(out, "}\n");
}

void add_entry_text(struct buffer *out, const struct log_entry *entry)
{
	if (!entry->is_from_tool)
		add_opensm_prefix(out, entry->time, entry->utc_offset, entry->thread, entry->level);
	buffer_add(out, entry->text, entry->size);
}

void add_entry_json(struct buffer *out, const struct log_entry *entry)
{
	json_open(out, nullptr, '{');
	if (entry->is_from_tool)
		json_null(out, "time");
	else
		json_time(out, "time", entry->time);
	json_if_known(out, "pid",
		      entry->is_from_tool && entry->thread ? (int64_t)entry->thread : -1);
	json_if_known(out, "thread", entry->is_from_tool ? -1 : (int64_t)entry->thread);
	json_string(out, "level", level_name(entry->level));

	const size_t start = json_begin_string(out, "message");

	buffer_add(out, entry->text, entry->size);
	drop_final_newline(out, start);
	json_end_string(out, start);
	buffer_add_text(out, "}\n");
}
