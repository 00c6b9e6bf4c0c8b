/* SPDX-License-Identifier: BSD-2-Clause */
/* Typed events: written as binary records, and formatted only when they are read. */
#ifndef MADTRACE_TRACE_H
#define MADTRACE_TRACE_H

#include <madtrace/schema.h>
#include <string.h>

/* The most that one record holds: its entry, strings and byte arrays together. */
#define MT_RECORD_MAX 16384

/* clang-format off */

#define MT_PROTO(...) (__VA_ARGS__)
#define MT_FIELDS(fields) fields
#define MT_ASSIGN(...) (__VA_ARGS__)
#define MT_PRINT(format, ...) (format, #__VA_ARGS__)

#define MT_INTEGER(type, name) (type, name, , MT_SIGNEDNESS_(type), 0, NULL, MT_NO_TAIL_)
#define MT_BIG_ENDIAN(type, name) \
	(type, name, , MT_FIELD_UNSIGNED, MT_FIELD_BIG_ENDIAN, NULL, MT_NO_TAIL_)
#define MT_CHARS(name, size) (char, name, [size], MT_FIELD_CHARS, 0, NULL, MT_NO_TAIL_)
#define MT_ARRAY(name, size) (uint8_t, name, [size], MT_FIELD_ARRAY, 0, NULL, MT_NO_TAIL_)
#define MT_GID(name) (uint8_t, name, [16], MT_FIELD_ARRAY, MT_FIELD_GID, NULL, MT_NO_TAIL_)
#define MT_STRING(name) (const char *, name, , MT_FIELD_STRING, 0, NULL, MT_STRING_TAIL_)
#define MT_BYTES(name) (struct mt_bytes, name, , MT_FIELD_BYTES, 0, NULL, MT_BYTES_TAIL_)

#define MT_EVENT_CLASS(name, proto, fields, assign, print) \
	struct name##_entry { MT_EACH_(MT_MEMBER_A_ fields) }; \
	static __attribute__((noinline, unused)) void \
	mt_write_##name(struct mt_site *mt_site_, MT_OPEN_ proto) \
	{ \
		typedef struct name##_entry mt_entry_; \
		static const struct mt_field mt_fields_[] = { MT_EACH_(MT_DESCRIBE_A_ fields) }; \
		static const struct mt_class mt_class_ = { \
			MT_OPEN_ print, mt_fields_, \
			sizeof(mt_fields_) / sizeof(mt_fields_[0]), sizeof(mt_entry_) }; \
		size_t mt_size_ = (sizeof(mt_entry_) + 7) / 8 * 8; \
		mt_entry_ *const entry = (mt_entry_ *)mt_reserve(mt_site_, &mt_class_, \
			(0 MT_EACH_(MT_COUNT_TAIL_A_ fields)) ? MT_RECORD_MAX : mt_size_); \
		if (!entry) \
			return; \
		memset(entry, 0, mt_size_); \
		MT_OPEN_ assign \
		MT_EACH_(MT_PUT_TAIL_A_ fields) \
		mt_commit(mt_size_); \
	} \
	struct name##_entry

#define MT_DEFINE_EVENT(class_name, event) \
	static __typeof__(mt_write_##class_name) *const mt_event_##event \
		__attribute__((unused)) = mt_write_##class_name

#define MT_TRACE(event, ...) \
	do { \
		static struct mt_site mt_site_ = { \
			0, #event, __FILE__, __func__, __LINE__, MT_EVENT_LEVEL }; \
		mt_event_##event(&mt_site_, __VA_ARGS__); \
	} while (0)

#ifndef MT_EVENT_LEVEL
#define MT_EVENT_LEVEL MT_LEVEL_EVENT
#endif

/* What follows serves the macros above, and is not for direct use. */

#define MT_OPEN_(...) __VA_ARGS__
#define MT_SIGNEDNESS_(type) ((type)-1 < (type)1 ? MT_FIELD_SIGNED : MT_FIELD_UNSIGNED)

/* The fields are a sequence, (a)(b)(c), which two macros that call each other walk to its end. */
#define MT_EACH_(...) MT_EACH_END_(__VA_ARGS__)
#define MT_EACH_END_(...) __VA_ARGS__##END

#define MT_MEMBER_(type, name, size, ...) type name size;
#define MT_MEMBER_A_(...) MT_MEMBER_(__VA_ARGS__) MT_MEMBER_B_
#define MT_MEMBER_B_(...) MT_MEMBER_(__VA_ARGS__) MT_MEMBER_A_
#define MT_MEMBER_A_END
#define MT_MEMBER_B_END

#define MT_DESCRIBE_(type, name, size, kind, flags, names, tail) \
	{ #name, names, offsetof(mt_entry_, name), sizeof(type size), kind, flags, 0, 0 },
#define MT_DESCRIBE_A_(...) MT_DESCRIBE_(__VA_ARGS__) MT_DESCRIBE_B_
#define MT_DESCRIBE_B_(...) MT_DESCRIBE_(__VA_ARGS__) MT_DESCRIBE_A_
#define MT_DESCRIBE_A_END
#define MT_DESCRIBE_B_END

#define MT_COUNT_TAIL_(type, name, size, kind, ...) + ((kind) >= MT_FIELD_STRING)
#define MT_COUNT_TAIL_A_(...) MT_COUNT_TAIL_(__VA_ARGS__) MT_COUNT_TAIL_B_
#define MT_COUNT_TAIL_B_(...) MT_COUNT_TAIL_(__VA_ARGS__) MT_COUNT_TAIL_A_
#define MT_COUNT_TAIL_A_END
#define MT_COUNT_TAIL_B_END

#define MT_NO_TAIL_(name)
#define MT_STRING_TAIL_(name) mt_size_ = mt_put_string(entry, mt_size_, &entry->name);
#define MT_BYTES_TAIL_(name) mt_size_ = mt_put_bytes(entry, mt_size_, &entry->name);
#define MT_PUT_TAIL_(type, name, size, kind, flags, names, tail) tail(name)
#define MT_PUT_TAIL_A_(...) MT_PUT_TAIL_(__VA_ARGS__) MT_PUT_TAIL_B_
#define MT_PUT_TAIL_B_(...) MT_PUT_TAIL_(__VA_ARGS__) MT_PUT_TAIL_A_
#define MT_PUT_TAIL_A_END
#define MT_PUT_TAIL_B_END

/* clang-format on */

struct mt_site {
	uint64_t binding;
	const char *name;
	const char *file;
	const char *function;
	uint32_t line;
	uint16_t level;
};

struct mt_class {
	const char *format;
	const char *arguments;
	const struct mt_field *fields;
	uint32_t field_count;
	uint32_t entry_size;
};

void *mt_reserve(struct mt_site *site, const struct mt_class *layout, size_t size);
void mt_commit(size_t size);
size_t mt_put_string(void *entry, size_t size, const char **field);
size_t mt_put_bytes(void *entry, size_t size, struct mt_bytes *field);

#endif
