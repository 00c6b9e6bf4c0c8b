// SPDX-License-Identifier: BSD-2-Clause
#include "output/escape.h"
#include "support.h"

static void expect(const char *text, enum escape_style style, const char *escaped)
{
	struct buffer out = { 0 };

	buffer_add_text(&out, text);
	escape_from(&out, 0, style);
	assert_string_equal(buffer_text(&out), escaped);
	buffer_free(&out);
}

static void for_a_terminal(void **state)
{
	(void)state;
	expect("leaf 7 \xc3\xa9\xe2\x82\xac", ESCAPE_LINE, "leaf 7 \xc3\xa9\xe2\x82\xac");
	expect("a\033[2J\r\n\x7f", ESCAPE_LINE, "a\\x1b[2J\\x0d\\x0a\\x7f");
	expect("a\tb\n\a", ESCAPE_LINES, "a\tb\n\\x07");
	/* A C1 control, raw and as UTF-8; a change of direction; an overlong escape. */
	expect("\x9b \xc2\x9b \xe2\x80\xae \xc0\x9b",
	       ESCAPE_LINE, /* NOLINT(misc-misleading-bidirectional) */
	       "\\x9b \\xc2\\x9b \\xe2\\x80\\xae \\xc0\\x9b");
}

static void for_json(void **state)
{
	(void)state;
	expect("\"a\\\"\n\033", ESCAPE_JSON, "\\\"a\\\\\\\"\\n\\u001b");
	expect("\xff \xed\xa0\x80 \xe2\x82", ESCAPE_JSON,
	       "\\ufffd \\ufffd\\ufffd\\ufffd \\ufffd\\ufffd");
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(for_a_terminal),
					    cmocka_unit_test(for_json) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
