/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens a recording together with what its killed program had left in the rings. */
#ifndef TRACE_SALVAGE_H
#define TRACE_SALVAGE_H

#include "store/recording.h"

/* As recording_open(), for the file at `path`. Neither that file nor its rings are changed. */
struct recording *salvage_open(const char *path, int fd, const char **problem);

#endif
