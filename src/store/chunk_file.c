// SPDX-License-Identifier: BSD-2-Clause
#include "store/chunk_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/io.h"

static int write_file_header(int fd)
{
	const struct mtr_file_header header = {
		.magic = MTR_FILE_MAGIC,
		.version = htole16(MTR_VERSION),
		.header_size = htole16(sizeof(header)),
	};

	return write_all(fd, &header, sizeof(header));
}

uint64_t chunk_file_size_with(const struct chunk_file *file, const struct mtr_chunk_header *chunk)
{
	return MAX(file->size, sizeof(struct mtr_file_header)) + chunk_size(chunk);
}

int chunk_file_append(struct chunk_file *file, struct mtr_chunk_header *chunk)
{
	chunk->records_before = htole64(file->records);
	chunk->header_checksum =
		htole64(hash_bytes(chunk, offsetof(struct mtr_chunk_header, header_checksum)));

	const int error = (file->size ? 0 : write_file_header(file->fd)) ?:
				  write_all(file->fd, chunk, chunk_size(chunk));

	if (!error) {
		file->size = chunk_file_size_with(file, chunk);
		file->records += le32toh(chunk->records);
	} else if (!ftruncate(file->fd, (off_t)file->size)) {
		/* Where that fails, as on a pipe, readers skip the torn chunk. */
		lseek(file->fd, (off_t)file->size, SEEK_SET);
	}
	return error;
}

bool chunk_file_is_removed(const struct chunk_file *file)
{
	struct stat state;

	return !fstat(file->fd, &state) && S_ISREG(state.st_mode) && !state.st_nlink;
}

int create_private_file(const char *path)
{
	return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

bool rotated_path(const char *path, unsigned age, char rotated[PATH_MAX])
{
	return (age ? snprintf(rotated, PATH_MAX, "%s.%u", path, age) :
		      snprintf(rotated, PATH_MAX, "%s", path)) < PATH_MAX;
}

bool numbered_path(const char *path, unsigned number, char numbered[PATH_MAX])
{
	const char *dot = strrchr(basename(path), '.');
	const char *ending = dot ?: path + strlen(path);

	if (number == 1)
		return snprintf(numbered, PATH_MAX, "%s", path) < PATH_MAX;
	return snprintf(numbered, PATH_MAX, "%.*s-%u%s", (int)(ending - path), path, number,
			ending) < PATH_MAX;
}
