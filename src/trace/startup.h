/* SPDX-License-Identifier: BSD-2-Clause */
/* The library's life in a process: its start, forks and exit. */
#ifndef TRACE_STARTUP_H
#define TRACE_STARTUP_H

/* Joins the recorder that started the process, if one did. It starts no thread. */
void startup_join(void);

#endif
