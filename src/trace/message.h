/* SPDX-License-Identifier: BSD-2-Clause */
/* Takes the arguments of a printf format as they are, to be formatted when read. */
#ifndef TRACE_MESSAGE_H
#define TRACE_MESSAGE_H

#include <errno.h>
#include <stdarg.h>

#include "trace/producer.h"

enum {
	MESSAGE_ARGUMENTS_MAX = 30,
	MESSAGE_SLOT = 8, /* each argument's place in the entry */
};

enum argument_kind {
	ARGUMENT_INT,
	ARGUMENT_LONG, /* any integer of 64 bits */
	ARGUMENT_POINTER,
	ARGUMENT_DOUBLE,
	ARGUMENT_STRING,
	ARGUMENT_STRING_FIXED, /* %.5s: the precision is in `limits` */
	ARGUMENT_STRING_STAR,  /* %.*s: it is the argument before */
	ARGUMENT_ERRNO,
};

struct message_plan {
	uint16_t limits[MESSAGE_ARGUMENTS_MAX];
	uint8_t kinds[MESSAGE_ARGUMENTS_MAX];
	uint8_t count;
	bool has_tail;
};

/* False if the format can only be formatted at once, with message_format(). */
bool message_plan(const char *format, struct message_plan *plan);

/* `schema` has all but the fields. With no plan, it is the site of formatted text. */
uint64_t message_bind(uint64_t *binding, struct mt_schema *schema, const struct message_plan *plan);

static inline size_t message_room(const struct message_plan *plan)
{
	return plan->has_tail ? MTR_RECORD_MAX : plan->count * (size_t)MESSAGE_SLOT;
}

size_t message_take_string(const struct message_plan *plan, size_t index, const char *text,
			   uint8_t *payload, size_t size);

/* Fills a payload of message_room() bytes, and returns its size. */
static inline size_t message_take(const struct message_plan *plan, uint8_t *payload,
				  va_list *arguments)
{
	size_t size = plan->count * (size_t)MESSAGE_SLOT;

	for (size_t i = 0; i < plan->count; i++) {
		const enum argument_kind kind = plan->kinds[i];
		uint8_t *slot = payload + i * MESSAGE_SLOT;

		if (kind == ARGUMENT_INT)
			*(uint64_t *)slot = va_arg(*arguments, unsigned);
		else if (kind == ARGUMENT_LONG)
			*(uint64_t *)slot = va_arg(*arguments, unsigned long long);
		else if (kind == ARGUMENT_POINTER)
			*(uint64_t *)slot = (uintptr_t)va_arg(*arguments, void *);
		else if (kind == ARGUMENT_DOUBLE)
			*(double *)slot = va_arg(*arguments, double);
		else
			size = message_take_string(
				plan, i,
				kind == ARGUMENT_ERRNO ? NULL : va_arg(*arguments, const char *),
				payload, size);
	}
	return size;
}

/* Fills a payload of MTR_RECORD_MAX bytes with one string, and returns its size. */
size_t message_format(uint8_t *payload, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

#endif
