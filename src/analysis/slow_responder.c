// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/slow_responder.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/copy.h"
#include "analysis/next_step.h"
#include "base/fail.h"

/* A quarter of OpenSM's time-out, and hundreds of times what a reply usually takes. */
constexpr int64_t SLOW_NS = 50 * NS_PER_MS;
constexpr int64_t STALL_NS = 500 * NS_PER_MS;

enum {
	SLOW_LEAST = 3,
	/* At least one reply in so many must be slow. */
	SHARE_LEAST = 5,
	EPISODE_END = 0,
};

/* A lost send, a long table and an application that accepts at leisure are not slowness. */
static bool is_timed(const struct transaction *transaction)
{
	return transaction->late_reply ||
	       (transaction->latency_ns != NO_LATENCY && !transaction->lost_sends &&
		transaction->reply_size <= MAD_SIZE && mad_class(transaction->reply) != CLASS_CM);
}

void note_latency(struct slowness *slowness, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	struct node *node = is_timed(transaction) ? placed_responder(placed) : nullptr;

	if (!node)
		return;

	const bool is_service = !mad_is_for_firmware(transaction_mad(transaction));
	const int64_t latency = transaction->late_reply ? transaction->timeout_ms * NS_PER_MS :
							  transaction->latency_ns;

	if (node->index >= slowness->node_room) {
		slowness->timed = must_extend(slowness->timed, slowness->node_room,
					      2 * node->index + 1, sizeof(*slowness->timed));
		slowness->node_room = 2 * node->index + 1;
	}
	slowness->timed[node->index][is_service]++;
	if (latency < SLOW_NS)
		return;

	struct ledger_row *row =
		ledger_add(&slowness->slow, node, is_service, transaction->time, 1);

	/* One stall of the observer itself delays all that is in flight: that is one episode. */
	row->part += transaction->steady >= (int64_t)row->details[EPISODE_END];
	row->details[EPISODE_END] =
		MAX(row->details[EPISODE_END], (uint64_t)(transaction->steady + latency));
	row->most = MAX(row->most, latency);
}

static uint64_t timed_of(const struct slowness *slowness, const struct ledger_row *row)
{
	return MAX(row->count, row->node->index < slowness->node_room ?
				       slowness->timed[row->node->index][row->topic] :
				       0);
}

static bool is_slow(const struct slowness *slowness, const struct ledger_row *row)
{
	return row->count >= SLOW_LEAST && row->count * SHARE_LEAST >= timed_of(slowness, row) &&
	       (row->part >= SLOW_LEAST || (row->topic && row->most >= STALL_NS));
}

static void report(struct findings *findings, const struct ledger_row *row, uint64_t timed)
{
	struct finding *finding =
		findings_add_about(findings, FINDING_SLOW_RESPONDER, (double)row->count / 4,
				   row->node, "The recording host");

	buffer_printf(&finding->summary,
		      " answers late: %" PRIu64 " of %" PRIu64
		      " replies%s took over %lld ms, and the slowest %" PRId64 " ms.",
		      row->count, timed, row->topic ? " from a program on it, such as the SA," : "",
		      SLOW_NS / NS_PER_MS, (int64_t)(row->most / NS_PER_MS));
	finding_add_count(finding, "slow", (double)row->count);
	finding_add_count(finding, "answered", (double)timed);
	finding_add_count(finding, "slowest_ns", (double)row->most);
	if (row->topic)
		buffer_add_text(&finding->next_step, "top -H -b -n 1    # on that host");
	else
		suggest_counters(finding, &(struct suspect){ .node = row->node });
}

static void report_everywhere(struct findings *findings, size_t slow, size_t nodes)
{
	struct finding *finding = findings_add(findings, FINDING_SLOW_RESPONDER, (double)slow);

	buffer_printf(
		&finding->summary,
		"Replies are late from %zu of %zu nodes, so the delay is at the requester or on a link that they all share.",
		slow, nodes);
	finding_add_count(finding, "slow_nodes", (double)slow);
	finding_add_count(finding, "nodes", (double)nodes);
	buffer_add_text(&finding->next_step, "top -H -b -n 1; perfquery    # on the requester");
}

void find_slow_responders(struct findings *findings, struct slowness *slowness,
			  const struct fabric *fabric)
{
	size_t slow = 0, nodes = 0;

	ledger_close(&slowness->slow);
	for (size_t i = 0; i < MIN(slowness->node_room, fabric->node_count); i++) {
		const size_t same = node_resolve(fabric->nodes[i])->index;

		for (size_t kind = 0; kind < 2 && same != i && same < slowness->node_room; kind++)
			slowness->timed[same][kind] += slowness->timed[i][kind];
		nodes += same == i && slowness->timed[i][0];
	}
	FOREACH_ROW(row, &slowness->slow)
		slow += !row->topic && is_slow(slowness, row);

	const bool everywhere = slow > SLOW_LEAST && 2 * slow > nodes;

	if (everywhere)
		report_everywhere(findings, slow, MAX(nodes, slow));
	FOREACH_ROW(row, &slowness->slow)
		if (is_slow(slowness, row) && (row->topic || !everywhere))
			report(findings, row, timed_of(slowness, row));
}

struct slowness slowness_copy(const struct slowness *from)
{
	const struct slowness to = { copy_ledger(&from->slow),
				     must_allocate(from->node_room, sizeof(*from->timed)),
				     from->node_room };

	if (from->node_room)
		memcpy(to.timed, from->timed, from->node_room * sizeof(*from->timed));
	return to;
}

void slowness_release(struct slowness *slowness)
{
	ledger_release(&slowness->slow);
	free(slowness->timed);
}
