// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/skipping.h"
#include "cli/reading.h"
#include "input/merge.h"
#include "output/pcap_writer.h"
#include "output/sink.h"
#include "output/timeline.h"
#include "output/transaction_view.h"

struct export {
	struct reading reading;
	struct pcap_writer pcap;
	struct timeline timeline;
	uint64_t left_out;
	bool has_failed;
};

static bool is_wanted(const struct export *export, const struct placed_transaction *placed)
{
	return filter_takes(&export->reading.filter, placed->transaction, placed->peer);
}

static void add_row(void *context, const struct placed_transaction *placed)
{
	struct export *export = context;

	if (is_wanted(export, placed))
		add_transaction_csv(&export->reading.out, placed, export->reading.verbose);
	sink_flush_if_full(&export->reading.out);
}

static void export_csv(struct export *export)
{
	add_csv_header(&export->reading.out, export->reading.verbose);
	export->has_failed = !reading_run_with_names(
		&export->reading, (struct pipeline){ .take = add_row, .context = export });
}

static void add_slice(void *context, const struct placed_transaction *placed)
{
	struct export *export = context;

	if (is_wanted(export, placed))
		timeline_add_transaction(&export->timeline, placed);
	sink_flush_if_full(&export->reading.out);
}

static void add_message(void *context, const struct observation *seen)
{
	struct export *export = context;

	if (seen->kind == OBSERVED_MESSAGE &&
	    filter_takes_time(&export->reading.filter, seen->time))
		timeline_add_message(&export->timeline, seen);
	sink_flush_if_full(&export->reading.out);
}

static void export_perfetto(struct export *export)
{
	timeline_begin(&export->timeline, &export->reading.out, &export->reading.inputs);
	export->has_failed = !reading_run_with_names(&export->reading,
						     (struct pipeline){ .wants_messages = true,
									.take = add_slice,
									.take_event = add_message,
									.context = export });
	timeline_end(&export->timeline);
}

static void add_packet(void *context, const struct observation *seen)
{
	struct export *export = context;
	const struct transaction alone = { .time = seen->time,
					   .request = (uint8_t *)seen->mad,
					   .request_size = seen->size };

	if ((seen->kind != OBSERVED_SENT && seen->kind != OBSERVED_RECEIVED) || seen->is_echo ||
	    !filter_takes(&export->reading.filter, &alone, nullptr))
		return;
	if (seen->lacks & LACKS_DATA)
		export->left_out++;
	else
		pcap_writer_add(&export->pcap, seen);
}

static void export_pcap(struct export *export)
{
	struct reading *reading = &export->reading;

	pcap_writer_begin(&export->pcap);
	observe_inputs(&reading->inputs, OBSERVE_MADS, reading->filter.until, add_packet, export);
	pcap_writer_end(&export->pcap);
	if (export->left_out)
		complain("%" PRIu64
			 " MADs are left out, because the input does not have their bytes",
			 export->left_out);
}

static const struct format {
	const char *name;
	void (*write)(struct export *export);
	bool names_nodes;
} formats[] = {
	{ "pcap", export_pcap, false },
	{ "perfetto", export_perfetto, true },
	{ "csv", export_csv, true },
};

static const struct format *choose_format(const struct command *command,
					  const struct reading *reading)
{
	if (!reading->format || !reading->output)
		command_misused(command, "give both --format and -o");
	FOREACH(format, formats) {
		if (strcasecmp(reading->format, format->name) != 0)
			continue;
		if (!format->names_nodes &&
		    (reading->filter.nodes.count || reading->filter.outcomes))
			command_misused(command, "packets cannot be chosen by --node or --outcome");
		return format;
	}
	command_misused(command, "--format: '%s' is not pcap, perfetto or csv", reading->format);
}

/* Makes it the standard output. */
static bool open_output(const struct reading *reading)
{
	const int fd = reading_create(reading, reading->output);

	if (fd < 0 || fd == STDOUT_FILENO)
		return fd >= 0;
	dup2(fd, STDOUT_FILENO);
	close(fd);
	return true;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct export export = {};
	struct reading *reading = &export.reading;

	reading_parse(reading, command,
		      TAKES_TIMES | TAKES_MAD_FILTERS | TAKES_FABRIC | TAKES_VERBOSE | TAKES_KEYS |
			      TAKES_OUTPUT,
		      nullptr, argc, argv);

	const struct format *format = choose_format(command, reading);

	if (!reading_open(reading))
		return EXIT_FAILURE;
	if (format->names_nodes)
		reading_skip_early_chunks(reading);
	else
		skip_all_before(&reading->inputs, reading->filter.since);
	if (strcmp(reading->output, "-") != 0 && !open_output(reading))
		return EXIT_FAILURE;
	format->write(&export);
	return reading_finish(reading) ?: export.has_failed;
}

const struct command export_command = {
	.name = "export",
	.summary = "Write the input for Wireshark, Perfetto, a database or a spreadsheet",
	.usage = "[OPTION]... FILE... --format pcap|perfetto|csv -o OUT",
	/* clang-format off */
	.help = "  --format FORMAT    pcap: each MAD as a packet; perfetto: transactions and scopes on a\n"
		"                     timeline; csv: a row for each transaction\n"
		"  -o, --output OUT   where to write; - is standard output\n"
		"  -f, --force        replace OUT if it exists\n"
		"  -v, --verbose      in CSV, add every field of the request and the reply\n"
		KEYS_HELP FABRIC_HELP TIME_HELP MAD_FILTER_HELP
		"\nExample:\n  madtrace export sweep.mtr --format pcap -o sweep.pcap\n",
	/* clang-format on */
	.run = run,
};
