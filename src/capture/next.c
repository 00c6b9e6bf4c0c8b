// SPDX-License-Identifier: BSD-2-Clause
#include "capture/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct search {
	const char *library;
	const char *path;
};

static int match_library(struct dl_phdr_info *object, size_t, void *context)
{
	struct search *search = context;

	if (strstr(object->dlpi_name, search->library))
		search->path = object->dlpi_name;
	return search->path != nullptr;
}

/* RTLD_NEXT does not see a library that a plugin brought in for itself alone. */
static void *in_local_library(const char *symbol, const char *library)
{
	struct search search = { .library = library };

	dl_iterate_phdr(match_library, &search);

	/* The handle stays open, so that the address stays good. */
	void *handle = dlopen(search.path ?: library, RTLD_LAZY);

	return handle ? dlsym(handle, symbol) : nullptr;
}

void *next_definition(const char *symbol, const char *library)
{
	const int saved_errno = errno;
	void *function = dlsym(RTLD_NEXT, symbol) ?: in_local_library(symbol, library);

	if (!function) {
		fprintf(stderr, "%s: undefined symbol: %s\n", program_invocation_name, symbol);
		_exit(127);
	}
	errno = saved_errno;
	return function;
}
