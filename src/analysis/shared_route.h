/* SPDX-License-Identifier: BSD-2-Clause */
/* What can be said of failures alone, with neither successes nor a topology. */
#ifndef ANALYSIS_SHARED_ROUTE_H
#define ANALYSIS_SHARED_ROUTE_H

#include "analysis/evidence.h"
#include "analysis/finding.h"

/*
 * If such failures show that some node answers only at times, reports the route that nearly all of
 * them share, if there is one, and takes them out of the evidence. Returns how many it took.
 */
uint64_t find_shared_route(struct findings *findings, struct evidence *evidence,
			   struct fabric *fabric);

#endif
