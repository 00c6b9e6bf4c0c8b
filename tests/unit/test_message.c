// SPDX-License-Identifier: BSD-2-Clause
/* Deferred formatting gives what the C library gives. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <wchar.h>

#include "store/render.h"
#include "support.h"
#include "trace/message.h"

static struct recorded recorded;
static struct buffer expected; /* texts, each ended by a null */

static void log_both_ways(const char *format, ...)
{
	const struct message_plan plan = message_plan(format);
	struct mt_schema schema = { .format = format, .level = MT_LEVEL_INFO };
	struct mt_field fields[MESSAGE_ARGUMENTS_MAX];
	char text[8192];
	uint64_t binding;
	va_list arguments;

	va_start(arguments);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	buffer_add(&expected, text, strlen(text) + 1);
	message_describe(plan, &schema, fields);
	site_bind(&binding, &schema);

	va_start(arguments);

	const bool done = message_record_quickly(binding, plan, &arguments);

	va_end(arguments);
	if (done)
		return;

	uint8_t *payload = producer_reserve(binding, plan.room);

	va_start(arguments);
	producer_commit(plan.shape == MESSAGE_AS_TEXT ? message_format(payload, format, arguments) :
							message_take(plan, payload, arguments));
	va_end(arguments);
}

static int begin(void **)
{
	begin_session(&recorded);
	start_writer(&recorded);
	expected.size = 0;
	return 0;
}

static void compare(void)
{
	struct recording *recording = end_session(&recorded);

	for (const char *text = expected.data; text < expected.data + expected.size;
	     text += strlen(text) + 1)
		assert_string_equal(text_of(recording_next(recording)), text);
	assert_null(recording_next(recording));
	recording_close(recording);
}

static const char *pick(const char *const *choices, size_t count)
{
	return choices[chance() % count];
}

#define PICK(...)                                                                                  \
	pick((const char *const[]){ __VA_ARGS__ },                                                 \
	     ARRAY_SIZE(((const char *const[]){ __VA_ARGS__ })))

static const char *random_format(const char *conversion)
{
	static char format[64];

	snprintf(format, sizeof(format), "<%%%s%s%s%s%s>", PICK("", "", "", "-", "+", " ", "#"),
		 PICK("", "0"), PICK("", "", "1", "4", "16", "30"),
		 PICK("", "", "", ".", ".0", ".3", ".20"), conversion);
	return format;
}

static void random_conversions(void **)
{
	static const double reals[] = { 0, -0.0, 1.5, -1e-300, 123456789.125, INFINITY, NAN };

	for (int round = 0; round < 3000; round++) {
		const uint64_t bits = (chance() % 8 ? chance() >> chance() % 64 : 0) *
				      (chance() % 4 ? 1 : UINT64_MAX);

		log_both_ways(
			random_format(PICK("d", "i", "u", "x", "X", "o", "hd", "hu", "hhd", "hhx")),
			(int)bits);
		log_both_ways(
			random_format(PICK("ld", "lu", "llx", "lX", "zu", "zd", "jd", "td", "lo")),
			(long)bits);
		log_both_ways(random_format(PICK("f", "e", "g", "G", "a", "lf", "E")),
			      reals[chance() % ARRAY_SIZE(reals)]);
		log_both_ways(random_format("s"),
			      PICK("", "a", "some longer text", "100%s", nullptr));
		log_both_ways(random_format("p"), (void *)(uintptr_t)bits);
		log_both_ways(random_format("c"), 'a' + (int)(bits % 26));
	}
	compare();
}

static void stars_errno_and_what_is_formatted_at_once(void **)
{
	/* Text that ends at the edge of readable memory. */
	char *pages = mmap(nullptr, 2 * 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);
	const char *unterminated = memset(pages + 65536 - 3, 'a', 3);

	mprotect(pages + 65536, 65536, PROT_NONE);
	log_both_ways("%.*s|%.3s|%-*.*s|", 3, unterminated, unterminated, 6, 2, unterminated);
	log_both_ways("%s|%d", memcpy(pages + 65536 - 7, "at", 3), 1);
	log_both_ways("%*d|%*d|%.*d|%.*s|%.*f", 6, 42, -6, 42, 4, 7, -1, "whole", 2, 3.14159);
	log_both_ways("100%% of %d%%, %d and %ld", 5, INT_MIN, LONG_MIN);
	log_both_ways("nothing to convert");
	errno = ENOENT;
	log_both_ways("%m|%30m|%.2m|%d", 1);
	errno = 12345;
	log_both_ways("%m");
	log_both_ways("%.1s %.2s %s %.3s", "abc", "abc", "abc", unterminated);
	log_both_ways("%d%d%d%d %d%d%d%d %d%d%d%d %d%d%d%d %s", 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2,
		      3, 4, 5, 6, "many");
	log_both_ways("%2$s %1$d", 1, "two");
	log_both_ways("%Lf %ls %lc %'d %5000d", 1.5L, L"wide", (wint_t)'w', 1234567, 1);
	compare();
}

static void a_cut_string_says_so(void **)
{
	char *text = memset(calloc(2, MTR_RECORD_MAX), 'x', MTR_RECORD_MAX + 5);

	log_both_ways("%s end %d", text, 7);

	struct recording *recording = end_session(&recorded);
	const char *read = text_of(recording_next(recording));

	assert_in_range(strspn(read, "x"), MTR_RECORD_MAX - 64, MTR_RECORD_MAX);
	assert_string_equal(read + strspn(read, "x"), RENDER_CUT_MARK " end 7");
	recording_close(recording);
	free(text);
}

static void a_format_from_a_file_is_only_data(void **)
{
	struct mt_schema schema = { .format = "%n %s %99999999d %1$s %", .level = MT_LEVEL_INFO };
	uint64_t binding;

	producer_reserve(site_bind(&binding, &schema), 0);
	producer_commit(0);
	buffer_add(&expected, schema.format, strlen(schema.format) + 1);
	compare();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(random_conversions, begin),
		cmocka_unit_test_setup(stars_errno_and_what_is_formatted_at_once, begin),
		cmocka_unit_test_setup(a_cut_string_says_so, begin),
		cmocka_unit_test_setup(a_format_from_a_file_is_only_data, begin),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
