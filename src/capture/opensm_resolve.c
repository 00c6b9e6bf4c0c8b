// SPDX-License-Identifier: BSD-2-Clause
/* Decides whether OpenSM's log may be taken: only from a libopensm whose interface was verified. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "capture/next.h"
#include "capture/opensm.h"
#include "capture/preload.h"

/* A library's full version changes with its interface. */
static const char *const verified_libraries[] = {
	"libopensm.so.9.1.0", /* OpenSM 3.3.23 */
	"libopensm.so.9.2.0", /* OpenSM 3.3.24 */
};

/* The name of the file that holds the function, with links followed. */
static const char *library_of(void *function, char path[PATH_MAX])
{
	Dl_info info;

	return dladdr(function, &info) && realpath(info.dli_fname, path) ? basename(path) :
									   "an unknown library";
}

static bool is_verified(const char *library)
{
	FOREACH(verified, verified_libraries)
		if (!strcmp(library, *verified))
			return true;
	return false;
}

static void say_not_taken(const char *library)
{
	char text[256];

	snprintf(text, sizeof(text),
		 "the interface of %.100s has not been verified: MADs are recorded, and OpenSM's "
		 "log is left alone",
		 library);
	process_notify_recorders(text);
}

void *opensm_resolve(struct opensm_slot *slot)
{
	const int saved_errno = errno;
	char path[PATH_MAX];

	preload_start();
	slot->real = next_definition(slot->name, OPENSM_LIBRARY);

	const char *library = library_of(slot->real, path);
	const bool verified = is_verified(library);

	if (!verified)
		say_not_taken(library);
	slot->target = verified ? slot->ours : slot->real;
	errno = saved_errno;
	return slot->target;
}
