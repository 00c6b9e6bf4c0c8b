// SPDX-License-Identifier: BSD-2-Clause
#include "qos/reasons.h"

#include <inttypes.h>
#include <math.h>

enum {
	GROUPS_SHOWN = 6
};

const char *const other_influences[] = {
	"OpenSM applies a policy only with 'qos TRUE' or -Q",
	"the routing engines torus-2QoS, lash, dfsssp and nue can replace the SL",
	"an SL-to-VL table on the route that maps the SL to VL 15 means no path, and the links can lower the MTU and the rate",
};

enum truth rule_holds(const struct model *model, const struct rule *rule, const struct query *query)
{
	enum truth truth = YES;

	for (enum criterion by = 0; by < CRITERION_COUNT; by++) {
		const enum truth holds = criterion_holds(model, rule, by, query);

		truth = MIN(truth, holds);
	}
	return truth;
}

void add_limit(struct buffer *out, enum limit limit, unsigned code)
{
	if (limit == LIMIT_MTU)
		buffer_printf(out, "%u bytes", limit_amount(limit, code));
	else if (limit == LIMIT_RATE)
		buffer_printf(out, "%g Gb/s", limit_amount(limit, code) / 1e3);
	else
		buffer_printf(out, "%u (%.4g ms)", code, ldexp(4.096e-3, (int)(code % 64)));
}

static void add_membership(struct buffer *out, const struct subnet *subnet, const struct port *port,
			   const struct partition *partition)
{
	const struct enrolment *enrolment = subnet_enrolment(subnet, port, partition);

	if (!enrolment)
		buffer_add_text(out, "no member");
	else
		buffer_printf(out, "a %s member", enrolment->is_full ? "full" : "limited");
	if (enrolment && enrolment->place.line)
		buffer_printf(out, " (partitions, line %u)", enrolment->place.line);
	else if (enrolment)
		buffer_add_text(out, " by default");
}

/* False, with nothing added, if this is not what puts the port in its group. */
static bool add_cause(struct buffer *out, const struct model *model, const struct member *member,
		      const struct port *port)
{
	const struct subnet *subnet = &model->subnet;
	const struct partition *partition = model_next_partition(model, member, nullptr);

	while (partition && !(port_is_known(port) && subnet_membership(subnet, port, partition)))
		partition = model_next_partition(model, member, partition);
	if (partition) {
		buffer_printf(out, "partition '%s', where it is ", partition->name);
		add_membership(out, subnet, port, partition);
	} else if (member->kind == MEMBER_GUIDS && range_holds(member->range, port->guid)) {
		buffer_add_text(out, "GUID ");
		range_add_text(out, member->range, true);
	} else if (member->kind == MEMBER_NODE_TYPES && member->number >> port->type & 1) {
		buffer_printf(out, "node-type %s",
			      member->number == UINT8_MAX ? "ALL" :
			      port->type == NODE_ADAPTER  ? "CA" :
			      port->type == NODE_SWITCH	  ? "SWITCH" :
							    "ROUTER");
	} else if (member->kind == MEMBER_SELF && port == subnet->sm) {
		buffer_add_text(out, "node-type SELF");
	} else if (member->kind == MEMBER_PORT_NAME &&
		   subnet_port_called(subnet, member->name, member->number).port == port) {
		buffer_printf(out, "port-name %s/P%u", member->name, member->number);
	} else {
		return false;
	}
	return true;
}

static void add_group(struct buffer *out, const struct group *group)
{
	if (group->name)
		buffer_printf(out, "group '%s' (line %u)", group->name, group->place.line);
	else
		buffer_add_text(out, "the list");
}

static void add_why_in(struct buffer *out, const struct model *model, const struct group *group,
		       const struct port *port)
{
	buffer_add_text(out, " is in ");
	add_group(out, group);
	FOREACH_ENTRY(member, group->members) {
		const size_t before = out->size;

		buffer_printf(out, ": line %u has ", member->place.line);
		if (add_cause(out, model, member, port))
			return;
		out->size = before;
	}
}

/* What seems to name the port, but does not. */
static void add_near_miss(struct buffer *out, const struct group *group, const struct port *port)
{
	const char *description = port->node ? node_own_name(port->node) : "";

	FOREACH_ENTRY(member, group->members) {
		const char *why = nullptr;

		if (member->kind == MEMBER_GUIDS && port->node && port->node->guid &&
		    member->range.first == port->node->guid &&
		    member->range.last == port->node->guid)
			why = "has its node's GUID, not its port's";
		else if (member->kind != MEMBER_PORT_NAME || member->number != port->number)
			continue;
		else if (member->with_blanks && !strcmp(member->with_blanks, description))
			why = "would name it in double quotes: despite its manual, OpenSM drops the blanks from a bare name";
		else if (!strcmp(member->name, description))
			why = "has its description, but OpenSM takes another node that has it too";
		if (why) {
			buffer_printf(out, "; line %u %s", member->place.line, why);
			return;
		}
	}
}

static void add_why_end(struct buffer *out, const struct model *model, const struct rule *rule,
			enum criterion end, const struct query *query)
{
	const struct port *port = query->ends[end];
	const struct group *groups = model->policy->groups.items;
	const size_t count = rule->groups[end].count;
	enum truth best = NO;

	port_add_name(out, port);
	FOREACH_ENTRY(reference, rule->groups[end]) {
		const enum truth truth = model_group_has(model, reference->index, port);

		if (truth == YES) {
			add_why_in(out, model, &groups[reference->index], port);
			return;
		}
		best = MAX(best, truth);
	}
	buffer_add_text(
		out,
		best ? " is not in the topology, or has no description there, so it may be in " :
		       " is not in ");
	for (size_t i = 0; i < MIN(count, GROUPS_SHOWN); i++) {
		buffer_add_text(out, i ? " or " : "");
		add_group(out, &groups[rule->groups[end].items[i].index]);
	}
	if (count > GROUPS_SHOWN)
		buffer_printf(out, " or %zu more", count - GROUPS_SHOWN);
	FOREACH_ENTRY(reference, rule->groups[end])
		add_near_miss(out, &groups[reference->index], port);
	if (rule->text && rule->lines[!end] && !best &&
	    criterion_holds(model, rule, !end, query) == YES)
		buffer_add_text(out,
				"; OpenSM needs both ends in it, though its manual says either");
}

static void add_why_value(struct buffer *out, const struct rule *rule, enum criterion by,
			  const struct terms *terms)
{
	static const char *const names[] = { [BY_QOS_CLASS] = "QoS class",
					     [BY_SERVICE_ID] = "service ID",
					     [BY_PKEY] = "P_Key" };
	const uint64_t value = terms->values[by];
	const struct range *found =
		terms->has[by] ? ranges_find(&rule->values[by], terms_value(terms, by)) : nullptr;
	const bool in_hex = by != BY_QOS_CLASS;

	if (terms->has[by]) {
		range_add_text(out, (struct range){ value, value }, in_hex);
		if (value != terms_value(terms, by))
			buffer_add_text(out, ", less its membership bit,");
		buffer_add_text(out, found ? " is in " : " is not in ");
	} else {
		buffer_printf(out, "the request sets no %s; the rule needs ", names[by]);
	}
	if (found)
		range_add_text(out, *found, in_hex);
	else
		ranges_add_text(out, &rule->values[by], in_hex);
	buffer_printf(out, " (line %u)", rule->lines[by]);
}

void add_why(struct buffer *out, const struct model *model, const struct rule *rule,
	     enum criterion by, const struct query *query)
{
	if (by < END_COUNT)
		add_why_end(out, model, rule, by, query);
	else
		add_why_value(out, rule, by, query->terms);
}

static void add_why_not_shared(struct buffer *out, const struct subnet *subnet,
			       const struct query *query, uint16_t pkey)
{
	const struct partition *partition = subnet_partition(subnet, pkey);

	if (!partition) {
		buffer_printf(out, ": partition 0x%04x is not defined, or has no members", pkey);
		return;
	}
	buffer_printf(out, ": in partition '%s', ", partition->name);
	for (enum criterion end = 0; end < END_COUNT; end++) {
		port_add_name(out, query->ends[end]);
		buffer_add_text(out, " is ");
		add_membership(out, subnet, query->ends[end], partition);
		buffer_add_text(out, end ? "" : " and ");
	}
}

static void add_limit_refusal(struct buffer *out, const struct query *query,
			      const struct level *level, enum limit limit)
{
	static const char *const names[] = { "an MTU", "a rate", "a packet lifetime" };

	buffer_printf(out, "the request asks for %s of %s", names[limit],
		      query->terms->limits[limit].selector == MORE_THAN ? "more than " : "");
	add_limit(out, limit, query->terms->limits[limit].code);
	if (limit == LIMIT_LIFE && query->ends[BY_SOURCE] == query->ends[BY_DESTINATION]) {
		buffer_add_text(out, ", and a path from a port to itself has none");
		return;
	}
	buffer_add_text(out, ", and the level allows ");
	add_limit(out, limit, (unsigned)level->limits[limit]);
}

static void add_way_back(struct buffer *out, struct matcher *matcher, const struct query *query,
			 const struct answer *back)
{
	if (back->rule)
		buffer_printf(out, "the way back matches the rule of line %u",
			      back->rule->place.line);
	else
		buffer_add_text(out, "the way back gets the default level");
	if (!back->refusal)
		return;
	buffer_add_text(out, ", and has no path: ");
	add_refusal(out, matcher,
		    &(struct query){ { query->ends[BY_DESTINATION], query->ends[BY_SOURCE] },
				     .terms = query->terms },
		    back);
}

void add_refusal(struct buffer *out, struct matcher *matcher, const struct query *query,
		 const struct answer *answer)
{
	const struct subnet *subnet = &matcher->model->subnet;
	const struct level *level = answer->level;
	struct answer back;

	switch ((enum refusal)answer->refusal) {
	case NOT_REFUSED:
		break;
	case REFUSED_NO_PARTITION:
		buffer_add_text(out, "the ports share no partition in which one is a full member");
		add_why_not_shared(out, subnet, query, PKEY_BASE);
		break;
	case REFUSED_REQUESTER:
		port_add_name(out, query->requester);
		buffer_add_text(out, ", which asks, does not share a partition with each end");
		break;
	case REFUSED_INVALID_SL:
		buffer_printf(out, "the level's SL is %d, and an SL is 0 to 15", level->sl);
		break;
	case REFUSED_MTU:
	case REFUSED_RATE:
	case REFUSED_LIFE:
		add_limit_refusal(out, query, level, answer->refusal - REFUSED_MTU);
		break;
	case REFUSED_PKEY_NOT_SHARED:
		buffer_add_text(out, "the ports do not share the request's P_Key");
		add_why_not_shared(out, subnet, query, answer->pkey & PKEY_BASE);
		break;
	case REFUSED_PKEY_NOT_IN_LEVEL:
		buffer_printf(out, "the request's P_Key 0x%04x is not among the level's, ",
			      answer->pkey);
		ranges_add_text(out, &level->pkeys, true);
		break;
	case REFUSED_LEVEL_PKEYS:
		buffer_add_text(out, "the ports share none of the level's P_Keys, ");
		ranges_add_text(out, &level->pkeys, true);
		add_why_not_shared(out, subnet, query, (uint16_t)level->pkeys.items->first);
		break;
	case REFUSED_SL:
		buffer_printf(out, "the request asks for SL %d, and the level has SL %d",
			      query->terms->sl, level->sl);
		break;
	case REFUSED_WAY_BACK:
		back = answer_way_back(matcher, query);
		buffer_add_text(out, "the request asks for a reversible path, but ");
		add_way_back(out, matcher, query, &back);
		break;
	}
}

#define NOTE(out, ...) (buffer_printf(out, __VA_ARGS__), buffer_add_char(out, '\0'))

static void note_way_back(struct buffer *out, struct matcher *matcher, const struct query *query,
			  const struct answer *answer)
{
	const struct answer back = answer_way_back(matcher, query);

	if (answer->refusal || back.is_unknown || (!back.refusal && back.sl == answer->sl))
		return;
	add_way_back(out, matcher, query, &back);
	if (back.refusal)
		NOTE(out, "; so the path is not reversible");
	else
		NOTE(out, ", with SL %d; the record has only this way's", back.sl);
}

/* The manual gives the order of rules, but it is easy to miss. */
static void note_later_rules(struct buffer *out, const struct model *model,
			     const struct query *query, const struct rule *matched)
{
	size_t count = 0;

	FOREACH_ENTRY(rule, model->policy->rules) {
		if (rule <= matched || rule_holds(model, rule, query) != YES || ++count > 3)
			continue;
		NOTE(out, "the rule of line %u would match too, but %s", rule->place.line,
		     rule->text && !matched->text ? "qos-ulps comes after every qos-match-rule" :
						    "it comes later");
	}
	if (count > 3)
		NOTE(out, "so would %zu more", count - 3);
}

/* IPoIB sets the P_Key in its requests; most other users leave it to the SA. */
static void note_unset_pkey(struct buffer *out, const struct model *model,
			    const struct query *query, const struct answer *answer)
{
	struct terms terms = *query->terms;
	const struct query with_pkey = { { query->ends[0], query->ends[1] }, .terms = &terms };

	if (terms.has[BY_PKEY] || !answer->partition)
		return;
	terms.has[BY_PKEY] = true;
	terms.values[BY_PKEY] = answer->partition->pkey;
	FOREACH_ENTRY(rule, model->policy->rules) {
		if (rule == answer->rule)
			return;
		if (rule_holds(model, rule, &with_pkey) == YES) {
			NOTE(out,
			     "the path has the P_Key that the rule of line %u needs, but a rule sees only a P_Key that the request sets",
			     rule->place.line);
			return;
		}
	}
}

void add_notes(struct buffer *out, struct matcher *matcher, const struct query *query,
	       const struct answer *answer)
{
	const struct model *model = matcher->model;
	const struct partition *partition = answer->partition;

	if (model->is_discarded)
		NOTE(out,
		     "OpenSM discards the whole policy, and answers with the SL of the request or else of the partition");
	if (!answer->level)
		return;
	if (partition && !answer->refusal && partition->sl != (uint8_t)answer->sl &&
	    partition->place.line)
		NOTE(out,
		     "the level's SL %d overrides SL %u of partition '%s' (partitions, line %u)",
		     answer->sl, partition->sl, partition->name, partition->place.line);
	if (!answer->is_checked && !answer->refusal)
		NOTE(out, "whether the ports share the P_Key is not known: give %s",
		     port_is_known(query->ends[0]) && port_is_known(query->ends[1]) ?
			     "--partitions" :
			     "a --topology that has both");
	if (!answer->rule && !answer->level->is_simple && model->policy->simple_default.name)
		NOTE(out, "level '%s' comes before the default of qos-ulps (line %u)",
		     answer->level->name, model->policy->simple_default.place.line);
	if (answer->rule && !answer->rule->text && answer->rule->lines[BY_SOURCE] &&
	    answer->rule->lines[BY_DESTINATION])
		NOTE(out, "this rule needs both ends, though OpenSM's log calls that SorDGUID");
	note_unset_pkey(out, model, query, answer);
	if (answer->rule)
		note_later_rules(out, model, query, answer->rule);
	note_way_back(out, matcher, query, answer);
}
