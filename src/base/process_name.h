/* SPDX-License-Identifier: BSD-2-Clause */
/* What a process or a thread calls itself. */
#ifndef BASE_PROCESS_NAME_H
#define BASE_PROCESS_NAME_H

#include <stdio.h>
#include <string.h>
#include <sys/types.h>

/* Empty if it is gone. */
static inline void read_process_name(pid_t pid, char *name, int size)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/comm", pid);
	memset(name, 0, (size_t)size);

	FILE *file = fopen(path, "re");

	if (file && fgets(name, size, file))
		*strchrnul(name, '\n') = '\0';
	if (file)
		fclose(file);
}

#endif
