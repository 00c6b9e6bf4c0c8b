/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What is known of the fabric so far. A node that a request has reached, but that has not said
 * who it is, stands in as an anonymous one; once it is identified, the two become one.
 */
#ifndef FABRIC_FABRIC_H
#define FABRIC_FABRIC_H

#include "base/buffer.h"
#include "base/table.h"

enum node_type {
	NODE_UNKNOWN,
	NODE_ADAPTER,
	NODE_SWITCH,
	NODE_ROUTER,
};

enum {
	NODE_NAME_SIZE = 64,
	/* A subnet has at most 49,151. */
	FABRIC_NODES_MAX = 200000,
};

struct node_port {
	struct node *peer; /* use node_peer() */
	uint8_t peer_port; /* zero if it is not known */
	bool is_down;
	uint16_t changes; /* between up and down */
	/* Of an end port: an adapter's or a router's, or a switch's port 0. Zero if not known. */
	uint16_t lid;
	uint8_t lmc;
	uint64_t guid;
};

struct node {
	uint64_t guid; /* zero while it is anonymous */
	uint64_t port_guid;
	uint32_t index; /* dense, for those who keep something for each node */
	uint16_t lid;
	uint8_t type;
	uint8_t port_count;
	uint16_t port_slots;
	bool is_renamed; /* by the user, whose name for it stands */
	bool is_address; /* all that is known of it is the IP address that is its name */
	struct node_port *ports;
	struct forwarding *forwarding; /* or null */
	struct node *same_as;
	char *first_route; /* what an anonymous node is called by */
	char *description; /* its own, if it is renamed */
	char name[NODE_NAME_SIZE + 1];
};

/* In the tables below. by_lid is keyed by the LID and the origin, or zero for any origin. */
struct node_entry {
	struct table_entry entry;
	struct node *node;
};

struct fabric {
	bool ignores_forwarding;
	/* Only `nodes` and their end ports will be read, so a topology may leave out the rest. */
	bool is_only_a_list;
	bool has_origin;       /* from fabric_set_origin() */
	bool has_cables;       /* it comes from a sweep or a topology, not just a few replies */
	uint32_t revision;     /* counts the changes to end ports and descriptions */
	uint64_t sm_port_guid; /* if a topology says */
	uint16_t sm_lid;       /* if a port does */
	struct node **nodes;
	uint32_t node_count;
	struct table by_guid;
	struct table by_port_guid;
	struct table by_lid;
	struct table by_gid;
	struct table given_names;
	size_t forwarding_bytes;
};

void fabric_release(struct fabric *fabric);

/* The node that this one has turned out to be. */
static inline struct node *node_resolve(struct node *node)
{
	while (node && node->same_as)
		node = node->same_as;
	return node;
}

static inline struct node *node_peer(const struct node *node, unsigned port)
{
	return port < node->port_slots ? node_resolve(node->ports[port].peer) : nullptr;
}

static inline uint8_t node_peer_port(const struct node *node, unsigned port)
{
	return port < node->port_slots ? node->ports[port].peer_port : 0;
}

static inline bool node_is_identified(const struct node *node)
{
	return node->guid || node->port_guid;
}

/* Its NodeDescription, whatever the user calls it. */
static inline const char *node_own_name(const struct node *node)
{
	return node->is_renamed ? node->description ?: "" : node->name;
}

/* Its own, or failing that its port's. */
static inline uint64_t node_any_guid(const struct node *node)
{
	return node->guid ?: node->port_guid;
}

static inline bool node_can_be_named(const struct node *node)
{
	return node_is_identified(node) || node->name[0] || node->lid || node->first_route;
}

bool fabric_is_all_named(const struct fabric *fabric);

/* By the GUID of a node or a port. null if there is none. */
struct node *fabric_find(const struct fabric *fabric, uint64_t guid);

/* Where routes start that come from a file which does not name its own port. */
void fabric_set_origin(struct fabric *fabric, struct node *node);

/* These add an anonymous node if there is none yet. */
struct node *fabric_node_of_port(struct fabric *fabric, uint64_t port_guid);
/* `origin` is the GUID of the local port: ports in different subnets use the same LIDs. */
struct node *fabric_node_of_lid(struct fabric *fabric, uint64_t origin, uint16_t lid);
/* For RoCE, which has no LIDs. */
struct node *fabric_node_of_gid(struct fabric *fabric, const uint8_t gid[16]);
/* `ports` has the way out of each node from the origin on. */
struct node *fabric_follow(struct fabric *fabric, uint64_t origin, const uint8_t *ports,
			   size_t count);

/* For is_only_a_list: adds a node, even if it is there, and to none of the tables. */
struct node *fabric_append(struct fabric *fabric, uint64_t guid, uint64_t port_guid);

/* Notes that `seen` has this GUID, unless it has another. Returns the node that has it. */
struct node *fabric_identify(struct fabric *fabric, struct node *seen, uint64_t guid,
			     uint64_t port_guid);
/* Notes that the two are one, unless each has a GUID. Returns what the first now is. */
struct node *fabric_merge(struct node *a, struct node *b);
void fabric_link(struct node *from, uint8_t from_port, struct node *to, uint8_t to_port);
void fabric_set_lid(struct fabric *fabric, uint64_t origin, uint16_t lid, struct node *node);
/* Its base LID, and those that follow from the LMC. A LID that is not unicast is ignored. */
void fabric_set_lids(struct fabric *fabric, uint64_t origin, struct node *node, uint16_t lid,
		     unsigned lmc);
struct node_port *node_port(struct node *node, uint8_t port);

/* For a switch, any `number` means port 0. A GUID or a LID of zero leaves what is known. */
void fabric_set_end_port(struct fabric *fabric, struct node *node, uint8_t number, uint64_t guid,
			 uint16_t lid, unsigned lmc);

/* Sets its description, which is also its name unless the user has named it. */
void node_describe(struct node *node, const void *text, size_t size);
/* The user's name for the node or port with this GUID, now or whenever it is met. */
void fabric_give_name(struct fabric *fabric, uint64_t guid, const char *name, size_t size);

/* Its description, or else the best that is known of it. The text is the node's own: escape it. */
void node_add_name(const struct node *node, struct buffer *out);
/* "switch", "host", "router" or "node". */
const char *node_kind(const struct node *node);

#endif
