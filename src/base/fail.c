// SPDX-License-Identifier: BSD-2-Clause
#include "base/fail.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void (*before_printing)(int fd);

void complain(const char *format, ...)
{
	char text[2048];
	va_list arguments;

	va_start(arguments);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (before_printing)
		before_printing(fileno(stderr));
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

void fail_out_of_memory(void)
{
	complain("out of memory");
	exit(EXIT_FAILURE);
}

static void *must(void *memory)
{
	if (!memory)
		fail_out_of_memory();
	return memory;
}

void *must_allocate(size_t count, size_t size)
{
	return must(calloc(MAX(count, 1), size));
}

void *must_extend(void *array, size_t old_count, size_t count, size_t size)
{
	char *longer = must(reallocarray(array, count, size));

	memset(longer + old_count * size, 0, (count - old_count) * size);
	return longer;
}

void *must_make_room(void *array, size_t count, size_t size)
{
	return powerof2(count) ? must_extend(array, count, MAX(count * 2, 1), size) : array;
}

char *must_copy(const char *text)
{
	return must(strdup(text));
}
