// SPDX-License-Identifier: BSD-2-Clause
/* Uses libibumad in the way that its first argument names, and prints what each call gave it. */
#include <endian.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stand_ins.h"

enum {
	MAD_SIZE = 256,
	ROOM = 300000,
};

static long count;

static void exchange(int port, uint32_t tid, enum fate fate, FILE *results)
{
	ib_user_mad_t *umad = calloc(1, sizeof(*umad) + (fate == FATE_TABLE ? ROOM : MAD_SIZE));
	const struct umad_hdr header = { .base_version = 1,
					 .mgmt_class = UMAD_CLASS_SUBN_ADM,
					 .method = UMAD_METHOD_GET,
					 .tid = htobe64(tid),
					 .attr_id = htobe16(0x12),
					 .attr_mod = htobe32(fate) };
	int length = MAD_SIZE;

	memcpy(umad->data, &header, sizeof(header));
	umad->addr = (ib_mad_addr_t){ .lid = htobe16(7), .qpn = htobe32(1), .sl = 3 };

	int result = umad_send(port, 2, umad, MAD_SIZE, 1000, 5);

	if (!result && fate != FATE_SILENCE &&
	    (result = umad_recv(port, umad, &length, -1)) == -ENOSPC)
		result = umad_recv(port, umad, &length, -1);
	if (results)
		fprintf(results, "fate %d: result %d, errno %d, length %d, key byte %#x\n", fate,
			result, errno, length, umad->data[60]);
	free(umad);
}

static void every_fate(void)
{
	int result = umad_open_port("absent", 1);

	printf("open: %d, errno %d\n", result, errno);

	const int port = umad_open_port(nullptr, 1);

	result = umad_register(port, FORBIDDEN_CLASS, 1, 0, nullptr);
	printf("register: %d, errno %d\n", result, errno);
	for (enum fate fate = FATE_ANSWER; fate <= FATE_SILENCE; fate++)
		exchange(port, fate, fate, stdout);
	umad_close_port(port);
}

static void *flood(void *port_number)
{
	const int port = umad_open_port(nullptr, (int)(intptr_t)port_number);

	for (long tid = 0; tid < count; tid++)
		exchange(port, (uint32_t)tid, FATE_ANSWER, nullptr);
	return nullptr;
}

/* Two processes of two threads each, on two ports, all with the same TIDs. */
static void crowd(void)
{
	pthread_t thread;

	exchange(umad_open_port(nullptr, 1), 0, FATE_ANSWER, nullptr);
	fork();
	pthread_create(&thread, nullptr, flood, (void *)2);
	flood((void *)1);
	pthread_join(thread, nullptr);
	wait(nullptr);
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";

	count = argc > 2 ? strtol(argv[2], nullptr, 10) : 1;
	if (!strcmp(scene, "fates")) {
		every_fate();
	} else if (!strcmp(scene, "crowd")) {
		crowd();
	} else if (!strcmp(scene, "other-opensm")) {
		osm_log(1.5, "first", 3, 4, 5, 6, 7, 8);
		osm_log(2.5, "again", 3, 4, 5, 6, 7, 8);
		flood((void *)1);
	} else if (!strcmp(scene, "on-cue")) {
		puts("ready");
		fflush(stdout);
		getchar();
		flood((void *)1);
		puts("done");
	} else {
		flood((void *)1);
	}
	if (!strcmp(scene, "killed"))
		raise(SIGKILL);
	return 0;
}
