// SPDX-License-Identifier: BSD-2-Clause
/* What a report cannot know, and what it has had to assume. */
#include <inttypes.h>

#include "analysis/loss_model.h"
#include "output/report_view.h"

struct subject {
	const struct diagnosis *diagnosis;
	const struct inputs *inputs;
};

static bool any_is(const struct inputs *inputs, const struct input_kind *kind, bool with_successes)
{
	FOREACH_INPUT(input, inputs)
		if (input->kind == kind && input->summary.has_successes == with_successes)
			return true;
	return false;
}

static void lost_records(struct buffer *text, struct subject subject)
{
	if (inputs_lost(subject.inputs))
		buffer_printf(text,
			      "%" PRIu64
			      " record%s lost or unreadable, so these counts are not complete.",
			      inputs_lost(subject.inputs),
			      inputs_lost(subject.inputs) > 1 ? "s were" : " was");
}

static void failures_only(struct buffer *text, struct subject subject)
{
	if (any_is(subject.inputs, &text_log_kind, false))
		buffer_add_text(
			text, "A log at this level shows failures but no successes, so loss rates, "
			      "latencies and retries cannot be known from it.");
	if (subject.diagnosis->evidence.has_assumptions)
		buffer_add_text(text, " The topology stood in for what a sweep must have asked.");
}

static void no_topology(struct buffer *text, struct subject subject)
{
	if (subject.diagnosis->unmapped_losses)
		buffer_printf(text,
			      "To locate the %" PRIu64
			      " time-outs, give --topology a file that has the log's own port.",
			      subject.diagnosis->unmapped_losses);
}

static void assumed_origin(struct buffer *text, struct subject subject)
{
	struct fabric *fabric = subject.diagnosis->fabric;

	if (!subject.diagnosis->assumes_origin || !fabric->has_origin)
		return;
	buffer_add_text(
		text,
		"The input does not say where its routes start, so they were taken to start at ");
	node_add_name(fabric_node_of_port(fabric, 0), text);
	buffer_add_text(text, ". If that is wrong, so are their names: give --origin.");
}

static void no_time_outs(struct buffer *text, struct subject subject)
{
	if (any_is(subject.inputs, &capture_kind, true) &&
	    subject.diagnosis->statistics.total.outcomes[OUTCOME_UNKNOWN])
		buffer_add_text(
			text,
			"A capture shows no time-outs, so a request with no reply in it has no "
			"known outcome. Packets that the capture itself dropped look lost.");
}

static void headers_only(struct buffer *text, struct subject subject)
{
	bool is_trace = false, lacks_payloads = false;

	FOREACH_INPUT(input, subject.inputs) {
		const char *way =
			input->recording ? recording_note(input->recording, "kernel") : nullptr;

		is_trace |= input->kind == &trace_dat_kind || input->kind == &trace_text_kind;
		lacks_payloads |= way && !strcmp(way, "tracefs");
	}
	if (is_trace || lacks_payloads)
		buffer_add_text(
			text,
			"Payloads are missing: the kernel's events have only the MADs' headers.");
	if (is_trace)
		buffer_add_text(text,
				" A trace's times count from its host's boot, and its devices "
				"have the numbers of 'rdma dev'.");
}

static void more_faults(struct buffer *text, struct subject subject)
{
	if (subject.diagnosis->unnamed_faults)
		buffer_printf(
			text, "The findings name the %d surest of %zu lossy or stopped elements.",
			CULPRITS_NAMED_MAX, CULPRITS_NAMED_MAX + subject.diagnosis->unnamed_faults);
}

static void unweighed(struct buffer *text, struct subject subject)
{
	if (subject.diagnosis->unweighed)
		buffer_printf(text,
			      "The findings leave out %" PRIu64
			      " traps or refusals: there are too many different ones. "
			      "Narrow the time with --since.",
			      subject.diagnosis->unweighed);
}

bool add_caveat(struct buffer *text, const struct diagnosis *diagnosis, const struct inputs *inputs,
		size_t index)
{
	static void (*const caveats[])(struct buffer *, struct subject) = {
		lost_records, failures_only, no_topology, assumed_origin,
		no_time_outs, headers_only,  more_faults, unweighed,
	};

	if (index < ARRAY_SIZE(caveats))
		caveats[index](text, (struct subject){ diagnosis, inputs });
	return index < ARRAY_SIZE(caveats);
}
