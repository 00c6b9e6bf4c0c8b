// SPDX-License-Identifier: BSD-2-Clause
/*
 * A storage client with three paths, one of which fails. Its errors say which, with or without a
 * recording. The I/O is simulated.
 */
#include <errno.h>
#include <madtrace/trace.h>
#include <stdbool.h>
#include <stdio.h>

enum {
	PATHS = 3,
	REQUESTS = 90,
};

struct path {
	struct mt_context *context;
	bool is_broken;
};

static bool write_block(const struct path *path, int block)
{
	MT_FUNC();

	if (path->is_broken) {
		errno = ETIMEDOUT;
		MT_CTX_ERROR_RATELIMITED(path->context, "write of block %d failed: %m", block);
		return false;
	}
	MT_CTX_DEBUG(path->context, "wrote block %d", block);
	return true;
}

int main(void)
{
	struct path paths[PATHS] = {
		{ mt_context_create("volume7", "ip:192.0.2.1", "ip:192.0.2.11", "mlx5_0", 1),
		  false },
		{ mt_context_create("volume7", "ip:192.0.2.2", "ip:192.0.2.12", "mlx5_0", 2),
		  true },
		{ mt_context_create("volume7", "gid:fe80::1", "gid:fe80::2", "mlx5_1", 1), false },
	};
	int failovers = 0;

	for (int i = 0; i < PATHS; i++)
		MT_CTX_INFO(paths[i].context, "connected");
	for (int block = 0; block < REQUESTS; block++)
		for (int i = block; !write_block(&paths[i % PATHS], block); i++)
			failovers++;
	printf("%d blocks written, %d after failing over\n", REQUESTS, failovers);
	for (int i = 0; i < PATHS; i++)
		mt_context_destroy(paths[i].context);
	return 0;
}
