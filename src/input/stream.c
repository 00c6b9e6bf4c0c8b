// SPDX-License-Identifier: BSD-2-Clause
#include "input/stream.h"

#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/progress.h"

enum {
	BLOCK_SIZE = 64 * KIB,
	/* A debug log shrinks about 100 times at best. */
	EXPANSION_MAX = 1000,
	EXPANSION_JUDGED_FROM = 256 * MIB,
};

static void note_problem(struct stream *stream, const char *problem)
{
	stream->problem = stream->problem ?: must_copy(problem ?: "the compressed data is damaged");
}

void stream_refuse(struct stream *stream, const char *why)
{
	note_problem(stream, why);
	stream->is_refused = true;
}

static void begin_decompressing(struct stream *stream)
{
	struct archive *archive = stream->archive = archive_read_new();
	struct archive_entry *entry;

	if (!archive)
		fail_out_of_memory();
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);

	const int result = archive_read_open_fd(archive, stream->fd, BLOCK_SIZE) ?:
				   archive_read_next_header(archive, &entry);

	if (result)
		note_problem(stream, result == ARCHIVE_EOF ? "the file is empty" :
							     archive_error_string(archive));
}

const char *stream_open(struct stream *stream, const char *path)
{
	const bool is_stdin = !strcmp(path, "-");
	struct stat state;

	*stream = (struct stream){ .fd = is_stdin ? dup(STDIN_FILENO) :
						    open(path, O_RDONLY | O_CLOEXEC) };
	if (stream->fd < 0 || fstat(stream->fd, &state))
		return strerror(errno);
	if (S_ISDIR(state.st_mode))
		return strerror(EISDIR);
	stream->is_regular = !is_stdin && S_ISREG(state.st_mode);
	stream->inode = state.st_ino;
	stream->file_size = (uint64_t)state.st_size;
	stream->modified = S_ISREG(state.st_mode) ? state.st_mtime : time(nullptr);
	progress_watch(stream->fd, S_ISREG(state.st_mode) ? stream->file_size : 0);
	begin_decompressing(stream);
	/* A plain file may be growing, and is read without a copy. */
	if (!stream->problem && stream->is_regular && archive_filter_count(stream->archive) == 1) {
		archive_read_free(stream->archive);
		stream->archive = nullptr;
		lseek(stream->fd, 0, SEEK_SET);
	}
	return stream->problem;
}

void stream_close(struct stream *stream)
{
	archive_read_free(stream->archive);
	progress_forget(stream->fd);
	if (stream->fd >= 0)
		close(stream->fd);
	buffer_free(&stream->head);
	free(stream->problem);
}

/* A block at a time, since archive_read_data() would wait on a pipe until it had all it asked for.
 */
static bool add_block(struct stream *stream)
{
	const void *block;
	size_t size;
	la_int64_t offset;
	const int result = archive_read_data_block(stream->archive, &block, &size, &offset);

	if (result == ARCHIVE_OK)
		buffer_add(&stream->head, block, size);
	else if (result != ARCHIVE_EOF)
		note_problem(stream, archive_error_string(stream->archive));
	if (stream->bytes > EXPANSION_JUDGED_FROM &&
	    stream->bytes / EXPANSION_MAX > (uint64_t)archive_filter_bytes(stream->archive, -1))
		stream_refuse(
			stream,
			"it expands more than 1,000 times. If that is right, decompress it first");
	if (stream->head.failed)
		fail_out_of_memory();
	return result == ARCHIVE_OK;
}

static size_t read_plain(struct stream *stream, void *to, size_t room)
{
	const ssize_t size = to ? TEMP_FAILURE_RETRY(read(stream->fd, to, room)) : -1;

	if (size < 0)
		note_problem(stream, strerror(errno));
	return (size_t)MAX(size, 0);
}

void stream_peek(struct stream *stream, size_t size)
{
	struct buffer *head = &stream->head;

	if (!stream->archive && head->size < size)
		head->size += read_plain(stream, buffer_room(head, size), size - head->size);
	while (stream->archive && head->size < size && !stream->problem && add_block(stream))
		;
}

size_t stream_read(struct stream *stream, void *to, size_t room)
{
	if (stream->is_refused)
		return 0;
	if (stream->head_used == stream->head.size && stream->archive) {
		stream->head_used = stream->head.size = 0;
		stream_peek(stream, 1);
	}

	size_t size = MIN(stream->head.size - stream->head_used, room);

	if (size)
		memcpy(to, stream->head.data + stream->head_used, size);
	stream->head_used += size;
	if (!size && !stream->archive)
		size = read_plain(stream, to, room);
	stream->bytes += size;
	return size;
}

static ssize_t read_for_stdio(void *stream, char *to, size_t room)
{
	return (ssize_t)stream_read(stream, to, room);
}

FILE *stream_as_file(struct stream *stream)
{
	FILE *file = fopencookie(stream, "r", (cookie_io_functions_t){ .read = read_for_stdio });

	if (!file)
		fail_out_of_memory();
	__fsetlocking(file, FSETLOCKING_BYCALLER);
	return file;
}
