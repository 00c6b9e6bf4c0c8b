// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/cm_failure.h"

#include <inttypes.h>

#include "analysis/loss_model.h"
#include "mad/words.h"

enum {
	SERVICE,
	REASON_TEXT,
	REASON,
	/* As a topic. */
	UNANSWERED = 0,
};

void note_connection(struct ledger *ledger, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	const uint64_t service = cm_service(transaction->request, transaction->request_size);
	const bool refused = transaction->outcome == OUTCOME_REJECTED;
	const bool unanswered = !transaction->reply_size && service &&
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
	if (refused)
		row->details[REASON_TEXT] =
			(uintptr_t)mad_refusal(transaction->reply, transaction->reply_size);
	row->details[SERVICE] = row->details[SERVICE] ?: service;
}

static void add_service(struct buffer *out, const struct ledger_row *row)
{
	if (!row->details[SERVICE])
		return;
	buffer_add_text(out, row->count > 1 ? ", the first for " : " for ");
	if (service_is_ip(row->details[SERVICE]))
		mad_add_service(out, row->details[SERVICE]);
	else
		buffer_printf(out, "service 0x%016" PRIx64, row->details[SERVICE]);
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
	struct finding *finding =
		findings_add_about(findings, "cm_failure", (double)row->count, row->node, "A peer");
	struct buffer *out = &finding->summary;
	const bool refused = row->topic != UNANSWERED;

	buffer_printf(out, " %s %" PRIu64 " connection request%s",
		      refused ? "refused" : "did not answer", row->count, plural(row->count));
	add_service(out, row);
	finding_add_count(finding, refused ? "rejected" : "unanswered", (double)row->count);
	finding_add_count(finding, "sends", (double)row->part);
	if (refused) {
		buffer_printf(out, ": %s (reason %" PRIu64 ").",
			      (const char *)row->details[REASON_TEXT], row->details[REASON]);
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
