/* SPDX-License-Identifier: BSD-2-Clause */
/* The finding unreachable_node: something that has never answered, or has stopped for good. */
#ifndef ANALYSIS_UNREACHABLE_NODE_H
#define ANALYSIS_UNREACHABLE_NODE_H

#include "analysis/loss_model.h"

/* If the culprit's losses are one unbroken silence at the end, reports it and returns true. */
bool find_dead_element(struct findings *findings, struct loss_graph *graph,
		       struct element *culprit);

/* Reports the silent nodes that no culprit accounts for. */
void find_silent_nodes(struct findings *findings, struct loss_graph *graph,
		       const struct culprits *culprits);

#endif
