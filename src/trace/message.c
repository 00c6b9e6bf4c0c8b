// SPDX-License-Identifier: BSD-2-Clause
#include "trace/message.h"

#include <stdio.h>

#include "store/conversion.h"

static bool plan_add(struct message_plan *plan, enum argument_kind kind, int32_t limit)
{
	if (plan->count == MESSAGE_ARGUMENTS_MAX)
		return false;
	plan->limits[plan->count] = (uint16_t)MAX(limit, 0);
	plan->kinds[plan->count++] = (uint8_t)kind;
	plan->has_tail |= kind >= ARGUMENT_STRING;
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
		return conversion->precision == CONVERSION_STAR ? ARGUMENT_STRING_STAR :
								  ARGUMENT_STRING_FIXED;
	default:
		return conversion->size > sizeof(int) ? ARGUMENT_LONG : ARGUMENT_INT;
	}
}

static bool plan_conversion(struct message_plan *plan, const struct conversion *conversion)
{
	if (conversion->kind == CONVERSION_PERCENT)
		return true;
	return conversion->kind != CONVERSION_OTHER &&
	       (conversion->width != CONVERSION_STAR || plan_add(plan, ARGUMENT_INT, 0)) &&
	       (conversion->precision != CONVERSION_STAR || plan_add(plan, ARGUMENT_INT, 0)) &&
	       plan_add(plan, kind_of(conversion), conversion->precision);
}

bool message_plan(const char *format, struct message_plan *plan)
{
	*plan = (struct message_plan){ 0 };
	for (struct conversion conversion; conversion_find(format, &conversion);
	     format = conversion.end)
		if (!plan_conversion(plan, &conversion))
			return false;
	return true;
}

static uint8_t field_type(enum argument_kind kind)
{
	if (kind >= ARGUMENT_STRING)
		return MT_FIELD_STRING;
	return kind == ARGUMENT_DOUBLE ? MT_FIELD_FLOAT : MT_FIELD_UNSIGNED;
}

uint64_t message_bind(uint64_t *binding, struct mt_schema *schema, const struct message_plan *plan)
{
	static const struct message_plan text = { .count = 1, .kinds = { ARGUMENT_STRING } };
	struct mt_field fields[MESSAGE_ARGUMENTS_MAX];

	if (!plan)
		plan = &text;
	for (size_t i = 0; i < plan->count; i++)
		fields[i] = (struct mt_field){
			.offset = (uint16_t)(i * MESSAGE_SLOT),
			.size = MESSAGE_SLOT,
			.type = field_type(plan->kinds[i]),
		};
	schema->fields = fields;
	schema->field_count = plan->count;
	schema->entry_size = plan->count * MESSAGE_SLOT;

	const uint64_t bound = site_bind(binding, schema);

	schema->fields = NULL;
	return bound;
}

/* No more may be read of a string than its precision: it need not be terminated. */
static size_t string_limit(const struct message_plan *plan, size_t index, const uint8_t *payload)
{
	if (plan->kinds[index] == ARGUMENT_STRING_FIXED)
		return plan->limits[index];
	if (plan->kinds[index] == ARGUMENT_STRING_STAR)
		return MIN(((const uint64_t *)payload)[index - 1], MTR_RECORD_MAX);
	return MTR_RECORD_MAX;
}

size_t message_take_string(const struct message_plan *plan, size_t index, const char *text,
			   uint8_t *payload, size_t size)
{
	const size_t limit = string_limit(plan, index, payload);
	uint64_t *slot = (uint64_t *)payload + index;
	char unknown[64];

	if (plan->kinds[index] == ARGUMENT_ERRNO)
		text = strerrordesc_np(errno) ?: strerror_r(errno, unknown, sizeof(unknown));
	else if (!text)
		text = limit >= strlen("(null)") ? "(null)" : "";
	*slot = 0;
	return payload_add(payload, size, slot, text, strnlen(text, limit));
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
