// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>

#include "mad/names.h"
#include "output/colour.h"
#include "output/escape.h"
#include "output/foreign_view.h"
#include "output/info_view.h"
#include "output/nodes.h"
#include "output/report_view.h"
#include "output/units.h"

enum {
	SCREEN_WIDTH = 80,
	LABEL_WIDTH = 28,
	FINDINGS_SHOWN = 4,
	ROWS_SHOWN = 4,
};

void add_wrapped(struct buffer *out, const char *text, size_t indent, size_t width)
{
	struct buffer safe = {};

	add_escaped(&safe, text);
	text = buffer_text(&safe);
	for (size_t column = indent; *text; text += strspn(text, " ")) {
		const size_t word = strcspn(text, " ");

		if (column > indent && column + 1 + word >= width) {
			buffer_add_char(out, '\n');
			buffer_fill(out, ' ', column = indent);
		}
		buffer_fill(out, ' ', column > indent);
		buffer_add(out, text, word);
		column += word + (column > indent);
		text += word;
	}
	buffer_add_char(out, '\n');
	buffer_free(&safe);
}

/* Prints and empties a paragraph. */
static void add_paragraph(struct buffer *out, struct buffer *text)
{
	add_wrapped(out, buffer_text(text), 0, SCREEN_WIDTH);
	text->size = 0;
}

/* For a node whose description was lost, a neighbour helps to find it. */
static void add_neighbour(struct buffer *out, const struct node *node)
{
	for (unsigned port = 0; port < node->port_slots; port++) {
		if (node_peer_port(node, port) && node_peer(node, port)->name[0]) {
			buffer_add_text(out, "It gave no name; it is cabled to ");
			add_node_name(out, node_peer(node, port));
			buffer_printf(out, " port %u", node_peer_port(node, port));
			return;
		}
	}
	buffer_add_text(out, "It gave no name");
}

static void add_suspect_addresses(struct buffer *out, const struct finding *finding)
{
	for (size_t i = 0; i < MIN(finding->suspect_count, 3); i++) {
		const struct node *node = finding->suspects[i].node;

		if (finding->suspects[i].is_cable || !node->guid)
			continue;
		buffer_add_text(out, "   ");
		if (node->name[0]) {
			add_node_name(out, node);
			buffer_printf(out, ": GUID 0x%016" PRIx64, node->guid);
		} else {
			add_neighbour(out, node);
		}
		if (node->lid)
			buffer_printf(out, ", LID %u", node->lid);
		buffer_add_char(out, '\n');
	}
}

void add_finding_text(struct buffer *out, const struct findings *findings, size_t index,
		      size_t width, bool in_colour)
{
	struct finding *finding = findings->list[index];

	add_colour(out, in_colour, COLOUR_BAD);
	buffer_printf(out, "Finding %zu of %zu: %s", index + 1, findings->count,
		      finding_kind_name(finding->kind));
	add_colour(out, in_colour, COLOUR_NONE);
	buffer_add_text(out, "\n   ");
	add_wrapped(out, buffer_text(&finding->summary), 3, width);
	add_suspect_addresses(out, finding);
	buffer_add_text(out, "   Next: ");
	add_coloured(out, in_colour, COLOUR_COMMAND, buffer_text(&finding->next_step));
	buffer_add_text(out, "\n\n");
}

const char *describe_no_findings(const struct diagnosis *diagnosis)
{
	return diagnosis->statistics.total.lost_sends ?
		       "No findings: the losses are too few, or too scattered, to name a suspect." :
		       "No findings.";
}

static void add_findings(struct buffer *out, const struct diagnosis *diagnosis, size_t most,
			 bool in_colour)
{
	const struct findings *findings = &diagnosis->findings;

	if (!findings->count) {
		add_coloured(out, in_colour, COLOUR_GOOD, describe_no_findings(diagnosis));
		buffer_add_text(out, "\n\n");
	}
	for (size_t i = 0; i < MIN(findings->count, most); i++)
		add_finding_text(out, findings, i, SCREEN_WIDTH, in_colour);
	if (findings->count > most)
		buffer_printf(out, "%zu more findings: add --all to see them.\n\n",
			      findings->count - most);
}

void describe_totals(struct buffer *text, const struct statistics *statistics)
{
	static const char *const words[OUTCOME_COUNT] = {
		"answered",	   "answered with an error", "rejected",
		"timed out",	   "could not be sent",	     "cancelled",
		"needed no reply", "with no known outcome",
	};
	const struct tally *total = &statistics->total;
	const char *separator = ": ";

	buffer_printf(text, "%" PRIu64 " requests in %" PRIu64 " management packets (MADs)",
		      total->transactions, statistics->mads);
	for (size_t outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
		if (total->outcomes[outcome]) {
			buffer_printf(text, "%s%" PRIu64 " %s", separator, total->outcomes[outcome],
				      words[outcome]);
			separator = ", ";
		}
	}
	if (total->retries)
		buffer_printf(text, "; %" PRIu64 " retries", total->retries);
	buffer_add_char(text, '.');
}

void label_class(struct buffer *out, const struct group *group)
{
	struct spare_name spare;

	buffer_add_text(out, mad_class_name(group->family, &spare));
	if (mad_class_purpose((uint8_t)group->family))
		buffer_printf(out, " (%s)", mad_class_purpose((uint8_t)group->family));
}

void label_attribute(struct buffer *out, const struct group *group)
{
	struct spare_name spare;

	buffer_printf(out, "%s ", mad_class_name(group->family, &spare));
	buffer_add_text(out, mad_attribute_name(group->family, group->attribute, &spare));
}

void label_node(struct buffer *out, const struct group *group)
{
	add_node_name(out, group->node);
}

static void add_figures(struct buffer *out, const struct tally *tally, bool in_colour)
{
	static const double percents[] = { 50, 99, 100 };

	buffer_printf(out, " %9" PRIu64, tally->transactions);
	add_colour(out, in_colour && tally->lost_sends, COLOUR_BAD);
	buffer_printf(out, " %6" PRIu64, tally->lost_sends);
	if (tally->lacks_successes)
		buffer_printf(out, " %6s", "-");
	else
		buffer_printf(out, " %5.1f%%", 100 * tally_loss(tally));
	add_colour(out, in_colour && tally->lost_sends, COLOUR_NONE);
	FOREACH(percent, percents) {
		const size_t start = out->size;

		add_duration(out, tally_percentile(tally, *percent));
		align_from(out, start, 9);
	}
	buffer_add_char(out, '\n');
}

static void add_table(struct buffer *out, const char *title, const struct groups *groups,
		      group_label *label, size_t most, bool in_colour)
{
	if (!groups->count)
		return;
	add_colour(out, in_colour, COLOUR_HEADING);

	size_t start = out->size;

	buffer_printf(out, "By %s", title);
	if (groups->count > most)
		buffer_printf(out, " (%zu of %zu)", most, groups->count);
	align_from(out, start, -LABEL_WIDTH - 1);
	buffer_printf(out, " %9s %6s %6s%9s%9s%9s", "requests", "lost", "loss", "median", "99%",
		      "slowest");
	add_colour(out, in_colour, COLOUR_NONE);
	buffer_add_char(out, '\n');
	for (size_t i = 0; i < MIN(groups->count, most); i++) {
		buffer_add_char(out, ' ');
		start = out->size;
		label(out, groups->sorted[i]);
		align_from(out, start, -LABEL_WIDTH);
		add_figures(out, &groups->sorted[i]->tally, in_colour);
	}
}

void describe_input(struct buffer *text, const struct input *input)
{
	if (input->recording)
		describe_recording(text, input->recording);
	else
		describe_foreign(text, input);
	if (!input->clock_offset)
		return;
	buffer_add_text(text, " Its clock is ");
	add_duration(text, llabs(input->clock_offset));
	buffer_printf(text, " %s, by %" PRIu64 " shared exchange%s.",
		      input->clock_offset < 0 ? "ahead" : "behind", input->shared_exchanges,
		      plural(input->shared_exchanges));
}

void add_report_text(struct buffer *out, const struct diagnosis *diagnosis,
		     const struct inputs *inputs, bool all, bool in_colour)
{
	const struct statistics *statistics = &diagnosis->statistics;
	const size_t rows = all ? SIZE_MAX : ROWS_SHOWN;
	struct buffer text = {};

	add_findings(out, diagnosis, all ? SIZE_MAX : FINDINGS_SHOWN, in_colour);
	describe_totals(&text, statistics);
	add_paragraph(out, &text);
	for (size_t i = 0; add_caveat(&text, diagnosis, inputs, i); i++)
		if (text.size)
			add_paragraph(out, &text);
	buffer_fill(out, '\n', statistics->classes.count > 0);
	add_table(out, "class", &statistics->classes, label_class, rows, in_colour);
	add_table(out, "attribute", &statistics->attributes, label_attribute, rows, in_colour);
	add_table(out, "node", &statistics->nodes, label_node, rows, in_colour);
	buffer_add_char(out, '\n');
	for (size_t i = 0; i < MIN(inputs->count, rows); i++) {
		describe_input(&text, &inputs->files[i]);
		add_paragraph(out, &text);
	}
	buffer_free(&text);
}
