/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints a record as printf would have, without ever handing it a format from a file. */
#ifndef STORE_RENDER_H
#define STORE_RENDER_H

#include "base/buffer.h"
#include "store/record.h"

/* Appended to text or bytes that did not fit into a record. */
#define RENDER_CUT_MARK "[cut]"

/* Compiles the site's format on first use. */
void render_record(const struct record *record, struct buffer *out);

/* One field as "%s" shows it: text, a name, or a number. */
void render_field(const struct record *record, const struct mt_field *field, struct buffer *out);

void renderer_free(struct renderer *renderer);

#endif
