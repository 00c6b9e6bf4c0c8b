// SPDX-License-Identifier: BSD-2-Clause
#include "cli/remote.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/fail.h"
#include "output/escape.h"

static const struct timeval patience = { .tv_sec = 10 };

/* Anyone can take such a name, so the kernel is asked who is behind it. */
static void try_socket(struct remotes *remotes, const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const size_t size = MIN(strcspn(name, "\n"), sizeof(address.sun_path) - 1);
	const int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct ucred peer;
	socklen_t peer_size = sizeof(peer);

	if (fd < 0)
		return;
	memcpy(address.sun_path + 1, name, size);
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	if (!connect(fd, (struct sockaddr *)&address,
		     (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + size)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) && peer.pid == remotes->pid)
		remotes->fds[remotes->count++] = fd;
	else
		close(fd);
}

/* Connections are listed under the name of the socket that accepted them, but only that one
 * listens. */
static bool is_listening(const char *line)
{
	return strstr(line, " 00010000 ");
}

static void find_sockets(struct remotes *remotes)
{
	FILE *sockets = fopen("/proc/net/unix", "re");
	struct buffer names = {};
	char line[512], prefix[64];

	snprintf(prefix, sizeof(prefix), " @" CONTROL_NAME "%d/", remotes->pid);
	/* All are read first, since connecting changes the list. */
	while (sockets && fgets(line, sizeof(line), sockets))
		if (is_listening(line) && strstr(line, prefix))
			buffer_add(&names, strstr(line, prefix) + 2,
				   strlen(strstr(line, prefix) + 2) + 1);
	for (size_t at = 0; at < names.size && remotes->count < REMOTES_MAX;
	     at += strlen(names.data + at) + 1)
		try_socket(remotes, names.data + at);
	if (sockets)
		fclose(sockets);
	buffer_free(&names);
}

static uid_t owner_of(pid_t pid)
{
	char path[32], line[256];
	uid_t owner = geteuid();

	snprintf(path, sizeof(path), "/proc/%d/status", pid);

	FILE *status = fopen(path, "re");

	while (status && fgets(line, sizeof(line), status))
		if (!strncmp(line, "Uid:", 4))
			owner = (uid_t)strtoul(line + 4, nullptr, 10);
	if (status)
		fclose(status);
	return owner;
}

bool remotes_connect(struct remotes *remotes, pid_t pid)
{
	*remotes = (struct remotes){ .pid = pid, .owner = owner_of(pid) };
	if (kill(pid, 0) && errno == ESRCH) {
		complain("process %d: %s", pid, strerror(errno));
		return false;
	}
	find_sockets(remotes);
	if (!remotes->count)
		complain(
			"process %d cannot be reached: it has neither libmadtrace nor the preload in use, has MADTRACE_CONTROL=off, or is in a container",
			pid);
	return remotes->count;
}

void remotes_close(struct remotes *remotes)
{
	while (remotes->count)
		close(remotes->fds[--remotes->count]);
}

/* Returns null, or what went wrong. */
static const char *take_reply(int fd, remote_site_sink *sink, void *context)
{
	static char packet[DEFINITION_MAX];

	for (;;) {
		const ssize_t size = recv(fd, packet, sizeof(packet) - 1, 0);

		/* A refusal closes the connection with our request unread; its reason is still to
		 * be had. */
		if (size < 0 && errno == ECONNRESET)
			continue;
		if (size <= 0)
			return size ? "it does not answer; is it stopped?" : "it has ended";
		packet[size] = '\0';
		if (packet[0] != CONTROL_SITE)
			return packet[0] == CONTROL_DONE ? nullptr : packet + 1;

		struct definition *site = sink && size > 2 ?
						  definition_decode(packet + 2, (size_t)size - 2) :
						  nullptr;

		if (site)
			sink(context, site, packet[1] == '1');
	}
}

bool remotes_request(const struct remotes *remotes, const char *verb, const char *argument,
		     remote_site_sink *sink, void *context)
{
	char request[CONTROL_PACKET_MAX];
	const int size = snprintf(request, sizeof(request), "%s %s", verb, argument);
	const char *problem = nullptr;

	for (size_t i = 0; i < remotes->count && !problem; i++) {
		send(remotes->fds[i], request, (size_t)size, MSG_NOSIGNAL);
		problem = take_reply(remotes->fds[i], sink, context);
	}
	if (problem) {
		struct buffer safe = {};

		add_escaped(&safe, problem);
		complain("process %d: %s", remotes->pid, buffer_text(&safe));
		buffer_free(&safe);
	}
	return !problem;
}
