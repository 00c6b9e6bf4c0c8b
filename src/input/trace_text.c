// SPDX-License-Identifier: BSD-2-Clause
/* The kernel's events as tracefs, `trace-cmd report` and `perf script` print them. */
#include <stdlib.h>

#include "base/fail.h"
#include "input/kernel_observer.h"
#include "input/phrase.h"
#include "input/trace_fields.h"
#include "input/trace_line.h"

struct trace_text {
	struct lines lines;
	struct trace_line line;
	bool line_is_unused;
	bool follows_a_loss;
	struct buffer lower;
	struct field_pattern patterns[KERNEL_EVENT_COUNT];
	struct kernel_observer kernel;
};

/* Each tool has its own words for events that the kernel dropped. */
static void note_loss(struct input *input, struct line line)
{
	struct trace_text *trace = input->reader;
	const char *text = phrase_of(line.text, line.size, &trace->lower).text;
	const char *counts = text_after(text, "entries-written: ");
	uint64_t lost = 0;

	if (counts)
		input->summary.dropped +=
			MAX(number_at(text_after(counts, "/")), number_at(counts)) -
			number_at(counts);
	if (strstr(text, "events dropped]"))
		lost = number_at(text_after(text, "[")) ?: 1;
	else if (strstr(text, "[lost ") || strstr(text, "perf_record_lost "))
		lost = number_at(text_after(text, "[lost ") ?: text_after(text, " lost ")) ?: 1;
	input->summary.dropped += lost;
	/* In a buffer that has wrapped, that CPU's earlier events are gone. */
	trace->follows_a_loss |= lost || strstr(text, " buffer started ");
}

static bool next_event(struct input *input)
{
	struct trace_text *trace = input->reader;

	for (struct line line; lines_next(&trace->lines, &line);) {
		line.text[line.size] = '\0';
		input->summary.units = trace->lines.number;

		const bool has_time = trace_line_parse(line, &trace->line);

		if (has_time)
			input->summary.last_time = (int64_t)trace->line.time;
		if (has_time && trace->line.kind < KERNEL_EVENT_COUNT)
			return true;
		if (!has_time || memchr(line.text, 'L', line.size))
			note_loss(input, line);
	}
	return false;
}

static void name_task(const struct trace_line *line, struct kernel_event *event)
{
	const size_t blanks = MIN(strspn(line->program, " \t"), line->program_size);

	memcpy(event->program, line->program + blanks,
	       MIN(line->program_size - blanks, sizeof(event->program) - 1));
}

static bool step(struct input *input, const struct observer *observer)
{
	struct trace_text *trace = input->reader;
	const struct trace_line *line = &trace->line;
	struct kernel_event event;

	trace->kernel.observer = observer;
	if (!trace->line_is_unused && !next_event(input))
		return false;
	trace->line_is_unused = false;
	if (line->kind == KERNEL_SEND_AGENT || line->kind == KERNEL_REGISTER)
		return true;
	const bool is_whole =
		parse_trace_fields(&trace->patterns[line->kind], line->kind, line->fields, &event);

	event.time = line->time;
	event.task = line->task;
	if (is_whole && (line->kind == KERNEL_WRITE || line->kind == KERNEL_SEND))
		name_task(line, &event);
	if (trace->follows_a_loss || !is_whole)
		kernel_observe_loss(&trace->kernel, line->time);
	trace->follows_a_loss = false;
	if (is_whole)
		kernel_observe(&trace->kernel, &event);
	else
		flaws_add(&input->summary.malformed, trace->lines.number);
	return true;
}

static const char *open_trace(struct input *input)
{
	struct trace_text *trace = input->reader = must_allocate(1, sizeof(*trace));

	lines_start(&trace->lines, input->stream);
	trace->kernel.summary = &input->summary;
	trace->line_is_unused = next_event(input);
	input->summary.first_time = input->summary.last_time;
	input->summary.has_successes = true;
	return nullptr;
}

static void finish(struct input *input, const struct observer *)
{
	struct trace_text *trace = input->reader;

	if (trace->follows_a_loss)
		kernel_observe_loss(&trace->kernel, (uint64_t)input->summary.last_time);
	kernel_observer_finish(&trace->kernel, (uint64_t)input->summary.last_time);
}

static void close_trace(struct input *input)
{
	struct trace_text *trace = input->reader;

	lines_release(&trace->lines);
	buffer_free(&trace->lower);
	free(trace);
}

const struct input_kind trace_text_kind = {
	"trace", "line", open_trace, step, finish, close_trace
};
