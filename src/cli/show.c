// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cli/reading.h"
#include "output/sink.h"
#include "output/transaction_view.h"

struct listing {
	struct reading reading;
	struct fabric fabric;
};

static void list(void *context, const struct placed_transaction *placed)
{
	struct listing *listing = context;
	struct reading *reading = &listing->reading;

	if (!filter_takes(&reading->filter, placed->transaction, placed->peer))
		return;
	(reading->json ? add_transaction_json : add_transaction_text)(
		&reading->out, &listing->fabric, placed, reading->verbose);
	sink_flush_if_full(&reading->out);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct listing listing = { 0 };
	struct reading *reading = &listing.reading;

	if (!reading_start(reading, command,
			   TAKES_TIMES | TAKES_MAD_FILTERS | TAKES_VERBOSE | TAKES_FOLLOW, argc,
			   argv) ||
	    !reading_learn_fabric(reading, &listing.fabric))
		return EXIT_FAILURE;
	pipeline_run(&(struct pipeline){ .fabric = &listing.fabric,
					 .until = reading->filter.until,
					 .take = list,
					 .context = &listing },
		     &reading->inputs);

	const int status = reading_finish(reading, &listing.fabric);

	fabric_release(&listing.fabric);
	return status;
}

const struct command show_command = {
	.name = "show",
	.summary = "List each request with its outcome, latency, peer and route",
	.usage = "[OPTION]... FILE...",
	.help = "  -v, --verbose      decode every field of the request and the reply\n"
		"  --json             one JSON object a line\n" FOLLOW_HELP TIME_HELP
			MAD_FILTER_HELP
		"\nExample:\n  madtrace show sweep.mtr --outcome timed_out --node 'leaf*'\n",
	.run = run,
};
