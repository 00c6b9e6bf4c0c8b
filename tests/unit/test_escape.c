// SPDX-License-Identifier: BSD-2-Clause
#include "output/escape.h"
#include "support.h"

static void expect(const char *text, enum escape_style style, const char *escaped)
{
	struct buffer out = {};

	buffer_add_text(&out, text);
	escape_from(&out, 0, style);
	assert_string_equal(buffer_text(&out), escaped);
	buffer_free(&out);
}

static void for_a_terminal(void **)
{
	expect("leaf 7 \xc3\xa9\xe2\x82\xac", ESCAPE_LINE, "leaf 7 \xc3\xa9\xe2\x82\xac");
	expect("a\033[2J\r\n\x7f", ESCAPE_LINE, "a\\x1b[2J\\x0d\\x0a\\x7f");
	expect("a\tb\n\a", ESCAPE_LINES, "a\tb\n\\x07");
	/* A C1 control, raw and as UTF-8; a change of direction; an overlong escape. */
	expect("\x9b \xc2\x9b \xe2\x80\xae \xc0\x9b",
	       ESCAPE_LINE, /* NOLINT(misc-misleading-bidirectional) */
	       "\\x9b \\xc2\\x9b \\xe2\\x80\\xae \\xc0\\x9b");
}

static void for_json(void **)
{
	expect("\"a\\\"\n\033", ESCAPE_JSON, "\\\"a\\\\\\\"\\n\\u001b");
	expect("\xff \xed\xa0\x80 \xe2\x82", ESCAPE_JSON,
	       "\\ufffd \\ufffd\\ufffd\\ufffd \\ufffd\\ufffd");
}

static void every_byte_is_found_anywhere_in_a_long_text(void **)
{
	struct buffer alone = {}, whole = {};
	static const char filler[] = "0123456789012345678901234567890123456789";

	for (unsigned i = 0; i < 255 * sizeof(filler) * 2; i++) {
		const enum escape_style style = i % 2 ? ESCAPE_JSON : ESCAPE_LINE;
		const int byte = (int)(i / 2 % 255) + 1, before = (int)(i / 2 / 255);

		alone.size = whole.size = 0;
		buffer_printf(&alone, "%.*s%c", before, filler, byte);
		escape_from(&alone, (size_t)before, style);
		buffer_add_text(&alone, filler);
		buffer_printf(&whole, "%.*s%c%s", before, filler, byte, filler);
		expect(buffer_text(&whole), style, buffer_text(&alone));
	}
	buffer_free(&alone);
	buffer_free(&whole);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(for_a_terminal), cmocka_unit_test(for_json),
		cmocka_unit_test(every_byte_is_found_anywhere_in_a_long_text)
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
