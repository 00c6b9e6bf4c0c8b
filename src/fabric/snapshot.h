/* SPDX-License-Identifier: BSD-2-Clause */
/* The identified nodes, their cables and their LIDs as bytes. docs/format.md has the layout. */
#ifndef FABRIC_SNAPSHOT_H
#define FABRIC_SNAPSHOT_H

#include "base/bytes.h"
#include "fabric/fabric.h"

void fabric_save(const struct fabric *fabric, struct buffer *out);

/* Adds to what is known. It stops at bytes that are malformed. */
void fabric_load(struct fabric *fabric, struct span bytes);

#endif
