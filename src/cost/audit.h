/* SPDX-License-Identifier: BSD-2-Clause */
/* What is known of a project's hints. */
#ifndef COST_AUDIT_H
#define COST_AUDIT_H

#include "base/table.h"
#include "cost/places.h"
#include "cost/timing.h"

/* A hint in the source. One in a header is compiled in many units. */
struct site {
	struct table_entry entry;
	struct place place;
	bool has_no_opposite;
	bool is_compiled;	     /* its function is in the machine code of some unit */
	bool changes_code[VARIANTS]; /* for REMOVED and SWAPPED */
	uint64_t right, wrong;
};

/* A unit of the as-written build. */
struct audited_unit {
	char *record;
	struct words command;
	char *folder;
	struct unit unit;    /* without its text, which is read when it is needed */
	struct site **sites; /* for each hint; null for one that is left alone */
};

struct audit {
	struct table table;
	struct site **sites; /* by file and line */
	size_t site_count;
	struct audited_unit *units;
	size_t unit_count;

	bool is_counted, is_timed;
	size_t compiles, compiles_one_by_one;
	struct timing timing;
};

void audit_load(struct audit *audit, const struct workspace *workspace);
void audited_unit_read(struct audited_unit *audited);

#endif
