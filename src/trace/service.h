/* SPDX-License-Identifier: BSD-2-Clause */
/* The library's own threads, which the program should have no way to notice. */
#ifndef TRACE_SERVICE_H
#define TRACE_SERVICE_H

#include <pthread.h>

/* Starts a thread that takes no signal. Returns 0 or an errno. */
int thread_start_quietly(pthread_t *thread, void *(*run)(void *), void *argument);

/*
 * Starts a detached thread with descriptors of its own, none at first. A program that closes all
 * of its own cannot break it, nor can it write to a number that the program has reused.
 * `prepare` runs there, and its result, 0 or an errno, is returned; after 0, `run` follows.
 */
int service_start(const char *name, int (*prepare)(void), void (*run)(void));

/* In the child of a fork, which has none of the threads. */
void service_forget(void);

#endif
