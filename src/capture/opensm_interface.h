/* SPDX-License-Identifier: BSD-2-Clause */
/* osm_log_t, as the verified versions lay it out. A test compares it with OpenSM's header. */
#ifndef CAPTURE_OPENSM_INTERFACE_H
#define CAPTURE_OPENSM_INTERFACE_H

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

struct opensm_log {
	uint8_t level;
	struct {
		pthread_mutex_t mutex;
		int state;
	} lock;
	unsigned long count;
	unsigned long max_size;
	int flush;
	FILE *out_port;
	int accum_log_file;
	int daemon;
	char *log_file_name;
	char *log_prefix;
	uint8_t per_module[256];
};

#endif
