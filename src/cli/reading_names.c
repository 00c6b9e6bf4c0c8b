// SPDX-License-Identifier: BSD-2-Clause
/* A node's name may come long after the first request to it: the passes that learn names first. */
#include <sys/stat.h>

#include "analysis/skipping.h"
#include "cli/reading.h"

enum {
	SETTLING_TRANSACTIONS = 32768
};

static bool are_regular_files(const struct filter_list *paths)
{
	struct stat state;

	for (size_t i = 0; i < paths->count; i++)
		if (stat(paths->values[i].text, &state) || !S_ISREG(state.st_mode))
			return false;
	return true;
}

static bool topologies_can_be_reread(const struct reading *reading)
{
	return are_regular_files(&reading->topologies) && are_regular_files(&reading->name_maps);
}

void reading_skip_early_chunks(struct reading *reading)
{
	const struct fabric loaded = reading->fabric;

	if (reading->filter.since == INT64_MIN || reading->follow ||
	    !topologies_can_be_reread(reading))
		return;
	reading->fabric = (struct fabric){};
	if (reading_load_fabric(reading))
		skip_what_names_nothing(&reading->inputs, &reading->fabric, &reading->filter);
	reading->fabric = loaded;
}

bool reading_learn_fabric(struct reading *reading)
{
	struct inputs again;

	if (!inputs_can_be_reread(&reading->inputs))
		return true;
	if (!inputs_reopen(&again, reading->inputs.files, reading->inputs.count))
		return false;
	pipeline_run(
		&(struct pipeline){ .fabric = &reading->fabric, .until = reading->filter.until },
		&again);
	inputs_close(&again);
	return true;
}

struct naming {
	struct reading *reading;
	struct inputs start;
	uint64_t taken;
	uint32_t node_count;
	struct pipeline wanted;
};

static void stop_when_settled(void *context, const struct placed_transaction *placed)
{
	struct naming *naming = context;

	if (++naming->taken % SETTLING_TRANSACTIONS)
		return;
	naming->start.is_stopped |= naming->node_count == placed->fabric->node_count &&
				    fabric_is_all_named(placed->fabric);
	naming->node_count = placed->fabric->node_count;
}

static void take_named(void *context, const struct placed_transaction *placed)
{
	struct naming *naming = context;
	struct placed_transaction named = *placed;

	if (naming->node_count != placed->fabric->node_count && naming->start.is_stopped) {
		naming->start.is_stopped = false;
		reading_learn_fabric(naming->reading);
		named.peer = node_resolve(named.peer);
	}
	naming->wanted.take(naming->wanted.context, &named);
}

static void take_event(void *context, const struct observation *seen)
{
	const struct pipeline *wanted = &((struct naming *)context)->wanted;

	if (wanted->take_event)
		wanted->take_event(wanted->context, seen);
}

bool reading_run_with_names(struct reading *reading, struct pipeline pipeline)
{
	struct naming naming = { .reading = reading, .wanted = pipeline };

	/* A node may be asked for by a name that it gets late. */
	if (reading->filter.nodes.count || reading->inputs.count > 1 ||
	    !inputs_can_be_reread(&reading->inputs)) {
		if (!reading_learn_fabric(reading))
			return false;
	} else if (inputs_reopen(&naming.start, reading->inputs.files, 1)) {
		pipeline_run(&(struct pipeline){ .fabric = &reading->fabric,
						 .until = reading->filter.until,
						 .take = stop_when_settled,
						 .context = &naming },
			     &naming.start);
		inputs_close(&naming.start);
	} else {
		return false;
	}
	reading_run(reading, (struct pipeline){ .wants_messages = pipeline.wants_messages,
						.take = take_named,
						.take_event = take_event,
						.context = &naming });
	return true;
}
