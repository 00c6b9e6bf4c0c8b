/* SPDX-License-Identifier: BSD-2-Clause */
/* A time as the user writes it, which may depend on when and where the recording began. */
#ifndef CLI_MOMENT_H
#define CLI_MOMENT_H

#include <stdint.h>

enum moment_kind {
	MOMENT_UNSET,
	MOMENT_ABSOLUTE,    /* nanoseconds since 1970 */
	MOMENT_LOCAL,	    /* the same, on the recording host's wall clock */
	MOMENT_TIME_OF_DAY, /* on that clock, from midnight */
	MOMENT_AFTER_START,
};

struct moment {
	enum moment_kind kind;
	int64_t ns;
};

bool moment_parse(const char *text, struct moment *moment);

/* Nanoseconds since 1970; `unset` if no time was given. */
int64_t moment_resolve(struct moment moment, int64_t start, int32_t utc_offset, int64_t unset);

#endif
