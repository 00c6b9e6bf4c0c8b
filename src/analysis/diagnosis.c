// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/diagnosis.h"

#include <stdlib.h>

#include "analysis/assumed_traffic.h"
#include "analysis/cm_failure.h"
#include "analysis/copy.h"
#include "analysis/join_failure.h"
#include "analysis/key_mismatch.h"
#include "analysis/lossy_element.h"
#include "analysis/send_failure.h"
#include "analysis/shared_route.h"
#include "analysis/trap_storm.h"
#include "analysis/unreachable_node.h"
#include "mad/notice.h"

static void note_smp(struct diagnosis *diagnosis, const struct placed_transaction *placed,
		     const uint8_t *notice)
{
	note_sweep_mad(&diagnosis->sweeps, placed);
	diagnosis->assumes_origin |= placed->destination.is_directed && !placed->destination.origin;
	if (notice) {
		note_trap(&diagnosis->traps, placed, notice);
		note_key_trap(&diagnosis->keys, placed, notice);
	}
}

static void note_by_class(struct diagnosis *diagnosis, const struct placed_transaction *placed)
{
	const uint8_t *mad = transaction_mad(placed->transaction);
	const uint8_t *notice = mad_notice(mad, transaction_mad_size(placed->transaction));

	if (notice)
		note_link_event(&diagnosis->sa_load, placed, notice);
	if (mad_is_smp(mad))
		note_smp(diagnosis, placed, notice);
	else if (mad_class(mad) == CLASS_CM)
		note_connection(&diagnosis->connections, placed);
	else if (mad_class(mad) == CLASS_SA)
		note_query(&diagnosis->sa_load, placed);
}

/* What only the responder's end can show, and what does no harm if both ends show it. */
static void note_either_view(struct diagnosis *diagnosis, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;

	if (transaction->outcome == OUTCOME_SEND_FAILED &&
	    (transaction->incoming || !transaction->is_echo))
		note_send_failure(&diagnosis->unsent, placed);
	if (transaction_family(transaction) != CLASS_SA)
		return;
	note_keyed_query(&diagnosis->keys, placed);
	if (mad_attribute(transaction_mad(transaction)) == SA_MEMBER_RECORD &&
	    (!transaction->is_echo || transaction->lacks & LACKS_TID))
		note_join(&diagnosis->joins, placed);
}

void diagnosis_weigh(struct diagnosis *diagnosis, const struct placed_transaction *placed)
{
	if (!placed->transaction->is_echo) {
		evidence_add(&diagnosis->evidence, placed);
		note_latency(&diagnosis->slowness, placed);
		note_by_class(diagnosis, placed);
	}
	note_either_view(diagnosis, placed);
}

void diagnosis_count(struct diagnosis *diagnosis, const struct placed_transaction *placed)
{
	if (placed->transaction->is_echo ||
	    !filter_takes(diagnosis->filter, placed->transaction, placed->peer))
		return;
	statistics_add(&diagnosis->statistics, placed);
	activity_add(&diagnosis->activity, placed->transaction);
}

void diagnosis_take_event(struct diagnosis *diagnosis, const struct observation *seen)
{
	if (seen->kind == OBSERVED_OPEN_FAILED || seen->kind == OBSERVED_REGISTRATION_FAILED)
		note_setup_failure(&diagnosis->setup_failures, seen);
	else if (seen->kind == OBSERVED_SWEEP_ENDED || seen->kind == OBSERVED_SWEEP_FAILED)
		note_sweep_end(&diagnosis->sweeps, seen);
	else if (seen->kind == OBSERVED_SA_OVERLOADED)
		note_sa_overload(&diagnosis->sa_load, seen);
	else if (seen->kind == OBSERVED_WRONG_SM_KEY)
		note_wrong_sm_key(&diagnosis->keys, seen);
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
		free(culprits.list);
		loss_graph_release(&graph);
		loss_graph_build(&graph, diagnosis->fabric, &diagnosis->evidence, true);
		loss_model_fit(&graph, &culprits);
	}
	const size_t named = MIN(culprits.count, CULPRITS_NAMED_MAX);

	diagnosis->unnamed_faults = culprits.count - named;
	for (size_t i = 0; i < named; i++) {
		struct element *culprit = culprits.list[i];

		if (element_is_widespread(culprit))
			find_widespread_loss(&diagnosis->findings, &graph, culprit);
		else if (!find_dead_element(&diagnosis->findings, &graph, culprit))
			find_lossy_element(&diagnosis->findings, &graph, culprit);
	}
	find_silent_nodes(&diagnosis->findings, &graph, &culprits);
	free(culprits.list);
	loss_graph_release(&graph);
}

static void find_all(struct diagnosis *diagnosis)
{
	struct findings *findings = &diagnosis->findings;
	struct evidence *evidence = &diagnosis->evidence;
	struct fabric *fabric = diagnosis->fabric;

	evidence_finish(evidence, fabric);
	find_key_mismatches(findings, &diagnosis->keys, evidence, fabric);
	diagnosis->unmapped_losses = find_shared_route(findings, evidence, fabric);
	assume_traffic(evidence, fabric, diagnosis->sweeps.count);
	find_losses(diagnosis);
	find_send_failures(findings, &diagnosis->unsent);
	find_registration_failures(findings, &diagnosis->setup_failures, fabric);
	find_cm_failures(findings, &diagnosis->connections);
	find_join_failures(findings, &diagnosis->joins);
	find_trap_storms(findings, &diagnosis->traps);
	find_slow_responders(findings, &diagnosis->slowness, fabric);
	find_sa_flood(findings, &diagnosis->sa_load, fabric);
	find_sweep_loop(findings, &diagnosis->sweeps);
	findings_sort(findings);
	diagnosis->unweighed = diagnosis->connections.overflow.count +
			       diagnosis->joins.overflow.count + diagnosis->traps.overflow.count +
			       diagnosis->keys.overflow.count;
}

void diagnosis_start(struct diagnosis *diagnosis, struct fabric *fabric,
		     const struct filter *filter)
{
	*diagnosis = (struct diagnosis){ .filter = filter, .fabric = fabric };
}

void diagnosis_copy_evidence(struct diagnosis *to, const struct diagnosis *from)
{
	to->evidence = evidence_copy(&from->evidence);
	to->setup_failures = copy_table(&from->setup_failures, sizeof(struct setup_failure));
	to->unsent = copy_ledger(&from->unsent);
	to->connections = copy_ledger(&from->connections);
	to->joins = copy_ledger(&from->joins);
	to->traps = copy_ledger(&from->traps);
	to->keys = copy_ledger(&from->keys);
	to->slowness = slowness_copy(&from->slowness);
	to->sweeps = from->sweeps;
	to->sweeps.failing = copy_ledger(&from->sweeps.failing);
	to->sa_load = sa_load_copy(&from->sa_load);
	to->assumes_origin = from->assumes_origin;
}

void diagnosis_finish(struct diagnosis *diagnosis)
{
	statistics_finish(&diagnosis->statistics);
	find_all(diagnosis);
}

static void take(void *context, const struct placed_transaction *placed)
{
	struct diagnosis *diagnosis = context;
	const uint64_t sweeps = diagnosis->sweeps.count;

	if (!filter_takes_time(diagnosis->filter, placed->transaction->time))
		return;
	diagnosis_weigh(diagnosis, placed);
	diagnosis_count(diagnosis, placed);
	if (diagnosis->sweeps.count != sweeps)
		activity_mark_sweep(&diagnosis->activity, placed->transaction->time);
}

static void take_event(void *context, const struct observation *seen)
{
	struct diagnosis *diagnosis = context;
	const uint64_t sweeps = diagnosis->sweeps.count;

	if (filter_takes_time(diagnosis->filter, seen->time))
		diagnosis_take_event(diagnosis, seen);
	if (diagnosis->sweeps.count != sweeps)
		activity_mark_sweep(&diagnosis->activity, seen->time);
}

void diagnose(struct diagnosis *diagnosis, struct inputs *inputs, struct fabric *fabric,
	      const struct filter *filter)
{
	struct pipeline pipeline = {
		.fabric = fabric,
		.until = filter->until,
		.take = take,
		.take_echo = take,
		.take_event = take_event,
		.context = diagnosis,
	};

	diagnosis_start(diagnosis, fabric, filter);
	pipeline_run(&pipeline, inputs);
	if (!filter_selects(filter))
		diagnosis->statistics.mads += pipeline.transport_mads;
	diagnosis_finish(diagnosis);
}

void diagnosis_release(struct diagnosis *diagnosis)
{
	struct ledger *const ledgers[] = { &diagnosis->unsent, &diagnosis->connections,
					   &diagnosis->joins,  &diagnosis->traps,
					   &diagnosis->keys,   &diagnosis->sweeps.failing };

	FOREACH(ledger, ledgers)
		ledger_release(*ledger);
	slowness_release(&diagnosis->slowness);
	sa_load_release(&diagnosis->sa_load);
	statistics_release(&diagnosis->statistics);
	evidence_release(&diagnosis->evidence);
	table_clear(&diagnosis->setup_failures);
	findings_release(&diagnosis->findings);
}
