/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints an error at once, to standard error or syslog. */
#ifndef TRACE_ERRORS_H
#define TRACE_ERRORS_H

#include <stdarg.h>

#include "trace/api.h"
#include "trace/context.h"

void error_print(const struct mt_site *site, const struct mt_context *context, const char *format,
		 va_list arguments) PRINTF_LIKE(3, 0);

#endif
