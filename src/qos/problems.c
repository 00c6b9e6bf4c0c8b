// SPDX-License-Identifier: BSD-2-Clause
#include "qos/problems.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void problem_add(struct problems *problems, enum severity severity, struct place place,
		 const char *kind, const char *format, ...)
{
	char message[1024];
	va_list arguments;

	if (problems->counts[severity]++ >= PROBLEMS_MAX)
		return;
	va_start(arguments);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	LIST_ADD(problems->list, (struct problem){ severity, place, kind, must_copy(message),
						   problems->list.count });
}

void problems_add_all(struct problems *problems, const struct problems *more)
{
	FOREACH_ENTRY(problem, more->list)
		problem_add(problems, problem->severity, problem->place, problem->kind, "%s",
			    problem->message);
	for (size_t i = 0; i < SEVERITY_COUNT; i++)
		problems->counts[i] += MAX(more->counts[i], PROBLEMS_MAX) - PROBLEMS_MAX;
}

static int compare_problems(const void *first, const void *second)
{
	const struct problem *a = first, *b = second;

	if ((a->severity > SEVERITY_ERROR) != (b->severity > SEVERITY_ERROR))
		return COMPARE(a->severity, b->severity);
	return COMPARE(a->place.line, b->place.line) ?: COMPARE(a->order, b->order);
}

void problems_sort(struct problems *problems)
{
	if (problems->list.count)
		qsort(problems->list.items, problems->list.count, sizeof(struct problem),
		      compare_problems);
}

void problems_release(struct problems *problems)
{
	FOREACH_ENTRY(problem, problems->list)
		free(problem->message);
	free(problems->list.items);
	*problems = (struct problems){};
}

const char *saving_fault(const char *text)
{
	static const struct {
		const char *bytes, *fault;
	} faults[] = {
		{ "\r",
		  "the line ends in a carriage return (CRLF), which OpenSM does not take for white space: convert the file with dos2unix" },
		{ "\xef\xbb\xbf",
		  "a UTF-8 byte-order mark, which OpenSM does not skip: save the file without one" },
		{ "\xff\xfe",
		  "the text is in UTF-16, which OpenSM cannot read: convert it with iconv" },
		{ "\xfe\xff",
		  "the text is in UTF-16, which OpenSM cannot read: convert it with iconv" },
		{ "\xc2\xa0", "a no-break space, which OpenSM does not take for white space" },
		{ "\xe2\x80", "a typographic dash, quote or space, where OpenSM takes only ASCII" },
	};

	FOREACH(each, faults)
		if (!strncmp(text, each->bytes, strlen(each->bytes)))
			return each->fault;
	return nullptr;
}
