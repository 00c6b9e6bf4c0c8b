// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/watch.h"
#include "cli/watch_commands.h"
#include "output/prometheus.h"

enum {
	CONNECTIONS_MAX = 256,
	IDLE_SECONDS_MAX = 10,
};

#define PLAIN_TEXT "text/plain; charset=utf-8"

struct server {
	struct watch watch;
	struct counters counters;
	int64_t last_time;
	struct MHD_Daemon *daemon;
	struct buffer body;
};

static void count(void *context, const struct placed_transaction *placed)
{
	struct server *server = context;

	counters_add(&server->counters, placed->transaction);
	server->last_time = MAX(server->last_time, placed->transaction->time);
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
			       const char *text)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY);

	if (!response)
		fail_out_of_memory();
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");

	const enum MHD_Result result = MHD_queue_response(connection, status, response);

	MHD_destroy_response(response);
	return result;
}

static const char *metrics(struct server *server)
{
	struct watch *watch = &server->watch;

	watch_update(watch);
	server->body.size = 0;
	add_metrics(&server->body, &(struct metrics){
					   .counters = &server->counters,
					   .diagnosis = watch->diagnosis,
					   .span = watch->span,
					   .last_time = server->last_time,
					   .lost_records = inputs_lost(&watch->reading.inputs),
					   .recordings = watch->reading.inputs.count,
					   .open_recordings = watch_count_growing(watch),
				   });
	if (server->body.failed)
		fail_out_of_memory();
	return buffer_text(&server->body);
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *, const char *, size_t *, void **)
{
	struct server *server = context;

	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN_TEXT, "Use GET.\n");
	if (strcmp(url, "/metrics") != 0)
		return respond(connection, strcmp(url, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
			       PLAIN_TEXT, "madtrace serves its metrics at /metrics.\n");
	/* Counters that raced through the past would look like a burst of traffic. */
	if (!server->watch.has_caught_up)
		return respond(connection, MHD_HTTP_SERVICE_UNAVAILABLE, PLAIN_TEXT,
			       "Still reading what was recorded before the start.\n");
	return respond(connection, MHD_HTTP_OK, PROMETHEUS_TYPE, metrics(server));
}

static bool attend(void *context, int timeout_ms)
{
	struct server *server = context;
	const struct watch *watch = &server->watch;

	MHD_run_wait(server->daemon, timeout_ms);
	return !watch->recorder.path || watch->recorder.child;
}

/* PORT, ADDRESS:PORT, [IPV6]:PORT, or :PORT for every IPv4 address. */
static struct addrinfo *resolve(const struct command *command, const char *text)
{
	const struct addrinfo hints = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
	const bool has_brackets = colon && text[0] == '[' && colon[-1] == ']';
	char *host = must_copy(!colon	     ? SERVE_ADDRESS :
			       colon == text ? "0.0.0.0" :
					       text + has_brackets);
	struct addrinfo *found = nullptr;

	if (colon && colon > text)
		host[colon - text - 2 * has_brackets] = '\0';

	const bool is_port = *port && !port[strspn(port, "0123456789")] &&
			     strtoul(port, nullptr, 10) <= UINT16_MAX;
	const int error = is_port ? getaddrinfo(host, port, &hints, &found) : 0;

	free(host);
	if (!found)
		command_misused(command, "--listen: '%s': %s", text,
				error ? gai_strerror(error) :
					"the port is not a number up to 65535");
	return found;
}

static int listen_at(const struct addrinfo *address)
{
	const int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, address->ai_addr, address->ai_addrlen) || listen(fd, SOMAXCONN))
		return -1;
	return fd;
}

static void announce(int fd)
{
	struct sockaddr_storage address = {};
	socklen_t size = sizeof(address);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (!getsockname(fd, (struct sockaddr *)&address, &size) &&
	    !getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
			 NI_NUMERICHOST | NI_NUMERICSERV))
		complain(strchr(host, ':') ? "serving http://[%s]:%s/metrics" :
					     "serving http://%s:%s/metrics",
			 host, port);
}

static bool can_all_grow(const struct watch *watch)
{
	FOREACH_INPUT(input, &watch->reading.inputs) {
		if (!input_is_awaited(input) && !input_can_grow(input)) {
			complain("%s: only a recording that is not compressed can be followed",
				 input->path);
			return false;
		}
	}
	return true;
}

static bool serve(struct server *server, int fd)
{
	struct watch *watch = &server->watch;

	if (!watch_open(watch, (struct watcher){ count, attend, server, true }) ||
	    !can_all_grow(watch))
		return false;
	/* No thread of its own: requests are answered between batches of the input. */
	server->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, nullptr, nullptr, answer, server,
					  MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT,
					  CONNECTIONS_MAX, MHD_OPTION_CONNECTION_TIMEOUT,
					  IDLE_SECONDS_MAX, MHD_OPTION_END);
	if (!server->daemon) {
		complain("cannot start the HTTP server: %s", strerror(errno));
		return false;
	}
	announce(fd);
	FOREACH_INPUT(input, &watch->reading.inputs)
		if (input_is_awaited(input) && !watch->recorder.path)
			complain("waiting for %s", input->path);
	watch_run(watch);
	MHD_stop_daemon(server->daemon);
	return true;
}

int run_serve(const struct command *command, int argc, char **argv)
{
	struct server server = {};
	const char *place = SERVE_ADDRESS ":" SERVE_PORT;

	watch_parse(&server.watch, command, 0,
		    (struct own_option[]){ { .name = "listen", .value = &place }, {} },
		    SERVE_WINDOW, argc, argv);

	struct addrinfo *address = resolve(command, place);
	const int fd = listen_at(address);

	if (fd < 0)
		complain("cannot listen at %s: %s", place, strerror(errno));
	freeaddrinfo(address);
	signal(SIGPIPE, SIG_IGN);
	counters_start(&server.counters);

	const bool has_served = fd >= 0 && serve(&server, fd);

	counters_release(&server.counters);
	buffer_free(&server.body);
	return watch_close(&server.watch) ?: !has_served;
}
