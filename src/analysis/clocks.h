/* SPDX-License-Identifier: BSD-2-Clause */
/* Estimates how far the files' clocks are apart, from the exchanges that they share. */
#ifndef ANALYSIS_CLOCKS_H
#define ANALYSIS_CLOCKS_H

#include "input/inputs.h"

/*
 * Reads each file that can be read twice, and sets `clock_offset` and `shared_exchanges`. Of files
 * that are linked by exchanges, the first keeps its clock. False after a complaint.
 */
bool align_clocks(struct inputs *inputs);

#endif
