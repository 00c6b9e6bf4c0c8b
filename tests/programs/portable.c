// SPDX-License-Identifier: BSD-2-Clause
/* Every macro of trace.h, in C that is also C++. The tests build it in many ways. */
#include <endian.h>
#include <errno.h>
#include <madtrace/trace.h>

#include "portable.h"

static const struct mt_name colours[] = { { 1, "red" }, { 2, "green" }, { 0, NULL } };
static int evaluations;

/* clang-format off */
MT_EVENT_CLASS(kinds,
	MT_PROTO(int number, const char *text),
	MT_FIELDS(
		MT_INTEGER(int8_t, small) MT_INTEGER(uint64_t, large) MT_BIG_ENDIAN(uint32_t, wire)
		MT_ENUM(uint8_t, colour, colours) MT_ENUM(int, nameless, colours)
		MT_FLOAT(double, real) MT_CHARS(tag, 3) MT_ARRAY(pair, 2) MT_GID(gid) MT_STRING(text)
		MT_STRING(absent) MT_BYTES(bytes)),
	MT_ASSIGN(
		const uint8_t local[] = { 1, 2, 0xff };

		evaluations++;
		entry->small = (int8_t)-number;
		entry->large = UINT64_MAX;
		entry->wire = htobe32(0x01020304);
		entry->colour = 2;
		entry->nameless = -9;
		entry->real = 0.5;
		memset(entry->tag, 't', 3);
		entry->pair[1] = 0xab;
		entry->gid[15] = 1;
		entry->text = text;
		entry->bytes.data = local;
		entry->bytes.size = sizeof(local);),
	MT_PRINT("%d %u %#x %s %s %.2f %s %s %s %s %s %s", small, large, wire, colour, nameless, real,
		 tag, pair, gid, text, absent, bytes));
/* clang-format on */

MT_DEFINE_EVENT(kinds, first);
MT_DEFINE_EVENT(kinds, second);

#ifdef __cplusplus
struct Guard {
	~Guard()
	{
		MT_VERBOSE("destructor");
	}
};

template<class T> void generic(T value)
{
	[&] { MT_DEBUG("template %d", (int)value); }();
}
#else
#define generic(value) MT_DEBUG("template %d", (int)(value))
#endif

/* In C++ this is shared between every file that has it, and with other libraries. */
#ifndef __cplusplus
static
#endif
	inline void inlined(int number)
{
	MT_FUNC();
	MT_INFO("inline %d", number);
#ifdef __cplusplus
	Guard guard;
#endif
	if (number > 1)
		return;
	MT_DEBUG("after the guard");
}

int PORTABLE_ENTRY(void)
{
	struct mt_context *context = mt_context_create("name", "from", "to", "mlx5_0", 2);

	inlined(1);
	inlined(2);
	generic(3);
	generic(4.0);
	MT_TRACE(first, 5, "five");
	if (MT_TRACE_ENABLED(second))
		evaluations++;
	MT_TRACE(second, (evaluations++, 6), "six");
	errno = EPIPE;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat" /* %m is not ISO C */
	MT_CTX_VERBOSE(context, "%*.*s|%m|%zu|%g", 4, 2, "abc", sizeof(char), 1.5);
#pragma GCC diagnostic pop
	MT_INFO_RATELIMITED("%d", ++evaluations);
	MT_CTX_ERROR(context, "error %d", 7);
	mt_context_destroy(context);
	return evaluations;
}
