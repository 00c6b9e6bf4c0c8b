// SPDX-License-Identifier: BSD-2-Clause
#include "store/level.h"

#include <strings.h>

#include "base/macros.h"

/* In the order of the bits of enum mt_level. */
static const char *const names[] = {
	"error", "info", "verbose", "debug", "func", "frames", "routing", "sys", "event", "mad",
};

const char *level_name(uint32_t levels)
{
	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		if (levels >> bit & 1)
			return names[bit];
	return "none";
}

uint32_t level_from_name(const char *name)
{
	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++)
		if (!strcasecmp(name, names[bit]))
			return 1U << bit;
	return 0;
}
