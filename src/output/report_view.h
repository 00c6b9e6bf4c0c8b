/* SPDX-License-Identifier: BSD-2-Clause */
/* A diagnosis, as `report` prints it. */
#ifndef OUTPUT_REPORT_VIEW_H
#define OUTPUT_REPORT_VIEW_H

#include "analysis/diagnosis.h"

/* It fits a screen, unless `all` asks for every row. */
void add_report_text(struct buffer *out, const struct diagnosis *diagnosis,
		     const struct inputs *inputs, bool all);
void add_report_json(struct buffer *out, const struct diagnosis *diagnosis,
		     const struct inputs *inputs);

/* One of the things that the input cannot show, or nothing. False if there are no more. */
bool add_caveat(struct buffer *text, const struct diagnosis *diagnosis, const struct inputs *inputs,
		size_t index);

#endif
