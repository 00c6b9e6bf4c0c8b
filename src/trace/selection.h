/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Which sites are on. Patterns are separated by white space or semicolons, and the last one that
 * matches decides; one that begins with '-' turns sites off. Within a pattern, terms are separated
 * by commas: terms of one kind are alternatives, and every kind that is named must match.
 */
#ifndef TRACE_SELECTION_H
#define TRACE_SELECTION_H

#include <madtrace/schema.h>

/* With no pattern, or only ones that turn off, the sites that none matches are on. */
bool selection_matches(const char *patterns, const struct mt_schema *site);

/* The same, but a site that none matches stays as it is. */
bool selection_amend(const char *patterns, const struct mt_schema *site, bool on);

/* Adds patterns to a list, inverted unless `on`, dropping those that they repeat. False if full. */
bool selection_append(char *list, size_t room, const char *patterns, bool on);

/* null, or what is wrong with the patterns. */
const char *selection_check(const char *patterns);

#endif
