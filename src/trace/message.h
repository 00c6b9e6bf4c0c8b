/* SPDX-License-Identifier: BSD-2-Clause */
/* Takes the arguments of a printf format as they are, to be formatted when read. */
#ifndef TRACE_MESSAGE_H
#define TRACE_MESSAGE_H

#include <errno.h>
#include <stdarg.h>

#include "trace/producer.h"

enum {
	MESSAGE_ARGUMENTS_MAX = 16,
	MESSAGE_SLOT = 8, /* each argument's place in the entry */
};

enum argument_kind {
	ARGUMENT_INT = 1,
	ARGUMENT_LONG, /* any integer of 64 bits */
	ARGUMENT_STRING,
	ARGUMENT_POINTER,
	ARGUMENT_DOUBLE,
	ARGUMENT_STRING_FIXED, /* %.5s: the precision is in the plan */
	ARGUMENT_STRING_STAR,  /* %.*s: it is the argument before */
	ARGUMENT_ERRNO,
};

/* Two words, so that it lives in registers. */
struct message_plan {
	uint64_t kinds; /* four bits for each argument, the first lowest */
	/* From the lowest, 16 bits each: the room to reserve, the entry's size, two precisions. */
	uint64_t sizes;
};

/* A format that cannot be deferred gets a plan that says so: use message_format() for it. */
struct message_plan message_plan(const char *format);

#define MESSAGE_AS_TEXT ((struct message_plan){ .sizes = MTR_RECORD_MAX })

static inline size_t message_room(struct message_plan plan)
{
	return (uint16_t)plan.sizes;
}

static inline bool message_is_deferred(struct message_plan plan)
{
	return plan.kinds || !plan.sizes;
}

static inline enum argument_kind message_argument(struct message_plan plan, size_t index)
{
	return plan.kinds >> index * 4 & 15;
}

static inline struct message_plan message_plan_load(const struct message_plan *plan)
{
	return (struct message_plan){ __atomic_load_n(&plan->kinds, __ATOMIC_RELAXED), __atomic_load_n(&plan->sizes, __ATOMIC_RELAXED) };
}

static inline void message_plan_store(struct message_plan *to, struct message_plan plan)
{
	__atomic_store_n(&to->kinds, plan.kinds, __ATOMIC_RELAXED);
	__atomic_store_n(&to->sizes, plan.sizes, __ATOMIC_RELAXED);
}

/* Gives the schema its fields, and the format "%s" if the message is not deferred. */
void message_describe(struct message_plan plan, struct mt_schema *schema, struct mt_field fields[MESSAGE_ARGUMENTS_MAX]);

/* The argument at `slot`, if it is none of the commonest kinds. Returns the payload's new size. */
size_t message_take_other(struct message_plan plan, uint8_t *payload, size_t size, uint64_t *slot, va_list *arguments);

/* Fills a payload of message_room() bytes, and returns its size. */
static inline __attribute__((always_inline)) size_t message_take(struct message_plan plan, uint8_t *payload, va_list *arguments)
{
	size_t size = (uint16_t)(plan.sizes >> 16);
	uint64_t *slot = (uint64_t *)payload;

	for (uint64_t kinds = plan.kinds; kinds; kinds >>= 4, slot++) {
		if ((kinds & 15) == ARGUMENT_INT) {
			*slot = va_arg(*arguments, unsigned);
		} else if ((kinds & 15) == ARGUMENT_LONG) {
			*slot = va_arg(*arguments, unsigned long long);
		} else if ((kinds & 15) == ARGUMENT_STRING) {
			*slot = 0;
			size = payload_add_text(payload, size, slot, va_arg(*arguments, const char *) ?: "(null)", MTR_RECORD_MAX);
		} else {
			size = message_take_other(plan, payload, size, slot, arguments);
		}
	}
	return size;
}

/* Fills a payload of MTR_RECORD_MAX bytes with one string, and returns its size. */
size_t message_format(uint8_t *payload, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

#endif
