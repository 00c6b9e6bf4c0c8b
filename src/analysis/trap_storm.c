// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/trap_storm.h"

#include <inttypes.h>

#include "analysis/next_step.h"
#include "mad/layout.h"
#include "mad/notice.h"
#include "store/record.h"

enum {
	STORM_LEAST = 10,
	FLAPS_LEAST = 4,
	WINDOW_START = 0,
	IN_WINDOW,
};

constexpr int64_t WINDOW_NS = 60 * NS_PER_S;

struct node *trap_issuer(const struct placed_transaction *placed, const uint8_t *notice)
{
	const uint16_t lid = load_be16(notice + NOTICE_ISSUER);

	if (!lid_is_unicast(lid))
		return placed_requester(placed);
	return fabric_node_of_lid(placed->fabric, placed->destination.origin, lid);
}

void note_trap(struct ledger *ledger, const struct placed_transaction *placed,
	       const uint8_t *notice)
{
	const struct transaction *transaction = placed->transaction;
	const uint16_t trap = notice_trap(notice);
	const uint8_t port =
		trap >= TRAP_LINK_INTEGRITY && trap <= TRAP_WATCHDOG ? notice[NOTICE_PORT] : 0;
	const uint64_t count = transaction->retries + 1ULL;
	struct node *issuer = trap_issuer(placed, notice);

	/* A subnet manager's own port announces each start and stop of it. */
	if (trap == TRAP_LOCAL_CHANGE && issuer == placed_responder(placed))
		return;

	struct ledger_row *row =
		ledger_add(ledger, issuer, (uint64_t)port << 16 | trap, transaction->time, count);

	if (row->count == count ||
	    transaction->steady - (int64_t)row->details[WINDOW_START] > WINDOW_NS) {
		row->details[WINDOW_START] = (uint64_t)transaction->steady;
		row->details[IN_WINDOW] = 0;
	}
	row->details[IN_WINDOW] += count;
	row->most = MAX(row->most, (int64_t)row->details[IN_WINDOW]);
}

/* The trap for a change of link names no port, but the sweeps that follow it show which. */
static struct suspect suspect_of(const struct ledger_row *row)
{
	struct suspect suspect = { row->node, row->topic >> 16, (uint8_t)(row->topic >> 16) };
	unsigned most = FLAPS_LEAST - 1;

	for (unsigned port = 1; row->topic == TRAP_LINK_STATE && port < row->node->port_slots;
	     port++) {
		if (row->node->ports[port].changes > most) {
			most = row->node->ports[port].changes;
			suspect = (struct suspect){ row->node, true, (uint8_t)port };
		}
	}
	return suspect;
}

/* Both ends of a cable may raise traps for it. False if the far one has been reported. */
static bool claim(struct table *reported, struct suspect suspect)
{
	if (!suspect.is_cable)
		return true;

	const struct node *peer = node_peer(suspect.node, suspect.port);

	if (peer && table_find(reported, peer->index, node_peer_port(suspect.node, suspect.port)))
		return false;
	table_obtain(reported, suspect.node->index, suspect.port, sizeof(struct table_entry));
	return true;
}

static void report(struct findings *findings, const struct ledger_row *row, struct suspect suspect)
{
	struct finding *finding =
		findings_add(findings, FINDING_TRAP_STORM, (double)row->count / 2);
	const struct suspect issuer = { .node = row->node };
	const uint16_t trap = (uint16_t)row->topic;
	struct buffer *out = &finding->summary;

	finding_add_suspect(finding, issuer);
	finding_name_suspects(finding);
	buffer_printf(out, " raised %" PRIu64 " traps for %s", row->count,
		      trap == TRAP_OF_VENDOR	      ? "its vendor's own events" :
		      name_of_value(trap_names, trap) ?:
							"an unknown event");
	buffer_printf(out, ", %" PRId64 " of them within a minute.", row->most);
	if (suspect.is_cable) {
		finding->suspects[0] = suspect;
		finding_add_suspect(finding, issuer);
		buffer_add_text(out, " They are about ");
		suspect_add_name(&suspect, out);
		buffer_add_char(out, '.');
	}
	finding_add_count(finding, "traps", (double)row->count);
	finding_add_count(finding, "trap_number", trap);
	finding_add_count(finding, "most_in_a_minute", (double)row->most);
	finding_add_count(finding, "seconds", (double)(row->last - row->first) / NS_PER_S);
	suggest_counters(finding, &suspect);
}

void find_trap_storms(struct findings *findings, struct ledger *ledger)
{
	struct table cables = {};

	ledger_close(ledger);
	FOREACH_ROW(row, ledger)
		if (row->node && row->most >= STORM_LEAST && claim(&cables, suspect_of(row)))
			report(findings, row, suspect_of(row));
	table_clear(&cables);
}
