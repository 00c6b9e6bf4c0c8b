// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <unistd.h>

#include "cli/reading.h"
#include "output/escape.h"
#include "output/log_view.h"
#include "output/sink.h"

static void print_records(struct reading *reading, uint32_t levels)
{
	/* Into a file or a pipe the text is exact; a terminal must not obey what a node put in it.
	 */
	const bool escapes = !reading->json && isatty(STDOUT_FILENO);
	struct buffer *out = &reading->out;

	for (const struct record *record; (record = inputs_next(&reading->inputs));) {
		const size_t start = out->size;

		if (!(record_schema(record)->level & levels) ||
		    !filter_takes_time(&reading->filter, record->time))
			continue;
		(reading->json ? add_log_json : add_log_text)(out, record);
		if (escapes)
			escape_from(out, start, ESCAPE_LINES);
		sink_flush_if_full(out);
	}
}

static bool holds_only_mads(const struct inputs *inputs)
{
	uint64_t messages = 0, mads = 0;

	FOREACH_INPUT(input, inputs) {
		const uint64_t *records = recording_summary(input->recording)->records;

		messages += records[MT_CHANNEL_PROGRAM] + records[MT_CHANNEL_OPENSM];
		mads += records[MT_CHANNEL_MAD];
	}
	return mads && !messages;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct reading reading;

	if (!reading_start(&reading, command, TAKES_TIMES | TAKES_LEVELS | TAKES_FOLLOW, argc,
			   argv))
		return EXIT_FAILURE;

	const uint32_t levels = reading.filter.levels ?: ~(uint32_t)MT_LEVEL_MAD;

	inputs_select(&reading.inputs,
		      &(struct recording_query){ ALL_CHANNELS, levels, reading.filter.since,
						 reading.filter.until });
	do
		print_records(&reading, levels);
	while (inputs_wait(&reading.inputs));
	if (!reading.filter.levels && holds_only_mads(&reading.inputs))
		complain("there are no log messages, only MADs: try 'madtrace show'");
	return reading_finish(&reading, NULL);
}

const struct command log_command = {
	.name = "log",
	.summary = "Print the log messages and events, in order of time",
	.usage = "[OPTION]... FILE...",
	.help = "  --json             one JSON object a line\n" FOLLOW_HELP TIME_HELP
		"  --level LEVELS     only these: error, info, verbose, debug, func, frames, "
		"routing, sys,\n"
		"                     event, or a mask such as 0x03. mad adds each call of "
		"libibumad\n"
		"\nExample:\n  madtrace log sweep.mtr --level error,info\n",
	.run = run,
};
