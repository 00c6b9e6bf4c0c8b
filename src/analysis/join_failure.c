// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/join_failure.h"

#include <inttypes.h>

#include "mad/names.h"
#include "mad/words.h"

enum {
	MGID,
	COMPONENTS = 2,
	JOIN_STATE = SA_DATA + 48,
	SEND_ONLY = 4,
	/* Q_Key, TClass, P_Key, SL and FlowLabel (IBA 15.2.5.17.2). */
	NEEDED_TO_CREATE = 1 << 2 | 1 << 6 | 1 << 7 | 1 << 12 | 1 << 13,
};

void note_join(struct ledger *ledger, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	const uint8_t *mad = transaction_mad(transaction);

	if (transaction->outcome != OUTCOME_ERROR_STATUS || mad_method(mad) == METHOD_GET ||
	    mad_method(transaction->reply) != METHOD_GET_RESP ||
	    transaction_mad_size(transaction) <= JOIN_STATE)
		return;

	const uint16_t status = mad_status(transaction->reply);

	/* IPoIB asks this way whether anyone listens to a group, and takes no for an answer. */
	if (status == SA_STATUS_TOO_FEW_COMPONENTS && (mad[JOIN_STATE] & 0xf) == SEND_ONLY)
		return;

	struct ledger_row *row =
		ledger_add(ledger, placed_requester(placed), status, transaction->time, 1);

	if (row->count > 1)
		return;
	memcpy(&row->details[MGID], mad + SA_DATA, 16);
	row->details[COMPONENTS] = load_be64(mad + SA_COMPONENT_MASK);
}

static void explain(struct buffer *out, const struct ledger_row *row)
{
	const uint64_t components = row->details[COMPONENTS];

	if (row->topic == SA_STATUS_TOO_FEW_COMPONENTS && components & 1) {
		buffer_add_text(
			out,
			": the group does not exist, and the request cannot create it. It gives ");
		mad_add_components(out, SA_MEMBER_RECORD, components);
		buffer_add_text(out, ~components & NEEDED_TO_CREATE ? ", but not " : "");
		mad_add_components(out, SA_MEMBER_RECORD, ~components & NEEDED_TO_CREATE);
		buffer_add_text(
			out,
			". For IPoIB, partitions.conf must give the partition the flag ipoib.");
		return;
	}
	buffer_printf(out, ": %s.", mad_status_name(CLASS_SA, (uint16_t)row->topic));
	if (row->topic == SA_STATUS_REQUEST_INVALID)
		buffer_add_text(out, " The port's MTU, rate or partition may not be the group's.");
}

/* The refusals that have one status. */
struct refusals {
	struct table_entry entry;
	struct finding *finding;
	const struct ledger_row *worst;
	uint64_t count, ports;
};

static void add_row(struct findings *findings, struct refusals *refusals,
		    const struct ledger_row *row)
{
	if (!refusals->ports++) {
		refusals->finding = findings_add(findings, FINDING_JOIN_FAILURE, 0);
		refusals->worst = row;
	}
	refusals->count += row->count;
	if (row->node && node_can_be_named(row->node))
		finding_append_suspect(refusals->finding, (struct suspect){ .node = row->node });
}

static void report(const struct refusals *refusals)
{
	const struct ledger_row *worst = refusals->worst;
	const uint64_t refused = refusals->count;
	struct finding *finding = refusals->finding;
	struct buffer *out = &finding->summary;

	finding->severity = (double)refused;
	buffer_printf(out, "The SA refused %" PRIu64 " multicast join%s", refused, plural(refused));
	buffer_add_text(out, finding->suspect_count ? " from " : "");
	finding_list_suspects(finding, " and ");
	if (worst->details[MGID]) {
		buffer_add_text(out, refused > 1 ? ", for groups such as " : ", for group ");
		buffer_add_gid(out, (const uint8_t *)&worst->details[MGID]);
	}
	explain(out, worst);
	finding_add_count(finding, "refused", (double)refused);
	finding_add_count(finding, "ports", (double)refusals->ports);
	finding_add_count(finding, "status", (double)worst->topic);
	buffer_add_text(&finding->next_step, "saquery -g");
}

void find_join_failures(struct findings *findings, struct ledger *ledger)
{
	struct table by_status = {};

	ledger_close(ledger);
	FOREACH_ROW(row, ledger)
		add_row(findings, table_obtain(&by_status, row->topic, 0, sizeof(struct refusals)),
			row);
	TABLE_FOREACH(const struct refusals, refusals, &by_status)
		report(refusals);
	table_clear(&by_status);
}
