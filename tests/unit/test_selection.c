// SPDX-License-Identifier: BSD-2-Clause
#include "support.h"
#include "trace/selection.h"

static const struct mt_schema site = {
	.name = "mad_resend",
	.file = "src/core/agent.c",
	.function = "retry_send",
	.line = 42,
	.level = MT_LEVEL_DEBUG,
};

static void selects(void **)
{
	static const char *const on[] = {
		"",
		"*",
		"mad_*",
		"debug",
		"DEBUG",
		"agent.c",
		"agent.c:42",
		"core/*.c:40-50",
		"retry_*",
		"event:mad_resend",
		"level:error,debug",
		"file:agent.c,line:42",
		"func=retry_send",
		"-info",
		"x;mad_resend",
		"-debug mad_resend",
	};
	static const char *const off[] = {
		"mad_send",	    "info",
		"gent.c",	    "agent.c:43",
		"event:retry_send", "file:agent.c,level:info",
		"-debug",	    "* -func:retry_*",
		"line:1-41",
	};

	FOREACH(patterns, on)
		if (!selection_matches(*patterns, &site) || selection_check(*patterns))
			fail_msg("'%s' should select the site", *patterns);
	FOREACH(patterns, off)
		if (selection_matches(*patterns, &site) || selection_check(*patterns))
			fail_msg("'%s' should not select the site", *patterns);
}

static void refuses_mistakes(void **)
{
	static const char *const wrong[] = { "colour:red", "level:loud", "line:x",
					     "line:9-3",   "file:",	 "ok fnc:main" };

	FOREACH(patterns, wrong)
		assert_non_null(selection_check(*patterns));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(selects),
					    cmocka_unit_test(refuses_mistakes) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
