/* SPDX-License-Identifier: BSD-2-Clause */
/* Rewrites the instruction of a site while other threads may be running it. */
#ifndef TRACE_PATCH_H
#define TRACE_PATCH_H

#include <stdint.h>

bool patch_is_jump(const uint8_t *code);

/* The code must be writable. One store changes the instruction, so no thread sees half of it. */
void patch_write(uint8_t *code, const uint8_t *target, bool jump);

/* Makes the pages from `first` to `last` writable as well as executable, or not. 0 or -errno. */
int patch_allow(uint8_t *first, uint8_t *last, bool writable);

/* After it, no thread of the process runs an instruction that it fetched before. */
void patch_synchronise(void);

#endif
