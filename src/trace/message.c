// SPDX-License-Identifier: BSD-2-Clause
#include "trace/message.h"

#include <stdio.h>

#include "store/conversion.h"

enum {
	PRECISIONS_MAX = 2
};

struct draft {
	struct message_plan plan;
	unsigned count;
	unsigned precisions;
	bool has_tail;
};

static bool is_text(enum argument_kind kind)
{
	return kind == ARGUMENT_STRING || kind >= ARGUMENT_STRING_FIXED;
}

static bool add_argument(struct draft *draft, enum argument_kind kind, int32_t precision)
{
	if (draft->count == MESSAGE_ARGUMENTS_MAX || (kind == ARGUMENT_STRING_FIXED && draft->precisions == PRECISIONS_MAX))
		return false;
	if (kind == ARGUMENT_STRING_FIXED)
		draft->plan.sizes |= (uint64_t)precision << (32 + 16 * draft->precisions++);
	draft->plan.kinds |= (uint64_t)kind << 4 * draft->count++;
	draft->has_tail |= is_text(kind);
	return true;
}

static enum argument_kind kind_of(const struct conversion *conversion)
{
	switch (conversion->kind) {
	case CONVERSION_POINTER:
		return ARGUMENT_POINTER;
	case CONVERSION_FLOAT:
		return ARGUMENT_DOUBLE;
	case CONVERSION_ERRNO:
		return ARGUMENT_ERRNO;
	case CONVERSION_STRING:
		if (conversion->precision == CONVERSION_ABSENT)
			return ARGUMENT_STRING;
		return conversion->precision == CONVERSION_STAR ? ARGUMENT_STRING_STAR : ARGUMENT_STRING_FIXED;
	default:
		return conversion->size > sizeof(int) ? ARGUMENT_LONG : ARGUMENT_INT;
	}
}

static bool add_conversion(struct draft *draft, const struct conversion *conversion)
{
	if (conversion->kind == CONVERSION_PERCENT)
		return true;
	return conversion->kind != CONVERSION_OTHER &&
	       (conversion->width != CONVERSION_STAR || add_argument(draft, ARGUMENT_INT, 0)) &&
	       (conversion->precision != CONVERSION_STAR || add_argument(draft, ARGUMENT_INT, 0)) &&
	       add_argument(draft, kind_of(conversion), conversion->precision);
}

struct message_plan message_plan(const char *format)
{
	struct draft draft = { 0 };

	for (struct conversion conversion; conversion_find(format, &conversion); format = conversion.end)
		if (!add_conversion(&draft, &conversion))
			return MESSAGE_AS_TEXT;

	const uint64_t entry_size = draft.count * (uint64_t)MESSAGE_SLOT;

	draft.plan.sizes |= entry_size << 16 | (draft.has_tail ? MTR_RECORD_MAX : entry_size);
	return draft.plan;
}

static struct mt_field field_for(enum argument_kind kind, size_t index)
{
	struct mt_field field = { .offset = (uint16_t)(index * MESSAGE_SLOT), .size = MESSAGE_SLOT };

	if (is_text(kind))
		field.type = MT_FIELD_STRING;
	else if (kind == ARGUMENT_DOUBLE)
		field.type = MT_FIELD_FLOAT;
	return field;
}

void message_describe(struct message_plan plan, struct mt_schema *schema, struct mt_field fields[MESSAGE_ARGUMENTS_MAX])
{
	uint32_t count = 0;

	if (!message_is_deferred(plan)) {
		schema->format = "%s";
		plan.kinds = ARGUMENT_STRING;
	}
	for (; plan.kinds; plan.kinds >>= 4, count++)
		fields[count] = field_for(plan.kinds & 15, count);
	schema->fields = fields;
	schema->field_count = count;
	schema->entry_size = count * MESSAGE_SLOT;
}

/* No more may be read of a string than its precision: it need not be terminated. */
static size_t string_limit(struct message_plan plan, size_t index, const uint64_t *slot)
{
	unsigned shift = 32;

	if (message_argument(plan, index) == ARGUMENT_STRING_STAR)
		return MIN(slot[-1], MTR_RECORD_MAX);
	for (size_t before = 0; before < index; before++)
		shift += message_argument(plan, before) == ARGUMENT_STRING_FIXED ? 16 : 0;
	return (uint16_t)(plan.sizes >> shift);
}

size_t message_take_other(struct message_plan plan, uint8_t *payload, size_t size, uint64_t *slot, va_list *arguments)
{
	const size_t index = (size_t)(slot - (uint64_t *)payload);
	char unknown[64];

	*slot = 0;
	switch (message_argument(plan, index)) {
	case ARGUMENT_POINTER:
		*slot = (uintptr_t)va_arg(*arguments, void *);
		return size;
	case ARGUMENT_DOUBLE:
		memcpy(slot, &(double){ va_arg(*arguments, double) }, sizeof(double));
		return size;
	case ARGUMENT_ERRNO:
		return payload_add_text(payload, size, slot, strerror_r(errno, unknown, sizeof(unknown)), MTR_RECORD_MAX);
	default:
		break;
	}

	const size_t limit = string_limit(plan, index, slot);
	const char *text = va_arg(*arguments, const char *) ?: limit >= strlen("(null)") ? "(null)" : "";

	return payload_add_text(payload, size, slot, text, limit);
}

size_t message_format(uint8_t *payload, const char *format, va_list arguments)
{
	const size_t room = MTR_RECORD_MAX - MESSAGE_SLOT;
	const int saved_errno = errno;
	const int length = vsnprintf((char *)payload + MESSAGE_SLOT, room, format, arguments);
	const size_t kept = MIN((size_t)MAX(length, 0), room - 1);

	store_le64(payload, kept | (kept == (size_t)length ? 0 : MTR_LENGTH_CUT));
	errno = saved_errno;
	return MESSAGE_SLOT + kept;
}
