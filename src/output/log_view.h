/* SPDX-License-Identifier: BSD-2-Clause */
/* One message or event, as `log` prints it. */
#ifndef OUTPUT_LOG_VIEW_H
#define OUTPUT_LOG_VIEW_H

#include "base/buffer.h"
#include "input/log_entries.h"

/* OpenSM's messages come out as OpenSM writes them. */
void add_log_text(struct buffer *out, const struct record *record);
void add_log_json(struct buffer *out, const struct record *record);

/* The same, for an entry of a text log. */
void add_entry_text(struct buffer *out, const struct log_entry *entry);
void add_entry_json(struct buffer *out, const struct log_entry *entry);

#endif
