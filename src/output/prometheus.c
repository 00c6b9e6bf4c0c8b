// SPDX-License-Identifier: BSD-2-Clause
#include "output/prometheus.h"

#include <inttypes.h>

#include "output/escape.h"

enum {
	NODES_MAX = 10,
	/* One finding may have thousands, and must not crowd out the others'. */
	SUSPECTS_EACH_MAX = 8,
	SUSPECTS_MAX = 64,
};

/* One metric on its way out. */
struct family {
	struct buffer *out;
	const char *name;
	size_t start;  /* of its samples */
	size_t sample; /* where the one being written begins */
};

static struct family begin_family(struct buffer *out, const char *name, const char *type,
				  const char *help)
{
	buffer_printf(out, "# HELP madtrace_%s %s\n# TYPE madtrace_%s %s\n", name, help, name,
		      type);
	return (struct family){ out, name, out->size, out->size };
}

static void begin_sample(struct family *family, const char *suffix)
{
	family->sample = family->out->size;
	buffer_printf(family->out, "madtrace_%s%s{", family->name, suffix);
}

static void add_label(struct family *family, const char *name, const char *value)
{
	struct buffer safe = {};

	add_escaped(&safe, value);
	buffer_printf(family->out, "%s=\"", name);
	for (const char *at = buffer_text(&safe); *at; at++) {
		buffer_fill(family->out, '\\', *at == '\\' || *at == '"');
		buffer_add_char(family->out, *at);
	}
	buffer_add_text(family->out, "\",");
	buffer_free(&safe);
}

/* Takes back the last comma, or a brace with nothing in it. */
static void end_labels(struct buffer *out)
{
	if (out->failed)
		return;
	if (out->data[--out->size] == ',')
		buffer_add_char(out, '}');
	buffer_add_char(out, ' ');
}

static void end_count(struct family *family, uint64_t value)
{
	end_labels(family->out);
	buffer_printf(family->out, "%" PRIu64 "\n", value);
}

static void end_number(struct family *family, double value)
{
	end_labels(family->out);
	buffer_printf(family->out, "%.15g\n", value);
}

/* Nodes that have not said who they are may look alike, and a repeated series is an error. */
static bool end_unless_repeated(struct family *family, uint64_t value)
{
	struct buffer *out = family->out;
	const bool is_repeated =
		!out->failed && memmem(out->data + family->start, family->sample - family->start,
				       out->data + family->sample, out->size - family->sample - 1);

	if (is_repeated)
		out->size = family->sample;
	else
		end_count(family, value);
	return !is_repeated;
}

static void add_single(struct buffer *out, const char *name, const char *type, const char *help,
		       double value)
{
	struct family family = begin_family(out, name, type, help);

	begin_sample(&family, "");
	end_number(&family, value);
}

static void begin_class(struct family *family, const char *suffix,
			const struct class_counters *class)
{
	begin_sample(family, suffix);
	add_label(family, "class", class->name);
}

static void add_outcomes(struct buffer *out, const struct counters *counters)
{
	struct family family =
		begin_family(out, "transactions_total", "counter",
			     "Requests, by management class and what became of them.");

	TABLE_FOREACH(const struct class_counters, class, &counters->classes) {
		for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
			begin_class(&family, "", class);
			add_label(&family, "outcome", outcome_name(outcome));
			end_count(&family, class->outcomes[outcome]);
		}
	}
}

static uint64_t count_at(const void *row, size_t offset)
{
	return *(const uint64_t *)((const char *)row + offset);
}

static void add_by_class(struct buffer *out, const struct counters *counters, const char *name,
			 const char *help, size_t offset)
{
	struct family family = begin_family(out, name, "counter", help);

	TABLE_FOREACH(const struct class_counters, class, &counters->classes) {
		begin_class(&family, "", class);
		end_count(&family, count_at(class, offset));
	}
}

static void add_by_attribute(struct buffer *out, const struct counters *counters, const char *name,
			     const char *help, size_t offset)
{
	struct family family = begin_family(out, name, "counter", help);

	TABLE_FOREACH(const struct attribute_counters, row, &counters->attributes) {
		begin_class(&family, "", row->class);
		add_label(&family, "attribute", row->name);
		end_count(&family, count_at(row, offset));
	}
}

static void add_histogram(struct family *family, const struct class_counters *class)
{
	uint64_t count = 0;

	for (size_t i = 0; i <= LATENCY_BOUNDS; i++) {
		count += class->latencies[i];
		begin_class(family, "_bucket", class);
		if (i < LATENCY_BOUNDS)
			buffer_printf(family->out, "le=\"%g\",",
				      (double)latency_bounds[i] / NS_PER_S);
		else
			add_label(family, "le", "+Inf");
		end_count(family, count);
	}
	begin_class(family, "_sum", class);
	end_number(family, class->latency_sum);
	begin_class(family, "_count", class);
	end_count(family, count);
}

static void add_counters(struct buffer *out, const struct counters *counters)
{
	add_outcomes(out, counters);
	add_by_class(out, counters, "mads_total", "Management packets of those requests.",
		     offsetof(struct class_counters, mads));
	add_by_class(out, counters, "retries_total", "Sends after a request's first.",
		     offsetof(struct class_counters, retries));
	add_by_class(out, counters, "lost_sends_total",
		     "Sends that got no reply, retries included.",
		     offsetof(struct class_counters, lost_sends));
	add_by_attribute(out, counters, "attribute_transactions_total", "Requests, by attribute.",
			 offsetof(struct attribute_counters, transactions));
	add_by_attribute(out, counters, "attribute_lost_sends_total",
			 "Sends that got no reply, by attribute.",
			 offsetof(struct attribute_counters, lost_sends));

	struct family family = begin_family(out, "latency_seconds", "histogram",
					    "From a request's first send to its reply.");

	TABLE_FOREACH(const struct class_counters, class, &counters->classes)
		add_histogram(&family, class);
}

static void add_node_labels(struct family *family, const char *prefix, const struct node *node)
{
	struct buffer name = {};

	node_add_name(node, &name);
	buffer_add_text(family->out, prefix);
	add_label(family, "node", buffer_text(&name));
	buffer_printf(family->out, "%sguid=\"", prefix);
	if (node_is_identified(node))
		buffer_add_hex(family->out, node_any_guid(node), 16);
	buffer_add_text(family->out, "\",");
	buffer_free(&name);
}

static void add_suspect_labels(struct family *family, const struct suspect *suspect)
{
	const struct node *node = node_resolve(suspect->node);

	add_label(family, "type", suspect->is_cable ? "cable" : "node");
	add_node_labels(family, "", node);
	if (!suspect->is_cable)
		return;
	buffer_printf(family->out, "port=\"%u\",", suspect->port);
	if (node_peer_port(node, suspect->port)) {
		add_node_labels(family, "peer_", node_peer(node, suspect->port));
		buffer_printf(family->out, "peer_port=\"%u\",",
			      node_peer_port(node, suspect->port));
	}
}

static void add_suspects(struct buffer *out, const struct findings *findings)
{
	struct family family = begin_family(out, "suspect", "gauge",
					    "1 for a node or cable that a current finding names.");
	size_t count = 0;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = findings->list[i];

		for (size_t j = 0;
		     j < MIN(finding->suspect_count, SUSPECTS_EACH_MAX) && count < SUSPECTS_MAX;
		     j++) {
			begin_sample(&family, "");
			add_label(&family, "kind", finding_kind_name(finding->kind));
			add_suspect_labels(&family, &finding->suspects[j]);
			count += end_unless_repeated(&family, 1);
		}
	}
}

static void add_findings(struct buffer *out, const struct findings *findings)
{
	struct family family =
		begin_family(out, "findings", "gauge",
			     "Findings that the traffic in the window gives, by kind.");

	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
		uint64_t count = 0;

		for (size_t i = 0; i < findings->count; i++)
			count += findings->list[i]->kind == kind;
		begin_sample(&family, "");
		add_label(&family, "kind", finding_kind_name(kind));
		end_count(&family, count);
	}
	add_suspects(out, findings);
}

/* The few with the highest counts, the highest first. */
static void add_leaders(struct buffer *out, const struct groups *groups, const char *name,
			const char *help, size_t offset)
{
	struct family family = begin_family(out, name, "gauge", help);
	const struct group *leaders[NODES_MAX] = {};

	for (size_t i = 0; i < groups->count; i++) {
		const struct group *group = groups->sorted[i];

		for (size_t rank = 0; rank < NODES_MAX && group; rank++) {
			const struct group *held = leaders[rank];

			if (count_at(&group->tally, offset) >
			    (held ? count_at(&held->tally, offset) : 0)) {
				leaders[rank] = group;
				group = held;
			}
		}
	}
	for (size_t rank = 0; rank < NODES_MAX && leaders[rank]; rank++) {
		begin_sample(&family, "");
		add_node_labels(&family, "", node_resolve(leaders[rank]->node));
		end_unless_repeated(&family, count_at(&leaders[rank]->tally, offset));
	}
}

static void add_window(struct buffer *out, const struct metrics *metrics)
{
	const struct diagnosis *diagnosis = metrics->diagnosis;

	add_findings(out, &diagnosis->findings);
	add_single(out, "window_seconds", "gauge", "How far back the window reaches at present.",
		   (double)metrics->span / NS_PER_S);
	add_single(out, "window_sweeps", "gauge", "Heavy sweeps that began in the window.",
		   (double)diagnosis->sweeps.count);
	add_leaders(out, &diagnosis->statistics.nodes, "window_node_lost_sends",
		    "Sends in the window that got no reply, for the ten nodes with the most.",
		    offsetof(struct tally, lost_sends));
	add_leaders(out, &diagnosis->statistics.clients, "window_sa_client_queries",
		    "Queries to the SA in the window, for the ten clients with the most.",
		    offsetof(struct tally, transactions));
}

static void add_health(struct buffer *out, const struct metrics *metrics)
{
	add_single(out, "recordings", "gauge", "Recordings that are followed or waited for.",
		   (double)metrics->recordings);
	add_single(out, "open_recordings", "gauge", "Those of them that exist and have not ended.",
		   (double)metrics->open_recordings);
	add_single(out, "lost_records_total", "counter",
		   "Records that were dropped while recording, or lost to damage.",
		   (double)metrics->lost_records);
	add_single(out, "last_transaction_timestamp_seconds", "gauge",
		   "When the latest request began; 0 if there has been none.",
		   (double)metrics->last_time / NS_PER_S);

	struct family family = begin_family(out, "build_info", "gauge", "The version of madtrace.");

	begin_sample(&family, "");
	add_label(&family, "version", MADTRACE_VERSION);
	end_count(&family, 1);
}

void add_metrics(struct buffer *out, const struct metrics *metrics)
{
	add_window(out, metrics);
	add_counters(out, metrics->counters);
	add_health(out, metrics);
}
