/* SPDX-License-Identifier: BSD-2-Clause */
/* Reaches the control threads of another process. It has one for each copy of the library in it. */
#ifndef CLI_REMOTE_H
#define CLI_REMOTE_H

#include "trace/control.h"

enum {
	REMOTES_MAX = 8
};

struct remotes {
	pid_t pid;
	uid_t owner;
	size_t count;
	int fds[REMOTES_MAX];
};

/* Each connection is good for one request. False after a complaint. */
bool remotes_connect(struct remotes *remotes, pid_t pid);
void remotes_close(struct remotes *remotes);

/* The definition is the caller's to free. */
typedef void remote_site_sink(void *context, struct definition *site, bool on);

/* Asks each, and waits for the replies. False after a complaint. */
bool remotes_request(const struct remotes *remotes, const char *verb, const char *argument,
		     remote_site_sink *sink, void *context);

#endif
