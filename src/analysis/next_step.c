// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/next_step.h"

void suggest_counters(struct finding *finding, const struct suspect *suspect)
{
	const struct node *node = suspect->node;
	struct buffer *out = &finding->next_step;

	/* Counters are read by LID, and the subnet manager gives none to a node that it has
	 * dropped. */
	if (!node->lid)
		buffer_add_text(out, "ibqueryerrors --report-port");
	else if (suspect->is_cable)
		buffer_printf(out, "perfquery %u %u", node->lid, suspect->port);
	else
		buffer_printf(out, node->type == NODE_SWITCH ? "perfquery -a %u" : "perfquery %u",
			      node->lid);
}

void suggest_probe(struct finding *finding, const struct target *target)
{
	struct destination before = target->destination;
	struct buffer *out = &finding->next_step;

	if (before.node && before.node->is_address) {
		buffer_printf(out, "ping -c 3 %s", before.node->name);
	} else if (before.node) {
		buffer_add_text(out, "ibnetdiscover");
	} else if (!before.is_directed) {
		buffer_printf(out,
			      target->is_service ? "smpquery nodeinfo %u; sminfo" :
						   "smpquery nodeinfo %u",
			      before.lid);
	} else if (!before.hop_count) {
		buffer_add_text(out, "ibstat");
	} else {
		before.hop_count--;
		buffer_add_text(out, "smpquery -D portinfo ");
		destination_add_route(&before, out);
		buffer_printf(out, " %u", before.ports[before.hop_count]);
	}
}
