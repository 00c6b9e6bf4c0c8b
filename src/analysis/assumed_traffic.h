/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A log at the default level has the failures of a sweep, but none of its successes. The topology
 * says what a sweep must have asked, and that stands in for them.
 */
#ifndef ANALYSIS_ASSUMED_TRAFFIC_H
#define ANALYSIS_ASSUMED_TRAFFIC_H

#include "analysis/evidence.h"

/* Whether the fabric is known around the port that a target's requests came from. */
bool origin_is_mapped(struct fabric *fabric, uint64_t origin);

/* Adds the successes of that many sweeps from each origin whose failures are all that is known. */
void assume_traffic(struct evidence *evidence, struct fabric *fabric, uint64_t sweeps);

#endif
