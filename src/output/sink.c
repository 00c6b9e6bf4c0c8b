// SPDX-License-Identifier: BSD-2-Clause
#include "output/sink.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/io.h"

void sink_flush(struct buffer *out)
{
	if (out->failed)
		fail_out_of_memory();
	if (before_printing && out->size)
		before_printing(STDOUT_FILENO);
	const int error = write_all(STDOUT_FILENO, out->data, out->size);

	/* A reader that has seen enough is no news. */
	if (error && error != EPIPE)
		complain("standard output: %s", strerror(error));
	if (error)
		exit(EXIT_FAILURE);
	out->size = 0;
}

void sink_close(struct buffer *out)
{
	sink_flush(out);
	buffer_free(out);
}
