/* SPDX-License-Identifier: BSD-2-Clause */
/* The names of levels. */
#ifndef STORE_LEVEL_H
#define STORE_LEVEL_H

#include <madtrace/schema.h>

/* Of the lowest level in the mask. */
const char *level_name(uint32_t levels);

/* The level of that name in any letter case, or zero. */
uint32_t level_from_name(const char *name);

#endif
