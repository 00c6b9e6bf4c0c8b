// SPDX-License-Identifier: BSD-2-Clause
#include "trace/control.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "trace/log.h"
#include "trace/service.h"
#include "trace/site_state.h"
#include "trace/sites.h"

/* A client that sends or reads nothing for this long is dropped. */
static const struct timeval patience = { .tv_sec = 5 };

static int listener;
static int recorder;		 /* the connection of the one that is attached, or -1 */
static struct session *attached; /* its session */
static char failure[256];

static int listen_for_clients(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	uint64_t random;

	recorder = -1;
	attached = nullptr;
	if (getentropy(&random, sizeof(random)))
		return errno;

	const int size = snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1,
				  CONTROL_NAME "%d/%" PRIx64, getpid(), random);

	listener = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	if (listener < 0 ||
	    bind(listener, (struct sockaddr *)&address,
		 (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + size)) ||
	    listen(listener, 8))
		return errno;
	return 0;
}

static bool is_owner_or_root(int client)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	uid_t real, effective, saved;

	if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
	    getresuid(&real, &effective, &saved))
		return false;
	return !peer.uid || (peer.uid == real && peer.uid == effective && peer.uid == saved);
}

static void add_piece(void *packets, const void *piece, size_t size)
{
	buffer_add(packets, piece, size);
}

/* Each packet follows its size. They are sent later, so that a slow client holds no lock. */
static void describe_site(void *context, struct mt_site *site)
{
	struct buffer *packets = context;
	struct mt_schema schema = site_schema(site);
	const size_t start = packets->size;
	char format[256];

	if (site->kind & MT_SITE_GUARD)
		return;
	snprintf(format, sizeof(format), "%s", site->format);
	schema.format = format;
	buffer_add(packets,
		   (char[]){ 0, 0, 0, 0, CONTROL_SITE,
			     site_is_on(site) && process_session() ? '1' : '0' },
		   6);
	definition_encode(&schema, add_piece, packets);
	if (!packets->failed)
		store_le32(packets->data + start, (uint32_t)(packets->size - start - 4));
}

static const char *list(int client)
{
	struct buffer packets = {};
	bool sent = true;

	process_lock();
	sites_visit(describe_site, &packets);
	process_unlock();
	for (size_t at = 0, size; sent && !packets.failed && at < packets.size; at += 4 + size) {
		size = load_le32(packets.data + at);
		sent = send(client, packets.data + at + 4, size, MSG_NOSIGNAL) >= 0;
	}
	sent &= !packets.failed;
	buffer_free(&packets);
	return sent ? nullptr : "the list of sites could not be sent";
}

static const char *update_sites(void)
{
	const int error = sites_update();

	if (error)
		sites_explain(error, failure, sizeof(failure));
	return error ? failure : nullptr;
}

static bool is_recording(void)
{
	return process_session() && session_has_writer(process_session());
}

static void detach(void)
{
	if (process_session() == attached) {
		sites_visit(log_suppressed, nullptr);
		process_set_session(nullptr);
	}
	sites_update();
	session_abandon(attached);
	attached = nullptr;
}

static const char *attach(const char *name)
{
	if (attached || is_recording())
		return "it is being recorded already";
	attached = session_join(name);
	if (!attached)
		return "it cannot reach the recorder's memory: it has another version of madtrace, or is in a container";
	process_set_session(attached);

	const char *problem = update_sites();

	if (problem)
		detach();
	return problem;
}

static const char *change(const char *verb, const char *argument)
{
	if (!strcmp(verb, CONTROL_ATTACH))
		return attach(argument);
	if (!is_recording())
		return "nothing records it: start 'madtrace record -p' first";
	if (!strcmp(verb, CONTROL_SELECT))
		return process_select(argument, true) ? "there are too many patterns" :
							update_sites();
	if (strcmp(verb, CONTROL_DUMP) != 0)
		return "it does not know that request";
	return session_request_dump(process_session()) ?
		       nullptr :
		       "it has no flight recorder: all is written anyway";
}

static void reply(int client, const char *problem)
{
	char packet[sizeof(failure) + 1];
	const int size = snprintf(packet, sizeof(packet), "%c%s",
				  problem ? CONTROL_FAILED : CONTROL_DONE, problem ?: "");

	send(client, packet, (size_t)size, MSG_NOSIGNAL);
}

static const char *carry_out(int client)
{
	char request[CONTROL_PACKET_MAX + 1] = "", *argument = request;

	if (recv(client, request, CONTROL_PACKET_MAX, 0) <= 0)
		return "no request came";

	const char *verb = strsep(&argument, " ");

	if (!strcmp(verb, CONTROL_LIST))
		return list(client);
	process_lock();

	const char *problem = change(verb, argument ?: "");

	process_unlock();
	return problem;
}

static void serve_client(void)
{
	const int client = accept(listener, nullptr, nullptr);

	if (client < 0) {
		/* Out of descriptors, say: the connection stays pending, so do not spin on it. */
		usleep(100000);
		return;
	}
	setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	reply(client, is_owner_or_root(client) ? carry_out(client) :
						 "only its owner and root may control it");
	if (attached && recorder < 0)
		recorder = client;
	else
		close(client);
}

/* Whether it asks to detach or has died, the result is the same. */
static void part_with_recorder(void)
{
	char request[16];

	/* NOLINTNEXTLINE(*StdCLibraryFunctions): poll() reports only on one that is open */
	recv(recorder, request, sizeof(request), MSG_DONTWAIT);
	process_lock();
	detach();
	process_unlock();
	reply(recorder, nullptr);
	close(recorder);
	recorder = -1;
}

static void serve(void)
{
	for (;;) {
		struct pollfd sources[] = { { .fd = recorder, .events = POLLIN },
					    { .fd = listener, .events = POLLIN } };

		if (poll(sources, ARRAY_SIZE(sources), -1) < 0 && errno != EINTR)
			return;
		if (sources[0].revents)
			part_with_recorder();
		else if (sources[1].revents)
			serve_client();
	}
}

/* ThreadSanitizer kills a child that starts a thread, if its parent had more than one. */
[[gnu::weak]] extern void __tsan_init(void);

void control_start(void)
{
	const char *choice = secure_getenv("MADTRACE_CONTROL");

	if (!getauxval(AT_SECURE) && !__tsan_init && !(choice && !strcmp(choice, "off")))
		service_start("madtrace-ctl", listen_for_clients, serve);
}
