// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/send_failure.h"

#include <inttypes.h>

#include "mad/names.h"

enum {
	FAMILY,
	ATTRIBUTE,
	ERROR,
	COMPLETION,
};

void note_send_failure(struct ledger *ledger, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	const uint64_t count = transaction->lacks & LACKS_SUCCESSES ? transaction->mads : 1;
	struct ledger_row *row = ledger_add(ledger, placed_local(placed), transaction->incoming,
					    transaction->time, count);

	row->part += transaction->failed_at_peer;
	if (row->count > count)
		return;
	row->details[FAMILY] = transaction_family(transaction);
	row->details[ATTRIBUTE] = mad_attribute(transaction_mad(transaction));
	row->details[ERROR] = (uint64_t)transaction->error;
	row->details[COMPLETION] = transaction->life ? transaction->life->completion_error : 0;
}

static void add_example(struct buffer *out, const struct ledger_row *row)
{
	struct spare_name spare;

	buffer_printf(out, ", the first for %s (%s).",
		      mad_attribute_name((uint16_t)row->details[FAMILY],
					 (uint16_t)row->details[ATTRIBUTE], &spare),
		      row->details[COMPLETION] ?
			      completion_status_name((uint32_t)row->details[COMPLETION]) :
			      strerror((int)row->details[ERROR]));
}

static void report_replies(struct findings *findings, const struct ledger_row *row)
{
	struct finding *finding =
		findings_add_about(findings, FINDING_REPLY_NOT_SENT, (double)row->count, row->node,
				   "The recording host");
	struct buffer *out = &finding->summary;

	buffer_printf(out, " failed to send %" PRIu64 " repl%s to requests that had reached it",
		      row->count, row->count > 1 ? "ies" : "y");
	add_example(out, row);
	if (row->part)
		buffer_printf(
			out,
			" For %" PRIu64 " of them, the same TID times out in the requester's "
			"file. So the fault is on this host, not on the way or in the request.",
			row->part);
	finding_add_count(finding, "replies_not_sent", (double)row->count);
	finding_add_count(finding, "timed_out_at_requester", (double)row->part);
	buffer_add_text(&finding->next_step, "dmesg | grep -i -e mad -e mlx    # on that host");
}

static void report_requests(struct findings *findings, const struct ledger_row *row)
{
	struct finding *finding =
		findings_add_about(findings, FINDING_SEND_FAILURE, (double)row->count, row->node,
				   "The recording host");

	buffer_printf(&finding->summary, " failed to send %" PRIu64 " request%s", row->count,
		      plural(row->count));
	add_example(&finding->summary, row);
	buffer_add_text(&finding->summary, " The fault is in its own port, driver or program.");
	finding_add_count(finding, "requests_not_sent", (double)row->count);
	buffer_add_text(&finding->next_step, "ibstat    # on that host");
}

void find_send_failures(struct findings *findings, struct ledger *ledger)
{
	ledger_close(ledger);
	FOREACH_ROW(row, ledger)
		(row->topic ? report_replies : report_requests)(findings, row);
}
