/* SPDX-License-Identifier: BSD-2-Clause */
/* What each word of a gcc or clang command line is for. */
#ifndef COST_COMPILE_LINE_H
#define COST_COMPILE_LINE_H

#include "cost/support.h"

enum role {
	ROLE_FLAG = 0x1,
	ROLE_DEPENDENCY = 0x2, /* asks for a dependency file */
	ROLE_LINKER = 0x4,
	ROLE_SOURCE = 0x8, /* C or C++ */
	ROLE_INPUT = 0x10, /* any other file */
};

struct argument {
	const char *text;
	enum role role;
	const char *language; /* what -x said of a file, or null */
};

enum stage {
	STAGE_LINK,
	STAGE_OBJECT,
	STAGE_ASSEMBLY,
	STAGE_OTHER, /* it makes no code, or reads standard input */
};

/* -o, -c, -S and -x are not among the arguments. */
struct compile_line {
	struct words words; /* with the response files read */
	struct argument *arguments;
	size_t count;
	enum stage stage;
	const char *output; /* or null */
};

struct compile_line compile_line_parse(char *const *argv);
void compile_line_free(struct compile_line *line);
/* Whether an argument begins with this. */
bool compile_line_has(const struct compile_line *line, const char *start);
size_t compile_line_count(const struct compile_line *line, unsigned roles);
void compile_line_add(struct words *command, const struct compile_line *line, unsigned roles);
void argument_add(struct words *command, const struct argument *argument);
bool is_source_name(const char *path);

#endif
