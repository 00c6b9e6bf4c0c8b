/* SPDX-License-Identifier: BSD-2-Clause */
/* One file named on a command line, and what each kind of file has to provide. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "input/observation.h"
#include "input/stream.h"
#include "store/recording.h"

/* Parts of a capture or a log that could not be used in full. */
struct flaws {
	uint64_t count;
	uint64_t first; /* its number, as a packet or a line */
};

static inline void flaws_add(struct flaws *flaws, uint64_t where)
{
	flaws->first = flaws->count++ ? flaws->first : where;
}

/* Of a capture or a log, as far as it has been read. */
struct input_summary {
	uint64_t units; /* packets or lines */
	uint64_t mads;
	struct flaws malformed;
	struct flaws cut; /* MADs that the snap length has shortened */
	uint64_t dropped; /* events that the kernel's buffers had no room for */
	uint64_t unfinished_transfers;
	int64_t first_time, last_time;
	int32_t utc_offset;
	bool has_successes;
	char problem[320]; /* why the rest could not be read */
};

struct input {
	const char *path;
	const struct input_kind *kind;
	struct stream *stream;
	void *reader; /* the kind's own */
	struct input_summary summary;
	struct recording *recording; /* if it is one */
	const struct record *next;
	int64_t clock_offset;	   /* what must be added to its times */
	int64_t skips_before;	   /* of a recording, by its own clock; or zero */
	uint64_t shared_exchanges; /* that the offset rests on */
};

struct input_kind {
	const char *name;
	const char *unit; /* "packet", "line" or "event" */
	/* Reads far enough to set `first_time`. Returns null, or what is wrong. */
	const char *(*open)(struct input *input);
	/* Reads on a little. False if there is no more, at least for now. */
	bool (*step)(struct input *input, const struct observer *observer);
	/* Gives up what it has held back. */
	void (*finish)(struct input *input, const struct observer *observer);
	void (*close)(struct input *input);
};

extern const struct input_kind recording_kind, capture_kind, text_log_kind, trace_dat_kind,
	trace_text_kind;

/* Of any kind. Returns null, or what is wrong. Close it either way. */
const char *input_open(struct input *input, const char *path);
void input_close(struct input *input);

/* Whether they are recordings whose names differ only by the numbers that rotation gives. */
bool inputs_are_rotations(const struct input *a, const struct input *b);

/* With its clock's offset. */
int64_t input_start(const struct input *input, int32_t *utc_offset);

static inline bool input_can_be_reread(const struct input *input)
{
	return input->stream && input->stream->is_regular;
}

/* After the last record: how many are missing, for any reason. */
uint64_t input_lost(const struct input *input);

/* After the last record: complains of whatever is missing. False if it could not be read. */
bool input_report_gaps(const struct input *input);

/* The local time zone's offset at that time, in seconds. */
int32_t local_utc_offset(int64_t time);

#endif
