/* SPDX-License-Identifier: BSD-2-Clause */
/* The bytes of a file or a pipe, decompressed if it is compressed. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include <stdio.h>

#include "base/buffer.h"

struct stream {
	int fd;
	struct archive *archive; /* null for a plain, regular file */
	struct buffer head;	 /* what has been peeked at */
	size_t head_used;
	bool is_regular;
	ino_t inode;
	uint64_t file_size;
	int64_t modified; /* seconds since 1970; for a pipe, the present */
	uint64_t bytes;	  /* read so far */
	char *problem;	  /* why reading ended early */
	bool is_refused;  /* that is a limit, and not damage */
};

/* "-" is standard input. Returns null, or what is wrong. Close it either way. */
const char *stream_open(struct stream *stream, const char *path);
void stream_close(struct stream *stream);

/* Ends it here: it has passed a limit. */
void stream_refuse(struct stream *stream, const char *why);

/* Before the first read: makes `head` hold `size` bytes, or all that there are. */
void stream_peek(struct stream *stream, size_t size);

/* Waits for at least one byte. Zero at the end, or at a problem. */
size_t stream_read(struct stream *stream, void *to, size_t room);

/* The same, for stdio. Closing it leaves the stream open. */
FILE *stream_as_file(struct stream *stream);

#endif
