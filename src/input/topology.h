/* SPDX-License-Identifier: BSD-2-Clause */
/* Files that describe the fabric. Each function is false after a complaint. */
#ifndef INPUT_TOPOLOGY_H
#define INPUT_TOPOLOGY_H

#include "fabric/fabric.h"

/*
 * The output of ibnetdiscover, with or without -p, or OpenSM's opensm-subnet.lst. Sets `origin` to
 * the node that the file was made from, if it says.
 */
bool topology_load(struct fabric *fabric, const char *path, struct node **origin);

/* Lines of a GUID and a name in quotes, as the diagnostic tools take. */
bool node_names_load(struct fabric *fabric, const char *path);

#endif
