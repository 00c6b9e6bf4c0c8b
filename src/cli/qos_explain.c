// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cli/qos.h"
#include "output/qos_view.h"

struct options {
	const char *ends[END_COUNT], *values[CRITERION_COUNT], *sl, *requester;
	bool is_reversible;
};

static uint64_t number_of(const struct command *command, const char *option, const char *text,
			  uint64_t most)
{
	uint64_t value;

	if (!command_number(text, &value) || value > most)
		command_misused(command, "--%s: '%s' is not a number from 0 to %#llx", option, text,
				(unsigned long long)most);
	return value;
}

static struct terms terms_of(const struct command *command, const struct options *options)
{
	static const uint64_t most[] = { [BY_QOS_CLASS] = QOS_CLASS_MAX,
					 [BY_SERVICE_ID] = UINT64_MAX,
					 [BY_PKEY] = UINT16_MAX };
	struct terms terms = NO_TERMS;

	for (enum criterion by = END_COUNT; by < CRITERION_COUNT; by++) {
		terms.has[by] = options->values[by];
		if (terms.has[by])
			terms.values[by] = number_of(command, criterion_name(by),
						     options->values[by], most[by]);
	}
	if (options->sl)
		terms.sl = (int8_t)number_of(command, "sl", options->sl, SL_COUNT - 1);
	terms.is_reversible = options->is_reversible;
	return terms;
}

static bool explain(struct reading *reading, struct judge *judge, const struct options *options,
		    const struct terms *terms)
{
	const struct subnet *subnet = &judge->model.subnet;
	const struct query query = {
		{ qos_find_port(subnet, "src", options->ends[BY_SOURCE]),
		  qos_find_port(subnet, "dst", options->ends[BY_DESTINATION]) },
		options->requester ? qos_find_port(subnet, "requester", options->requester) :
				     nullptr,
		terms
	};
	const struct explanation explanation = { judge, &query, SAID_NOTHING,
						 .has_every_rule = reading->all };

	if (!query.ends[BY_SOURCE] || !query.ends[BY_DESTINATION] ||
	    (options->requester && !query.requester))
		return false;
	(reading->json ? add_explanation_json : add_explanation_text)(&reading->out, &explanation);
	buffer_add_text(&reading->out, reading->json ? "\n" : "");
	return true;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct qos_files files = {};
	struct options options = {};
	const struct own_option own[] = {
		POLICY_OPTIONS(files),
		{ "src", .value = &options.ends[BY_SOURCE] },
		{ "dst", .value = &options.ends[BY_DESTINATION] },
		{ "qos-class", .value = &options.values[BY_QOS_CLASS] },
		{ "service-id", .value = &options.values[BY_SERVICE_ID] },
		{ "pkey", .value = &options.values[BY_PKEY] },
		{ "sl", .value = &options.sl },
		{ "requester", .value = &options.requester },
		{ "reversible", .flag = &options.is_reversible },
		{},
	};
	struct reading reading;
	struct judge judge;

	reading_parse(&reading, command, TAKES_JSON | TAKES_ALL | TAKES_FABRIC | TAKES_NO_FILE, own,
		      argc, argv);
	if (reading.path_count)
		command_misused(command, "unexpected '%s'", reading.paths[0]);
	if (!files.policy_path || !reading.topologies.count || !options.ends[BY_SOURCE] ||
	    !options.ends[BY_DESTINATION])
		command_misused(command, "--policy, --topology, --src and --dst are all needed");

	const struct terms terms = terms_of(command, &options);

	if (!qos_read_whole_files(&files, &judge) || !qos_bind_topology(&files, &judge, &reading)) {
		qos_release(&files, &judge);
		return EXIT_FAILURE;
	}

	bool is_good = qos_complain(&files, &judge);

	is_good &= explain(&reading, &judge, &options, &terms);
	qos_release(&files, &judge);
	return reading_finish(&reading) ?: is_good ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command qos_explain_command = {
	.name = "qos explain",
	.summary = "Say which rule one request matches, and why each earlier rule does not",
	.usage = "--policy FILE --topology FILE --src PORT --dst PORT [OPTION]...",
	/* clang-format off */
	.help = POLICY_HELP TOPOLOGY_HELP
		"  --src PORT, --dst PORT\n"
		"                     a GUID, a GID, a LID, or a name such as 'node1 HCA-1/P1'\n"
		"  --service-id N, --qos-class N, --pkey N, --sl N\n"
		"                     what the request sets; a rule that needs more does not match\n"
		"  --requester PORT   the port that asks, if it is not one of the two\n"
		"  --reversible       the request asks for a reversible path, as the kernel's do\n"
		"  --all              also the rules after the one that matches\n"
		"  --json             one JSON object\n"
		"\nThe status is 1 if OpenSM would discard the policy or the partitions.\n"
		"\nExample:\n  madtrace qos explain --policy qos-policy.conf --topology fabric.txt \\\n"
		"      --src node10 --dst 0x0002c90300001235 --service-id 0x1060cbc\n",
	/* clang-format on */
	.run = run,
};
