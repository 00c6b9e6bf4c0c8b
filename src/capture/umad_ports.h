/* SPDX-License-Identifier: BSD-2-Clause */
/* Remembers which device and port each open descriptor of libibumad stands for. */
#ifndef CAPTURE_UMAD_PORTS_H
#define CAPTURE_UMAD_PORTS_H

#include <infiniband/umad.h>

#define UMAD_LIBRARY "libibumad.so.3"

struct umad_port_identity {
	uint64_t handle; /* unique to one opening, and inherited across a fork */
	uint64_t guid;
	char device[UMAD_CA_NAME_LEN];
	char link_layer[12];
	uint16_t lid;
	uint8_t number;
};

/* Asks libibumad what the name and number, which may both be defaults, stand for. */
void port_identify(const char *device, int number, struct umad_port_identity *identity);

void port_remember(int fd, const struct umad_port_identity *identity);
void port_forget(int fd);

/* Never null: a descriptor that was opened some other way is a port with no name. */
const struct umad_port_identity *port_of(int fd);

#endif
