/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A live source is a `madtrace record` of our own, which writes to a private folder. Unlike a pipe,
 * a file never makes the traced program wait for a reader that has been suspended.
 */
#ifndef CLI_WATCH_RECORDER_H
#define CLI_WATCH_RECORDER_H

#include <sys/types.h>

struct watch_recorder {
	pid_t child; /* zero once it has ended */
	bool has_failed;
	char *folder, *path;
};

/* Of that process, or of the kernel if `pid` is zero. False after a complaint. */
bool watch_recorder_start(struct watch_recorder *recorder, int pid);
bool watch_recorder_is_running(struct watch_recorder *recorder);
/* Also removes its files. */
void watch_recorder_stop(struct watch_recorder *recorder);

#endif
