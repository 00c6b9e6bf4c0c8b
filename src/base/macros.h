/* SPDX-License-Identifier: BSD-2-Clause */
/* Small macros that every part uses. */
#ifndef BASE_MACROS_H
#define BASE_MACROS_H

#include <stddef.h>
#include <sys/param.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define FOREACH(item, array)                                                                       \
	for (const typeof((array)[0]) *item = (array); item < (array) + ARRAY_SIZE(array); item++)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define ALIGN8(size) (((size) + 7) & ~(size_t)7)
#define PRINTF_LIKE(position, first) __attribute__((format(printf, position, first)))
#define EXPORT __attribute__((visibility("default")))

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

#define NS_PER_US 1000LL
#define NS_PER_MS 1000000LL
#define NS_PER_S 1000000000LL

#endif
