/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The thread through which `madtrace ctl` and `madtrace record -p` reach a process. It listens on
 * an abstract socket, for its owner and root alone.
 *
 * A request is one packet: a verb, a space and an argument. The reply is any number of packets of
 * CONTROL_SITE, and then one of CONTROL_DONE or CONTROL_FAILED. Each begins with that byte.
 */
#ifndef TRACE_CONTROL_H
#define TRACE_CONTROL_H

#include "trace/session.h"

/* The PID and a random number follow, so that no one can take the name first. */
#define CONTROL_NAME "madtrace/"

#define CONTROL_LIST "list"
#define CONTROL_SELECT "select" /* patterns */
#define CONTROL_DUMP "dump"
#define CONTROL_ATTACH "attach" /* a session's name; it lasts until the connection ends */
#define CONTROL_DETACH "detach"

enum {
	CONTROL_DONE = '+',
	CONTROL_FAILED = '-', /* the reason follows */
	CONTROL_SITE = 's',   /* '1' if it is on or else '0', and its definition */
	CONTROL_PACKET_MAX = 2 * PATTERNS_MAX,
};

/* Does nothing if MADTRACE_CONTROL is "off", or the program has gained privileges. */
void control_start(void);

#endif
