// SPDX-License-Identifier: BSD-2-Clause
#include "trace/standalone.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/checkpoint.h"
#include "trace/process.h"
#include "trace/service.h"
#include "trace/session_file.h"
#include "trace/writer.h"

enum {
	NAMES_TRIED_MAX = 10000
};

static char path[PATH_MAX];
static struct session *session;
static int service_fd;

/* Held by the service while it is the writer. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool leaving;
static _Atomic int write_error;
static _Atomic uint64_t lost_with_file; /* if it has been removed */

static void warn(const char *what, const char *detail)
{
	char text[PATH_MAX + 256];

	snprintf(text, sizeof(text), "%s: %s: %s", path, what, detail);
	process_warn(text);
}

static struct writer *take_over(struct session *shared, struct chunk_file *file)
{
	struct stat state;

	if (fstat(file->fd, &state))
		return nullptr;
	checkpoint_recover(shared, (uint64_t)state.st_size);
	file->size = shared->checkpoint.file_size;
	file->records = shared->checkpoint.records;
	if (ftruncate(file->fd, (off_t)file->size) || lseek(file->fd, 0, SEEK_END) < 0)
		return nullptr;
	return writer_create(shared,
			     &(struct writer_options){ .file = file,
						       .compression = COMPRESSION_FAST,
						       .stop = &leaving,
						       .program = program_invocation_name });
}

static int open_output(struct session *shared)
{
	const int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);

	if (fd < 0 || checkpoint_belongs_to(shared, fd))
		return fd;
	close(fd);
	errno = ESTALE;
	return -1;
}

static int prepare_service(void)
{
	service_fd = open_output(session);
	return service_fd < 0 ? errno : 0;
}

/* The lock goes to another process's service when this one exits, is killed or executes. */
static void be_writer_in_turn(void)
{
	struct chunk_file file = { .fd = service_fd };

	while (flock(file.fd, LOCK_EX) && errno == EINTR)
		;
	pthread_mutex_lock(&turn);

	struct writer *writer = leaving ? nullptr : take_over(session, &file);

	if (writer) {
		writer_run(writer);

		const struct writer_totals totals = writer_destroy(writer);

		if (chunk_file_is_removed(&file))
			lost_with_file = file.records + totals.lost;
		else
			write_error = totals.error;
	}
	close(file.fd);
	pthread_mutex_unlock(&turn);
}

/* The file gets its first chunk before any other process can find the session. */
static int begin_file(int fd)
{
	struct chunk_file file = { .fd = fd };
	struct writer *writer = (session = session_file_map(path, SESSION_FILE_CREATE)) ?
					take_over(session, &file) :
					nullptr;
	const int error = writer ? 0 : errno;

	if (writer) {
		writer_destroy(writer);
	} else if (session) {
		session_file_unmap(session);
		session_file_remove(path);
		session = nullptr;
	}
	if (error)
		unlink(path);
	return error;
}

/* A file that is still being recorded, or whose program was killed or replaced, is carried on. */
static int carry_on_file(void)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	/* Processes that start together wait here for the first to lay things out. */
	for (int tries = 0;
	     fd >= 0 && lseek(fd, 0, SEEK_END) <= (off_t)sizeof(struct mtr_file_header) &&
	     tries < (session_file_exists(path) ? 200 : 10);
	     tries++)
		usleep(5000);
	session = fd >= 0 ? session_file_map(path, SESSION_FILE_JOIN) : nullptr;
	if (session && !(checkpoint_belongs_to(session, fd) && session_is_of_this_boot(session))) {
		session_file_unmap(session);
		session = nullptr;
	}
	if (fd >= 0)
		close(fd);
	return session ? 0 : EEXIST;
}

static int find_file(const char *wanted)
{
	int error = EEXIST;

	for (unsigned number = 1; error == EEXIST && number <= NAMES_TRIED_MAX; number++) {
		const int fd = numbered_path(wanted, number, path) ? create_private_file(path) : -1;

		error = fd >= 0 ? begin_file(fd) : errno == EEXIST ? carry_on_file() : errno;
		if (fd >= 0)
			close(fd);
		if (fd >= 0 && !error && number > 1)
			warn("recording here", "the file that MADTRACE_OUTPUT names exists");
	}
	return error;
}

struct session *standalone_start(const char *output)
{
	char wanted[2 * PATH_MAX], directory[PATH_MAX];

	/* The program may change its directory. */
	if (*output != '/' && getcwd(directory, sizeof(directory)))
		snprintf(wanted, sizeof(wanted), "%s/%s", directory, output);
	else
		snprintf(wanted, sizeof(wanted), "%s", output);

	const int error =
		find_file(wanted) ?:
			service_start("madtrace-write", prepare_service, be_writer_in_turn);

	if (error)
		warn("cannot record", strerror(error));
	return error ? nullptr : session;
}

void standalone_after_fork(void)
{
	pthread_mutex_init(&turn, nullptr);
	write_error = 0;
	lost_with_file = 0;
	if (session && !leaving)
		service_start("madtrace-write", prepare_service, be_writer_in_turn);
}

static void warn_of_loss(const char *what, uint64_t records)
{
	char count[32];

	snprintf(count, sizeof(count), "%llu", (unsigned long long)records);
	if (records)
		warn(what, count);
}

static void finish_if_last(void)
{
	struct session *alone = session_file_map(path, SESSION_FILE_ALONE);
	struct chunk_file file = { .fd = alone ? open_output(alone) : -1 };
	struct writer *writer = file.fd >= 0 ? take_over(alone, &file) : nullptr;

	if (writer) {
		writer_flush(writer);
		writer_end_file(writer, "");

		const struct writer_totals totals = writer_destroy(writer);

		write_error = totals.error ?: write_error;
		warn_of_loss("records lost", totals.lost);
	}
	if (file.fd >= 0)
		close(file.fd);
	if (alone) {
		session_file_remove(path);
		session_file_unmap(alone);
	}
}

void standalone_stop(void)
{
	if (!session || atomic_exchange(&leaving, true))
		return;
	process_notice_closed(session);
	session_interrupt_writer(session);
	pthread_mutex_lock(&turn);
	session_abandon(session);
	finish_if_last();
	pthread_mutex_unlock(&turn);
	warn_of_loss("the file has been removed; records lost", lost_with_file);
	if (write_error)
		warn("could not write all of the recording", strerror(write_error));
}
