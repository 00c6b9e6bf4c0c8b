// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/shared_route.h"

#include <inttypes.h>

#include "analysis/assumed_traffic.h"
#include "analysis/loss_model.h"

enum {
	/* Every route shares the first hop, whatever is at fault. */
	HOPS_LEAST = 2,
	SHARE_PERCENT = 90,
};

static bool is_unmapped(const struct target *target, struct fabric *fabric)
{
	return target->lacks_successes && target->destination.is_directed && !target->is_service &&
	       !origin_is_mapped(fabric, target->destination.origin);
}

/* The port by which most of the failures that come this far go on, and how many those are. */
static uint8_t busiest_port(const struct evidence *evidence, struct fabric *fabric,
			    const struct destination *way, uint64_t *lost)
{
	uint64_t by_port[UINT8_MAX + 1] = {};
	uint8_t busiest = 0;

	TABLE_FOREACH(const struct target, target, &evidence->targets) {
		const struct destination *to = &target->destination;

		if (!is_unmapped(target, fabric) || to->origin != way->origin ||
		    to->hop_count <= way->hop_count ||
		    memcmp(to->ports, way->ports, way->hop_count) != 0)
			continue;
		by_port[to->ports[way->hop_count]] += target->lost;
		if (by_port[to->ports[way->hop_count]] > by_port[busiest])
			busiest = to->ports[way->hop_count];
	}
	*lost = by_port[busiest];
	return busiest;
}

static void report(struct findings *findings, struct fabric *fabric, const struct destination *way,
		   uint64_t shared, uint64_t all)
{
	struct finding *finding = findings_add(findings, FINDING_LOSSY_ELEMENT, (double)shared);
	struct buffer *out = &finding->summary;

	finding_add_suspect(finding, (struct suspect){ .node = destination_node(fabric, way) });
	finding_add_suspect(finding,
			    (struct suspect){ fabric_follow(fabric, way->origin, way->ports,
							    way->hop_count - 1U),
					      true, way->ports[way->hop_count - 1] });
	buffer_add_text(out, "The node at the end of route ");
	destination_add_route(way, out);
	buffer_printf(
		out,
		", or its cable, seems to drop packets: %" PRIu64 " of the %" PRIu64
		" time-outs had to reach or cross it. The log cannot show whether most traffic does too; a topology can.",
		shared, all);
	finding_add_count(finding, "lost", (double)shared);
	finding_add_count(finding, "lost_elsewhere", (double)(all - shared));
	buffer_add_text(&finding->next_step, "smpquery -D nodedesc ");
	destination_add_route(way, &finding->next_step);
}

uint64_t find_shared_route(struct findings *findings, struct evidence *evidence,
			   struct fabric *fabric)
{
	uint8_t ports[SMP_HOPS_MAX + 1];
	struct destination way = { .is_directed = true, .ports = ports };
	uint64_t all = 0, probes = 0, shared = 0;

	TABLE_FOREACH(const struct target, target, &evidence->targets) {
		if (is_unmapped(target, fabric)) {
			all += target->lost;
			probes += target->lost_probes;
			way.origin = target->destination.origin;
		}
	}
	if (all == probes)
		return 0;
	for (uint64_t lost; way.hop_count < SMP_HOPS_MAX; way.hop_count++, shared = lost) {
		ports[way.hop_count] = busiest_port(evidence, fabric, &way, &lost);
		if (100 * lost < SHARE_PERCENT * all)
			break;
	}
	if (way.hop_count >= HOPS_LEAST && shared >= LOSSES_LEAST)
		report(findings, fabric, &way, shared, all);
	TABLE_FOREACH(struct target, target, &evidence->targets)
		if (is_unmapped(target, fabric))
			target_excuse(target);
	return all;
}
