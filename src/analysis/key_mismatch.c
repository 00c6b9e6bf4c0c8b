// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/key_mismatch.h"

#include <inttypes.h>

#include "analysis/trap_storm.h"
#include "mad/notice.h"

/* Topics, beside the traps' numbers. */
enum {
	SM_KEY = 1,
	SA_KEY_GIVEN,
	/* One query may just have been in flight when the input ended. */
	IGNORED_LEAST = 2,
};

void note_key_trap(struct ledger *ledger, const struct placed_transaction *placed,
		   const uint8_t *notice)
{
	const uint16_t trap = notice_trap(notice);

	if (trap >= TRAP_BAD_M_KEY && trap <= TRAP_BAD_SWITCH_P_KEY)
		ledger_add(ledger, trap_issuer(placed, notice),
			   trap == TRAP_BAD_SWITCH_P_KEY ? TRAP_BAD_P_KEY : trap,
			   placed->transaction->time, 1);
}

/* The SA ignores a query with a wrong key. Only its own end can tell that from a loss. */
void note_keyed_query(struct ledger *ledger, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;

	if (transaction->incoming && transaction->request_size >= SA_DATA &&
	    load_be64(transaction->request + SA_KEY))
		ledger_add(ledger, placed->peer, SA_KEY_GIVEN, transaction->time, 1)->part +=
			transaction->reply_size > 0;
}

void note_wrong_sm_key(struct ledger *ledger, const struct observation *seen)
{
	ledger_add(ledger, nullptr, SM_KEY, seen->time, 1);
}

/* A row's `part` becomes what its node's firmware did not answer. */
static void excuse_losses(struct ledger *ledger, struct evidence *evidence, struct fabric *fabric)
{
	TABLE_FOREACH(struct target, target, &evidence->targets) {
		if (!target->lost || target->is_service)
			continue;

		struct ledger_row *row = ledger_find(
			ledger, destination_node(fabric, &target->destination), TRAP_BAD_M_KEY);

		if (row)
			row->part += target_excuse(target);
	}
}

static void report_trap(struct findings *findings, const struct ledger_row *row)
{
	const uint64_t lost = row->part;
	struct finding *finding = findings_add_about(
		findings, FINDING_KEY_MISMATCH, (double)(row->count + lost), row->node, "A port");
	const char key = "MPQ"[row->topic - TRAP_BAD_M_KEY];

	buffer_printf(&finding->summary,
		      " drops packets for their %c_Key: it raised %" PRIu64 " Bad %c_Key trap%s",
		      key, row->count, key, plural(row->count));
	if (lost)
		buffer_printf(&finding->summary, ", and %" PRIu64 " request%s to it got no reply",
			      lost, plural(lost));
	buffer_add_text(&finding->summary,
			key == 'M' ? ". Its key is not the one that the sender has for it." : ".");
	finding_add_count(finding, "traps", (double)row->count);
	finding_add_count(finding, "lost", (double)lost);
	if (key == 'M' || !row->node || !row->node->lid)
		buffer_add_text(&finding->next_step, "ls -l /var/cache/opensm/guid2mkey");
	else
		buffer_printf(&finding->next_step, "smpquery pkeys %u", row->node->lid);
}

static void report_sm_key(struct findings *findings, const struct ledger_row *row)
{
	struct finding *finding =
		findings_add_about(findings, FINDING_KEY_MISMATCH, (double)row->count, row->node,
				   "Another subnet manager, or a client of the SA,");

	buffer_printf(&finding->summary,
		      " seems to have a wrong SM_Key: %" PRIu64
		      " packet%s that carried it went unheeded.",
		      row->count, plural(row->count));
	finding_add_count(finding, "ignored", (double)row->count);
	buffer_add_text(&finding->next_step, "saquery SMIR");
}

void find_key_mismatches(struct findings *findings, struct ledger *ledger,
			 struct evidence *evidence, struct fabric *fabric)
{
	ledger_close(ledger);
	if (ledger->count)
		excuse_losses(ledger, evidence, fabric);
	FOREACH_ROW(row, ledger) {
		if (row->topic >= TRAP_BAD_M_KEY)
			report_trap(findings, row);
		else if (row->topic == SM_KEY || (!row->part && row->count >= IGNORED_LEAST))
			report_sm_key(findings, row);
	}
}
