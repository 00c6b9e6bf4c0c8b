// SPDX-License-Identifier: BSD-2-Clause
#include "cli/top.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/watch_commands.h"
#include "output/escape.h"

enum {
	ESCAPE_DELAY_MS = 50,
	MESSAGE_MAX = 512,
};

/* Complaints, ours and the recorder's, would spoil the screen: they wait in a file until the end.
 */
static int divert_complaints(void)
{
	const int original = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	const int kept = memfd_create("complaints", MFD_CLOEXEC);

	if (kept < 0 || fcntl(kept, F_SETFL, O_APPEND) || dup2(kept, STDERR_FILENO) < 0) {
		complain("cannot keep messages off the screen: %s", strerror(errno));
		exit(EXIT_FAILURE);
	}
	close(kept);
	return original;
}

/* A recorder that did well spoke only of files that are gone. */
static void restore_complaints(int original, bool replays)
{
	char text[4096];
	off_t done = 0;

	for (ssize_t size; replays && (size = pread(STDERR_FILENO, text, sizeof(text), done)) > 0;
	     done += size)
		replays = write(original, text, (size_t)size) == size;
	dup2(original, STDERR_FILENO);
	close(original);
}

static void read_last_complaint(struct buffer *message)
{
	char text[MESSAGE_MAX + 1];
	struct stat state;
	const ssize_t size = fstat(STDERR_FILENO, &state) ?
				     0 :
				     pread(STDERR_FILENO, text, MESSAGE_MAX,
					   MAX(state.st_size - MESSAGE_MAX, 0));

	if (size <= 0)
		return;
	text[size - 1] = '\0';
	message->size = 0;
	add_escaped(message, strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text);
}

static void remember(void *context, const struct placed_transaction *placed)
{
	struct top *top = context;

	if (filter_takes(&top->watch.reading.filter, placed->transaction, placed->peer))
		recent_add(&top->recent, placed);
}

static void refresh_figures(struct top *top)
{
	if ((top->is_paused && top->watch.diagnosis) || !watch_update(&top->watch))
		return;
	if (!top->watch.recorder.path)
		read_last_complaint(&top->message);
	free(top->briefs);
	top->briefs = nullptr;
	top_draw(top);
}

static bool terminal_is_gone(void)
{
	struct pollfd input = { .fd = STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

static bool attend(void *context, int timeout_ms)
{
	struct top *top = context;

	refresh_figures(top);
	timeout(timeout_ms);
	for (int key; (key = getch()) != ERR; timeout(0)) {
		if (!top_take_key(top, key))
			return false;
		top_draw(top);
	}
	return !terminal_is_gone();
}

static bool show(struct top *top)
{
	setlocale(LC_CTYPE, "");
	/* With these, ncurses would ignore a resize. */
	unsetenv("LINES");
	unsetenv("COLUMNS");

	SCREEN *screen = newterm(nullptr, stdout, stdin);

	if (!screen) {
		complain("the terminal type '%s' is not known", getenv("TERM") ?: "");
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	top_start_colours();
	watch_run(&top->watch);
	endwin();
	delscreen(screen);
	return true;
}

static bool all_exist(const struct reading *reading)
{
	for (size_t i = 0; i < reading->path_count; i++) {
		if (access(reading->paths[i], R_OK)) {
			complain("%s: %s", reading->paths[i], strerror(errno));
			return false;
		}
	}
	return true;
}

int run_top(const struct command *command, int argc, char **argv)
{
	struct top top = { .places = { [VIEW_NODES].order.column = COLUMN_TIMEOUTS,
				       [VIEW_ATTRIBUTES].order.column = COLUMN_TIMEOUTS,
				       [VIEW_CLIENTS].order.column = COLUMN_RATE } };

	watch_parse(&top.watch, command, TAKES_MAD_FILTERS, nullptr, TOP_WINDOW, argc, argv);
	if (!all_exist(&top.watch.reading))
		return EXIT_FAILURE;
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		complain("top needs a terminal: for a pipe or a file, use report or show --follow");
		return EXIT_FAILURE;
	}

	const int original = divert_complaints();
	const bool has_shown =
		watch_open(&top.watch, (struct watcher){ remember, attend, &top, false }) &&
		show(&top);
	const int status = watch_close(&top.watch) ?: !has_shown;

	restore_complaints(original, status || top.watch.reading.path_count);
	recent_release(&top.recent);
	top_table_release(&top.table);
	buffer_free(&top.message);
	free(top.briefs);
	return status;
}
