// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/sa_flood.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/copy.h"
#include "analysis/trap_storm.h"
#include "base/fail.h"
#include "base/hash.h"
#include "mad/notice.h"
#include "mad/walk.h"
#include "store/record.h"

enum {
	/* Queries in a second: to be part of a burst, and to be too many from one host. */
	BUSY = 10,
	TORRENT = 1000,
	FLOOD_LEAST = 200,
	/* A requester is blamed if it asks this many times as much as the next. */
	GAP = 4,
	BLAMED_MAX = 8,
	NAMED_MAX = 3,
	FINGERPRINTS = 1 << 18,
};

constexpr int64_t TRIGGER_WINDOW_NS = 60 * NS_PER_S;

static struct link_event trigger_at(const struct sa_load *load, int64_t time)
{
	return time - load->last_event.time < TRIGGER_WINDOW_NS ? load->last_event :
								  (struct link_event){};
}

void note_link_event(struct sa_load *load, const struct placed_transaction *placed,
		     const uint8_t *notice)
{
	const uint16_t trap = notice_trap(notice);
	const int64_t time = placed->transaction->steady;
	struct burst *burst = &load->current;

	/* The SA's reports follow the switch's own trap, which says more. */
	if (trap != TRAP_LINK_STATE &&
	    ((trap != TRAP_PORT_IN_SERVICE && trap != TRAP_PORT_OUT_OF_SERVICE) ||
	     trigger_at(load, time).trap == TRAP_LINK_STATE))
		return;
	load->last_event = (struct link_event){
		trap == TRAP_LINK_STATE ? trap_issuer(placed, notice) : nullptr, time, trap
	};
	/* Ordinary load may have begun the burst. */
	if (burst->queries && burst->queries < FLOOD_LEAST)
		burst->trigger = load->last_event;
}

void note_sa_overload(struct sa_load *load, const struct observation *seen)
{
	if (!load->dropped++)
		load->drop_trigger = trigger_at(load, seen->steady);
}

/* How many of the first rows stand well above all the rest. */
static size_t count_blamed(const struct ledger *requesters, size_t hosts)
{
	struct ledger_row *const *rows = requesters->rows;
	uint64_t all = 0, theirs = 0;

	FOREACH_ROW(row, requesters)
		all += row->count;
	for (size_t count = 1; count <= MIN(requesters->count, BLAMED_MAX) && rows[count - 1]->node;
	     count++) {
		const bool is_all = count == requesters->count;

		theirs += rows[count - 1]->count;
		if (is_all ?
			    count == 1 || (count <= NAMED_MAX && hosts >= 10 * count) :
			    rows[count - 1]->count >= GAP * rows[count]->count && 2 * theirs >= all)
			return count;
	}
	return 0;
}

/* Many different queries from many hosts, all answered, are just a job that starts. */
static bool is_flood(const struct burst *burst)
{
	return burst->queries >= FLOOD_LEAST &&
	       (2 * burst->repeats >= burst->queries || 20 * burst->unanswered >= burst->queries ||
		(burst->peak >= TORRENT && count_blamed(&burst->requesters, 0)));
}

static void end_burst(struct sa_load *load)
{
	struct burst *burst = &load->current;

	if (burst->queries >= FLOOD_LEAST)
		ledger_close(&burst->requesters);
	load->floods += is_flood(burst);
	if (is_flood(burst) && burst->queries > load->worst.queries) {
		ledger_release(&load->worst.requesters);
		load->worst = *burst;
	} else {
		ledger_release(&burst->requesters);
	}
	*burst = (struct burst){};
	load->burst_number++;
}

static bool is_repeat(struct sa_load *load, const struct transaction *transaction,
		      const struct node *requester)
{
	if (transaction->request_size <= SA_DATA || transaction->lacks & LACKS_DATA)
		return false;
	if (!load->fingerprints)
		load->fingerprints = must_allocate(FINGERPRINTS, sizeof(*load->fingerprints));

	/* Senders leave anything in the bytes after the record. */
	const struct mad_attribute *known =
		mad_find_attribute(CLASS_SA, mad_attribute(transaction->request));
	const size_t end =
		known && known->layout ? SA_DATA + mad_layout_size(known->layout) : MAD_SIZE;
	const uint64_t query = hash_bytes(transaction->request + SA_COMPONENT_MASK,
					  MIN(transaction->request_size, end) - SA_COMPONENT_MASK);
	const uint64_t hash =
		hash_pair(query + mad_attribute(transaction->request),
			  load->burst_number << 32 | (requester ? requester->index : ~0U));
	uint32_t *slot = &load->fingerprints[hash >> 32 & (FINGERPRINTS - 1)];
	const bool repeats = *slot == ((uint32_t)hash | 1);

	*slot = (uint32_t)hash | 1;
	return repeats;
}

void note_query(struct sa_load *load, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	struct burst *burst = &load->current;
	const int64_t time = transaction->steady;

	if (!transaction->request_size || mad_method(transaction->request) == METHOD_REPORT)
		return;
	if (time - load->second_start >= NS_PER_S) {
		if (load->in_second < BUSY || time - load->second_start >= 2 * NS_PER_S)
			end_burst(load);
		load->second_start = time;
		load->in_second = 0;
	}
	if (!burst->queries) {
		burst->start = time;
		burst->trigger = trigger_at(load, time);
	}

	struct node *requester = placed_requester(placed);
	const uint64_t sends = transaction->retries + 1ULL;
	const uint64_t repeats = transaction->retries + is_repeat(load, transaction, requester);

	ledger_add(&burst->requesters, requester, 0, time, sends)->part += repeats;
	burst->queries += sends;
	burst->repeats += repeats;
	burst->unanswered +=
		transaction->incoming ? !transaction->reply_size : transaction->lost_sends;
	burst->end = MAX(burst->end, time);
	load->in_second += sends;
	burst->peak = MAX(burst->peak, load->in_second);
}

static double percent(uint64_t part, uint64_t whole)
{
	return 100.0 * (double)part / (double)whole;
}

static void add_trigger(struct finding *finding, struct link_event event, int64_t start)
{
	struct buffer *out = &finding->summary;
	const double lead = (double)MAX(start - event.time, 0) / NS_PER_S;

	if (!event.trap)
		return;
	buffer_printf(out, " It followed a trap (%s)", name_of_value(trap_names, event.trap));
	if (event.node) {
		buffer_add_text(out, " from ");
		suspect_add_name(&(struct suspect){ .node = node_resolve(event.node) }, out);
	}
	if (start) {
		buffer_printf(out, " by %.1f s", lead);
		finding_add_count(finding, "seconds_after_trap", lead);
	}
	buffer_add_char(out, '.');
}

static void add_requesters(struct finding *finding, const struct burst *burst, size_t blamed)
{
	struct buffer *out = &finding->summary;

	for (size_t i = 0; i < blamed; i++) {
		const struct ledger_row *row = burst->requesters.rows[i];

		finding_add_suspect(finding, (struct suspect){ .node = row->node });
		if (i >= NAMED_MAX)
			continue;
		buffer_printf(out, "%s %.0f%% came from ", i ? ";" : " Of all,",
			      percent(row->count, burst->queries));
		suspect_add_name(&finding->suspects[i], out);
		buffer_printf(out, " (%.0f%% repeats)", percent(row->part, row->count));
	}
	if (blamed > NAMED_MAX)
		buffer_printf(out, "; %zu more hosts asked nearly as much", blamed - NAMED_MAX);
	if (!blamed && burst->requesters.count == 1)
		buffer_add_text(out, " The input does not say who asked");
	else if (!blamed)
		buffer_printf(out, " The load is spread over %zu requesters, and none stands out",
			      burst->requesters.count);
	buffer_add_char(out, '.');
}

static void describe_burst(struct finding *finding, const struct burst *burst, size_t hosts)
{
	const double seconds = (double)(burst->end - burst->start) / NS_PER_S;

	buffer_printf(&finding->summary,
		      "The SA was sent %" PRIu64
		      " queries in %.1f s. %.0f%% were repeats, and %" PRIu64 " got no reply.",
		      burst->queries, seconds, percent(burst->repeats, burst->queries),
		      burst->unanswered);
	add_requesters(finding, burst, count_blamed(&burst->requesters, hosts));
	finding_add_count(finding, "queries", (double)burst->queries);
	finding_add_count(finding, "seconds", seconds);
	finding_add_count(finding, "most_in_a_second", (double)burst->peak);
	finding_add_count(finding, "repeated_percent", percent(burst->repeats, burst->queries));
	finding_add_count(finding, "unanswered", (double)burst->unanswered);
	finding_add_count(finding, "requesters", (double)burst->requesters.count);
	add_trigger(finding, burst->trigger, burst->start);
	buffer_add_text(&finding->next_step, "madtrace report --class sa --all FILE");
}

void find_sa_flood(struct findings *findings, struct sa_load *load, const struct fabric *fabric)
{
	size_t hosts = 0;

	end_burst(load);
	if (!load->floods && !load->dropped)
		return;

	struct finding *finding =
		findings_add(findings, FINDING_SA_FLOOD,
			     (double)load->worst.queries / 20 +
				     (double)(load->worst.unanswered + load->dropped));
	struct buffer *out = &finding->summary;

	for (uint32_t i = 0; i < fabric->node_count; i++)
		hosts += !fabric->nodes[i]->same_as && fabric->nodes[i]->type == NODE_ADAPTER;
	if (load->floods)
		describe_burst(finding, &load->worst, hosts);
	if (load->floods > 1)
		buffer_printf(out, " This is the largest of %" PRIu64 " floods.", load->floods);
	if (load->dropped) {
		buffer_printf(out,
			      "%sThe SA says that it dropped %" PRIu64
			      " queries as overloaded, but not whose.",
			      load->floods ? " " : "", load->dropped);
		finding_add_count(finding, "dropped", (double)load->dropped);
	}
	if (!load->floods) {
		add_trigger(finding, load->drop_trigger, 0);
		buffer_add_text(&finding->next_step, "madtrace record -- opensm");
	}
}

struct sa_load sa_load_copy(const struct sa_load *from)
{
	struct sa_load to = *from;

	to.fingerprints = nullptr;
	to.current.requesters = copy_ledger(&from->current.requesters);
	to.worst.requesters = copy_ledger(&from->worst.requesters);
	ledger_close(&to.worst.requesters);
	return to;
}

void sa_load_release(struct sa_load *load)
{
	ledger_release(&load->current.requesters);
	ledger_release(&load->worst.requesters);
	free(load->fingerprints);
}
