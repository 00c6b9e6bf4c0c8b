/* SPDX-License-Identifier: BSD-2-Clause */
/* Nodes as they appear in every kind of output. */
#ifndef OUTPUT_NODES_H
#define OUTPUT_NODES_H

#include "fabric/fabric.h"

void add_node_name(struct buffer *out, const struct node *node);

/* The members "guid" and "name"; null where they are not known, or the node is null. */
void json_node_identity(struct buffer *out, const struct node *node);

/* Those, and "lid". */
void json_node(struct buffer *out, const struct node *node);

#endif
