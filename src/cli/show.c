// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cli/qos.h"
#include "output/json.h"
#include "output/qos_view.h"
#include "output/sink.h"
#include "output/transaction_view.h"

struct show {
	struct reading reading;
	struct qos_files files;
	struct judge judge;
};

static void add_explanations(struct show *show, struct exchange *exchange)
{
	struct buffer *out = &show->reading.out;
	struct placed_query placed;

	for (struct pair pair; exchange_next(exchange, &pair);) {
		const struct explanation explanation = { &show->judge, &placed.query, pair.said,
							 .is_nested = true };

		judge_place(&show->judge, &pair, &exchange->request.terms, &exchange->requester,
			    &placed);
		if (show->reading.json) {
			/* The writer looks back for whether a comma is due. */
			if (out->size >= SINK_FLUSH_SIZE) {
				json_key(out, nullptr);
				sink_flush(out);
			}
			add_explanation_json(out, &explanation);
		} else {
			buffer_add_text(out, "  qos\n");
			add_explanation_text(out, &explanation);
			sink_flush_if_full(out);
		}
	}
}

static void explain(struct show *show, const struct placed_transaction *placed)
{
	struct buffer *out = &show->reading.out;
	struct exchange exchange;

	exchange_read(&exchange, placed->transaction);
	if (exchange.kind != EXCHANGE_JUDGED || out->failed)
		return;
	judge_follow(&show->judge, placed);
	/* It goes within the transaction's object. */
	if (show->reading.json) {
		out->size -= strlen("}\n");
		json_open(out, "qos", '[');
	}
	add_explanations(show, &exchange);
	buffer_add_text(out, show->reading.json ? "]}\n" : "");
}

static void list(void *context, const struct placed_transaction *placed)
{
	struct show *show = context;
	struct reading *reading = &show->reading;

	if (!filter_takes(&reading->filter, placed->transaction, placed->peer))
		return;
	(reading->json ? add_transaction_json : add_transaction_text)(&reading->out, placed,
								      reading->verbose);
	if (show->files.policy_path)
		explain(show, placed);
	sink_flush_if_full(&reading->out);
}

/* False if OpenSM would discard it. */
static bool finish_policy(struct show *show)
{
	sink_flush(&show->reading.out);
	judge_bind(&show->judge, &show->reading.fabric);

	const bool is_good = qos_complain(&show->files, &show->judge);

	qos_release(&show->files, &show->judge);
	return is_good;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct show show = {};
	struct reading *reading = &show.reading;
	const struct own_option own[] = { POLICY_OPTIONS(show.files), {} };

	reading_parse(reading, command,
		      TAKES_JSON | TAKES_TIMES | TAKES_MAD_FILTERS | TAKES_FABRIC | TAKES_VERBOSE |
			      TAKES_KEYS | TAKES_FOLLOW,
		      own, argc, argv);

	const bool has_policy = show.files.policy_path;

	if (!has_policy && (show.files.partitions_path || show.files.sm))
		command_misused(command, "--partitions and --sm go with --policy");
	/* Only the fields can show a key, and masking takes time. */
	reading->keep_keys |= !reading->verbose;
	if ((has_policy && !qos_read_whole_files(&show.files, &show.judge)) ||
	    !reading_open(reading))
		return EXIT_FAILURE;
	const struct pipeline listing = { .take = list, .context = &show };

	/* A policy is about every port, not only those that are named. */
	if (has_policy) {
		if (!reading_learn_fabric(reading) ||
		    !qos_place_sm(&show.files, &show.judge, &reading->fabric))
			return EXIT_FAILURE;
		reading_run(reading, listing);
	} else {
		reading_skip_early_chunks(reading);
		if (!reading_run_with_names(reading, listing))
			return EXIT_FAILURE;
	}

	const bool is_good = !has_policy || finish_policy(&show);

	return reading_finish(reading) ?: is_good ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command show_command = {
	.name = "show",
	.summary = "List each request with its outcome, latency, peer and route",
	.usage = "[OPTION]... FILE...",
	/* clang-format off */
	.help = "  -v, --verbose      decode every field of the request and the reply\n"
		"  --json             one JSON object a line\n"
		FOLLOW_HELP KEYS_HELP FABRIC_HELP TIME_HELP MAD_FILTER_HELP
		"\nTo explain which QoS rule each path request matches:\n" POLICY_HELP
		"\nExample:\n  madtrace show sweep.mtr --outcome timed_out --node 'leaf*'\n",
	/* clang-format on */
	.run = run,
};
