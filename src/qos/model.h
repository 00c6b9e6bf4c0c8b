/* SPDX-License-Identifier: BSD-2-Clause */
/* A policy applied to a subnet, as OpenSM applies it at each heavy sweep. */
#ifndef QOS_MODEL_H
#define QOS_MODEL_H

#include "qos/policy.h"
#include "qos/subnet.h"

/* In this order, "and" is MIN and "or" is MAX. */
enum truth {
	NO,
	MAYBE, /* too little is known of the port */
	YES,
};

/* Who is in a group. No range is ever expanded. */
struct roster {
	struct ranges guids;
	uint64_t *partitions; /* a bit for each; or null */
	uint8_t types;
	bool has_self;
	bool has_unmet_names;
};

struct model {
	const struct policy *policy;
	struct subnet subnet;
	struct roster *rosters; /* for each group */
	bool is_discarded;
	struct problems problems; /* with the policy's own */
};

#define MODEL_WARN(model, ...) problem_add(&(model)->problems, SEVERITY_WARNING, __VA_ARGS__)

/* What it is made from must outlive it. The SM's GUID or LID, or both, may be zero. */
void model_start(struct model *model, const struct policy *policy, const struct fabric *fabric,
		 const struct partitions *partitions, uint64_t sm_guid, uint16_t sm_lid);
void model_release(struct model *model);

enum truth model_group_has(const struct model *model, size_t group, const struct port *port);

/* Goes through the partitions that a member of a group names. null starts, and ends. */
const struct partition *model_next_partition(const struct model *model, const struct member *member,
					     const struct partition *after);

#endif
