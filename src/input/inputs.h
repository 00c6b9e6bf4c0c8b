/* SPDX-License-Identifier: BSD-2-Clause */
/* The files named on a command line, read as one stream in order of time. */
#ifndef INPUT_INPUTS_H
#define INPUT_INPUTS_H

#include "input/input.h"

struct inputs {
	struct input *files;
	size_t count;
	struct input *current; /* the file of the record last returned */
	struct recording_query query;
	/* Keys in other tools' files are masked, unless this is set. */
	bool leaves_keys;
	bool following;
	bool is_stopped; /* set it to end the reading early */
	int changes;	 /* an inotify descriptor, while following */
	void (*before_waiting)(void *context);
	void *context;
	/* While watching. */
	bool (*pause)(void *context);
	int64_t watched_since;
	uint64_t *problems_told; /* by file: a hash of why it last could not be opened */
	uint64_t lost_earlier;	 /* records, in files that others have taken the place of */
};

enum {
	INPUTS_MAX = 4096
};

/* Long enough for any request to finish. */
constexpr int64_t EXCHANGE_MAX_NS = 120 * NS_PER_S;

#define FOREACH_INPUT(each, inputs)                                                                \
	for (struct input *each = (inputs)->files; each < (inputs)->files + (inputs)->count; each++)

/* For that many files, with none of them open yet. */
void inputs_make_room(struct inputs *inputs, size_t count);

/* "-" is standard input. On failure it complains, and there is nothing to close. */
bool inputs_open(struct inputs *inputs, char *const *paths, size_t count);
void inputs_close(struct inputs *inputs);

/* The same files again, from their start, with the same clocks. */
bool inputs_reopen(struct inputs *again, const struct input *files, size_t count);

/* For one recording that is open already. */
void inputs_adopt(struct inputs *inputs, struct recording *recording);

/* Has inputs_wait() wait for recordings that are being written, after calling `before_waiting`. */
void inputs_follow(struct inputs *inputs, void (*before_waiting)(void *context), void *context);

/*
 * Opens files to follow for good: one may not exist yet, and one that ends may be replaced.
 * inputs_wait() leaves the waiting to `pause`, and ends only when that returns false.
 */
bool inputs_watch(struct inputs *inputs, char *const *paths, size_t count,
		  bool (*pause)(void *context), void *context);

/* It is watched, and has not been opened yet. */
static inline bool input_is_awaited(const struct input *input)
{
	return !input->kind;
}

/* A recording that is neither compressed nor piped; and one of those that has no end so far. */
bool input_can_grow(const struct input *input);
bool input_is_growing(const struct input *input);

/*
 * After the last record for now: waits up to half a second for more. False if there will be none:
 * the files are not followed, or they are all finished.
 */
bool inputs_wait(struct inputs *inputs);

/* Before the first record. */
void inputs_select(struct inputs *inputs, const struct recording_query *query);

/* For recordings alone. null at the end. The record is good until the next call. */
const struct record *inputs_next(struct inputs *inputs);

bool inputs_are_recordings_on_one_clock(const struct inputs *inputs);
bool inputs_can_be_reread(const struct inputs *inputs);

/* Of the file that starts first. */
int64_t inputs_start(const struct inputs *inputs, int32_t *utc_offset);

/* After the last record: how many are missing, for any reason. */
uint64_t inputs_lost(const struct inputs *inputs);

/* After the last record: complains of whatever is missing. False if a file could not be read. */
bool inputs_report_gaps(const struct inputs *inputs);

#endif
