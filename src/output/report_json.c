// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>

#include "mad/names.h"
#include "output/connection_view.h"
#include "output/foreign_view.h"
#include "output/json.h"
#include "output/nodes.h"
#include "output/report_view.h"

static void add_cable_end(struct buffer *out, const struct node *node, int port)
{
	json_open(out, nullptr, '{');
	json_node_identity(out, node);
	json_if_known(out, "port", port);
	json_close(out, '}');
}

static void add_suspect(struct buffer *out, const struct suspect *suspect)
{
	json_open(out, nullptr, '{');
	json_string(out, "type", suspect->is_cable ? "cable" : "node");
	if (suspect->is_cable) {
		json_open(out, "ends", '[');
		add_cable_end(out, suspect->node, suspect->port);
		add_cable_end(out, node_peer(suspect->node, suspect->port),
			      node_peer_port(suspect->node, suspect->port) ?: -1);
		json_close(out, ']');
	} else {
		json_node(out, suspect->node);
	}
	json_close(out, '}');
}

static void add_connection(struct buffer *out, const struct failed_connection *failed)
{
	json_open(out, "connection", '{');
	if (failed->connection.service)
		json_connection(out, &failed->connection);
	json_string(out, "device", failed->device[0] ? failed->device : nullptr);
	json_if_known(out, "port", failed->device[0] ? failed->port : -1);
	json_string(out, "reason", failed->reason);
	json_close(out, '}');
}

static void add_finding(struct buffer *out, struct finding *finding)
{
	json_open(out, nullptr, '{');
	json_string(out, "kind", finding_kind_name(finding->kind));
	json_string(out, "summary", buffer_text(&finding->summary));
	json_open(out, "suspects", '[');
	for (size_t i = 0; i < finding->suspect_count; i++)
		add_suspect(out, &finding->suspects[i]);
	json_close(out, ']');
	json_open(out, "evidence", '{');
	for (size_t i = 0; i < finding->evidence_count; i++)
		json_double(out, finding->evidence[i].name, finding->evidence[i].value);
	json_close(out, '}');
	if (finding->has_connection)
		add_connection(out, &finding->failed);
	json_string(out, "next_step", buffer_text(&finding->next_step));
	json_close(out, '}');
}

static void add_tally(struct buffer *out, const struct tally *tally)
{
	json_unsigned(out, "transactions", tally->transactions);
	json_unsigned(out, "retries", tally->retries);
	json_unsigned(out, "lost", tally->lost_sends);
	json_open(out, "outcomes", '{');
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		json_unsigned(out, outcome_name(outcome), tally->outcomes[outcome]);
	json_close(out, '}');
	json_open(out, "latency_ns", '{');
	json_if_known(out, "p50", tally_percentile(tally, 50));
	json_if_known(out, "p90", tally_percentile(tally, 90));
	json_if_known(out, "p99", tally_percentile(tally, 99));
	json_if_known(out, "max", tally_percentile(tally, 100));
	json_close(out, '}');
}

static void name_class(struct buffer *out, const struct group *group)
{
	struct spare_name spare;

	json_string(out, "class", mad_class_name(group->family, &spare));
}

static void name_attribute(struct buffer *out, const struct group *group)
{
	struct spare_name spare;

	name_class(out, group);
	json_string(out, "attribute", mad_attribute_name(group->family, group->attribute, &spare));
}

static void name_node(struct buffer *out, const struct group *group)
{
	json_node(out, group->node);
}

static void add_groups(struct buffer *out, const char *key, const struct groups *groups,
		       void (*name)(struct buffer *, const struct group *))
{
	json_open(out, key, '[');
	for (size_t i = 0; i < groups->count; i++) {
		json_open(out, nullptr, '{');
		name(out, groups->sorted[i]);
		add_tally(out, &groups->sorted[i]->tally);
		json_close(out, '}');
	}
	json_close(out, ']');
}

static void add_setup_failure(struct buffer *out, const struct setup_failure *failure)
{
	const struct observation *seen = &failure->first;
	const bool registering = seen->kind == OBSERVED_REGISTRATION_FAILED;
	struct spare_name spare;

	json_open(out, nullptr, '{');
	json_time(out, "time", seen->time);
	json_string(out, "call", registering ? "register" : "open");
	json_string(out, "class", registering ? mad_class_name(seen->mgmt_class, &spare) : nullptr);
	json_string(out, "device", seen->local.device);
	json_unsigned(out, "port", seen->local.port);
	json_string(out, "link_layer", seen->link_layer);
	json_unsigned(out, "errno", (unsigned)seen->error);
	json_string(out, "error", seen->error ? strerror(seen->error) : nullptr);
	json_unsigned(out, "count", failure->count);
	json_close(out, '}');
}

static void add_file(struct buffer *out, const struct input *input)
{
	json_open(out, nullptr, '{');
	json_string(out, "file", input->path);
	json_string(out, "kind", input->kind->name);
	json_key(out, "clock_offset_ns");
	buffer_printf(out, "%" PRId64, input->clock_offset);
	json_unsigned(out, "shared_exchanges", input->shared_exchanges);
	if (!input->recording)
		add_foreign_json(out, input);
	json_close(out, '}');
}

static void add_sources(struct buffer *out, const struct diagnosis *diagnosis,
			const struct inputs *inputs)
{
	struct buffer text = {};

	json_open(out, "caveats", '[');
	for (size_t i = 0; add_caveat(&text, diagnosis, inputs, i); i++, text.size = 0)
		if (text.size)
			json_string(out, nullptr, buffer_text(&text));
	json_close(out, ']');
	json_open(out, "files", '[');
	FOREACH_INPUT(input, inputs)
		add_file(out, input);
	json_close(out, ']');
	buffer_free(&text);
}

void add_report_json(struct buffer *out, const struct diagnosis *diagnosis,
		     const struct inputs *inputs)
{
	const struct statistics *statistics = &diagnosis->statistics;

	json_open(out, nullptr, '{');
	json_open(out, "findings", '[');
	for (size_t i = 0; i < diagnosis->findings.count; i++)
		add_finding(out, diagnosis->findings.list[i]);
	json_close(out, ']');
	json_unsigned(out, "mads", statistics->mads);
	json_unsigned(out, "lost_records", inputs_lost(inputs));
	add_tally(out, &statistics->total);
	json_open(out, "setup_failures", '[');
	TABLE_FOREACH(const struct setup_failure, failure, &diagnosis->setup_failures)
		add_setup_failure(out, failure);
	json_close(out, ']');
	add_groups(out, "classes", &statistics->classes, name_class);
	add_groups(out, "attributes", &statistics->attributes, name_attribute);
	add_groups(out, "nodes", &statistics->nodes, name_node);
	add_sources(out, diagnosis, inputs);
	buffer_add_text(out, "}\n");
}
