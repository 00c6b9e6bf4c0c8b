/* SPDX-License-Identifier: BSD-2-Clause */
/* Messages and allocation for the programs. The libraries never exit, so they do not use this. */
#ifndef BASE_FAIL_H
#define BASE_FAIL_H

#include <stddef.h>

#include "base/macros.h"

enum {
	EXIT_USAGE = 2
};

/* If it is set, whoever prints to a descriptor calls it first. */
extern void (*before_printing)(int fd);

/* One line on standard error, after the program's name. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);
[[noreturn]] void fail_out_of_memory(void);

/* These end the program when memory runs out. New memory is zeroed. */
[[gnu::returns_nonnull]] void *must_allocate(size_t count, size_t size);
[[gnu::returns_nonnull]] void *must_extend(void *array, size_t old_count, size_t count,
					   size_t size);
[[gnu::returns_nonnull]] char *must_copy(const char *text);

/* For one more item, in an array that only this has grown: the count alone tells when it is full.
 */
[[gnu::returns_nonnull]] void *must_make_room(void *array, size_t count, size_t size);

#endif
