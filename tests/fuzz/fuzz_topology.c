// SPDX-License-Identifier: BSD-2-Clause
/* Topologies and name maps, and what a recording saves of a fabric. */
#include "fabric/snapshot.h"
#include "fuzz.h"
#include "input/topology.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = file_of(data, size);
	struct fabric fabric = {}, again = {};
	struct buffer saved = {};
	struct node *origin = nullptr;

	node_names_load(&fabric, path);
	if (topology_load(&fabric, path, &origin) && origin)
		fabric_set_origin(&fabric, origin);
	fabric_save(&fabric, &saved);
	if (saved.size)
		fabric_load(&again, span_of(saved.data, saved.size));
	buffer_free(&saved);
	fabric_release(&again);
	fabric_release(&fabric);
	return 0;
}
