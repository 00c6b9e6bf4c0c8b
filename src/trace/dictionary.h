/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives each distinct schema of a session a number. Lock-free, and safe in a signal handler. */
#ifndef TRACE_DICTIONARY_H
#define TRACE_DICTIONARY_H

#include "trace/session.h"

/* Zero if the dictionary is full or the schema too large. */
uint32_t dictionary_add(struct dictionary *dictionary, const struct mt_schema *schema);

/* For the writer: a checked copy to be freed, or null. */
struct definition *dictionary_read(const struct dictionary *dictionary, uint32_t site);

#endif
