// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/next_step.h"

#include <inttypes.h>

void suggest_counters(struct finding *finding, const struct suspect *suspect)
{
	const struct node *node = suspect->node;
	struct buffer *out = &finding->next_step;

	if (suspect->is_cable && node->lid)
		buffer_printf(out, "perfquery %u %u", node->lid, suspect->port);
	else if (node->port_guid)
		buffer_printf(out, "ibqueryerrors --report-port -G 0x%016" PRIx64, node->port_guid);
	else if (node->lid)
		buffer_printf(out, "perfquery -a %u", node->lid);
	else
		buffer_add_text(out, "ibqueryerrors --report-port");
}

void suggest_probe(struct finding *finding, const struct target *target)
{
	struct destination before = target->destination;
	struct buffer *out = &finding->next_step;

	if (!before.is_directed) {
		buffer_printf(out, target->is_service ? "smpquery nodeinfo %u; sminfo" : "smpquery nodeinfo %u", before.lid);
	} else if (!before.hop_count) {
		buffer_add_text(out, "ibstat");
	} else {
		before.hop_count--;
		buffer_add_text(out, "smpquery -D portinfo ");
		destination_add_route(&before, out);
		buffer_printf(out, " %u", before.ports[before.hop_count]);
	}
}
