/* SPDX-License-Identifier: BSD-2-Clause */
/* Splits the text of an OpenSM log, or of a diagnostic tool's errors, into entries. */
#ifndef INPUT_LOG_ENTRIES_H
#define INPUT_LOG_ENTRIES_H

#include "input/input.h"
#include "input/lines.h"

struct log_entry {
	int64_t time;
	int32_t utc_offset;
	uint32_t thread; /* of a tool: its PID, if it gave it */
	uint8_t level;
	bool is_from_tool; /* so it has no time of its own, but that of the entry before */
	uint64_t line;
	char *text; /* the message, with the lines that continue it; a C string */
	size_t size;
};

/* "Mar 11 19:32:26 717944 [EC430700] 0x01 -> " */
struct log_prefix {
	const char *bracket;
	char *message;
	uint8_t level;
};

/* A log has no years and no zone. */
struct log_calendar {
	int year;
	int month;
	char second[16]; /* the text of the last time that had the usual form, up to its fraction */
	int64_t second_start;
	int hour_key;
	int64_t hour_start;
	int32_t utc_offset;
};

struct log_entries {
	struct lines lines;
	struct input_summary *summary;
	struct log_calendar calendar;
	struct line ahead; /* the first line of the next entry, if it has been read */
	struct log_entry entry;
	struct buffer text;
};

bool text_is_a_log(const char *text, size_t size);

void log_entries_start(struct log_entries *entries, struct stream *stream,
		       struct input_summary *summary);
void log_entries_release(struct log_entries *entries);

/* The next with one of these levels, or null. It is good until the next call. */
struct log_entry *log_entries_next(struct log_entries *entries, uint8_t levels);

#endif
