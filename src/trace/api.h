/* SPDX-License-Identifier: BSD-2-Clause */
/* The public header, for the files that implement it: they have no sites of their own. */
#ifndef TRACE_API_H
#define TRACE_API_H

#define MT_NO_SITES
#include <madtrace/trace.h>

#endif
