// SPDX-License-Identifier: BSD-2-Clause
#include "support.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "store/render.h"
#include "trace/process.h"

uint64_t chance(void)
{
	static uint64_t state;

	if (!state) {
		const char *seed = getenv("MADTRACE_TEST_SEED");

		state = (seed ? strtoull(seed, NULL, 0) : 1) * 0x9e3779b97f4a7c15U | 1;
	}
	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

void begin_session(struct recorded *recorded)
{
	char name[SESSION_NAME_MAX];

	*recorded =
		(struct recorded){ .session = session_create(&(struct session_options){ 0 }, name),
				   .fd = memfd_create("test", 0) };
	assert_non_null(recorded->session);
	process_use_session(recorded->session);
}

static void fail_on_warning(const char *text)
{
	print_error("%s\n", text);
	abort();
}

void start_writer(struct recorded *recorded)
{
	const struct writer_options options = { .fd = recorded->fd,
						.compression = COMPRESSION_FAST,
						.program = "test",
						.warn = fail_on_warning };

	recorded->writer = writer_start(recorded->session, &options);
	assert_non_null(recorded->writer);
}

struct recording *end_session(struct recorded *recorded)
{
	const char *problem;

	writer_stop(recorded->writer);
	recorded->totals = writer_finish(recorded->writer, "");
	lseek(recorded->fd, 0, SEEK_SET);

	struct recording *recording = recording_open(recorded->fd, &problem);

	assert_non_null(recording);
	return recording;
}

const char *text_of(const struct record *record)
{
	static struct buffer text;

	assert_non_null(record);
	text.size = 0;
	render_record(record, &text);
	return buffer_text(&text);
}
