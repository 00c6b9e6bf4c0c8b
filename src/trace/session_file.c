// SPDX-License-Identifier: BSD-2-Clause
#include "trace/session_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/chunk_file.h"

struct rings_path {
	char text[PATH_MAX + sizeof(".rings")];
};

static struct rings_path rings_path(const char *path)
{
	struct rings_path rings;

	snprintf(rings.text, sizeof(rings.text), "%s.rings", path);
	return rings;
}

/* A write to a page that the disk has no room for would be a fatal signal, so room comes first. */
static int make_room(int fd)
{
	struct rlimit limit;
	int flags;

	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < session_size())
		return EFBIG;
	/* Or Btrfs would need new room each time that a page is written again. Others refuse it. */
	if (!ioctl(fd, FS_IOC_GETFLAGS, &flags))
		ioctl(fd, FS_IOC_SETFLAGS, &(int){ flags | FS_NOCOW_FL });
	return ftruncate(fd, (off_t)session_size()) ?
		       errno :
		       posix_fallocate(fd, 0, sizeof(struct session));
}

static int take_lock(int fd, enum session_file_use use)
{
	struct flock lock = { .l_type = use <= SESSION_FILE_JOIN ? F_RDLCK : F_WRLCK };

	if (use != SESSION_FILE_COPY)
		return fcntl(fd, use == SESSION_FILE_ALONE ? F_OFD_SETLK : F_OFD_SETLKW, &lock) ?
			       errno :
			       0;
	return fcntl(fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK ? EBUSY : 0;
}

/* It must be ours, or in a shared directory another user could lay one out for us. */
static int check_file(int fd, enum session_file_use use)
{
	struct stat state;

	if (fstat(fd, &state))
		return errno;
	if (use != SESSION_FILE_COPY && state.st_uid != geteuid())
		return EACCES;
	return state.st_nlink && (size_t)state.st_size == session_size() ? 0 : ESTALE;
}

static int open_rings(const char *path, enum session_file_use use)
{
	if (use == SESSION_FILE_CREATE)
		return create_private_file(rings_path(path).text);
	return open(rings_path(path).text, (use == SESSION_FILE_COPY ? O_RDONLY : O_RDWR) |
						   O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

static struct session *map(int fd, enum session_file_use use)
{
	struct session *session =
		mmap(nullptr, session_size(), PROT_READ | PROT_WRITE,
		     use == SESSION_FILE_COPY ? MAP_PRIVATE | MAP_NORESERVE : MAP_SHARED, fd, 0);

	if (session == MAP_FAILED)
		return nullptr;
	/* Without the first, a fault would read ahead through the holes. */
	madvise(session, session_size(), MADV_RANDOM);
	madvise(session, session_size(), MADV_DONTDUMP);
	if (use == SESSION_FILE_CREATE)
		session_init_in_file(session);
	if (session_is_of_this_version(session))
		return session;
	session_file_unmap(session);
	errno = ESTALE;
	return nullptr;
}

struct session *session_file_map(const char *path, enum session_file_use use)
{
	const int fd = open_rings(path, use);

	if (fd < 0)
		return nullptr;

	int error = take_lock(fd, use)					     ?:
			    (use == SESSION_FILE_CREATE ? make_room(fd) : 0) ?:
									       check_file(fd, use);
	struct session *session = error ? nullptr : map(fd, use);

	error = error ?: errno;
	close(fd);
	if (!session && use == SESSION_FILE_CREATE)
		session_file_remove(path);
	errno = error;
	return session;
}

void session_file_unmap(struct session *session)
{
	munmap(session, session_size());
}

bool session_file_exists(const char *path)
{
	return !access(rings_path(path).text, F_OK);
}

void session_file_remove(const char *path)
{
	unlink(rings_path(path).text);
}
