/* SPDX-License-Identifier: BSD-2-Clause */
/* The machinery of event classes. Include <madtrace/trace.h>; nothing here is for direct use. */
#ifndef MADTRACE_EVENT_H
#define MADTRACE_EVENT_H

#include <madtrace/site.h>
#include <string.h>

/* clang-format off */

#define MT_CLASS_(name, proto, fields, assign, print) \
	struct name##_entry { MT_EACH_(MT_MEMBER_A_ fields) }; \
	MT_CHECK_NAMES_(name, fields, MT_OPEN_ print) \
	static __attribute__((noinline, unused)) void \
	mt_write_##name(struct mt_site *mt_site_, MT_OPEN_ proto) \
	{ \
		typedef struct name##_entry mt_entry_; \
		static const struct mt_field mt_fields_[] = { MT_EACH_(MT_DESCRIBE_A_ fields) }; \
		static const struct mt_class mt_class_ = { \
			MT_FORMAT_AND_NAMES_(MT_OPEN_ print), mt_fields_, \
			sizeof(mt_fields_) / sizeof(mt_fields_[0]), sizeof(mt_entry_) }; \
		size_t mt_size_ = (sizeof(mt_entry_) + 7) / 8 * 8; \
		mt_entry_ *const entry = (mt_entry_ *)mt_reserve(mt_site_, &mt_class_, \
			(0 MT_EACH_(MT_COUNT_TAIL_A_ fields)) ? MT_RECORD_MAX : mt_size_); \
		if (!entry) \
			return; \
		mt_clear_(entry, mt_size_); \
		MT_OPEN_ assign \
		MT_EACH_(MT_PUT_TAIL_A_ fields) \
		mt_commit(mt_size_); \
	} \
	MT_ASSERT_(sizeof(struct name##_entry) <= MT_ENTRY_MAX, "the fields of " #name " are too large")

/* MT_PRINT passes on its format, its arguments as text, and its arguments. */
#define MT_FORMAT_AND_NAMES_(...) MT_FIRST_TWO_(__VA_ARGS__)
#define MT_FIRST_TWO_(format, names, ...) format, names
#define MT_AFTER_TWO_(format, names, ...) __VA_ARGS__

/* Fails to compile if the print format is given something that is not a field. */
#define MT_CHECK_NAMES_(name, fields, ...) \
	_Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") \
	static inline __attribute__((unused)) size_t mt_check_##name(void) \
	{ \
		enum { MT_EACH_(MT_NAME_A_ fields) mt_end_ }; \
		const int mt_printed_[] = { mt_end_, MT_AFTER_TWO_(__VA_ARGS__) }; \
		return sizeof(mt_printed_); \
	} \
	_Pragma("GCC diagnostic pop")

#ifdef __cplusplus
#define MT_ASSERT_ static_assert
#else
#define MT_ASSERT_ _Static_assert
#endif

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

#define MT_NAME_(type, name, ...) name,
#define MT_NAME_A_(...) MT_NAME_(__VA_ARGS__) MT_NAME_B_
#define MT_NAME_B_(...) MT_NAME_(__VA_ARGS__) MT_NAME_A_
#define MT_NAME_A_END
#define MT_NAME_B_END

#define MT_NO_TAIL_(name)
#define MT_STRING_TAIL_(name) mt_size_ = mt_put_string(entry, mt_size_, &entry->name);
#define MT_BYTES_TAIL_(name) mt_size_ = mt_put_bytes(entry, mt_size_, &entry->name);
#define MT_PUT_TAIL_(type, name, size, kind, flags, names, tail) tail(name)
#define MT_PUT_TAIL_A_(...) MT_PUT_TAIL_(__VA_ARGS__) MT_PUT_TAIL_B_
#define MT_PUT_TAIL_B_(...) MT_PUT_TAIL_(__VA_ARGS__) MT_PUT_TAIL_A_
#define MT_PUT_TAIL_A_END
#define MT_PUT_TAIL_B_END

/* clang-format on */

/* In pieces that compilers write as plain stores: a string instruction costs more than the event.
 */
static inline __attribute__((always_inline)) void mt_clear_(void *entry, size_t size)
{
	char *at = (char *)entry;

	for (; size > 64; size -= 64, at += 64) {
		memset(at, 0, 64);
		__asm__("" : "+r"(at));
	}
	memset(at, 0, size);
}

struct mt_class {
	const char *format;
	const char *arguments;
	const struct mt_field *fields;
	uint32_t field_count;
	uint32_t entry_size;
};

MT_PUBLIC void *mt_reserve(struct mt_site *site, const struct mt_class *layout, size_t size);
MT_PUBLIC void mt_commit(size_t size);
MT_PUBLIC size_t mt_put_string(void *entry, size_t size, const char **field);
MT_PUBLIC size_t mt_put_bytes(void *entry, size_t size, struct mt_bytes *field);

#endif
