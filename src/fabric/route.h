/* SPDX-License-Identifier: BSD-2-Clause */
/* Where a request was sent, and the hops that take it there. */
#ifndef FABRIC_ROUTE_H
#define FABRIC_ROUTE_H

#include "fabric/fabric.h"
#include "mad/mad.h"

struct destination {
	uint64_t origin; /* the GUID of the local port */
	uint8_t origin_port;
	bool is_directed;
	uint8_t hop_count;
	uint16_t lid; /* zero if it is directed, or the peer is not known */
	const uint8_t *ports;
	struct node *node; /* of a peer that has neither a route nor a LID */
};

/* The ports point into the MAD. */
struct destination destination_of_request(uint64_t origin, uint8_t origin_port, uint16_t lid,
					  const uint8_t *mad, size_t size);

/* null if the destination names no one node. */
struct node *destination_node(struct fabric *fabric, const struct destination *destination);

struct hop {
	struct node *from;
	struct node *to;
	uint8_t port;
};

/* The way there, and for a LID also the way back, which may differ. */
struct route {
	size_t count;
	struct hop hops[2 * SMP_HOPS_MAX];
};

/* False if the way is not known: for a LID it takes the switches' forwarding tables. */
bool route_find(struct fabric *fabric, const struct destination *destination, struct route *route);

/* 0,1,19,7 */
void destination_add_route(const struct destination *destination, struct buffer *out);

#endif
