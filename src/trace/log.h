/* SPDX-License-Identifier: BSD-2-Clause */
/* Messages: what MT_INFO and its like call. */
#ifndef TRACE_LOG_H
#define TRACE_LOG_H

#include <madtrace/schema.h>

struct mt_site;

/* Reports the messages that the site has suppressed since it last did. A site_visitor. */
void log_suppressed(void *unused, struct mt_site *site);

/* In the child of a fork: those are the parent's to report. */
void log_forget_suppressed(void *unused, struct mt_site *site);

#endif
