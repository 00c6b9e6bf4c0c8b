// SPDX-License-Identifier: BSD-2-Clause
#include "trace/salvage.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/checkpoint.h"
#include "trace/session_file.h"
#include "trace/writer.h"

/* A descriptor with the chunks that should follow the file's first `size` bytes, or -1. */
static int write_sequel(struct session *session, int fd, uint64_t *size)
{
	struct stat state;

	if (fstat(fd, &state) || !checkpoint_belongs_to(session, fd))
		return -1;
	checkpoint_recover(session, (uint64_t)state.st_size);
	*size = session->checkpoint.file_size;

	struct chunk_file sequel = { memfd_create("madtrace", MFD_CLOEXEC), *size,
				     session->checkpoint.records };
	struct writer *writer =
		sequel.fd >= 0 && *size ?
			writer_create(session, &(struct writer_options){ .file = &sequel,
									 .after_the_fact = true }) :
			nullptr;

	if (writer) {
		writer_flush(writer);
		writer_end_file(
			writer,
			"notice=the program did not exit normally; its last records were read from the .rings file\n");
		writer_destroy(writer);
		lseek(sequel.fd, 0, SEEK_SET);
	} else if (sequel.fd >= 0) {
		close(sequel.fd);
	}
	return writer ? sequel.fd : -1;
}

struct recording *salvage_open(const char *path, int fd, const char **problem)
{
	struct session *session = session_file_map(path, SESSION_FILE_COPY);
	struct chunk_source source = chunk_source_of(fd);

	if (session) {
		source.sequel = write_sequel(session, fd, &source.size);
		session_file_unmap(session);
	}
	return recording_open(source, problem);
}
