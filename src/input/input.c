// SPDX-License-Identifier: BSD-2-Clause
#include "input/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "base/fail.h"
#include "input/lines.h"
#include "input/log_entries.h"
#include "input/trace_line.h"

enum {
	/* How far into a file its kind may show, after a banner or damage. */
	SEARCH_SIZE = 1 * MIB,
	SEARCH_STEP = 16 * KIB,
};

#define KNOWN_KINDS                                                                                   \
	"not a kind of file that madtrace reads. It reads its own recordings (.mtr), packet "         \
	"captures (pcap, pcapng), kernel traces with ib_mad or ib_umad events (trace.dat, or text), " \
	"OpenSM logs and the error lines of the diagnostic tools, each "                              \
	"also compressed with gzip, xz, zstd or bzip2"

#define TRACE_DAT_MAGIC "\x17\x08\x44traci"

static bool is_capture(const struct buffer *head)
{
	/* pcap in microseconds and nanoseconds, and pcapng. */
	static const uint32_t magics[] = { 0xa1b2c3d4, 0xa1b23c4d, 0x0a0d0d0a };

	FOREACH(magic, magics)
		if (head->size >= 4 &&
		    (load_be32(head->data) == *magic || load_le32(head->data) == *magic))
			return true;
	return false;
}

static bool holds(const struct buffer *head, const char *text)
{
	return head->data && memmem(head->data, head->size, text, strlen(text));
}

static const struct input_kind *find_kind(struct stream *stream)
{
	const struct buffer *head = &stream->head;

	stream_peek(stream, MTR_MAGIC_SIZE);
	if (!head->data)
		return nullptr;
	if (!memcmp(head->data, MTR_FILE_MAGIC, MIN(head->size, MTR_MAGIC_SIZE)))
		return &recording_kind;
	if (is_capture(head))
		return &capture_kind;
	if (head->size >= MTR_MAGIC_SIZE && !memcmp(head->data, TRACE_DAT_MAGIC, MTR_MAGIC_SIZE))
		return &trace_dat_kind;
	for (size_t searched = 0; searched < MIN(head->size, SEARCH_SIZE);) {
		if (holds(head, MTR_CHUNK_MAGIC))
			return &recording_kind;
		if (text_is_a_log(head->data, head->size))
			return &text_log_kind;
		if (text_is_a_trace(head->data, head->size))
			return &trace_text_kind;
		searched = head->size;
		stream_peek(stream, 2 * searched + SEARCH_STEP);
	}
	return nullptr;
}

static const char *why_unknown(const struct stream *stream)
{
	if (looks_like_utf16(&stream->head))
		return UTF16_PROBLEM;
	if (holds(&stream->head, "PERFILE2"))
		return "this is perf's own file: give madtrace the output of 'perf script'";
	if (holds(&stream->head, "sysimgguid=") || holds(&stream->head, "SystemGUID:") ||
	    holds(&stream->head, "' - '"))
		return "this is a topology: give it with --topology";
	return KNOWN_KINDS;
}

const char *input_open(struct input *input, const char *path)
{
	*input = (struct input){ .path = path, .stream = must_allocate(1, sizeof(struct stream)) };

	const char *problem = stream_open(input->stream, path);

	if (problem)
		return problem;
	input->kind = find_kind(input->stream);
	problem = input->kind ? input->kind->open(input) : why_unknown(input->stream);
	return problem ? input->stream->problem ?: problem : nullptr;
}

void input_close(struct input *input)
{
	if (input->kind)
		input->kind->close(input);
	if (input->stream)
		stream_close(input->stream);
	free(input->stream);
}

static size_t stem_size(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")] ? (size_t)(dot - path) :
									  strlen(path);
}

static bool share_a_note(const struct input *a, const struct input *b, const char *key)
{
	return !strcmp(recording_note(a->recording, key) ?: "",
		       recording_note(b->recording, key) ?: "");
}

bool inputs_are_rotations(const struct input *a, const struct input *b)
{
	return a->recording && b->recording && stem_size(a->path) == stem_size(b->path) &&
	       !strncmp(a->path, b->path, stem_size(a->path)) && share_a_note(a, b, "host") &&
	       share_a_note(a, b, "program");
}

int64_t input_start(const struct input *input, int32_t *utc_offset)
{
	const struct recording_summary *recorded =
		input->recording ? recording_summary(input->recording) : nullptr;

	*utc_offset = recorded ? recorded->utc_offset : input->summary.utc_offset;
	return (recorded ? recorded->first_time : input->summary.first_time) + input->clock_offset;
}

uint64_t input_lost(const struct input *input)
{
	return input->recording ? recording_lost(recording_summary(input->recording)) :
				  input->summary.malformed.count + input->summary.dropped;
}

int32_t local_utc_offset(int64_t time)
{
	struct tm local;

	return localtime_r(&(time_t){ time / NS_PER_S }, &local) ? (int32_t)local.tm_gmtoff : 0;
}

static void report_recording_gaps(const char *path, const struct recording_summary *summary)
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

static void report_flaws(const struct input *input, const struct flaws *flaws, const char *what)
{
	if (flaws->count)
		complain("%s: %s %" PRIu64 ": %s (%" PRIu64 " in all)", input->path,
			 input->kind->unit, flaws->first, what, flaws->count);
}

bool input_report_gaps(const struct input *input)
{
	const struct input_summary *summary = &input->summary;

	if (input->stream->problem || summary->problem[0])
		complain("%s: %s; what came before that was read", input->path,
			 input->stream->problem ?: summary->problem);
	if (input->recording) {
		report_recording_gaps(input->path, recording_summary(input->recording));
		return !recording_summary(input->recording)->error && !input->stream->is_refused;
	}
	report_flaws(input, &summary->malformed, "truncated or malformed, and skipped");
	report_flaws(input, &summary->cut, "the MAD is cut short, so its last fields are missing");
	if (summary->dropped)
		complain("%s: the kernel dropped %" PRIu64 " events", input->path,
			 summary->dropped);
	if (summary->unfinished_transfers)
		complain("%s: %" PRIu64 " RMPP transfers lack segments", input->path,
			 summary->unfinished_transfers);
	return !input->stream->is_refused;
}
