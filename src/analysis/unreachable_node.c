// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/unreachable_node.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/lossy_element.h"
#include "analysis/next_step.h"

/* The share of an element's losses that must come after its last answer. */
constexpr double DEAD_SHARE = 0.8;
constexpr double LOSS_OF_A_FAULT = 0.005;

static uint64_t final_silence(const struct element *element)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < element->exposure_count; i++) {
		const struct target *target = element->exposures[i].failure->target;

		if (element->exposures[i].chance == 1 && target->last_loss > element->last_answer)
			lost += target->silent_run;
	}
	return lost;
}

bool find_dead_element(struct findings *findings, struct loss_graph *graph, struct element *culprit)
{
	const uint64_t lost = final_silence(culprit);
	const double earlier_rate = ((double)(culprit->lost - lost) + 0.5) /
				    (double)(culprit->lost - lost + culprit->answered + 1);

	if (culprit->kind == ELEMENT_UNSEEN || (double)lost < DEAD_SHARE * (double)culprit->lost ||
	    lost < LOSSES_LEAST || pow(earlier_rate, (double)lost) > DEAD_END_PRIOR)
		return false;

	struct finding *finding = findings_add(findings, FINDING_UNREACHABLE_NODE, (double)lost);

	add_culprit_and_rivals(finding, graph, culprit);
	finding_name_suspects(finding);
	buffer_printf(&finding->summary,
		      " has stopped answering: after %" PRIu64 " replies, the last %" PRIu64
		      " requests that had to reach or cross it got none.",
		      culprit->answered, lost);
	finding_add_count(finding, "lost", (double)lost);
	finding_add_count(finding, "answered_before", (double)culprit->answered);
	suggest_probe(finding, culprit->example);
	for (size_t i = 0; i < culprit->exposure_count; i++)
		culprit->exposures[i].failure->behind_dead |= culprit->exposures[i].chance == 1;
	return true;
}

/* The silent targets that end at one node; or all those whose end was never identified. */
struct silence {
	struct table_entry entry;
	struct table cables; /* that lead to those */
	const struct failure *first;
	uint64_t lost;
	size_t targets;
	bool failed_discovery;
	bool only_services;
	struct suspect way_in; /* if they all arrive by one cable */
};

struct dead_cable {
	struct table_entry entry;
	struct suspect suspect;
};

static bool is_explained(const struct failure *failure, const struct loss_graph *graph,
			 const struct culprits *culprits)
{
	const double loss = MAX(1 - failure->survival / (1 - graph->background->loss), 0);
	/* A fault that began late loses more now than its rate over the whole input. */
	const bool may_be_worse_now =
		loss > LOSS_OF_A_FAULT && graph->last_heard[failure->end->index] != INT64_MIN;

	if (!failure->route_is_known || failure->target->is_service)
		return culprits->count;
	return failure->behind_dead ||
	       pow(may_be_worse_now ? MAX(loss, 0.5) : loss, failure->silent_run) > DEAD_END_PRIOR;
}

/* The cable by which a directed route arrives; or no suspect. */
static struct suspect last_cable(struct fabric *fabric, const struct destination *to)
{
	if (!to->hop_count)
		return (struct suspect){};
	return (struct suspect){ fabric_follow(fabric, to->origin, to->ports, to->hop_count - 1U),
				 true, to->ports[to->hop_count - 1] };
}

static void add_to_silence(struct table *silences, struct fabric *fabric,
			   const struct failure *failure)
{
	const struct suspect cable = last_cable(fabric, &failure->target->destination);
	const bool is_nameless = cable.node && !node_is_identified(failure->end) &&
				 !failure->end->lid && !failure->target->is_service;
	struct silence *silence = table_obtain(silences, is_nameless ? 0 : failure->end->index,
					       is_nameless, sizeof(*silence));

	if (!silence->targets++) {
		silence->first = failure;
		silence->way_in = cable;
		silence->only_services = true;
	}
	if (silence->way_in.node != cable.node || silence->way_in.port != cable.port)
		silence->way_in.node = nullptr;
	silence->lost += (uint64_t)failure->silent_run;
	silence->failed_discovery |= failure->target->was_probed && cable.node;
	silence->only_services &= failure->target->is_service;
	if (!is_nameless)
		return;

	struct dead_cable *dead =
		table_obtain(&silence->cables, cable.node->index, cable.port, sizeof(*dead));

	dead->suspect = cable;
}

static void summarise_nameless(struct finding *finding, const struct silence *silence)
{
	struct buffer *out = &finding->summary;
	const size_t count = table_count(&silence->cables);

	TABLE_FOREACH(const struct dead_cable, cable, &silence->cables)
		finding_append_suspect(finding, cable->suspect);
	buffer_add_text(out, "Nothing answers at the far end of ");
	suspect_add_name(finding->suspects, out);
	if (count > 1)
		buffer_printf(out, ", nor of %zu other cable%s", count - 1, plural(count - 1));
	buffer_printf(
		out, ": %" PRIu64 " request%s got no reply, so what is there was never identified.",
		silence->lost, plural(silence->lost));
}

static void summarise_node(struct finding *finding, const struct silence *silence,
			   bool has_answered)
{
	struct buffer *out = &finding->summary;

	finding_add_suspect(finding, (struct suspect){ .node = silence->first->end });
	if (silence->way_in.node)
		finding_add_suspect(finding, silence->way_in);
	finding_name_suspects(finding);
	buffer_printf(out, " %s: %s%" PRIu64 " request%s to it got no reply.",
		      has_answered ? "has stopped answering" : "does not answer",
		      has_answered ? "the last " : "", silence->lost, plural(silence->lost));
	if (silence->only_services)
		buffer_add_text(out, " They were for a program on it, such as the subnet manager, "
				     "which may be what has stopped.");
}

static void report_silence(struct findings *findings, const struct loss_graph *graph,
			   const struct silence *silence)
{
	struct finding *finding =
		findings_add(findings, FINDING_UNREACHABLE_NODE, (double)silence->lost);

	if (table_count(&silence->cables))
		summarise_nameless(finding, silence);
	else
		summarise_node(finding, silence,
			       graph->last_heard[silence->first->end->index] != INT64_MIN);
	finding_add_count(finding, "lost", (double)silence->lost);
	finding_add_count(finding, "routes", (double)silence->targets);
	suggest_probe(finding, silence->first->target);
}

void find_silent_nodes(struct findings *findings, struct loss_graph *graph,
		       const struct culprits *culprits)
{
	struct table silences = {};

	for (const struct failure *failure = graph->failures;
	     failure < graph->failures + graph->failure_count; failure++)
		if (failure->silent_run && !is_explained(failure, graph, culprits))
			add_to_silence(&silences, graph->fabric, failure);
	/* One lost probe is enough: the subnet manager then leaves the node out of the fabric. */
	TABLE_FOREACH(struct silence, silence, &silences) {
		if (silence->lost >= LOSSES_LEAST || silence->failed_discovery)
			report_silence(findings, graph, silence);
		table_clear(&silence->cables);
	}
	table_clear(&silences);
}
