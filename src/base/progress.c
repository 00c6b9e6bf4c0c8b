// SPDX-License-Identifier: BSD-2-Clause
#include "base/progress.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"

enum {
	DESCRIPTORS_MAX = 1024,
	QUIET_MS = 700,
	REDRAW_MS = 200,
};

#define CLEAR_LINE "\r\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t sizes[DESCRIPTORS_MAX];
static bool is_enabled, has_thread, is_shown, is_over;

static void draw(void)
{
	uint64_t done = 0, total = 0;

	for (int fd = 0; fd < DESCRIPTORS_MAX; fd++) {
		const off_t offset = sizes[fd] ? lseek(fd, 0, SEEK_CUR) : 0;

		done += MIN((uint64_t)MAX(offset, 0), sizes[fd]);
		total += sizes[fd];
	}
	if (done < total)
		dprintf(STDERR_FILENO, CLEAR_LINE "Reading: %d%%",
			(int)(100.0 * (double)done / (double)total));
	else if (is_shown)
		dprintf(STDERR_FILENO, CLEAR_LINE);
	is_shown = done < total;
}

static void *keep_drawing(void *unused)
{
	for (poll(nullptr, 0, QUIET_MS);; poll(nullptr, 0, REDRAW_MS)) {
		pthread_mutex_lock(&lock);
		if (!is_over)
			draw();
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

static void end(void)
{
	pthread_mutex_lock(&lock);
	if (is_shown)
		dprintf(STDERR_FILENO, CLEAR_LINE);
	is_shown = false;
	is_over = true;
	pthread_mutex_unlock(&lock);
}

/* Once anything else may be on the terminal, a pager's screen included, the line is in its way. */
static void make_way(int fd)
{
	struct stat state;

	if (fstat(fd, &state) || !S_ISREG(state.st_mode))
		end();
}

void progress_enable(void)
{
	is_enabled = isatty(STDERR_FILENO) && strcmp(getenv("TERM") ?: "dumb", "dumb") != 0;
	if (is_enabled && !atexit(end))
		before_printing = make_way;
}

void progress_watch(int fd, uint64_t size)
{
	pthread_t thread;

	if (!is_enabled || fd < 0 || fd >= DESCRIPTORS_MAX)
		return;
	pthread_mutex_lock(&lock);
	sizes[fd] = size;
	has_thread = has_thread || !pthread_create(&thread, nullptr, keep_drawing, nullptr);
	pthread_mutex_unlock(&lock);
}

void progress_forget(int fd)
{
	progress_watch(fd, 0);
}
