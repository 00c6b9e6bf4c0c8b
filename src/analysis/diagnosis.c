// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/diagnosis.h"

#include "analysis/lossy_element.h"
#include "analysis/unreachable_node.h"
#include "base/hash.h"

static void take(void *context, const struct placed_transaction *placed)
{
	struct diagnosis *diagnosis = context;

	if (filter_takes_time(diagnosis->filter, placed->transaction->time))
		evidence_add(&diagnosis->evidence, placed);
	if (filter_takes(diagnosis->filter, placed->transaction, placed->peer))
		statistics_add(&diagnosis->statistics, placed);
}

static void take_setup_failure(void *context, const struct observation *seen)
{
	struct diagnosis *diagnosis = context;
	const uint64_t what = (uint64_t)(uint32_t)seen->error << 32 | seen->kind << 16 |
			      seen->local.port << 8 | seen->mgmt_class;

	if (!filter_takes_time(diagnosis->filter, seen->time))
		return;

	struct setup_failure *failure = table_obtain(
		&diagnosis->setup_failures,
		hash_bytes(seen->local.device, sizeof(seen->local.device)), what, sizeof(*failure));

	if (!failure->count++)
		failure->first = *seen;
}

static bool has_loss_on_unknown_route(const struct loss_graph *graph)
{
	for (size_t i = 0; i < graph->failure_count; i++)
		if (!graph->failures[i].route_is_known && !graph->failures[i].target->is_service)
			return true;
	return false;
}

static void find_losses(struct diagnosis *diagnosis)
{
	struct loss_graph graph;
	struct culprits culprits;

	/* A loss on an unknown route may be any culprit's, so those count only if there is none. */
	loss_graph_build(&graph, diagnosis->fabric, &diagnosis->evidence, false);
	loss_model_fit(&graph, &culprits);
	if (!culprits.count && has_loss_on_unknown_route(&graph)) {
		loss_graph_release(&graph);
		loss_graph_build(&graph, diagnosis->fabric, &diagnosis->evidence, true);
		loss_model_fit(&graph, &culprits);
	}
	for (size_t i = 0; i < culprits.count; i++)
		if (!find_dead_element(&diagnosis->findings, &graph, culprits.list[i]))
			find_lossy_element(&diagnosis->findings, &graph, culprits.list[i]);
	find_silent_nodes(&diagnosis->findings, &graph, &culprits);
	loss_graph_release(&graph);
}

void diagnose(struct diagnosis *diagnosis, struct inputs *inputs, struct fabric *fabric,
	      const struct filter *filter)
{
	struct pipeline pipeline = {
		.fabric = fabric,
		.until = filter->until,
		.take = take,
		.take_setup_failure = take_setup_failure,
		.context = diagnosis,
	};

	*diagnosis = (struct diagnosis){ .filter = filter, .fabric = fabric };
	pipeline_run(&pipeline, inputs);
	if (!filter_selects(filter))
		diagnosis->statistics.mads += pipeline.transport_mads;
	statistics_finish(&diagnosis->statistics);
	evidence_finish(&diagnosis->evidence, fabric);
	find_losses(diagnosis);
	findings_sort(&diagnosis->findings);
}

void diagnosis_release(struct diagnosis *diagnosis)
{
	statistics_release(&diagnosis->statistics);
	evidence_release(&diagnosis->evidence);
	table_clear(&diagnosis->setup_failures);
	findings_release(&diagnosis->findings);
}
