// SPDX-License-Identifier: BSD-2-Clause
/*
 * The JSON that the page is drawn from. What there are thousands of is an array, which
 * output/page/common.js takes apart. A node is referred to by its index.
 */
#include "analysis/crossings.h"
#include "output/json.h"
#include "output/nodes.h"
#include "output/report_view.h"

enum {
	/* Findings whose routes are marked. Each may have as many as the fabric has cables. */
	ROUTED_FINDINGS_MAX = 16,
	/* Two bars to a doubling. */
	BUCKETS_A_BAR = 1 << (TALLY_STEP_BITS - 1),
};

static void add_numbers(struct buffer *out, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_unsigned(out, nullptr, numbers[i]);
}

#define ADD_NUMBERS(out, ...)                                                                      \
	add_numbers(out, (const uint64_t[]){ __VA_ARGS__ },                                        \
		    ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

/* Adds and empties a sentence. Control characters are spelled out, as on a terminal. */
static void add_text(struct buffer *out, const char *key, struct buffer *text)
{
	escape_from(text, 0, ESCAPE_LINE);
	json_string(out, key, buffer_text(text));
	text->size = 0;
}

static void add_node(struct buffer *out, const struct node *node)
{
	json_open(out, nullptr, '[');

	const size_t start = json_begin_string(out, nullptr);

	add_node_name(out, node);
	json_end_string(out, start);
	if (node_is_identified(node))
		json_identifier(out, nullptr, node_any_guid(node));
	else
		json_null(out, nullptr);
	ADD_NUMBERS(out, node->lid, node->type);
	json_close(out, ']');
}

/* A cable that both ends know of is listed by one. */
static bool lists_cable(const struct node *node, unsigned port)
{
	const struct node *peer = node_peer(node, port);
	const uint8_t far_port = node_peer_port(node, port);

	if (!peer || node->same_as)
		return false;
	if (!far_port || node_peer(peer, far_port) != node)
		return true;
	return node->index < peer->index || (node == peer && port < far_port);
}

static void add_fabric(struct buffer *out, const struct fabric *fabric)
{
	json_open(out, "nodes", '[');
	for (uint32_t i = 0; i < fabric->node_count; i++) {
		if (fabric->nodes[i]->same_as)
			json_null(out, nullptr);
		else
			add_node(out, fabric->nodes[i]);
	}
	json_close(out, ']');
	json_open(out, "cables", '[');
	for (uint32_t i = 0; i < fabric->node_count; i++) {
		const struct node *node = fabric->nodes[i];

		for (unsigned port = 0; port < node->port_slots; port++)
			if (lists_cable(node, port))
				ADD_NUMBERS(out, i, port, node_peer(node, port)->index,
					    node_peer_port(node, port));
	}
	json_close(out, ']');
}

/* Where the requests set out from. */
static void add_origins(struct buffer *out, const struct diagnosis *diagnosis)
{
	struct table seen = {};

	TABLE_FOREACH(const struct target, target, &diagnosis->evidence.targets)
		table_obtain(&seen, target->destination.origin, 0, sizeof(struct table_entry));
	json_open(out, "origins", '[');
	TABLE_FOREACH(const struct table_entry, origin, &seen)
		json_unsigned(out, nullptr,
			      fabric_node_of_port(diagnosis->fabric, origin->key.first)->index);
	json_close(out, ']');
	table_clear(&seen);
}

static void add_worst_route(struct buffer *out, const struct target *target, struct fabric *fabric)
{
	struct route route;

	route_find(fabric, &target->destination, &route);
	json_open(out, nullptr, '{');

	const size_t start = json_begin_string(out, "address");

	if (target->destination.is_directed)
		destination_add_route(&target->destination, out);
	else
		buffer_printf(out, "LID %u", target->destination.lid);
	json_end_string(out, start);
	json_unsigned(out, "answered", target->answered);
	json_unsigned(out, "lost", target->lost);
	json_open(out, "hops", '[');
	for (const struct hop *hop = route.hops; hop < route.hops + route.count; hop++)
		ADD_NUMBERS(out, node_resolve(hop->from)->index, hop->port, hop->to->index);
	json_close(out, ']');
	json_close(out, '}');
}

static void add_routes(struct buffer *out, const struct crossings *crossings, struct fabric *fabric)
{
	json_open(out, "routes", '{');
	json_unsigned(out, "count", crossings->routes);
	json_unsigned(out, "lossy", crossings->lossy_routes);
	json_open(out, "crossings", '[');
	TABLE_FOREACH(const struct crossing, each, &crossings->cables)
		ADD_NUMBERS(out, each->hop.from->index, each->hop.port, each->hop.to->index,
			    node_peer_port(each->hop.from, each->hop.port), each->answered,
			    each->lost);
	json_close(out, ']');
	json_open(out, "worst", '[');
	for (size_t i = 0; i < WORST_ROUTES && crossings->worst[i]; i++)
		add_worst_route(out, crossings->worst[i], fabric);
	json_close(out, ']');
	json_close(out, '}');
}

static void add_suspect(struct buffer *out, const struct suspect *suspect)
{
	const struct node *node = node_resolve(suspect->node);
	const struct node *peer = suspect->is_cable ? node_peer(node, suspect->port) : nullptr;

	json_open(out, nullptr, '{');
	json_unsigned(out, "node", node->index);
	if (suspect->is_cable)
		json_unsigned(out, "port", suspect->port);
	if (peer) {
		json_unsigned(out, "peer", peer->index);
		json_unsigned(out, "peerPort", node_peer_port(node, suspect->port));
	}
	json_close(out, '}');
}

static void add_finding(struct buffer *out, struct finding *finding, struct buffer *text)
{
	json_string(out, "kind", finding_kind_name(finding->kind));
	buffer_add_text(text, buffer_text(&finding->summary));
	add_text(out, "summary", text);
	json_string(out, "next", buffer_text(&finding->next_step));
	json_open(out, "evidence", '{');
	for (size_t i = 0; i < finding->evidence_count; i++)
		json_double(out, finding->evidence[i].name, finding->evidence[i].value);
	json_close(out, '}');
	json_open(out, "suspects", '[');
	for (size_t i = 0; i < finding->suspect_count; i++)
		add_suspect(out, &finding->suspects[i]);
	json_close(out, ']');
}

static void add_findings(struct buffer *out, const struct diagnosis *diagnosis, struct buffer *text)
{
	const struct findings *findings = &diagnosis->findings;
	const size_t routed = MIN(findings->count, ROUTED_FINDINGS_MAX);
	struct crossings *crossings =
		crossings_find(findings, routed, &diagnosis->evidence, diagnosis->fabric);

	json_string(out, "noFindings", describe_no_findings(diagnosis));
	json_bool(out, "answersAreAssumed", diagnosis->evidence.has_assumptions);
	json_open(out, "findings", '[');
	for (size_t i = 0; i < findings->count; i++) {
		json_open(out, nullptr, '{');
		add_finding(out, findings->list[i], text);
		if (i < routed)
			add_routes(out, &crossings[i], diagnosis->fabric);
		json_close(out, '}');
	}
	json_close(out, ']');
	crossings_free(crossings, routed);
}

static void add_tally(struct buffer *out, const struct tally *tally)
{
	static const double percents[] = { 50, 99, 100 };

	ADD_NUMBERS(out, tally->transactions, tally->outcomes[OUTCOME_TIMED_OUT], tally->retries,
		    tally_errors(tally), tally->lost_sends);
	json_if_known(out, nullptr,
		      tally->lacks_successes ? -1 : (int64_t)(tally_loss(tally) * 1e6 + 0.5));
	FOREACH(percent, percents)
		json_if_known(out, nullptr, tally_percentile(tally, *percent));
}

/* Each bar is its lower bound, its upper bound and its count. */
static void add_histogram(struct buffer *out, const struct tally *tally)
{
	json_open(out, nullptr, '[');
	for (size_t first = 0; first < TALLY_BUCKETS; first += BUCKETS_A_BAR) {
		uint64_t count = 0;

		for (size_t i = first; i < first + BUCKETS_A_BAR; i++)
			count += tally->buckets[i];
		if (count)
			ADD_NUMBERS(out, (uint64_t)tally_bucket_start(first),
				    (uint64_t)tally_bucket_start(first + BUCKETS_A_BAR), count);
	}
	json_close(out, ']');
}

/* Those of nodes have no label, and no histogram. */
static void add_groups(struct buffer *out, const char *key, const struct groups *groups,
		       group_label *label)
{
	json_open(out, key, '[');
	for (size_t i = 0; i < groups->count; i++) {
		const struct group *group = groups->sorted[i];

		json_open(out, nullptr, '[');
		if (label) {
			const size_t start = json_begin_string(out, nullptr);

			label(out, group);
			json_end_string(out, start);
		} else {
			json_unsigned(out, nullptr, node_resolve(group->node)->index);
		}
		add_tally(out, &group->tally);
		if (label)
			add_histogram(out, &group->tally);
		json_close(out, ']');
	}
	json_close(out, ']');
}

static void add_statistics(struct buffer *out, const struct statistics *statistics)
{
	json_open(out, "total", '[');
	json_null(out, nullptr);
	add_tally(out, &statistics->total);
	json_close(out, ']');
	add_groups(out, "byClass", &statistics->classes, label_class);
	add_groups(out, "byAttribute", &statistics->attributes, label_attribute);
	add_groups(out, "byNode", &statistics->nodes, nullptr);
	add_groups(out, "byClient", &statistics->clients, nullptr);
}

static void add_activity(struct buffer *out, const struct activity *activity, int32_t utc_offset)
{
	const double interval_ms = (double)(1LL << activity->shift) / NS_PER_MS;

	json_open(out, "activity", '{');
	buffer_printf(out, "\"utcOffset\":%d,\"startMs\":%.4f,\"intervalMs\":%.6f", utc_offset,
		      (double)activity->first * interval_ms, interval_ms);
	json_open(out, "intervals", '[');
	for (int64_t number = activity->first; activity->has_begun && number <= activity->last;
	     number++) {
		const struct interval *each = &activity->intervals[activity_slot(number)];

		ADD_NUMBERS(out, each->transactions, each->lost_sends, each->errors, each->sweeps);
	}
	json_close(out, ']');
	json_close(out, '}');
}

static void add_sources(struct buffer *out, const struct diagnosis *diagnosis,
			const struct inputs *inputs, struct buffer *text)
{
	const struct filter *filter = diagnosis->filter;

	json_bool(out, "isFiltered", filter_selects(filter));
	json_bool(out, "isPeriod", filter->since != INT64_MIN || filter->until != INT64_MAX);
	describe_totals(text, &diagnosis->statistics);
	add_text(out, "totals", text);
	json_open(out, "caveats", '[');
	for (size_t i = 0; add_caveat(text, diagnosis, inputs, i); i++)
		if (text->size)
			add_text(out, nullptr, text);
	json_close(out, ']');
	json_open(out, "files", '[');
	FOREACH_INPUT(input, inputs) {
		json_open(out, nullptr, '{');
		buffer_add_text(text, basename(input->path));
		add_text(out, "name", text);
		describe_input(text, input);
		add_text(out, "about", text);
		json_close(out, '}');
	}
	json_close(out, ']');
}

void add_page_data(struct buffer *out, const struct diagnosis *diagnosis,
		   const struct inputs *inputs)
{
	struct buffer text = {};
	int32_t utc_offset;

	inputs_start(inputs, &utc_offset);
	json_open(out, nullptr, '{');
	json_string(out, "version", MADTRACE_VERSION);
	add_sources(out, diagnosis, inputs, &text);
	add_findings(out, diagnosis, &text);
	add_origins(out, diagnosis);
	add_statistics(out, &diagnosis->statistics);
	add_activity(out, &diagnosis->activity, utc_offset);
	/* Last, since following a route may add nodes. */
	add_fabric(out, diagnosis->fabric);
	json_close(out, '}');
	buffer_free(&text);
}
