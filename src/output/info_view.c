// SPDX-License-Identifier: BSD-2-Clause
#include "output/info_view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "output/foreign_view.h"
#include "output/json.h"
#include "output/units.h"

static const char *const channel_keys[MT_CHANNEL_COUNT] = { "program", "opensm", "mad" };
static const char *const channel_words[MT_CHANNEL_COUNT] = { "messages and events",
							     "OpenSM log messages", "MAD events" };

enum note_unit {
	NOTE_TEXT,
	NOTE_NUMBER,
	NOTE_NANOSECONDS,
	NOTE_BYTES,
};

static const struct note {
	const char *key;
	const char *label;
	enum note_unit unit;
} notes[] = {
	{ "madtrace", "madtrace", NOTE_TEXT },
	{ "program", "program", NOTE_TEXT },
	{ "host", "host", NOTE_TEXT },
	{ "system", "system", NOTE_TEXT },
	{ "clock", "clock", NOTE_TEXT },
	{ "keys", "keys", NOTE_TEXT },
	{ "kernel", "kernel source", NOTE_TEXT },
	{ "notice", "notice", NOTE_TEXT },
	{ "overwritten", "let go by --ring", NOTE_NUMBER },
	{ "exit_status", "exit status", NOTE_NUMBER },
	{ "program_cpu_ns", "program's CPU", NOTE_NANOSECONDS },
	{ "recorder_cpu_ns", "recorder's CPU", NOTE_NANOSECONDS },
	{ "recorder_peak_bytes", "recorder's memory", NOTE_BYTES },
};

/* Negative if there is none. */
static int64_t number_note(const struct recording *recording, const char *key)
{
	const char *value = recording_note(recording, key);

	return value ? strtoll(value, nullptr, 10) : -1;
}

static uint64_t count_records(const struct recording_summary *summary)
{
	uint64_t records = 0;

	for (size_t channel = 0; channel < MT_CHANNEL_COUNT; channel++)
		records += summary->records[channel];
	return records;
}

static int64_t duration_of(const struct recording_summary *summary)
{
	return MAX(summary->last_time, summary->first_time) - summary->first_time;
}

void describe_recording(struct buffer *out, const struct recording *recording)
{
	const struct recording_summary *summary = recording_summary(recording);

	buffer_printf(out, "Recorded %s on %s at ",
		      recording_note(recording, "program") ?: "a program",
		      recording_note(recording, "host") ?: "an unknown host");
	add_time(out, summary->first_time, summary->utc_offset, TIME_SECONDS);
	buffer_add_text(out, " for ");
	add_duration(out, duration_of(summary));
	buffer_printf(out, ": %" PRIu64 " records in ", count_records(summary));
	add_size(out, summary->bytes);
	buffer_add_char(out, '.');
	if (number_note(recording, "recorder_cpu_ns") >= 0) {
		buffer_add_text(out, " The recorder took ");
		add_duration(out, number_note(recording, "recorder_cpu_ns"));
		buffer_add_text(out, " of CPU.");
	}
	if (!recording_is_complete(summary))
		buffer_add_text(out, " The file is not complete.");
}

static void add_label(struct buffer *out, const char *label)
{
	buffer_printf(out, "\n  %-20s ", label);
}

static void add_note_text(struct buffer *out, const struct recording *recording,
			  const struct note *note)
{
	add_label(out, note->label);
	if (note->unit == NOTE_NANOSECONDS)
		add_duration(out, number_note(recording, note->key));
	else if (note->unit == NOTE_BYTES)
		add_size(out, (uint64_t)number_note(recording, note->key));
	else
		add_escaped(out, recording_note(recording, note->key));
}

static void add_recording_text(struct buffer *out, const struct input *input)
{
	const struct recording_summary *summary = recording_summary(input->recording);
	const int zone = abs(summary->utc_offset) / 60;

	add_escaped(out, input->path);
	add_label(out, "format");
	buffer_printf(out, "version %u, %" PRIu64 " chunks, ", summary->version, summary->chunks);
	add_size(out, summary->bytes);
	buffer_add_text(out, recording_is_complete(summary) ? "" : ", not complete");
	add_label(out, "start");
	add_time(out, summary->first_time, summary->utc_offset, TIME_MICROSECONDS);
	buffer_printf(out, " %c%02d:%02d", summary->utc_offset < 0 ? '-' : '+', zone / 60,
		      zone % 60);
	add_label(out, "duration");
	add_duration(out, duration_of(summary));
	for (size_t channel = 0; channel < MT_CHANNEL_COUNT; channel++) {
		if (summary->records[channel]) {
			add_label(out, channel_words[channel]);
			buffer_printf(out, "%" PRIu64 " in ", summary->records[channel]);
			add_size(out, summary->stored_bytes[channel]);
		}
	}
	add_label(out, "lost records");
	buffer_add_decimal(out, recording_lost(summary));
	FOREACH(note, notes)
		if (recording_note(input->recording, note->key))
			add_note_text(out, input->recording, note);
}

static void add_recording_json(struct buffer *out, const struct input *input)
{
	const struct recording_summary *summary = recording_summary(input->recording);

	json_unsigned(out, "version", summary->version);
	json_unsigned(out, "bytes", summary->bytes);
	json_unsigned(out, "chunks", summary->chunks);
	json_bool(out, "complete", recording_is_complete(summary));
	json_time(out, "start", summary->first_time);
	json_time(out, "end", summary->last_time);
	json_unsigned(out, "records", count_records(summary));
	json_unsigned(out, "lost_records", recording_lost(summary));
	json_unsigned(out, "damaged_bytes", summary->damaged_bytes);
	json_open(out, "channels", '{');
	for (size_t channel = 0; channel < MT_CHANNEL_COUNT; channel++) {
		json_open(out, channel_keys[channel], '{');
		json_unsigned(out, "records", summary->records[channel]);
		json_unsigned(out, "bytes", summary->stored_bytes[channel]);
		json_close(out, '}');
	}
	json_close(out, '}');
	FOREACH(note, notes) {
		if (note->unit == NOTE_TEXT)
			json_string(out, note->key, recording_note(input->recording, note->key));
		else
			json_if_known(out, note->key, number_note(input->recording, note->key));
	}
}

void add_info_text(struct buffer *out, const struct input *input)
{
	const size_t start = out->size;

	if (input->recording) {
		add_recording_text(out, input);
	} else {
		describe_foreign(out, input);
		escape_from(out, start, ESCAPE_LINE);
	}
	buffer_add_char(out, '\n');
}

void add_info_json(struct buffer *out, const struct input *input)
{
	json_open(out, nullptr, '{');
	json_string(out, "file", input->path);
	json_string(out, "kind", input->kind->name);
	(input->recording ? add_recording_json : add_foreign_json)(out, input);
	buffer_add_text(out, "}\n");
}
