// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "cli/qos.h"
#include "output/qos_view.h"

enum {
	SCREENFUL = 20
};

struct job {
	struct reading reading;
	struct qos_files files[JUDGES_MAX];
	struct judge judges[JUDGES_MAX];
	size_t count;
	struct replay replay;
};

static void take(void *context, const struct placed_transaction *placed)
{
	struct job *job = context;

	if (filter_takes(&job->reading.filter, placed->transaction, placed->peer))
		replay_take(&job->replay, placed);
}

static void start_counting(struct job *job)
{
	replay_release(&job->replay);
	replay_start(&job->replay, job->judges, job->count,
		     job->reading.all || job->reading.json ? UINT64_MAX : SCREENFUL);
}

/*
 * The sweep usually comes before the requests, and one pass does. If more of the fabric came to
 * light after the first request, they are all counted again.
 */
static bool count_requests(struct job *job)
{
	struct reading *reading = &job->reading;
	const struct judge *judge = &job->judges[0];
	const uint32_t models = judge->models ?: 1;
	struct pipeline pipeline = { .take = take, .context = job };
	struct inputs again;

	start_counting(job);
	reading_run(reading, pipeline);
	if (!job->replay.paths || !inputs_can_be_reread(&reading->inputs) ||
	    (judge->models == models && judge->revision == reading->fabric.revision))
		return true;
	if (!inputs_reopen(&again, reading->inputs.files, reading->inputs.count))
		return false;
	start_counting(job);
	for (size_t i = 0; i < job->count; i++)
		job->judges[i].models = 0;
	pipeline.fabric = &reading->fabric;
	pipeline.until = reading->filter.until;
	pipeline_run(&pipeline, &again);
	inputs_close(&again);
	return true;
}

static bool prepare(struct job *job)
{
	struct reading *reading = &job->reading;

	/* No key is shown, and no route is needed. */
	reading->keep_keys = reading->fabric.ignores_forwarding = true;
	for (size_t i = 0; i < job->count; i++)
		if (!qos_read_whole_files(&job->files[i], &job->judges[i]))
			return false;
	if (!reading_open(reading) ||
	    ((reading->filter.nodes.count || (job->files->sm && !reading->topologies.count)) &&
	     !reading_learn_fabric(reading)))
		return false;
	for (size_t i = 0; i < job->count; i++)
		if (!qos_place_sm(&job->files[i], &job->judges[i], &reading->fabric))
			return false;
	return true;
}

static bool conclude(struct job *job)
{
	const char *const paths[] = { job->files[0].policy_path, job->files[1].policy_path };
	bool is_good = true;

	for (size_t i = 0; i < job->count; i++) {
		if (!job->judges[i].models)
			judge_bind(&job->judges[i], &job->reading.fabric);
		is_good &= qos_complain(&job->files[i], &job->judges[i]);
	}
	if (job->replay.unknown && !job->judges[0].model.subnet.is_complete)
		complain("the input has no sweep, so some ports are not known: give --topology");
	(job->reading.json ? add_replay_json : add_replay_text)(&job->reading.out, &job->replay,
								paths);
	return is_good;
}

/* Else the second would silently replace the first. */
static void refuse_second_policy(const struct command *command, int argc, char **argv)
{
	int count = 0;

	for (int i = 1; i < argc; i++)
		count += !strncmp(argv[i], "--policy", strlen("--policy"));
	if (count > 1)
		command_misused(command, "give the second policy as --new-policy");
}

static int run(const struct command *command, int argc, char **argv)
{
	struct job job = { .count = 1 };
	struct qos_files *now = &job.files[0], *then = &job.files[1];
	const struct own_option own[] = {
		POLICY_OPTIONS(*now),
		{ "new-policy", .value = &then->policy_path },
		{ "new-partitions", .value = &then->partitions_path },
		{},
	};

	refuse_second_policy(command, argc, argv);
	reading_parse(&job.reading, command,
		      TAKES_JSON | TAKES_ALL | TAKES_TIMES | TAKES_MAD_FILTERS | TAKES_FABRIC, own,
		      argc, argv);
	if (!now->policy_path)
		command_misused(command, "--policy is needed");
	job.count += then->policy_path || then->partitions_path;
	then->policy_path = then->policy_path ?: now->policy_path;
	then->partitions_path = then->partitions_path ?: now->partitions_path;
	then->sm = now->sm;

	const bool is_read = prepare(&job) && count_requests(&job),
		   is_good = is_read && conclude(&job);

	replay_release(&job.replay);
	for (size_t i = 0; i < job.count; i++)
		qos_release(&job.files[i], &job.judges[i]);
	return is_read && !reading_finish(&job.reading) && is_good ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command qos_replay_command = {
	.name = "qos replay",
	.summary = "Apply a policy to recorded path requests, and compare it with the replies",
	.usage = "--policy FILE [OPTION]... FILE...",
	/* clang-format off */
	.help = POLICY_HELP
		"  --new-policy FILE, --new-partitions FILE\n"
		"                     list the requests whose answer these would change\n"
		"  --all              every difference and change, not just a screenful\n"
		"  --json             one JSON object, with all of them\n"
		FABRIC_HELP TIME_HELP MAD_FILTER_HELP
		"\nA FILE is a recording or a packet capture. If it has a sweep, no --topology is needed.\n"
		"The status is 1 if OpenSM would discard a policy or the partitions.\n"
		"\nExample:\n  madtrace qos replay sm.mtr --policy qos-policy.conf --new-policy draft.conf\n",
	/* clang-format on */
	.run = run,
};
