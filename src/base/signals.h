/* SPDX-License-Identifier: BSD-2-Clause */
/* Catching the signals that end a program. */
#ifndef BASE_SIGNALS_H
#define BASE_SIGNALS_H

#include <signal.h>

/* One that is ignored, as by nohup, stays so. */
static inline void catch_unless_ignored(int number, void (*handler)(int))
{
	const struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };
	struct sigaction before;

	if (!sigaction(number, nullptr, &before) && before.sa_handler != SIG_IGN)
		sigaction(number, &action, nullptr);
}

#endif
