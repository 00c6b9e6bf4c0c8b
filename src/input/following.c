// SPDX-License-Identifier: BSD-2-Clause
/* Inputs that are followed as they grow, rotate and begin anew. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fail.h"
#include "base/hash.h"
#include "input/inputs.h"
#include "store/chunk_file.h"

enum {
	WAIT_MS = 500,
	/* Between the last chunk of a file and the first of the next. */
	ROTATION_WAIT_MS = 5000,
	/* For a series of files to be renamed, if the next rotation is already under way. */
	RENAMING_MS = 500,
};

#define NOT_REGULAR "only a regular file can be watched"

bool input_can_grow(const struct input *input)
{
	return input->recording && !input->stream->archive;
}

bool input_is_growing(const struct input *input)
{
	const struct recording_summary *summary =
		input_can_grow(input) ? recording_summary(input->recording) : nullptr;

	return summary && !summary->error && !summary->finished;
}

static void follow_input(const struct inputs *inputs, const struct input *input, const char *path)
{
	/* Without a watch, as over NFS, the wait's own time-out finds what is new. */
	if (!inputs->pause)
		inotify_add_watch(inputs->changes, path, IN_MODIFY);
	if (input_can_grow(input))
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

static bool is_at_age(const struct input *input, unsigned age, bool *exists)
{
	char path[PATH_MAX];
	struct stat state;

	*exists = rotated_path(input->path, age, path) && !stat(path, &state);
	return *exists && state.st_ino == input->stream->inode;
}

static bool open_at_age(const struct input *input, unsigned age, struct input *next,
			char path[PATH_MAX])
{
	if (!rotated_path(input->path, age, path))
		return false;
	if (!input_open(next, path) && next->recording)
		return true;
	input_close(next);
	return false;
}

static bool is_deleted(const struct input *input)
{
	struct stat ours;

	return fstat(input->stream->fd, &ours) || !ours.st_nlink;
}

/*
 * Ours is FILE.n by now, and the next is FILE.n-1. They may be being renamed, the oldest first: so
 * the one that was opened is the next only if ours is still in its place afterwards. If ours is
 * deleted, the next is the oldest that is left.
 */
static bool open_successor(const struct input *input, struct input *next, char path[PATH_MAX])
{
	const bool is_gone = is_deleted(input);
	unsigned age = 0;
	bool exists;

	while (!is_at_age(input, age, &exists) && exists)
		age++;
	if (!age || !(exists || is_gone) || !open_at_age(input, age - 1, next, path))
		return false;
	if (is_gone)
		complain(
			"%s: rotation has removed files that were not read yet, unless only one is kept",
			input->path);
	if (is_gone || is_at_age(input, age, &exists))
		return true;
	input_close(next);
	return false;
}

static void replace(struct inputs *inputs, struct input *input, struct input *next,
		    const char *path)
{
	if (!input_is_awaited(input))
		input_report_gaps(input);
	inputs->lost_earlier += input_lost(input);
	next->path = input->path;
	next->clock_offset = input->clock_offset;
	if (input->recording && recording_summary(input->recording)->rotated) {
		next->reader = input->reader;
		input->reader = nullptr;
	} else if (input->reader) {
		/* A recording's reader keeps the observer of its last step. */
		input->kind->finish(input, nullptr);
	}
	input_close(input);
	*input = *next;
	recording_select(input->recording, &inputs->query);
	follow_input(inputs, input, path);
}

static bool go_on_in_successor(struct inputs *inputs, struct input *input, int patience_ms)
{
	struct input next;
	char path[PATH_MAX];

	for (int waited = 0; !open_successor(input, &next, path); waited += 10) {
		if (waited >= patience_ms)
			return false;
		poll(nullptr, 0, 10);
	}
	replace(inputs, input, &next, path);
	return true;
}

/* Says why it cannot be opened, but only when the reason is new. */
static void note_wait(struct inputs *inputs, const struct input *input, const char *problem)
{
	uint64_t *said = &inputs->problems_told[input - inputs->files];
	const uint64_t hash = hash_text(problem);

	if (*said != hash)
		complain("%s: %s; waiting for that to change", input->path, problem);
	*said = hash;
}

static bool is_irregular(const char *path)
{
	struct stat state;

	return !strcmp(path, "-") || (!stat(path, &state) && !S_ISREG(state.st_mode));
}

/* A recorder writes nothing until it has a first chunk. */
static bool is_being_begun(const struct input *input)
{
	return input->stream->is_regular &&
	       (!input->stream->file_size || input->kind == &recording_kind);
}

static int64_t modified_ns(const struct stat *file)
{
	return file->st_mtim.tv_sec * NS_PER_S + file->st_mtim.tv_nsec;
}

/* A new recording may have been rotated before it is noticed. During a rotation one number is free.
 */
static void find_beginning(const struct inputs *inputs, const struct input *input,
			   char path[PATH_MAX])
{
	struct stat file;
	const bool has_ours = !input_is_awaited(input) && !fstat(input->stream->fd, &file);
	const int64_t since = MAX(has_ours ? modified_ns(&file) : 0, inputs->watched_since);
	unsigned oldest = 0;

	for (unsigned age = 1; age <= oldest + 2 && rotated_path(input->path, age, path); age++)
		if (!stat(path, &file) && modified_ns(&file) > since)
			oldest = age;
	rotated_path(input->path, oldest, path);
}

static void open_anew(struct inputs *inputs, struct input *input)
{
	struct input next = {};
	struct stat named;
	char path[PATH_MAX];

	if (stat(input->path, &named) || !named.st_size)
		return;
	find_beginning(inputs, input, path);

	const char *problem = is_irregular(path) ? NOT_REGULAR : input_open(&next, path);

	if (!problem && input_can_grow(&next)) {
		replace(inputs, input, &next, path);
		return;
	}
	note_wait(inputs, input, problem ?: "it is no recording that can grow");
	input_close(&next);
}

/* Whether all of it has been read, and its name has passed to another file. */
static bool is_superseded(const struct input *input)
{
	const struct recording_summary *summary = recording_summary(input->recording);
	const uint64_t bytes = summary->bytes;
	struct stat named;

	if (stat(input->path, &named) || !named.st_size ||
	    (named.st_ino == input->stream->inode && (uint64_t)named.st_size >= bytes))
		return false;
	/* Its writer may have ended it since it was last read. */
	recording_follow(input->recording);
	return summary->bytes == bytes;
}

/* True if there is another file to read now. */
static bool renew(struct inputs *inputs, struct input *input)
{
	const struct recording *before = input->recording;

	if (!input_is_awaited(input) && !(input_can_grow(input) && is_superseded(input)))
		return false;
	/* If it is not among the numbered files, it has been replaced or moved away. */
	if (before && (recording_summary(before)->rotated || !is_deleted(input)) &&
	    go_on_in_successor(inputs, input, RENAMING_MS))
		return true;
	open_anew(inputs, input);
	return input->recording != before;
}

static bool wait_while_watching(struct inputs *inputs)
{
	bool renewed = false;

	FOREACH_INPUT(input, inputs)
		renewed |= renew(inputs, input);
	if (!renewed && !inputs->pause(inputs->context))
		return false;
	FOREACH_INPUT(input, inputs)
		if (input_can_grow(input))
			recording_follow(input->recording);
	return true;
}

static bool watch_input(struct input *input, const char *path)
{
	const char *problem = is_irregular(path) ? NOT_REGULAR : input_open(input, path);
	const bool is_absent = problem && input->stream && access(path, F_OK) && errno == ENOENT;

	if (!problem && input_can_grow(input))
		recording_follow(input->recording);
	if (!problem)
		return true;
	if (!is_absent && !(input->stream && is_being_begun(input))) {
		complain("%s: %s", path, problem);
		return false;
	}
	input_close(input);
	*input = (struct input){ .path = path };
	return true;
}

bool inputs_watch(struct inputs *inputs, char *const *paths, size_t count,
		  bool (*pause)(void *context), void *context)
{
	inputs_make_room(inputs, count);
	for (size_t i = 0; i < count; i++) {
		if (!watch_input(&inputs->files[inputs->count++], paths[i])) {
			inputs_close(inputs);
			return false;
		}
	}
	inputs->following = true;
	inputs->pause = pause;
	inputs->watched_since = clock_ns(CLOCK_REALTIME);
	inputs->problems_told = must_allocate(count, sizeof(*inputs->problems_told));
	inputs->context = context;
	return true;
}

bool inputs_wait(struct inputs *inputs)
{
	bool growing = false, rotated = false;
	char events[4096];

	if (!inputs->following)
		return false;
	if (inputs->pause)
		return wait_while_watching(inputs);
	inputs->before_waiting(inputs->context);
	FOREACH_INPUT(input, inputs) {
		const struct recording_summary *summary =
			input_can_grow(input) ? recording_summary(input->recording) : nullptr;

		growing |= input_is_growing(input);
		rotated |= summary && summary->rotated &&
			   go_on_in_successor(inputs, input, ROTATION_WAIT_MS);
	}
	if (growing && !rotated &&
	    poll(&(struct pollfd){ .fd = inputs->changes, .events = POLLIN }, 1, WAIT_MS) > 0)
		while (read(inputs->changes, events, sizeof(events)) > 0)
			;
	FOREACH_INPUT(input, inputs)
		if (input_can_grow(input))
			recording_follow(input->recording);
	inputs->current = nullptr;
	return growing || rotated;
}
