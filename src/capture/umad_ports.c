// SPDX-License-Identifier: BSD-2-Clause
#include "capture/umad_ports.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "capture/next.h"

enum {
	PORTS_MAX = 1024,
	SLOT_FREE = 0,
	SLOT_CLAIMED = -1,
};

/* A slot's state is its descriptor plus one, once the identity is in place. */
static _Atomic int states[PORTS_MAX];
static struct umad_port_identity identities[PORTS_MAX];

void port_identify(const char *device, int number, struct umad_port_identity *identity)
{
	const int saved_errno = errno;
	umad_port_t port;

	*identity = (struct umad_port_identity){
		.handle = (uint64_t)getpid() << 40 ^ (uint64_t)clock_ns(CLOCK_MONOTONIC),
		.number = (uint8_t)number,
	};
	snprintf(identity->device, sizeof(identity->device), "%s", device ?: "");
	if (!NEXT(umad_get_port, UMAD_LIBRARY)(device, number, &port)) {
		snprintf(identity->device, sizeof(identity->device), "%s", port.ca_name);
		snprintf(identity->link_layer, sizeof(identity->link_layer), "%.11s",
			 port.link_layer);
		identity->number = (uint8_t)port.portnum;
		identity->guid = load_be64(&port.port_guid);
		identity->lid = (uint16_t)port.base_lid;
		NEXT(umad_release_port, UMAD_LIBRARY)(&port);
	}
	errno = saved_errno;
}

static int find_slot(int state)
{
	for (int slot = 0; slot < PORTS_MAX; slot++)
		if (atomic_load_explicit(&states[slot], memory_order_acquire) == state)
			return slot;
	return -1;
}

void port_remember(int fd, const struct umad_port_identity *identity)
{
	/* The program may have ended the descriptor's last use with a plain close(). */
	port_forget(fd);
	for (int slot; (slot = find_slot(SLOT_FREE)) >= 0;) {
		int expected = SLOT_FREE;

		if (atomic_compare_exchange_strong(&states[slot], &expected, SLOT_CLAIMED)) {
			identities[slot] = *identity;
			atomic_store(&states[slot], fd + 1);
			return;
		}
	}
}

void port_forget(int fd)
{
	const int slot = fd >= 0 ? find_slot(fd + 1) : -1;

	if (slot >= 0)
		atomic_store(&states[slot], SLOT_FREE);
}

const struct umad_port_identity *port_of(int fd)
{
	static const struct umad_port_identity nameless;
	const int slot = fd >= 0 ? find_slot(fd + 1) : -1;

	return slot >= 0 ? &identities[slot] : &nameless;
}
