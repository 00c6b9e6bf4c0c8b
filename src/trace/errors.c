// SPDX-License-Identifier: BSD-2-Clause
#include "trace/errors.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <syslog.h>
#include <unistd.h>

#include "base/io.h"
#include "store/render.h"

enum {
	TARGETS_UNSET = -1,
	/* One write of this size to a pipe is not interleaved with others. */
	ERROR_LINE_MAX = 4096,
};

static _Atomic int chosen_targets = TARGETS_UNSET;

void mt_errors_to(unsigned targets)
{
	chosen_targets = (int)(targets & (MT_ERRORS_TO_STDERR | MT_ERRORS_TO_SYSLOG));
}

static int targets_now(void)
{
	const char *names =
		chosen_targets == TARGETS_UNSET ? secure_getenv("MADTRACE_ERRORS") ?: "" : nullptr;

	if (!names)
		return chosen_targets;
	if (!strcmp(names, "none"))
		return 0;
	/* A name that is not known must not silence errors. */
	if (!strstr(names, "syslog"))
		return MT_ERRORS_TO_STDERR;
	return MT_ERRORS_TO_SYSLOG | (strstr(names, "stderr") ? MT_ERRORS_TO_STDERR : 0);
}

static char *put_name(char *to, const char *name)
{
	return stpcpy(mempcpy(to, name, strnlen(name, 200)), ": ");
}

/* A peer may have chosen the context's texts, and must not reach the terminal through them. */
static char *put_context(char *to, const struct mt_context *context)
{
	struct mt_connection connection;

	if (!context || !connection_decode(span_of(context->bytes, context->size), &connection))
		return to;

	char *end = connection_put_text(&connection, to);

	for (; to < end; to++)
		if ((uint8_t)*to < ' ' || *to == 0x7f)
			*to = '?';
	return end;
}

static PRINTF_LIKE(3, 0) char *put_message(char *to, size_t room, const char *format,
					   va_list arguments)
{
	const int length = vsnprintf(to, room, format, arguments);

	if (length >= (int)room)
		return stpcpy(to + room - sizeof(RENDER_CUT_MARK), RENDER_CUT_MARK);
	to += MAX(length, 0);
	return length > 0 && to[-1] == '\n' ? to - 1 : to;
}

void error_print(const struct mt_site *site, const struct mt_context *context, const char *format,
		 va_list arguments)
{
	const int saved_errno = errno;
	const int targets = targets_now();
	char line[ERROR_LINE_MAX];

	if (!targets)
		return;

	char *message = put_name(line, program_invocation_short_name);
	char *end = put_context(put_name(message, site->function), context);

	end = put_message(end, (size_t)(line + sizeof(line) - end), format, arguments);
	if (targets & MT_ERRORS_TO_SYSLOG)
		syslog(LOG_ERR, "%.*s", (int)(end - message), message);
	*end++ = '\n';
	if (targets & MT_ERRORS_TO_STDERR)
		write_all(STDERR_FILENO, line, (size_t)(end - line));
	errno = saved_errno;
}
