/* SPDX-License-Identifier: BSD-2-Clause */
/* Takes the arguments of a printf format as they are, to be formatted when read. */
#ifndef TRACE_MESSAGE_H
#define TRACE_MESSAGE_H

#include <errno.h>
#include <stdarg.h>

#include "trace/payload.h"
#include "trace/producer.h"

enum {
	MESSAGE_ARGUMENTS_MAX = 16,
	MESSAGE_SLOT = 8, /* each argument's place in the entry */
};

/* Those that are odd have 64 bits; the first three are all that a plain message has. */
enum argument_kind {
	ARGUMENT_LONG = 1, /* any integer or pointer of 64 bits */
	ARGUMENT_INT,
	ARGUMENT_STRING,
	ARGUMENT_DOUBLE,
	ARGUMENT_STRING_FIXED, /* %.5s: the precision is in the plan */
	ARGUMENT_STRING_STAR,  /* %.*s: it is the argument before */
	ARGUMENT_ERRNO,
};

enum message_shape {
	MESSAGE_AS_TEXT, /* it cannot be deferred: use message_format() */
	MESSAGE_DEFERRED,
	MESSAGE_PLAIN, /* and message_take_plain() can take it */
};

/* Threads may store the same plan at the same time, so it is copied by words. */
struct message_plan {
	uint64_t kinds; /* four bits for each argument, the first lowest */
	union {
		uint64_t word;
		struct {
			uint16_t room; /* to reserve */
			uint8_t shape;
			uint8_t count;
			uint16_t precisions[2];
		};
	};
};

struct message_plan message_plan(const char *format);

static inline enum argument_kind message_argument(struct message_plan plan, size_t index)
{
	return plan.kinds >> index * 4 & 15;
}

static inline struct message_plan message_plan_load(const struct message_plan *plan)
{
	return (struct message_plan){ .kinds = __atomic_load_n(&plan->kinds, __ATOMIC_RELAXED),
				      .word = __atomic_load_n(&plan->word, __ATOMIC_RELAXED) };
}

static inline void message_plan_store(struct message_plan *to, struct message_plan plan)
{
	__atomic_store_n(&to->kinds, plan.kinds, __ATOMIC_RELAXED);
	__atomic_store_n(&to->word, plan.word, __ATOMIC_RELAXED);
}

/* Gives the schema its fields, and the format "%s" if the message is not deferred. */
void message_describe(struct message_plan plan, struct mt_schema *schema,
		      struct mt_field fields[MESSAGE_ARGUMENTS_MAX]);

/* Fills a payload of the plan's room, and returns its size. */
size_t message_take(struct message_plan plan, uint8_t *payload, va_list arguments);

/*
 * The same with no call, for a plain message, or -1 if a string needs more care. Each argument has
 * a word of its own where such plans are made.
 */
[[gnu::always_inline]] static inline ptrdiff_t
message_take_plain(struct message_plan plan, uint8_t *payload, va_list *arguments)
{
	size_t size = plan.count * (size_t)MESSAGE_SLOT;
	uint64_t *slot = (uint64_t *)payload;

	for (uint64_t kinds = plan.kinds; kinds; kinds >>= 4, slot++) {
		const uint64_t word = va_arg(*arguments, uint64_t);

		if (!(kinds & 1)) {
			*slot = (uint32_t)word;
		} else if (!(kinds & 2)) {
			*slot = word;
		} else {
			const ptrdiff_t length =
				word ? copy_text_quickly(payload + size, MTR_RECORD_MAX - size,
							 (const char *)(uintptr_t)word) :
				       -1;

			if (length < 0)
				return -1;
			*slot = (uint64_t)length;
			size += (size_t)length;
		}
	}
	return (ptrdiff_t)size;
}

/* Records a plain message in the usual case. False, with nothing done, in any other. */
[[gnu::always_inline]] static inline bool
message_record_quickly(uint64_t binding, struct message_plan plan, va_list *arguments)
{
	uint8_t *payload = plan.shape == MESSAGE_PLAIN ?
				   producer_reserve_quickly(binding, plan.room) :
				   nullptr;

	if (__builtin_expect(!payload, 0))
		return false;

	const ptrdiff_t size = message_take_plain(plan, payload, arguments);

	if (size < 0)
		producer_cancel();
	else
		producer_commit_at(0, (size_t)size);
	return size >= 0;
}

/* Fills a payload of MTR_RECORD_MAX bytes with one string, and returns its size. */
size_t message_format(uint8_t *payload, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

#endif
