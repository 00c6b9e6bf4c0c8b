/* SPDX-License-Identifier: BSD-2-Clause */
/* What a recording says of itself. It must have been read to its end. */
#ifndef OUTPUT_INFO_VIEW_H
#define OUTPUT_INFO_VIEW_H

#include "input/inputs.h"

void add_info_text(struct buffer *out, const struct input *input);
void add_info_json(struct buffer *out, const struct input *input);

/* A sentence or two on what was recorded and what that cost. Not escaped. */
void describe_recording(struct buffer *out, const struct recording *recording);

#endif
