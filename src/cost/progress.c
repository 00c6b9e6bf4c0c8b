// SPDX-License-Identifier: BSD-2-Clause
#include "cost/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fail.h"

static bool silent, line_is_open;
static int64_t last_shown;

void progress_silence(void)
{
	silent = true;
}

static void clear_line(int)
{
	if (line_is_open)
		fputs("\r\033[K", stderr);
	line_is_open = false;
}

static PRINTF_LIKE(3, 0) void show(const char *indent, bool stays, const char *format,
				   va_list arguments)
{
	char text[256];

	if (silent)
		return;
	before_printing = clear_line;
	clear_line(STDERR_FILENO);
	vsnprintf(text, sizeof(text), format, arguments);
	fprintf(stderr, "%s%s%s", indent, text, stays ? "\n" : "");
	line_is_open = !stays;
	last_shown = clock_ns(CLOCK_MONOTONIC);
}

void progress_step(const char *format, ...)
{
	va_list arguments;

	va_start(arguments);
	show("", true, format, arguments);
	va_end(arguments);
}

void progress_update(const char *format, ...)
{
	const bool terminal = isatty(STDERR_FILENO);
	va_list arguments;

	if (clock_ns(CLOCK_MONOTONIC) - last_shown < (terminal ? NS_PER_S / 4 : 10 * NS_PER_S))
		return;
	va_start(arguments);
	show("  ", !terminal, format, arguments);
	va_end(arguments);
}
