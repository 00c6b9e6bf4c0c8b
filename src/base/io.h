/* SPDX-License-Identifier: BSD-2-Clause */
/* Whole reads and writes, and where temporary files go. */
#ifndef BASE_IO_H
#define BASE_IO_H

#include "base/buffer.h"

/* These return 0 or an errno. */
int write_all(int fd, const void *data, size_t size);
/* Replaces the contents, and leaves a null byte after them. EFBIG past `limit` bytes. */
int read_all(int fd, struct buffer *contents, size_t limit);

const char *temporary_folder(void);

#endif
