/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Log messages and typed events that cost one instruction while they are off, and are formatted
 * only when they are read. See madtrace-trace(3).
 *
 * Define before including:
 *   MT_FLAG_SITES  sites test a flag, for systems that forbid a program to patch its code
 *   MT_NO_SITES    sites are compiled out; errors are still printed
 */
#ifndef MADTRACE_TRACE_H
#define MADTRACE_TRACE_H

#include <madtrace/event.h>

/* clang-format off */

/* Messages take a literal printf format and its arguments, which are evaluated only when it is on. */
#define MT_ERROR(...) MT_CTX_ERROR(NULL, __VA_ARGS__)
#define MT_INFO(...) MT_CTX_INFO(NULL, __VA_ARGS__)
#define MT_VERBOSE(...) MT_CTX_VERBOSE(NULL, __VA_ARGS__)
#define MT_DEBUG(...) MT_CTX_DEBUG(NULL, __VA_ARGS__)

/* The same, about a connection. An error is always printed, whether or not it is recorded. */
#define MT_CTX_ERROR(context, ...) MT_ERROR_(MT_SITE_ERROR, context, __VA_ARGS__)
#define MT_CTX_INFO(context, ...) MT_MESSAGE_(MT_LEVEL_INFO, 0, context, __VA_ARGS__)
#define MT_CTX_VERBOSE(context, ...) MT_MESSAGE_(MT_LEVEL_VERBOSE, 0, context, __VA_ARGS__)
#define MT_CTX_DEBUG(context, ...) MT_MESSAGE_(MT_LEVEL_DEBUG, 0, context, __VA_ARGS__)

/* At most ten messages in five seconds from one site, and then a count of those suppressed. */
#define MT_ERROR_RATELIMITED(...) MT_CTX_ERROR_RATELIMITED(NULL, __VA_ARGS__)
#define MT_INFO_RATELIMITED(...) MT_CTX_INFO_RATELIMITED(NULL, __VA_ARGS__)
#define MT_VERBOSE_RATELIMITED(...) MT_CTX_VERBOSE_RATELIMITED(NULL, __VA_ARGS__)
#define MT_DEBUG_RATELIMITED(...) MT_CTX_DEBUG_RATELIMITED(NULL, __VA_ARGS__)
#define MT_CTX_ERROR_RATELIMITED(context, ...) \
	MT_ERROR_(MT_SITE_ERROR | MT_SITE_LIMITED, context, __VA_ARGS__)
#define MT_CTX_INFO_RATELIMITED(context, ...) \
	MT_MESSAGE_(MT_LEVEL_INFO, MT_SITE_LIMITED, context, __VA_ARGS__)
#define MT_CTX_VERBOSE_RATELIMITED(context, ...) \
	MT_MESSAGE_(MT_LEVEL_VERBOSE, MT_SITE_LIMITED, context, __VA_ARGS__)
#define MT_CTX_DEBUG_RATELIMITED(context, ...) \
	MT_MESSAGE_(MT_LEVEL_DEBUG, MT_SITE_LIMITED, context, __VA_ARGS__)

/* A declaration: records "enter" here, and "exit" wherever the enclosing scope is left. */
#define MT_FUNC() MT_SCOPE_(MT_JOIN_(mt_scope_, __LINE__))

/*
 * Defines struct NAME_entry and the function that records one. The assign block sees the
 * arguments and a zeroed `entry`; it runs only when the event is on, and must not jump out.
 */
#define MT_EVENT_CLASS(name, proto, fields, assign, print) MT_CLASS_(name, proto, fields, assign, print)
#define MT_PROTO(...) (__VA_ARGS__)
#define MT_FIELDS(fields) fields
#define MT_ASSIGN(...) (__VA_ARGS__)
#define MT_PRINT(format, ...) (format, #__VA_ARGS__, __VA_ARGS__)

/* The fields, one after the other with no commas. `names` is an array of struct mt_name. */
#define MT_INTEGER(type, name) (type, name, , MT_SIGNEDNESS_(type), 0, NULL, MT_NO_TAIL_)
#define MT_BIG_ENDIAN(type, name) \
	(type, name, , MT_FIELD_UNSIGNED, MT_FIELD_BIG_ENDIAN, NULL, MT_NO_TAIL_)
#define MT_ENUM(type, name, names) (type, name, , MT_SIGNEDNESS_(type), 0, names, MT_NO_TAIL_)
#define MT_FLOAT(type, name) (type, name, , MT_FIELD_FLOAT, 0, NULL, MT_NO_TAIL_)
#define MT_CHARS(name, size) (char, name, [size], MT_FIELD_CHARS, 0, NULL, MT_NO_TAIL_)
#define MT_ARRAY(name, size) (uint8_t, name, [size], MT_FIELD_ARRAY, 0, NULL, MT_NO_TAIL_)
#define MT_GID(name) (uint8_t, name, [16], MT_FIELD_ARRAY, MT_FIELD_GID, NULL, MT_NO_TAIL_)
/* Assign a pointer, or a struct mt_bytes: what it points to is copied after the assign block. */
#define MT_STRING(name) (const char *, name, , MT_FIELD_STRING, 0, NULL, MT_STRING_TAIL_)
#define MT_BYTES(name) (struct mt_bytes, name, , MT_FIELD_BYTES, 0, NULL, MT_BYTES_TAIL_)

#define MT_DEFINE_EVENT(class_name, event) \
	static __typeof__(mt_write_##class_name) *const mt_event_##event __attribute__((unused)) = \
		mt_write_##class_name

#define MT_TRACE(event, ...) MT_EVENT_(#event, mt_event_##event, __VA_ARGS__)

/* True while any MT_TRACE of the event in this program or library is on. */
#define MT_TRACE_ENABLED(event) MT_GUARD_(#event, mt_event_##event)

/* clang-format on */

/*
 * Describes a connection once. The texts are copied, and any may be NULL; a negative port is left
 * out. Returns NULL if memory runs out, which is a valid context that shows nothing.
 */
MT_PUBLIC struct mt_context *mt_context_create(const char *name, const char *source,
					       const char *destination, const char *device,
					       int port);

/* What was logged against the context keeps it. NULL is ignored. */
MT_PUBLIC void mt_context_destroy(struct mt_context *context);

enum mt_error_target {
	MT_ERRORS_TO_STDERR = 1,
	MT_ERRORS_TO_SYSLOG = 2,
};

/* Where errors are printed: any of the above, or 0. MADTRACE_ERRORS sets the default. */
MT_PUBLIC void mt_errors_to(unsigned targets);

/*
 * Turn the sites that match on or off, for the recording that is under way. They return 0, or
 * -EINVAL for a malformed pattern, -E2BIG for too many, or the error of patching the code.
 */
MT_PUBLIC int mt_enable(const char *patterns);
MT_PUBLIC int mt_disable(const char *patterns);

/* Has a flight recorder write what it holds. Safe in a signal handler. */
MT_PUBLIC void mt_dump(void);

#endif
