/* SPDX-License-Identifier: BSD-2-Clause */
/* A fabric's end ports at one moment, with the partitions that each is in. */
#ifndef QOS_SUBNET_H
#define QOS_SUBNET_H

#include "fabric/fabric.h"
#include "qos/partitions.h"

enum membership {
	NO_MEMBER,
	LIMITED_MEMBER,
	FULL_MEMBER,
};

struct port {
	uint64_t guid;		 /* zero if only its LID is known */
	const struct node *node; /* null if the fabric lacks it */
	uint32_t index;
	uint16_t lid;
	uint8_t number; /* zero on a switch, or if it is not known */
	uint8_t type;
};

struct subnet {
	const struct partitions *partitions;
	bool is_complete;	 /* a port that it lacks is not there */
	LIST(struct port) ports; /* by GUID */
	uint64_t *guids;
	uint32_t *by_lid;      /* an index plus one */
	const struct port *sm; /* null if it is not known */
	/* For each port, a row of bits for its partitions, and one for those it is full in. */
	uint64_t *keys;
	size_t words;
	uint32_t *members, *full_members; /* how many, for each partition */
	struct table names;
};

/* The fabric and the partitions must outlive it. */
void subnet_start(struct subnet *subnet, const struct fabric *fabric,
		  const struct partitions *partitions, uint64_t sm_guid, uint16_t sm_lid);
void subnet_release(struct subnet *subnet);

/* These give null if there is none. */
const struct port *subnet_port(const struct subnet *subnet, uint64_t guid);
const struct port *subnet_port_at(const struct subnet *subnet, uint16_t lid);
const struct partition *subnet_partition(const struct subnet *subnet, uint16_t pkey);
const struct partition *subnet_partition_called(const struct subnet *subnet, const char *name);

struct named_port {
	const struct node *node; /* null if no node has the description */
	const struct port *port; /* null if that node has no such port in the subnet */
	bool is_ambiguous;
};

/* Descriptions are looked for all at once: first say which, then find them. */
void subnet_want_name(struct subnet *subnet, const char *description);
void subnet_find_names(struct subnet *subnet);

/* As OpenSM resolves "description/Pnumber". */
struct named_port subnet_port_called(const struct subnet *subnet, const char *description,
				     uint32_t number);

/* OpenSM removes a partition that has no members. */
bool subnet_has_partition(const struct subnet *subnet, const struct partition *partition);

static inline bool port_is_known(const struct port *port)
{
	return port->type != NODE_UNKNOWN;
}

/* The rest are for known ports only. */
static inline uint64_t *subnet_keys(const struct subnet *subnet, const struct port *port)
{
	return subnet->keys + port->index * subnet->words * 2;
}

enum membership subnet_membership(const struct subnet *subnet, const struct port *port,
				  const struct partition *partition);

/* The item of the file that decides it; null if it is no member. */
const struct enrolment *subnet_enrolment(const struct subnet *subnet, const struct port *port,
					 const struct partition *partition);

/* The first partition that both are in, and one of them as a full member; or null. */
static inline const struct partition *subnet_shared(const struct subnet *subnet,
						    const struct port *a, const struct port *b)
{
	const uint64_t *ours = subnet_keys(subnet, a), *theirs = subnet_keys(subnet, b);
	const size_t words = subnet->words;

	for (size_t i = 0; i < words; i++) {
		const uint64_t shared = ours[i] & theirs[i] & (ours[words + i] | theirs[words + i]);

		if (shared)
			return &subnet->partitions->list
					.items[i * 64 + (size_t)__builtin_ctzll(shared)];
	}
	return nullptr;
}

/* As H5/P1, or the best that is known. The text is the node's own: escape it. */
void port_add_name(struct buffer *out, const struct port *port);

#endif
