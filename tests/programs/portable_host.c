// SPDX-License-Identifier: BSD-2-Clause
/* Calls portable.c: linked in, or twice from a library that it loads and unloads. */
#include <dlfcn.h>
#include <stdio.h>

#include "portable.h"

int main(int argc, char **argv)
{
#ifdef AS_PLUGIN
	for (int round = 0; round < 2 && argc > 1; round++) {
		void *plugin = dlopen(argv[1], RTLD_NOW);

		if (!plugin)
			return fputs(dlerror(), stderr), 1;
		printf("%d\n", ((int (*)(void))dlsym(plugin, "use_everything"))());
		dlclose(plugin);
	}
#else
	(void)argc, (void)argv;
	printf("%d\n", use_everything());
#endif
	return 0;
}
