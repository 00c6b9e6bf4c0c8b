// SPDX-License-Identifier: BSD-2-Clause
#include "trace/message.h"

#include <stdio.h>

#include "store/conversion.h"

#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#else
#define RUNNING_ON_VALGRIND 0
#endif

struct draft {
	struct message_plan plan;
	unsigned precisions;
	bool has_tail;
};

static bool is_text(enum argument_kind kind)
{
	return kind == ARGUMENT_STRING || kind >= ARGUMENT_STRING_FIXED;
}

static bool add_argument(struct draft *draft, enum argument_kind kind, int32_t precision)
{
	struct message_plan *plan = &draft->plan;

	if (plan->count == MESSAGE_ARGUMENTS_MAX ||
	    (kind == ARGUMENT_STRING_FIXED && draft->precisions == ARRAY_SIZE(plan->precisions)))
		return false;
	if (kind == ARGUMENT_STRING_FIXED)
		plan->precisions[draft->precisions++] = (uint16_t)precision;
	if (kind > ARGUMENT_STRING)
		plan->shape = MESSAGE_DEFERRED;
	plan->kinds |= (uint64_t)kind << 4 * plan->count++;
	draft->has_tail |= is_text(kind);
	return true;
}

static enum argument_kind kind_of(const struct conversion *conversion)
{
	switch (conversion->kind) {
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
	/* Valgrind, too, would object to the way that plain messages are taken. */
	const bool may_be_plain = sizeof(void *) == MESSAGE_SLOT &&
				  __BYTE_ORDER == __LITTLE_ENDIAN && !RUNNING_ON_VALGRIND;
	struct draft draft = { .plan.shape = may_be_plain ? MESSAGE_PLAIN : MESSAGE_DEFERRED };

	for (struct conversion conversion; conversion_find(format, &conversion);
	     format = conversion.end)
		if (!add_conversion(&draft, &conversion))
			return (struct message_plan){ .room = MTR_RECORD_MAX,
						      .shape = MESSAGE_AS_TEXT };
	draft.plan.room = draft.has_tail ? MTR_RECORD_MAX : draft.plan.count * MESSAGE_SLOT;
	return draft.plan;
}

static struct mt_field field_for(enum argument_kind kind, size_t index)
{
	struct mt_field field = { .offset = (uint16_t)(index * MESSAGE_SLOT),
				  .size = MESSAGE_SLOT };

	if (is_text(kind))
		field.type = MT_FIELD_STRING;
	else if (kind == ARGUMENT_DOUBLE)
		field.type = MT_FIELD_FLOAT;
	return field;
}

void message_describe(struct message_plan plan, struct mt_schema *schema,
		      struct mt_field fields[MESSAGE_ARGUMENTS_MAX])
{
	uint32_t count = 0;

	if (plan.shape == MESSAGE_AS_TEXT) {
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
static size_t take_string(uint8_t *payload, size_t size, uint64_t *slot, const char *text,
			  size_t limit)
{
	return payload_add_text(payload, size, slot,
				text				  ?:
					limit >= strlen("(null)") ? "(null)" :
								    "",
				MIN(limit, MTR_RECORD_MAX));
}

size_t message_take(struct message_plan plan, uint8_t *payload, va_list arguments)
{
	size_t size = plan.count * (size_t)MESSAGE_SLOT;
	uint64_t *slot = memset(payload, 0, size);
	const uint16_t *precision = plan.precisions;
	char unknown[64];

	for (uint64_t kinds = plan.kinds; kinds; kinds >>= 4, slot++) {
		const enum argument_kind kind = kinds & 15;

		if (kind == ARGUMENT_INT)
			*slot = va_arg(arguments, unsigned);
		else if (kind == ARGUMENT_LONG)
			*slot = va_arg(arguments, uint64_t);
		else if (kind == ARGUMENT_DOUBLE)
			memcpy(slot, &(double){ va_arg(arguments, double) }, sizeof(double));
		else if (kind == ARGUMENT_ERRNO)
			size = take_string(payload, size, slot,
					   strerror_r(errno, unknown, sizeof(unknown)), SIZE_MAX);
		else
			size = take_string(payload, size, slot, va_arg(arguments, const char *),
					   kind == ARGUMENT_STRING	? SIZE_MAX :
					   kind == ARGUMENT_STRING_STAR ? slot[-1] :
									  *precision++);
	}
	return size;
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
