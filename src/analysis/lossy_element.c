// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/lossy_element.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analysis/next_step.h"

bool add_culprit_and_rivals(struct finding *finding, struct loss_graph *graph,
			    struct element *culprit)
{
	size_t count;
	struct element **rivals = loss_model_rivals(graph, culprit, &count);
	bool unseen = false;

	for (size_t i = 0; i < count; i++) {
		if (rivals[i]->kind == ELEMENT_UNSEEN)
			unseen = true;
		else
			finding_add_suspect(finding, rivals[i]->suspect);
	}
	free(rivals);
	return unseen;
}

static void add_rates(struct finding *finding, const struct element *culprit,
		      const struct element *all)
{
	const uint64_t sent = element_sends(culprit);
	const uint64_t sent_elsewhere = element_sends(all) - sent;
	struct buffer *out = &finding->summary;

	buffer_printf(out, "%" PRIu64 " of the %" PRIu64 " requests %s (%.1f%%) got no reply",
		      culprit->lost, sent,
		      element_is_widespread(culprit) ? "addressed to them" :
		      culprit->kind == ELEMENT_AGENT ? "addressed to it" :
						       "that had to reach or cross it",
		      100.0 * (double)culprit->lost / (double)sent);
	if (sent_elsewhere)
		buffer_printf(out, ", against %" PRIu64 " of the other %" PRIu64,
			      all->lost - culprit->lost, sent_elsewhere);
	buffer_add_char(out, '.');
	finding_add_count(finding, "sent", (double)sent);
	finding_add_count(finding, "sent_elsewhere", (double)sent_elsewhere);
	finding_add_count(finding, "loss_percent", 100 * culprit->loss);
}

/* Successes that were only assumed give no rate worth printing. */
static void add_share(struct finding *finding, const struct element *culprit,
		      const struct element *all)
{
	buffer_printf(&finding->summary,
		      "%" PRIu64 " of the %" PRIu64
		      " time-outs %s, more than the topology accounts for.",
		      culprit->lost, all->lost,
		      element_is_widespread(culprit) ? "were addressed to them" :
						       "had to reach or cross it");
}

static struct finding *begin(struct findings *findings, const struct element *culprit)
{
	return findings_add(findings, FINDING_LOSSY_ELEMENT,
			    culprit->loss * (double)element_sends(culprit));
}

static void add_losses(struct finding *finding, const struct element *culprit,
		       const struct loss_graph *graph)
{
	const struct element *all = graph->background;

	(graph->has_assumptions ? add_share : add_rates)(finding, culprit, all);
	if (graph->leaves_out_calm)
		buffer_add_text(&finding->summary,
				" These counts leave out the times when nothing was being lost.");
	finding_add_count(finding, "lost", (double)culprit->lost);
	finding_add_count(finding, "lost_elsewhere", (double)(all->lost - culprit->lost));
	finding_add_count(finding, "log_likelihood_ratio", culprit->gain);
}

static void summarise(struct finding *finding, const struct element *culprit,
		      const struct loss_graph *graph, bool unseen)
{
	struct buffer *out = &finding->summary;

	finding_name_suspects(finding);
	if (unseen)
		buffer_add_text(out, finding->suspect_count ?
					     ", or something on the way to it," :
					     "Something on routes that the input does not show");
	buffer_add_text(out, " is dropping packets: ");
	add_losses(finding, culprit, graph);
	if (finding->suspect_count > 1)
		buffer_add_text(out, " Nearly the same requests cross each of these, so the input "
				     "cannot tell them apart.");
}

void find_lossy_element(struct findings *findings, struct loss_graph *graph,
			struct element *culprit)
{
	struct finding *finding = begin(findings, culprit);

	summarise(finding, culprit, graph, add_culprit_and_rivals(finding, graph, culprit));
	if (finding->suspect_count)
		suggest_counters(finding, finding->suspects);
	else
		buffer_add_text(&finding->next_step, "madtrace record -- ibnetdiscover");
}

/* Its own counts are of cables crossed, not of requests. */
static void add_loss_on_each_hop(struct finding *finding, const struct element *culprit)
{
	buffer_printf(&finding->summary,
		      "Cables or switches throughout the fabric are dropping packets: %" PRIu64
		      " requests got no reply, as if each hop lost %.2g%% of them.",
		      culprit->lost, 100 * culprit->loss);
	finding_add_count(finding, "lost", (double)culprit->lost);
	finding_add_count(finding, "loss_percent", 100 * culprit->loss);
	finding_add_count(finding, "log_likelihood_ratio", culprit->gain);
}

void find_widespread_loss(struct findings *findings, const struct loss_graph *graph,
			  const struct element *culprit)
{
	struct finding *finding = begin(findings, culprit);

	if (culprit->kind == ELEMENT_ALL_HOPS) {
		add_loss_on_each_hop(finding, culprit);
	} else {
		buffer_printf(&finding->summary, "%s throughout the fabric are dropping packets: ",
			      culprit->kind == ELEMENT_ALL_HOSTS ? "Hosts" : "Switches");
		add_losses(finding, culprit, graph);
	}
	buffer_add_text(&finding->summary, " No one node or cable accounts for that.");
	buffer_add_text(&finding->next_step, "ibqueryerrors");
}
