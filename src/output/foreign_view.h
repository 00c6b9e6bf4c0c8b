/* SPDX-License-Identifier: BSD-2-Clause */
/* What a capture or a text log holds, once it has been read to its end. */
#ifndef OUTPUT_FOREIGN_VIEW_H
#define OUTPUT_FOREIGN_VIEW_H

#include "input/input.h"

/* A sentence or two. The text is not escaped. */
void describe_foreign(struct buffer *out, const struct input *input);

/* Members of an object that is open. */
void add_foreign_json(struct buffer *out, const struct input *input);

#endif
