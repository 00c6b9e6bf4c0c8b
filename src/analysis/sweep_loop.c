// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/sweep_loop.h"

#include <inttypes.h>

enum {
	LOOP_LEAST = 5,
	SUSPECTS_MAX = 8,
	LAST_SWEEP = 0,
};

/* The longest pause that is not yet a rest. OpenSM's own is ten seconds. */
constexpr int64_t REST_NS = 2 * NS_PER_S;

static void next_sweep(struct sweep_run *run, int64_t time, bool at_once)
{
	if (!run->length || !run->had_trouble || !(at_once || run->has_failed)) {
		run->length = 0;
		run->start = time;
	}
	if (++run->length > run->longest) {
		run->longest = run->length;
		run->longest_ns = time - run->start;
	}
	run->had_trouble = run->has_failed = false;
	run->last = time;
}

/* A heavy sweep begins with the subnet manager asking its own port who it is. */
static bool begins_sweep(const struct placed_transaction *placed, const uint8_t *mad)
{
	const bool from_wire = placed->transaction->local.vantage == VANTAGE_WIRE;

	return mad_attribute(mad) == SMP_NODE_INFO && placed->destination.is_directed &&
	       placed->destination.hop_count == from_wire && !placed->transaction->incoming &&
	       !(placed->transaction->lacks & LACKS_SUCCESSES);
}

static void note_failure(struct sweeps *sweeps, const struct placed_transaction *placed)
{
	struct ledger_row *row =
		ledger_add(&sweeps->failing, placed->peer, 0, placed->transaction->time, 1);

	row->part += row->count == 1 || row->details[LAST_SWEEP] != sweeps->count;
	row->details[LAST_SWEEP] = sweeps->count;
	sweeps->of_mads.had_trouble = true;
	sweeps->of_mads.has_failed |= placed->transaction->lost_sends &&
				      mad_method(placed->transaction->request) == METHOD_SET;
}

void note_sweep_mad(struct sweeps *sweeps, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	const uint8_t *mad = transaction_mad(transaction);
	struct sweep_run *run = &sweeps->of_mads;

	if (begins_sweep(placed, mad)) {
		run->had_trouble &= transaction->local.handle == sweeps->handle;
		next_sweep(run, transaction->steady, transaction->steady - run->last < REST_NS);
		sweeps->handle = transaction->local.handle;
		sweeps->count++;
	}
	if (mad_method(mad) == METHOD_TRAP)
		run->had_trouble = sweeps->of_log.had_trouble = true;
	else if (!transaction->incoming && transaction->outcome != OUTCOME_ANSWERED &&
		 (transaction->lost_sends || mad_method(mad) != METHOD_GET))
		note_failure(sweeps, placed);
	if (transaction->local.handle == sweeps->handle && !transaction->incoming)
		run->last = MAX(run->last, transaction->steady + MAX(transaction->latency_ns, 0));
}

/* A log has only the ends. */
void note_sweep_end(struct sweeps *sweeps, const struct observation *seen)
{
	struct sweep_run *run = &sweeps->of_log;
	const bool failed = seen->kind == OBSERVED_SWEEP_FAILED;

	run->had_trouble |= failed;
	next_sweep(run, seen->steady, failed || seen->steady - run->last < REST_NS);
	sweeps->count += !sweeps->of_mads.length;
}

static const char *likely_cause(const struct findings *findings)
{
	static const enum finding_kind causes[] = { FINDING_KEY_MISMATCH, FINDING_LOSSY_ELEMENT,
						    FINDING_TRAP_STORM, FINDING_UNREACHABLE_NODE,
						    FINDING_SEND_FAILURE };

	FOREACH(cause, causes)
		for (size_t i = 0; i < findings->count; i++)
			if (findings->list[i]->kind == *cause)
				return finding_kind_name(*cause);
	return nullptr;
}

void find_sweep_loop(struct findings *findings, struct sweeps *sweeps)
{
	const struct sweep_run *run = sweeps->of_mads.longest > sweeps->of_log.longest ?
					      &sweeps->of_mads :
					      &sweeps->of_log;
	const char *cause = likely_cause(findings);

	if (run->longest < LOOP_LEAST)
		return;

	/* Its cause comes first. */
	struct finding *finding =
		findings_add(findings, FINDING_SWEEP_LOOP, cause ? 0 : (double)run->longest);
	struct buffer *out = &finding->summary;

	buffer_printf(out,
		      "The subnet manager sweeps without rest: %" PRIu64
		      " times in a row in %.1f s, each after failures or traps.",
		      run->longest, (double)run->longest_ns / NS_PER_S);
	ledger_close(&sweeps->failing);
	FOREACH_ROW(row, &sweeps->failing)
		if (!cause && row->node && 2 * row->part >= run->longest &&
		    finding->suspect_count < SUSPECTS_MAX)
			finding_add_suspect(finding, (struct suspect){ .node = row->node });
	if (cause)
		buffer_printf(out, " The finding %s is the likely cause.", cause);
	if (finding->suspect_count) {
		buffer_add_text(out, " Most of them had failed requests to ");
		finding_list_suspects(finding, " and ");
		buffer_add_char(out, '.');
	}
	finding_add_count(finding, "sweeps", (double)run->longest);
	finding_add_count(finding, "seconds", (double)run->longest_ns / NS_PER_S);
	buffer_add_text(&finding->next_step,
			"madtrace show --class smp --outcome timed_out,error_status FILE");
}
