// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <unistd.h>

#include "cli/reading.h"
#include "input/merge.h"
#include "output/escape.h"
#include "output/log_view.h"
#include "output/sink.h"

struct printing {
	struct reading *reading;
	uint32_t levels;
	/* Into a file or a pipe the text is exact; a terminal must not obey what a node put in it.
	 */
	bool escapes;
};

static inline void print(const struct printing *printing, int64_t time, const struct record *record,
			 const struct log_entry *entry)
{
	struct reading *reading = printing->reading;
	struct buffer *out = &reading->out;
	const size_t start = out->size;

	if (!((record ? record_schema(record)->level : entry->level) & printing->levels) ||
	    !filter_takes_time(&reading->filter, time))
		return;
	if (record)
		(reading->json ? add_log_json : add_log_text)(out, record);
	else
		(reading->json ? add_entry_json : add_entry_text)(out, entry);
	if (printing->escapes)
		escape_from(out, start, ESCAPE_LINES);
	sink_flush_if_full(out);
}

/* Each line keeps its own host's time, but they come in the order of the common clock. */
static void print_message(void *printing, const struct observation *seen)
{
	if (seen->kind == OBSERVED_MESSAGE)
		print(printing, seen->time, seen->record, seen->entry);
}

/* The common case, in which sections of other levels and times need not be decompressed. */
static void print_recordings(const struct printing *printing)
{
	struct reading *reading = printing->reading;

	inputs_select(&reading->inputs,
		      &(struct recording_query){ ALL_CHANNELS, printing->levels,
						 reading->filter.since, reading->filter.until });
	do
		for (const struct record *record; (record = inputs_next(&reading->inputs));)
			print(printing, record->time, record, nullptr);
	while (inputs_wait(&reading->inputs));
}

static bool holds_only_mads(const struct inputs *inputs)
{
	uint64_t messages = 0, mads = 0;

	FOREACH_INPUT(input, inputs) {
		messages += input->kind == &text_log_kind;
		mads += input->kind != &text_log_kind && !input->recording;
		if (!input->recording)
			continue;

		const uint64_t *records = recording_summary(input->recording)->records;

		messages += records[MT_CHANNEL_PROGRAM] + records[MT_CHANNEL_OPENSM];
		mads += records[MT_CHANNEL_MAD];
	}
	return mads && !messages;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct reading reading;

	reading_parse(&reading, command,
		      TAKES_JSON | TAKES_TIMES | TAKES_LEVELS | TAKES_KEYS | TAKES_FOLLOW, nullptr,
		      argc, argv);
	if (!reading_open(&reading))
		return EXIT_FAILURE;

	struct printing printing = { &reading, reading.filter.levels ?: ~(uint32_t)MT_LEVEL_MAD,
				     !reading.json && isatty(STDOUT_FILENO) };

	if (inputs_are_recordings_on_one_clock(&reading.inputs))
		print_recordings(&printing);
	else
		observe_inputs(&reading.inputs, OBSERVE_MESSAGES, reading.filter.until,
			       print_message, &printing);
	if (!reading.filter.levels && holds_only_mads(&reading.inputs))
		complain("there are no log messages, only MADs: try 'madtrace show'");
	return reading_finish(&reading);
}

const struct command log_command = {
	.name = "log",
	.summary = "Print the log messages and events, in order of time",
	.usage = "[OPTION]... FILE...",
	.help = "  --json             one JSON object a line\n" FOLLOW_HELP KEYS_HELP TIME_HELP
		"  --level LEVELS     only these: error, info, verbose, debug, func, frames, "
		"routing, sys,\n"
		"                     event, or a mask such as 0x03. mad adds each call of "
		"libibumad\n"
		"\nExample:\n  madtrace log sweep.mtr --level error,info\n",
	.run = run,
};
