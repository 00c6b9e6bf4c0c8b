// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/cm_failure.h"

#include <inttypes.h>

#include "analysis/loss_model.h"
#include "base/fail.h"

enum {
	REASON,
	/* As a topic. */
	UNANSWERED = 0,
};

static struct failed_connection *describe(const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	struct failed_connection *failed = must_allocate(1, sizeof(*failed));

	if (placed->connection)
		failed->connection = *placed->connection;
	failed->reason = transaction_error(transaction);
	memcpy(failed->device, transaction->local.device, sizeof(failed->device));
	failed->port = transaction->local.port;
	return failed;
}

void note_connection(struct ledger *ledger, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	const bool refused = transaction->outcome == OUTCOME_REJECTED;
	const bool unanswered = !transaction->reply_size &&
				cm_asks_for_service(transaction->request) &&
				(transaction->outcome == OUTCOME_TIMED_OUT ||
				 transaction->lost_sends >= LOSSES_LEAST);

	if (!refused && !unanswered)
		return;

	const uint16_t reason =
		refused ? cm_reason(transaction->reply, transaction->reply_size) : 0;
	struct ledger_row *row = ledger_add(
		ledger, placed_responder(placed),
		refused ? (uint64_t)mad_attribute(transaction->reply) << 16 | reason : UNANSWERED,
		transaction->time, 1);

	row->part += transaction->retries + 1;
	row->details[REASON] = reason;
	row->example = row->example ?: describe(placed);
}

static void add_connection(struct buffer *out, const struct ledger_row *row)
{
	const struct failed_connection *failed = row->example;
	const struct connection *connection = &failed->connection;

	if (connection->service) {
		buffer_add_text(out, row->count > 1 ? ", the first for " : " for ");
		connection_add_service(out, connection);
	}
	if (gid_is_set(connection->destination)) {
		buffer_add_text(out, ", from ");
		connection_add_source(out, connection);
		buffer_add_text(out, " to ");
		connection_add_destination(out, connection);
	}
	if (failed->device[0])
		buffer_printf(out, " on %s/%u", failed->device, failed->port);
}

static void suggest_ping(struct buffer *out, const struct node *node)
{
	if (node && node->is_address)
		buffer_printf(out, "ping -c 3 %s", node->name);
	else if (node && node->lid)
		buffer_printf(out, "smpquery nodeinfo %u", node->lid);
	else
		buffer_add_text(out, "madtrace show --class cm -v FILE");
}

static void report(struct findings *findings, const struct ledger_row *row)
{
	struct finding *finding = findings_add_about(findings, FINDING_CM_FAILURE,
						     (double)row->count, row->node, "A peer");
	struct buffer *out = &finding->summary;
	const bool refused = row->topic != UNANSWERED;

	buffer_printf(out, " %s %" PRIu64 " connection request%s",
		      refused ? "refused" : "did not answer", row->count, plural(row->count));
	add_connection(out, row);
	finding->has_connection = true;
	finding->failed = *(const struct failed_connection *)row->example;
	finding_add_count(finding, refused ? "rejected" : "unanswered", (double)row->count);
	finding_add_count(finding, "sends", (double)row->part);
	if (refused) {
		if (row->details[REASON])
			buffer_printf(out, ": %s (reason %" PRIu64 ")", finding->failed.reason,
				      row->details[REASON]);
		buffer_add_char(out, '.');
		finding_add_count(finding, "reason", (double)row->details[REASON]);
		buffer_add_text(&finding->next_step, "rdma resource show cm_id    # on that host");
	} else {
		buffer_printf(out, ", in %" PRIu64 " send%s.", row->part, plural(row->part));
		suggest_ping(&finding->next_step, row->node);
	}
}

void find_cm_failures(struct findings *findings, struct ledger *ledger)
{
	ledger_close(ledger);
	FOREACH_ROW(row, ledger)
		report(findings, row);
}
