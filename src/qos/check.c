// SPDX-License-Identifier: BSD-2-Clause
#include "qos/check.h"

#include <inttypes.h>
#include <strings.h>

/* OpenSM looks up each GUID of a range, at every heavy sweep, with the SA locked out. */
#define RANGE_SLOW (1ULL << 28)

static const struct port *port_of_node(const struct subnet *subnet, uint64_t node_guid)
{
	FOREACH_ENTRY(port, subnet->ports)
		if (port->node->guid == node_guid && node_guid)
			return port;
	return nullptr;
}

static void report_missing(struct problems *problems, const struct subnet *subnet,
			   struct place place, uint64_t guid)
{
	const struct port *port = problems->counts[SEVERITY_WARNING] < PROBLEMS_MAX ?
					  port_of_node(subnet, guid) :
					  nullptr;

	if (port)
		problem_add(
			problems, SEVERITY_WARNING, place, "missing_port",
			"0x%016" PRIx64
			" is the GUID of node '%s', not of a port: its port %u has 0x%016" PRIx64,
			guid, port->node->name, port->number, port->guid);
	else
		problem_add(problems, SEVERITY_WARNING, place, "missing_port",
			    "the fabric has no port 0x%016" PRIx64, guid);
}

static void check_guids(struct model *model, const struct member *member)
{
	const struct subnet *subnet = &model->subnet;
	const struct range range = member->range;
	const size_t up_to_last = count_up_to(subnet->guids, subnet->ports.count, range.last);

	if (range.last == UINT64_MAX)
		problem_add(
			&model->problems, SEVERITY_ERROR, member->place, "endless_range",
			"OpenSM counts through a range until it is past the end, and nothing is past 0x%" PRIx64
			": it would hang",
			range.last);
	else if (range.last - range.first >= RANGE_SLOW)
		MODEL_WARN(model, member->place, "wide_range",
			   "OpenSM looks up each of these %" PRIu64
			   " GUIDs at every heavy sweep, which stalls it",
			   range.last - range.first + 1);
	if (!subnet->is_complete || (up_to_last && subnet->guids[up_to_last - 1] >= range.first))
		return;
	if (range.first == range.last)
		report_missing(&model->problems, subnet, member->place, range.first);
	else
		MODEL_WARN(model, member->place, "missing_port",
			   "the fabric has no port in 0x%" PRIx64 "-0x%" PRIx64, range.first,
			   range.last);
}

static void check_port_name(struct model *model, const struct member *member)
{
	const struct named_port found =
		subnet_port_called(&model->subnet, member->name, member->number);

	if (!found.node && member->with_blanks)
		MODEL_WARN(
			model, member->place, "blanks_in_name",
			"despite its manual, OpenSM drops the blanks and looks for '%.200s': write \"%.200s/P%u\", in double quotes",
			member->name, member->with_blanks, member->number);
	else if (!found.node && model->subnet.is_complete)
		MODEL_WARN(model, member->place, "missing_port",
			   "no node has the description '%.200s'", member->name);
	else if (found.node && found.is_ambiguous)
		MODEL_WARN(
			model, member->place, "ambiguous_name",
			"several nodes have the description '%.200s': OpenSM takes only 0x%016" PRIx64,
			member->name, node_any_guid(found.node));
}

static void check_partition(struct model *model, const struct member *member)
{
	const struct partitions *partitions = model->subnet.partitions;
	const char *hint = "";

	if (partitions->is_assumed || model_next_partition(model, member, nullptr))
		return;
	if (member->kind == MEMBER_PKEYS) {
		MODEL_WARN(model, member->place, "missing_partition",
			   "no partition with members has such a P_Key");
		return;
	}
	FOREACH_ENTRY(partition, partitions->list)
		if (!strcasecmp(partition->name, member->name) &&
		    strcmp(partition->name, member->name) != 0)
			hint = ": letter case counts here";
	if (member->with_blanks)
		hint = ": OpenSM drops the blanks from a name that is not in double quotes";
	MODEL_WARN(model, member->place, "missing_partition",
		   "no partition with members is called '%.200s'%s", member->name, hint);
}

static void check_group(struct model *model, const struct group *group)
{
	if (model->policy->is_whole && !group->is_used && !group->is_duplicate)
		MODEL_WARN(model, group->place, "unused_group", "no rule uses group '%.200s'",
			   group->name);
	FOREACH_ENTRY(member, group->members) {
		if (member->kind == MEMBER_GUIDS)
			check_guids(model, member);
		else if (member->kind == MEMBER_PORT_NAME)
			check_port_name(model, member);
		else if (member->kind == MEMBER_PARTITION || member->kind == MEMBER_PKEYS)
			check_partition(model, member);
	}
}

static size_t count_partitions(const struct subnet *subnet, const struct ranges *pkeys)
{
	size_t count = 0;

	FOREACH_ENTRY(partition, subnet->partitions->list)
		count += ranges_find(pkeys, partition->pkey) &&
			 subnet_has_partition(subnet, partition);
	return count;
}

static bool lacks_partitions(const struct subnet *subnet, const struct ranges *pkeys)
{
	return pkeys->count && !subnet->partitions->is_assumed && !count_partitions(subnet, pkeys);
}

static void check_level(struct model *model, const struct level *level)
{
	if (model->policy->is_whole && !level->is_used && !level->is_duplicate)
		MODEL_WARN(model, level->place, "unused_level", "no rule uses level '%.200s'",
			   level->name);
	if (lacks_partitions(&model->subnet, &level->pkeys))
		MODEL_WARN(
			model, level->place, "no_path",
			"no partition has a P_Key of this level, so every request that gets it has no path");
}

static void check_rule(struct model *model, const struct rule *rule)
{
	const struct ranges *pkeys = &rule->values[BY_PKEY];
	const struct level *level = rule_level(model->policy, rule);

	if (rule->text && rule->lines[BY_SOURCE] && rule->lines[BY_DESTINATION])
		MODEL_WARN(
			model, rule->place, "both_ends",
			"OpenSM needs both ends in this list, though its manual says either: for that, write source-port-guid and target-port-guid lines");
	if (!rule->is_ipoib && lacks_partitions(&model->subnet, pkeys))
		MODEL_WARN(
			model, rule->place, "no_path",
			"no partition has a P_Key of this rule, so every request that it matches has no path");
	else if (pkeys->count && level->pkeys.count && !ranges_overlap(pkeys, &level->pkeys))
		MODEL_WARN(
			model, rule->place, "no_path",
			"level '%.200s' has none of this rule's P_Keys, so every request that it matches has no path",
			level->name);
}

static void check_enrolments(const struct subnet *subnet, struct problems *problems)
{
	FOREACH_ENTRY(partition, subnet->partitions->list)
		FOREACH_ENTRY(enrolment, partition->enrolments)
			if (enrolment->guid && !subnet_port(subnet, enrolment->guid))
				report_missing(problems, subnet, enrolment->place, enrolment->guid);
}

void check_model(struct model *model, struct problems *in_partitions)
{
	FOREACH_ENTRY(group, model->policy->groups)
		check_group(model, group);
	FOREACH_ENTRY(level, model->policy->levels)
		check_level(model, level);
	if (model->subnet.is_complete)
		check_enrolments(&model->subnet, in_partitions);
	if (!model->policy->is_whole)
		return;
	FOREACH_ENTRY(rule, model->policy->rules)
		check_rule(model, rule);
	check_reach(model);
}
