// SPDX-License-Identifier: BSD-2-Clause
#include "base/io.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	READ_SIZE = 64 * KIB
};

int write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t count =
			TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));

		if (count < 0)
			return errno;
		done += (size_t)count;
	}
	return 0;
}

int read_all(int fd, struct buffer *contents, size_t limit)
{
	for (contents->size = 0; contents->size <= limit;) {
		char *to = buffer_room(contents, READ_SIZE);

		if (!to)
			return ENOMEM;

		const ssize_t count = TEMP_FAILURE_RETRY(read(fd, to, READ_SIZE));

		to[MAX(count, 0)] = '\0';
		if (count <= 0)
			return count ? errno : 0;
		contents->size += (size_t)count;
	}
	return EFBIG;
}

const char *temporary_folder(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && *chosen ? chosen : "/tmp";
}
