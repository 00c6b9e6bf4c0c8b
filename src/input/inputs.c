// SPDX-License-Identifier: BSD-2-Clause
#include "input/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "store/chunk_file.h"
#include "trace/salvage.h"

enum {
	WAIT_MS = 500,
	/* Between the last chunk of a file and the first of the next. */
	ROTATION_WAIT_MS = 5000,
};

/* Returns NULL, or what is wrong. */
static const char *open_input(struct input *input, const char *path)
{
	const bool is_stdin = !strcmp(path, "-");
	const int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	const char *problem = NULL;
	struct stat state;

	if (fd < 0 || fstat(fd, &state))
		return strerror(errno);
	input->can_be_reread = !is_stdin && S_ISREG(state.st_mode);
	input->inode = state.st_ino;
	input->recording = salvage_open(path, fd, &problem);
	return problem;
}

bool inputs_open(struct inputs *inputs, char *const *paths, size_t count)
{
	*inputs = (struct inputs){ .files = must_allocate(count, sizeof(*inputs->files)),
				   .query = RECORDING_EVERYTHING };
	for (; inputs->count < count; inputs->count++) {
		const char *path = inputs->files[inputs->count].path = paths[inputs->count];
		const char *problem = open_input(&inputs->files[inputs->count], path);

		if (problem) {
			complain("%s: %s", path, problem);
			inputs_close(inputs);
			return false;
		}
	}
	return true;
}

void inputs_adopt(struct inputs *inputs, struct recording *recording)
{
	*inputs = (struct inputs){ .files = must_allocate(1, sizeof(*inputs->files)), .count = 1 };
	inputs->files->recording = recording;
}

static void follow_input(const struct inputs *inputs, const struct input *input, const char *path)
{
	/* Without a watch, as over NFS, the wait's own time-out finds what is new. */
	inotify_add_watch(inputs->changes, path, IN_MODIFY);
	if (input->can_be_reread)
		recording_follow(input->recording);
}

void inputs_follow(struct inputs *inputs, void (*before_waiting)(void *context), void *context)
{
	inputs->following = true;
	inputs->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	inputs->before_waiting = before_waiting;
	inputs->context = context;
	FOREACH_INPUT(input, inputs)
		follow_input(inputs, input, input->path);
}

/* Ours is FILE.n by now, and the next is FILE.n-1. If it is gone, the next is the oldest left. */
static bool find_successor(const struct input *input, char path[PATH_MAX])
{
	struct stat state;
	unsigned age = 0;

	while (rotated_path(input->path, age, path) && !stat(path, &state) &&
	       state.st_ino != input->inode)
		age++;
	if (age && access(path, F_OK))
		complain(
			"%s: rotation has removed files that were not read yet, unless only one is kept",
			input->path);
	return age && rotated_path(input->path, age - 1, path);
}

static void report_gaps(const char *path, const struct recording_summary *summary);

static bool go_on_in_successor(struct inputs *inputs, struct input *input)
{
	struct input next = *input;
	char path[PATH_MAX];

	for (int waited = 0; !find_successor(input, path) || open_input(&next, path);
	     waited += 10) {
		if (waited > ROTATION_WAIT_MS)
			return false;
		poll(NULL, 0, 10);
	}
	report_gaps(input->path, recording_summary(input->recording));
	recording_close(input->recording);
	*input = next;
	recording_select(input->recording, &inputs->query);
	follow_input(inputs, input, path);
	return true;
}

bool inputs_wait(struct inputs *inputs)
{
	bool growing = false, rotated = false;
	char events[4096];

	if (!inputs->following)
		return false;
	inputs->before_waiting(inputs->context);
	FOREACH_INPUT(input, inputs) {
		const struct recording_summary *summary = recording_summary(input->recording);

		growing |= input->can_be_reread && !summary->finished && !summary->error;
		rotated |= input->can_be_reread && summary->rotated &&
			   go_on_in_successor(inputs, input);
	}
	if (growing && !rotated &&
	    poll(&(struct pollfd){ .fd = inputs->changes, .events = POLLIN }, 1, WAIT_MS) > 0)
		while (read(inputs->changes, events, sizeof(events)) > 0)
			;
	FOREACH_INPUT(input, inputs)
		if (input->can_be_reread)
			recording_follow(input->recording);
	inputs->current = NULL;
	return growing || rotated;
}

void inputs_close(struct inputs *inputs)
{
	if (inputs->following)
		close(inputs->changes);
	FOREACH_INPUT(input, inputs)
		recording_close(input->recording);
	free(inputs->files);
}

void inputs_select(struct inputs *inputs, const struct recording_query *query)
{
	inputs->query = *query;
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
		lost += recording_lost(recording_summary(input->recording));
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
