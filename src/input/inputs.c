// SPDX-License-Identifier: BSD-2-Clause
#include "input/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"

static bool open_input(struct input *input, const char *path)
{
	const bool is_stdin = !strcmp(path, "-");
	const int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	const char *problem = fd < 0 ? strerror(errno) : NULL;
	struct stat state;

	input->path = path;
	if (!problem) {
		input->can_be_reread = !is_stdin && !fstat(fd, &state) && S_ISREG(state.st_mode);
		input->recording = recording_open(fd, &problem);
	}
	if (problem)
		complain("%s: %s", path, problem);
	return !problem;
}

bool inputs_open(struct inputs *inputs, char *const *paths, size_t count)
{
	*inputs = (struct inputs){ .files = must_allocate(count, sizeof(*inputs->files)) };
	for (; inputs->count < count; inputs->count++) {
		if (!open_input(&inputs->files[inputs->count], paths[inputs->count])) {
			inputs_close(inputs);
			return false;
		}
	}
	return true;
}

void inputs_close(struct inputs *inputs)
{
	FOREACH_INPUT(input, inputs)
		recording_close(input->recording);
	free(inputs->files);
}

void inputs_select(struct inputs *inputs, const struct recording_query *query)
{
	FOREACH_INPUT(input, inputs)
		recording_select(input->recording, query);
}

const struct record *inputs_next(struct inputs *inputs)
{
	struct input *earliest = inputs->files;

	if (inputs->current) {
		inputs->current->next = recording_next(inputs->current->recording);
	} else {
		FOREACH_INPUT(input, inputs)
			input->next = recording_next(input->recording);
	}
	for (struct input *input = earliest + 1; input < inputs->files + inputs->count; input++)
		if (input->next && (!earliest->next || input->next->time < earliest->next->time))
			earliest = input;
	inputs->current = earliest;
	return earliest->next;
}

bool inputs_can_be_reread(const struct inputs *inputs)
{
	FOREACH_INPUT(input, inputs)
		if (!input->can_be_reread)
			return false;
	return true;
}

const struct recording_summary *inputs_earliest(const struct inputs *inputs)
{
	const struct recording_summary *earliest = recording_summary(inputs->files->recording);

	FOREACH_INPUT(input, inputs)
		if (recording_summary(input->recording)->first_time < earliest->first_time)
			earliest = recording_summary(input->recording);
	return earliest;
}

uint64_t inputs_lost(const struct inputs *inputs)
{
	uint64_t lost = 0;

	FOREACH_INPUT(input, inputs)
		lost += recording_summary(input->recording)->dropped +
			recording_summary(input->recording)->destroyed;
	return lost;
}

static void report_gaps(const char *path, const struct recording_summary *summary)
{
	if (summary->error)
		complain("%s: %s", path, strerror(summary->error));
	if (summary->dropped)
		complain("%s: %" PRIu64 " records were lost while recording", path,
			 summary->dropped);
	if (summary->damaged_bytes)
		complain("%s: %s: skipped %" PRIu64 " bytes, the first at offset %" PRIu64
			 "; every whole chunk was read",
			 path, summary->finished ? "damaged" : "cut short or damaged",
			 summary->damaged_bytes, summary->first_damage);
	else if (!summary->finished)
		complain(
			"%s: the recording has no end: it is still being written, or was cut short",
			path);
	if (summary->destroyed)
		complain("%s: at least %" PRIu64 " records were lost to damage", path,
			 summary->destroyed);
}

bool inputs_report_gaps(const struct inputs *inputs)
{
	bool readable = true;

	FOREACH_INPUT(input, inputs) {
		report_gaps(input->path, recording_summary(input->recording));
		readable &= !recording_summary(input->recording)->error;
	}
	return readable;
}
