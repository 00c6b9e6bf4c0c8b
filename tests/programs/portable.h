/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef TESTS_PROGRAMS_PORTABLE_H
#define TESTS_PROGRAMS_PORTABLE_H

#ifndef PORTABLE_ENTRY
#define PORTABLE_ENTRY use_everything
#endif

/* Returns how many times something was evaluated that only a site that is on should evaluate. */
#ifdef __cplusplus
extern "C"
#endif
	int PORTABLE_ENTRY(void);

#endif
