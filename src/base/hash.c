// SPDX-License-Identifier: BSD-2-Clause
#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size)
{
#ifdef __x86_64__
	if (size >= 1024 && __builtin_cpu_supports("avx2"))
		return hash_bytes_avx2(data, size);
#endif
	return XXH3_64bits(data, size);
}
