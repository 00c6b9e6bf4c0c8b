/* SPDX-License-Identifier: BSD-2-Clause */
/* Every field of a MAD, decoded. */
#ifndef OUTPUT_MAD_FIELDS_H
#define OUTPUT_MAD_FIELDS_H

#include "base/buffer.h"

/* Lines of "name  value", after `indent` spaces. */
void add_mad_text(struct buffer *out, const uint8_t *mad, size_t size, size_t indent);

/* {"header": {...}, "records": [{...}, ...]}, or "data" in hex where the layout is not known. */
void add_mad_json(struct buffer *out, const char *key, const uint8_t *mad, size_t size);

#endif
