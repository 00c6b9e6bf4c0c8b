/* SPDX-License-Identifier: BSD-2-Clause */
/* What is wrong with a policy or a partition file, and where. */
#ifndef QOS_PROBLEMS_H
#define QOS_PROBLEMS_H

#include "qos/list.h"

enum {
	QOS_FILE_SIZE_MAX = 16 * MIB,
	/* Of each severity. Later ones are only counted. */
	PROBLEMS_MAX = 1000,
};

enum severity {
	SEVERITY_FATAL, /* OpenSM discards the file */
	SEVERITY_ERROR,
	SEVERITY_UNSURE, /* a warning that answers rest on an assumption */
	SEVERITY_WARNING,
	SEVERITY_COUNT,
};

/* From one; the column counts bytes. A line of zero stands for the whole file. */
struct place {
	uint32_t line, column;
};

struct problem {
	enum severity severity;
	struct place place;
	const char *kind;
	char *message; /* with the file's own text in it: escape it */
	size_t order;
};

struct problems {
	LIST(struct problem) list;
	size_t counts[SEVERITY_COUNT];
};

void problem_add(struct problems *problems, enum severity severity, struct place place,
		 const char *kind, const char *format, ...) PRINTF_LIKE(5, 6);
void problems_add_all(struct problems *problems, const struct problems *more);
/* Errors first, then by place. */
void problems_sort(struct problems *problems);
void problems_release(struct problems *problems);

static inline size_t problems_errors(const struct problems *problems)
{
	return problems->counts[SEVERITY_FATAL] + problems->counts[SEVERITY_ERROR];
}

static inline size_t problems_warnings(const struct problems *problems)
{
	return problems->counts[SEVERITY_UNSURE] + problems->counts[SEVERITY_WARNING];
}

/* If the text begins with what an editor or a word processor left there, what that is; or null. */
const char *saving_fault(const char *text);

#endif
