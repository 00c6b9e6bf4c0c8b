/* SPDX-License-Identifier: BSD-2-Clause */
/* One message or event, as `log` prints it. */
#ifndef OUTPUT_LOG_VIEW_H
#define OUTPUT_LOG_VIEW_H

#include "base/buffer.h"
#include "store/record.h"

/* OpenSM's messages come out as OpenSM writes them. */
void add_log_text(struct buffer *out, const struct record *record);
void add_log_json(struct buffer *out, const struct record *record);

#endif
