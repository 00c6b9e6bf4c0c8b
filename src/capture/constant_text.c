// SPDX-License-Identifier: BSD-2-Clause
#include "capture/constant_text.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

#include "base/macros.h"

static struct range {
	uintptr_t start;
	size_t size;
} ranges[32];
static size_t range_count;

/* Plugins may be unloaded, and other text may come to lie where theirs was. */
static bool stays_loaded(const char *path)
{
	return !*path || strstr(path, "/libopensm.so") || strstr(path, "/libosm");
}

static int add_ranges(struct dl_phdr_info *object, size_t, void *)
{
	for (size_t i = 0; i < object->dlpi_phnum && stays_loaded(object->dlpi_name); i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
		    range_count < ARRAY_SIZE(ranges))
			ranges[range_count++] =
				(struct range){ object->dlpi_addr + segment->p_vaddr,
						segment->p_memsz };
	}
	return 0;
}

static void find_ranges(void)
{
	dl_iterate_phdr(add_ranges, nullptr);
}

bool text_is_constant(const char *text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_ranges);
	for (size_t i = 0; i < range_count; i++)
		if ((uintptr_t)text - ranges[i].start < ranges[i].size)
			return true;
	return false;
}
