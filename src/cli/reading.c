// SPDX-License-Identifier: BSD-2-Clause
#include "cli/reading.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/clocks.h"
#include "input/topology.h"
#include "output/sink.h"
#include "store/chunk_file.h"

static void flush(void *out)
{
	sink_flush(out);
}

/* Returns how many nodes are called so. */
static size_t find_nodes(const struct fabric *fabric, const struct filter_value *value,
			 struct node **last)
{
	size_t count = 0;

	for (uint32_t i = 0; i < fabric->node_count; i++) {
		if (!fabric->nodes[i]->same_as && node_is_called(fabric->nodes[i], value)) {
			*last = fabric->nodes[i];
			count++;
		}
	}
	return count;
}

bool reading_load_fabric(struct reading *reading)
{
	struct fabric *fabric = &reading->fabric;
	struct node *origin = nullptr;

	for (size_t i = 0; i < reading->name_maps.count; i++)
		if (!node_names_load(fabric, reading->name_maps.values[i].text))
			return false;
	for (size_t i = 0; i < reading->topologies.count; i++)
		if (!topology_load(fabric, reading->topologies.values[i].text, &origin))
			return false;
	if (reading->origin.text && find_nodes(fabric, &reading->origin, &origin) != 1) {
		complain("--origin: '%s' must be exactly one node of the topology",
			 reading->origin.text);
		return false;
	}
	if (origin)
		fabric_set_origin(fabric, origin);
	return true;
}

bool reading_open(struct reading *reading)
{
	int32_t utc_offset;

	if (!reading_load_fabric(reading) ||
	    !inputs_open(&reading->inputs, reading->paths, reading->path_count) ||
	    !align_clocks(&reading->inputs))
		return false;
	reading->inputs.leaves_keys = reading->keep_keys;
	if (reading->follow)
		inputs_follow(&reading->inputs, flush, &reading->out);

	const int64_t start = inputs_start(&reading->inputs, &utc_offset);

	reading->filter.since = moment_resolve(reading->since, start, utc_offset, INT64_MIN);
	reading->filter.until = moment_resolve(reading->until, start, utc_offset, INT64_MAX);
	return true;
}

static const char *why_kept(const struct reading *reading, const struct stat *file)
{
	struct stat input;

	for (char **path = reading->paths; path < reading->paths + reading->path_count; path++)
		if (!stat(*path, &input) && input.st_dev == file->st_dev &&
		    input.st_ino == file->st_ino)
			return "it is one of the inputs";
	return reading->force ? nullptr :
				"it exists: name another file, or add --force to replace it";
}

int reading_create(const struct reading *reading, const char *path)
{
	struct stat state;
	const bool exists = !stat(path, &state), is_file = exists && S_ISREG(state.st_mode);
	const char *problem = is_file ? why_kept(reading, &state) : nullptr;
	int fd = -1;

	if (is_file && !problem)
		unlink(path);
	if (!problem)
		fd = exists && !is_file ? open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC) :
					  create_private_file(path);
	if (fd < 0)
		complain("%s: %s", path, problem ?: strerror(errno));
	return fd;
}

void reading_run(struct reading *reading, struct pipeline pipeline)
{
	pipeline.fabric = &reading->fabric;
	pipeline.until = reading->filter.until;
	pipeline_run(&pipeline, &reading->inputs);
}

int reading_finish(struct reading *reading)
{
	const struct filter_list *nodes = &reading->filter.nodes;
	struct node *node;

	sink_close(&reading->out);

	const bool readable = inputs_report_gaps(&reading->inputs);

	for (size_t i = 0; i < nodes->count; i++)
		if (!find_nodes(&reading->fabric, &nodes->values[i], &node))
			complain("the input has no node '%s'", nodes->values[i].text);
	inputs_close(&reading->inputs);
	fabric_release(&reading->fabric);
	return readable ? EXIT_SUCCESS : EXIT_FAILURE;
}
