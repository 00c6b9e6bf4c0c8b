// SPDX-License-Identifier: BSD-2-Clause
#include "support.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "store/render.h"
#include "trace/process.h"
#include "trace/service.h"
#include "trace/sites.h"

uint64_t chance(void)
{
	static uint64_t state;

	if (!state) {
		const char *seed = getenv("MADTRACE_TEST_SEED");

		state = (seed ? strtoull(seed, nullptr, 0) : 1) * 0x9e3779b97f4a7c15U | 1;
	}
	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

void begin_session(struct recorded *recorded)
{
	char name[SESSION_NAME_MAX];

	*recorded = (struct recorded){ .session = session_create(&(struct session_options){},
								 geteuid(), name),
				       .file.fd = memfd_create("test", 0) };
	assert_non_null(recorded->session);
	process_lock();
	process_set_session(recorded->session);
	assert_int_equal(sites_update(), 0);
	process_unlock();
}

static int append(void *file, struct mtr_chunk_header *chunk)
{
	return chunk_file_append(file, chunk);
}

static void *write_until_stopped(void *writer)
{
	writer_run(writer);
	return nullptr;
}

void start_writer(struct recorded *recorded)
{
	const struct writer_options options = { .compression = COMPRESSION_FAST,
						.program = "test",
						.stop = &recorded->stop,
						.deliver = append,
						.context = &recorded->file };

	recorded->writer = writer_create(recorded->session, &options);
	assert_non_null(recorded->writer);
	assert_int_equal(
		thread_start_quietly(&recorded->thread, write_until_stopped, recorded->writer), 0);
}

struct recording *end_session(struct recorded *recorded)
{
	const char *problem;

	recorded->stop = true;
	session_interrupt_writer(recorded->session);
	pthread_join(recorded->thread, nullptr);
	writer_end_file(recorded->writer, "");
	recorded->totals = writer_destroy(recorded->writer);
	lseek(recorded->file.fd, 0, SEEK_SET);

	struct recording *recording = recording_open(chunk_source_of(recorded->file.fd), &problem);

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
