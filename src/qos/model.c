// SPDX-License-Identifier: BSD-2-Clause
#include "qos/model.h"

#include <stdlib.h>

#define REPORT(model, ...) problem_add(&(model)->problems, __VA_ARGS__)

const struct partition *model_next_partition(const struct model *model, const struct member *member,
					     const struct partition *after)
{
	const struct subnet *subnet = &model->subnet;
	const struct partition *first = subnet->partitions->list.items;

	if (member->kind == MEMBER_PARTITION)
		return after ? nullptr : subnet_partition_called(subnet, member->name);
	if (member->kind != MEMBER_PKEYS)
		return nullptr;
	for (const struct partition *each = after ? after + 1 : first;
	     each < first + subnet->partitions->list.count; each++)
		if (range_holds(member->range, each->pkey) && subnet_has_partition(subnet, each))
			return each;
	return nullptr;
}

static void add_partitions(struct model *model, struct roster *roster, const struct member *member)
{
	const struct subnet *subnet = &model->subnet;
	const struct partition *partition = model_next_partition(model, member, nullptr);

	if (!partition && subnet->partitions->is_assumed)
		REPORT(model, SEVERITY_UNSURE, member->place, "needs_partitions",
		       "this is taken to name no port: give --partitions");
	if (!roster->partitions)
		roster->partitions = must_allocate(subnet->words, sizeof(uint64_t));
	for (; partition; partition = model_next_partition(model, member, partition))
		bit_assign(roster->partitions, (size_t)(partition - subnet->partitions->list.items),
			   true);
}

static void add_port(struct roster *roster, const struct port *port)
{
	if (port)
		ranges_add(&roster->guids, (struct range){ port->guid, port->guid });
}

static void add_named_port(struct model *model, struct roster *roster, const struct member *member)
{
	const struct named_port found =
		subnet_port_called(&model->subnet, member->name, member->number);

	add_port(roster, found.port);
	roster->has_unmet_names |= !found.port;
	if (found.node && !found.port && model->subnet.is_complete)
		REPORT(model, SEVERITY_FATAL, member->place, "port_down",
		       "'%.200s' has no port %u in the subnet: OpenSM refuses the name of a port that is down or missing, if its node is there",
		       member->name, member->number);
}

static void add_member(struct model *model, struct roster *roster, const struct member *member)
{
	if (member->kind == MEMBER_GUIDS) {
		ranges_add(&roster->guids, member->range);
	} else if (member->kind == MEMBER_PORT_NAME) {
		add_named_port(model, roster, member);
	} else if (member->kind == MEMBER_NODE_TYPES) {
		roster->types |= (uint8_t)member->number;
	} else if (member->kind == MEMBER_SELF) {
		add_port(roster, model->subnet.sm);
		roster->has_self = true;
	} else {
		add_partitions(model, roster, member);
	}
}

/* With no topology, every port that is listed is taken to be there. */
static size_t count_full_members(const struct subnet *subnet, const struct partition *partition)
{
	size_t count = 0;

	if (subnet->is_complete)
		return subnet->full_members[partition - subnet->partitions->list.items] +
		       (!subnet->sm && partition->pkey == PKEY_BASE);
	FOREACH_ENTRY(enrolment, partition->enrolments)
		count += !enrolment->is_full ? 0 : enrolment->types ? 2 : 1;
	return count;
}

/* False after a report. */
static bool check_ipoib_partition(struct model *model, struct place place, uint16_t pkey)
{
	const struct partition *partition = subnet_partition(&model->subnet, pkey);

	if (!partition && model->subnet.partitions->is_assumed)
		REPORT(model, SEVERITY_UNSURE, place, "needs_partitions",
		       "OpenSM discards the policy unless partition 0x%04x has two full members: give --partitions",
		       pkey);
	else if (!partition)
		REPORT(model, SEVERITY_FATAL, place, "ipoib",
		       "IPoIB needs partition 0x%04x, which is not defined or has no members",
		       pkey);
	else if (count_full_members(&model->subnet, partition) < 2)
		REPORT(model, SEVERITY_FATAL, place, "ipoib",
		       "IPoIB needs two full members in partition '%s' (0x%04x), which has fewer",
		       partition->name, pkey);
	else
		return true;
	return false;
}

static void check_ipoib(struct model *model, const struct rule *rule)
{
	FOREACH_ENTRY(range, rule->values[BY_PKEY])
		for (uint64_t pkey = range->first; pkey <= range->last; pkey++)
			if (!check_ipoib_partition(model, rule->place, (uint16_t)pkey))
				return;
}

static void find_names(struct model *model)
{
	FOREACH_ENTRY(group, model->policy->groups)
		FOREACH_ENTRY(member, group->members)
			if (member->kind == MEMBER_PORT_NAME)
				subnet_want_name(&model->subnet, member->name);
	subnet_find_names(&model->subnet);
}

void model_start(struct model *model, const struct policy *policy, const struct fabric *fabric,
		 const struct partitions *partitions, uint64_t sm_guid, uint16_t sm_lid)
{
	*model = (struct model){
		.policy = policy,
		.rosters = must_allocate(policy->groups.count, sizeof(struct roster)),
	};
	subnet_start(&model->subnet, fabric, partitions, sm_guid, sm_lid);
	find_names(model);
	problems_add_all(&model->problems, &policy->problems);
	for (size_t i = 0; i < policy->groups.count; i++) {
		FOREACH_ENTRY(member, policy->groups.items[i].members)
			add_member(model, &model->rosters[i], member);
		ranges_tidy(&model->rosters[i].guids);
	}
	FOREACH_ENTRY(rule, policy->rules)
		if (rule->is_ipoib)
			check_ipoib(model, rule);
	model->is_discarded = problems_errors(&model->problems);
}

void model_release(struct model *model)
{
	for (size_t i = 0; model->policy && i < model->policy->groups.count; i++) {
		ranges_release(&model->rosters[i].guids);
		free(model->rosters[i].partitions);
	}
	free(model->rosters);
	subnet_release(&model->subnet);
	problems_release(&model->problems);
}

static bool is_in_partitions(const struct subnet *subnet, const struct port *port,
			     const uint64_t *partitions)
{
	for (size_t i = 0; partitions && i < subnet->words; i++)
		if (subnet_keys(subnet, port)[i] & partitions[i])
			return true;
	return false;
}

enum truth model_group_has(const struct model *model, size_t group, const struct port *port)
{
	const struct roster *roster = &model->rosters[group];

	if (roster->types >> port->type & 1 ||
	    (port->guid && ranges_find(&roster->guids, port->guid)))
		return YES;
	if (!port_is_known(port))
		return roster->types || roster->partitions || roster->has_unmet_names ||
				       (roster->has_self && !model->subnet.sm) ||
				       (!port->guid && roster->guids.count) ?
			       MAYBE :
			       NO;
	if (is_in_partitions(&model->subnet, port, roster->partitions))
		return YES;
	return roster->has_unmet_names && !*node_own_name(port->node) ? MAYBE : NO;
}
