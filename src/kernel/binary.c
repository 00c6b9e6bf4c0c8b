// SPDX-License-Identifier: BSD-2-Clause
#include "kernel/binary.h"

#include "base/macros.h"

enum {
	/* Every event begins with its type, two bytes of flags, and its task. */
	COMMON_PID = 4,
	COMMON_SIZE = 8,
};

static void look_up_fields(struct binary_format *format, struct tep_event *event,
			   enum field_group group)
{
	format->id = event->id;
	format->least_size = COMMON_SIZE;
	for (const struct kernel_field *field = kernel_fields; field->name; field++) {
		const struct tep_format_field *found =
			field->groups & group ? tep_find_field(event, field->name) : nullptr;

		if (!found || field->form == FORM_UNUSED)
			continue;

		const struct binary_field place = { field, (uint16_t)found->offset,
						    (uint16_t)found->size };

		format->fields[format->count++] = place;
		format->least_size = MAX(format->least_size, (size_t)place.offset + place.size);
	}
}

bool binary_decoder_init(struct binary_decoder *decoder, struct tep_handle *tep)
{
	bool any = false;

	*decoder =
		(struct binary_decoder){ .tep = tep, .is_big_endian = tep_is_file_bigendian(tep) };
	for (size_t kind = 0; kind < KERNEL_EVENT_COUNT; kind++) {
		const struct tracepoint *tracepoint = &tracepoints[kind];
		struct tep_event *event =
			tep_find_event_by_name(tep, tracepoint->system, tracepoint->name);

		if (event)
			look_up_fields(&decoder->formats[kind], event, tracepoint->group);
		any |= event && kind < KERNEL_CONNECT;
	}
	return any;
}

static inline uint64_t number_at(const uint8_t *at, size_t size, bool is_big)
{
	switch (size) {
	case 1:
		return *at;
	case 2:
		return is_big ? load_be16(at) : load_le16(at);
	case 4:
		return is_big ? load_be32(at) : load_le32(at);
	case 8:
		return is_big ? load_be64(at) : load_le64(at);
	default:
		return 0;
	}
}

static void set_fields(const struct binary_format *format, const uint8_t *data, bool is_big,
		       struct kernel_event *event)
{
	for (const struct binary_field *place = format->fields;
	     place < format->fields + format->count; place++) {
		const struct kernel_field *field = place->field;

		if (field->form >= FORM_GID) {
			kernel_field_set_bytes(field, event, data + place->offset, place->size);
			continue;
		}

		const uint64_t raw = number_at(data + place->offset, place->size, is_big);

		kernel_field_set(field, event, is_big ? raw : kernel_field_unswap(field, raw));
	}
}

enum binary_result binary_decode(const struct binary_decoder *decoder,
				 const struct tep_record *record, struct kernel_event *event)
{
	const uint8_t *data = record->data;
	const bool is_big = decoder->is_big_endian;

	if (record->size < COMMON_SIZE)
		return BINARY_MALFORMED;

	const int id = (int)number_at(data, 2, is_big);

	FOREACH(format, decoder->formats) {
		if (format->id != id || !id)
			continue;
		if ((size_t)record->size < format->least_size)
			return BINARY_MALFORMED;
		kernel_event_begin(event, (enum kernel_event_kind)(format - decoder->formats));
		event->time = record->ts;
		event->task = (uint32_t)number_at(data + COMMON_PID, 4, is_big);
		set_fields(format, data, is_big, event);
		return BINARY_EVENT;
	}
	return BINARY_OTHER;
}
