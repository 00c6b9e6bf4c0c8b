/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Taken ring by ring, one chunk may get a thread's newest records and the next another's oldest.
 * That matters where chunks are parted, by rotation or a flight recorder. There the rings are
 * taken in slices that all end at the same time.
 */
#ifndef TRACE_SLICE_H
#define TRACE_SLICE_H

#include "trace/drain.h"

/* Sets each ring's `slice_end`, with about `size` bytes in all, or all if that is zero. False if
 * nothing is left. */
bool slice_rings(struct drain *drain, size_t size);

#endif
