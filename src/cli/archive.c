// SPDX-License-Identifier: BSD-2-Clause
#include "cli/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/pipeline.h"
#include "base/fail.h"
#include "fabric/snapshot.h"

/* What the chunk that ends a file needs. */
enum {
	CLOSING_ROOM = 512
};

/* The name of one of the older files, if any exists. */
static bool find_older_file(const struct archive *archive, char older[PATH_MAX])
{
	for (unsigned age = 1; age < archive->options->keep; age++)
		if (rotated_path(archive->path, age, older) && !access(older, F_OK))
			return true;
	return false;
}

static int create_numbered(struct archive *archive)
{
	char older[PATH_MAX];

	for (unsigned number = 1; numbered_path("madtrace.mtr", number, archive->path); number++) {
		if (find_older_file(archive, older))
			continue;

		const int fd = create_private_file(archive->path);

		if (fd >= 0 || errno != EEXIST)
			return fd;
	}
	return -1;
}

/* The oldest goes first, so that a full disk has room again. */
static void age_files(const struct archive *archive)
{
	char older[PATH_MAX], newer[PATH_MAX];
	unsigned age = 0;

	while (age < archive->options->keep - 1 && rotated_path(archive->path, age, older) &&
	       !access(older, F_OK))
		age++;
	if (rotated_path(archive->path, age, older))
		unlink(older);
	for (; age && rotated_path(archive->path, age, older) &&
	       rotated_path(archive->path, age - 1, newer);
	     age--)
		rename(newer, older);
}

/* A pipe or a device has no contents to lose. A file is replaced, so that it gets our mode. */
static int create_named(struct archive *archive, char in_the_way[PATH_MAX])
{
	const struct record_options *options = archive->options;
	struct stat state;

	if (!stat(archive->path, &state) && !S_ISREG(state.st_mode)) {
		errno = ESPIPE;
		return options->rotate_size ? -1 :
					      open(archive->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	}
	if (options->service)
		age_files(archive);
	while (!options->service && find_older_file(archive, in_the_way)) {
		errno = EEXIST;
		if (!options->force || unlink(in_the_way))
			return -1;
	}
	memcpy(in_the_way, archive->path, PATH_MAX);
	if (options->force)
		unlink(archive->path);
	return create_private_file(archive->path);
}

bool archive_open(struct archive *archive, struct record_options *options)
{
	char in_the_way[PATH_MAX];

	*archive = (struct archive){ .options = options,
				     .file.fd = -1,
				     .fabric.ignores_forwarding = true };
	errno = ENAMETOOLONG;
	if (!options->path)
		archive->file.fd = create_numbered(archive);
	else if (rotated_path(options->path, 0, archive->path))
		archive->file.fd = create_named(archive, in_the_way);
	options->path = archive->path;
	if (archive->file.fd < 0 && errno == EEXIST)
		complain("%s exists: name another file, or add --force to replace it", in_the_way);
	else if (archive->file.fd < 0)
		complain("%s: %s", archive->path,
			 errno == ESPIPE ? "only a regular file can be rotated" : strerror(errno));
	return archive->file.fd >= 0;
}

static bool has_mads(const struct mtr_chunk_header *chunk)
{
	struct span payload = span_of(chunk + 1, le32toh(chunk->payload_size));
	struct mtr_section_header section;

	while (payload_next_section(&payload, &section))
		if (section.kind == MT_CHANNEL_MAD)
			return true;
	return false;
}

/* The chunk is read as a file of its own, by the code that reads any other. */
void archive_learn(struct archive *archive, struct mtr_chunk_header *chunk)
{
	struct chunk_file copy = { .fd = has_mads(chunk) ? memfd_create("chunk", MFD_CLOEXEC) :
							   -1 };
	const char *problem;
	struct inputs inputs;

	if (copy.fd < 0)
		return;
	chunk_file_append(&copy, chunk);
	lseek(copy.fd, 0, SEEK_SET);

	struct recording *recording = recording_open(chunk_source_of(copy.fd), &problem);

	if (!recording)
		return;
	inputs_adopt(&inputs, recording);
	pipeline_run(&(struct pipeline){ .fabric = &archive->fabric, .until = INT64_MAX }, &inputs);
	inputs_close(&inputs);
}

static int write_chunk(struct archive *archive, struct mtr_chunk_header *chunk)
{
	const uint64_t before = archive->file.size;
	const int error = chunk_file_append(&archive->file, chunk);

	archive->bytes += archive->file.size - before;
	archive->records += error ? 0 : le32toh(chunk->records);
	archive->lost_in_file += error ? 0 : le64toh(chunk->lost);
	return error;
}

/* A chunk with no records, at the time where `next` begins. All but the last of a file have the
 * fabric. */
static int write_marker(struct archive *archive, const struct mtr_chunk_header *next,
			const char *notes, uint32_t flags)
{
	struct buffer fabric = {};

	if (!(flags & MTR_CHUNK_LAST))
		fabric_save(&archive->fabric, &fabric);

	struct mtr_chunk_header *marker = chunk_build(
		&archive->builder, &(struct chunk_contents){
					   .notes = notes,
					   .fabric = &fabric,
					   .first_time = (int64_t)le64toh(next->first_time),
					   .last_time = (int64_t)le64toh(next->first_time),
					   .wall_offset = (int64_t)le64toh(next->wall_offset),
					   .utc_offset = (int32_t)le32toh(next->utc_offset),
					   .lost = flags ? 0 : archive->removed_unnoted,
					   .flags = flags,
					   .compression = COMPRESSION_FAST,
				   });

	buffer_free(&fabric);
	return marker ? write_chunk(archive, marker) : ENOMEM;
}

static void notice_removal(struct archive *archive)
{
	if (!chunk_file_is_removed(&archive->file))
		return;
	complain("%s has been removed: its %" PRIu64 " records are lost, and a new file is begun",
		 archive->path, archive->file.records);
	archive->removed_unnoted += archive->file.records + archive->lost_in_file;
	archive->records -= archive->file.records;
	archive->bytes -= archive->file.size;
	close(archive->file.fd);
	archive->file = (struct chunk_file){ .fd = -1 };
}

static int begin_file(struct archive *archive, const struct mtr_chunk_header *next)
{
	archive->lost_in_file = 0;
	archive->file = (struct chunk_file){ .fd = create_private_file(archive->path) };

	const int error =
		archive->file.fd < 0 ?
			errno :
			write_marker(archive, next, buffer_text(&archive->description), 0);

	if (!error)
		archive->removed_unnoted = 0;
	return error;
}

static int rotate(struct archive *archive, const struct mtr_chunk_header *next)
{
	if (archive->file.fd >= 0) {
		write_marker(archive, next, nullptr, MTR_CHUNK_LAST | MTR_CHUNK_ROTATED);
		close(archive->file.fd);
		age_files(archive);
	}
	return begin_file(archive, next);
}

static bool must_rotate(const struct archive *archive, const struct mtr_chunk_header *chunk)
{
	const uint64_t limit = archive->options->rotate_size;

	return archive->file.fd < 0 ||
	       (limit && archive->file.records && chunk->records &&
		chunk_file_size_with(&archive->file, chunk) + CLOSING_ROOM > limit);
}

int archive_append(struct archive *archive, struct mtr_chunk_header *chunk)
{
	notice_removal(archive);
	return (must_rotate(archive, chunk) ? rotate(archive, chunk) : 0) ?:
		       write_chunk(archive, chunk);
}

int archive_mark_gap(struct archive *archive, const struct mtr_chunk_header *next,
		     const char *notes)
{
	return write_marker(archive, next, notes, MTR_CHUNK_AFTER_GAP);
}

void archive_remove(const struct archive *archive)
{
	struct stat state;

	if (!fstat(archive->file.fd, &state) && S_ISREG(state.st_mode))
		unlink(archive->path);
}

void archive_close(struct archive *archive)
{
	close(archive->file.fd);
	buffer_free(&archive->description);
	fabric_release(&archive->fabric);
	chunk_builder_release(&archive->builder);
}
