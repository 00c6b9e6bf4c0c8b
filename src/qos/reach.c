// SPDX-License-Identifier: BSD-2-Clause
/*
 * A rule is a box: a set of values for each criterion. It is covered if nothing is left of it once
 * the earlier boxes are cut out. A request may leave a class, a service ID or a P_Key unset, so a
 * rule that has such a criterion can never help to cover one that does not.
 */
#include <stdlib.h>

#include "base/hash.h"
#include "qos/check.h"

enum {
	/* In ranges looked at. The problem is NP-hard, and a check must end. */
	WORK_MAX = 400000000,
	CUTS_MAX = 1024,
	RANGES_KEPT_MAX = 4 * MIB,
	LINES_SHOWN = 5,
};

struct box {
	struct ranges sides[CRITERION_COUNT];
};

struct reach {
	struct model *model;
	struct ranges *groups;
	struct box *boxes;
	LIST(size_t) rivals; /* the earlier rules that overlap the one in question */
	bool *takes_part;    /* for each rule */
	size_t work, kept;
};

static bool is_spent(const struct reach *reach)
{
	return reach->work > WORK_MAX || reach->kept > RANGES_KEPT_MAX;
}

static void add_point(struct ranges *set, uint64_t point)
{
	if (set->count && LIST_LAST(*set)->last + 1 == point && point)
		LIST_LAST(*set)->last = point;
	else
		ranges_add(set, (struct range){ point, point });
}

/* Stands for a member whose ports are not known: it is equal to itself, and to nothing else. */
static uint64_t symbol_of(const struct member *member)
{
	const uint64_t name = member->name ? hash_text(member->name) : 0;

	return hash_pair(hash_pair(name, (uint64_t)member->number << 8 | (member->kind + 1)),
			 member->range.first << 16 | member->range.last);
}

static bool is_opaque(const struct model *model, const struct member *member)
{
	if (!model->subnet.is_complete)
		return member->kind != MEMBER_GUIDS;
	if (member->kind == MEMBER_SELF)
		return !model->subnet.sm;
	return (member->kind == MEMBER_PARTITION || member->kind == MEMBER_PKEYS) &&
	       model->subnet.partitions->is_assumed &&
	       !model_next_partition(model, member, nullptr);
}

/* With a topology, the ports' indexes; without one, GUIDs. */
static void list_group(const struct model *model, size_t index, struct ranges *set)
{
	const struct subnet *subnet = &model->subnet;

	if (model->rosters[index].types == UINT8_MAX) {
		ranges_add(set, (struct range){ 0, UINT64_MAX });
		return;
	}
	if (subnet->is_complete) {
		FOREACH_ENTRY(port, subnet->ports)
			if (model_group_has(model, index, port) != NO)
				add_point(set, port->index);
	} else {
		ranges_add_all(set, &model->rosters[index].guids);
	}
	FOREACH_ENTRY(member, model->policy->groups.items[index].members)
		if (is_opaque(model, member))
			add_point(set, symbol_of(member));
	ranges_tidy(set);
}

static void list_side(struct reach *reach, const struct rule *rule, enum criterion by,
		      struct ranges *side)
{
	const struct subnet *subnet = &reach->model->subnet;

	if (by == BY_QOS_CLASS) {
		FOREACH_ENTRY(range, rule->values[by])
			if (range->first <= QOS_CLASS_MAX)
				ranges_add(side, (struct range){ range->first,
								 MIN(range->last, QOS_CLASS_MAX) });
	} else if (by >= END_COUNT) {
		ranges_add_all(side, &rule->values[by]);
	} else {
		FOREACH_ENTRY(group, rule->groups[by])
			if ((reach->kept += reach->groups[group->index].count) <= RANGES_KEPT_MAX)
				ranges_add_all(side, &reach->groups[group->index]);
		ranges_tidy(side);
	}

	const bool has_every_port = by < END_COUNT && subnet->is_complete && side->count &&
				    !side->items->first &&
				    side->items->last + 1 >= subnet->ports.count;

	if (!rule->lines[by] || has_every_port) {
		ranges_add(side, (struct range){ 0, UINT64_MAX });
		ranges_tidy(side);
	}
}

static bool relates(struct reach *reach, const struct box *a, const struct box *b,
		    bool (*relation)(const struct ranges *, const struct ranges *))
{
	for (enum criterion by = CRITERION_COUNT; by--;) {
		reach->work += a->sides[by].count + b->sides[by].count;
		if (!relation(&a->sides[by], &b->sides[by]))
			return false;
	}
	return true;
}

/* Whether the rivals from `next` on leave nothing of the box. */
static bool is_covered(struct reach *reach, struct box box, size_t next, unsigned cuts)
{
	const size_t *rivals = reach->rivals.items;
	struct box inside = {};
	bool covered = true;

	while (next < reach->rivals.count &&
	       !relates(reach, &box, &reach->boxes[rivals[next]], ranges_overlap))
		next++;
	if (next == reach->rivals.count || is_spent(reach) || cuts == CUTS_MAX)
		return false;
	reach->takes_part[rivals[next]] = true;
	for (enum criterion by = 0; by < CRITERION_COUNT && covered; by++) {
		struct ranges outside;

		ranges_split(&box.sides[by], &reach->boxes[rivals[next]].sides[by],
			     &inside.sides[by], &outside);
		reach->work += 32;
		box.sides[by] = outside;
		covered = !outside.count || is_covered(reach, box, next + 1, cuts + 1);
		box.sides[by] = inside.sides[by];
		ranges_release(&outside);
	}
	for (enum criterion by = 0; by < CRITERION_COUNT; by++)
		ranges_release(&inside.sides[by]);
	return covered;
}

static bool can_cover(const struct rule *earlier, const struct rule *rule)
{
	for (enum criterion by = END_COUNT; by < CRITERION_COUNT; by++)
		if (earlier->lines[by] && !rule->lines[by])
			return false;
	return true;
}

/* If one rule alone covers it, that is the only rival. */
static void list_rivals(struct reach *reach, size_t index)
{
	const struct rule *rules = reach->model->policy->rules.items;
	const struct box *box = &reach->boxes[index];

	reach->rivals.count = 0;
	for (size_t i = 0; i < index; i++) {
		if (!can_cover(&rules[i], &rules[index]) ||
		    !relates(reach, &reach->boxes[i], box, ranges_overlap))
			continue;

		const bool is_enough = relates(reach, &reach->boxes[i], box, ranges_cover);

		reach->rivals.count *= !is_enough;
		reach->takes_part[i] = false;
		LIST_ADD(reach->rivals, i);
		if (is_enough)
			return;
	}
}

static void report_covered(struct reach *reach, const struct rule *rule)
{
	const struct rule *rules = reach->model->policy->rules.items;
	struct buffer lines = {};
	size_t count = 0;
	bool has_later = false;

	FOREACH_ENTRY(rival, reach->rivals) {
		if (!reach->takes_part[*rival])
			continue;
		has_later |= rules[*rival].place.line > rule->place.line;
		if (count++ < LINES_SHOWN)
			buffer_printf(&lines, "%s%u", count > 1 ? ", " : "",
				      rules[*rival].place.line);
	}
	if (count > LINES_SHOWN)
		buffer_printf(&lines, " and %zu more", count - LINES_SHOWN);
	MODEL_WARN(reach->model, rule->place, "covered_rule",
		   "this rule is never reached: the %s %s %s every request that it would match%s",
		   count > 1 ? "rules of lines" : "rule of line", buffer_text(&lines),
		   count > 1 ? "together cover" : "covers",
		   has_later ? " (qos-ulps comes after every qos-match-rule)" : "");
	buffer_free(&lines);
}

static void check_rule(struct reach *reach, size_t index)
{
	const struct rule *rule = &reach->model->policy->rules.items[index];
	struct box *box = &reach->boxes[index];

	for (enum criterion by = 0; by < CRITERION_COUNT; by++)
		list_side(reach, rule, by, &box->sides[by]);
	for (enum criterion by = 0; by < CRITERION_COUNT && !is_spent(reach); by++) {
		if (!box->sides[by].count) {
			MODEL_WARN(reach->model, rule->place, "never_matches",
				   "this rule can never match: %s%s",
				   by < END_COUNT ? "there is no port in its " :
						    "a QoS class is 0 to 4095",
				   by < END_COUNT ? criterion_name(by) : "");
			return;
		}
	}
	list_rivals(reach, index);
	if (is_covered(reach, *box, 0, 0))
		report_covered(reach, rule);
	if (is_spent(reach))
		problem_add(
			&reach->model->problems, SEVERITY_UNSURE, rule->place, "limit",
			"from this rule on, madtrace has not looked for covered rules: it would take too long");
}

void check_reach(struct model *model)
{
	const struct policy *policy = model->policy;
	struct reach reach = {
		.model = model,
		.groups = must_allocate(policy->groups.count, sizeof(struct ranges)),
		.boxes = must_allocate(policy->rules.count, sizeof(struct box)),
		.takes_part = must_allocate(policy->rules.count, sizeof(bool)),
	};

	for (size_t i = 0; i < policy->groups.count && !is_spent(&reach); i++) {
		const struct group *group = &policy->groups.items[i];

		list_group(model, i, &reach.groups[i]);
		reach.kept += reach.groups[i].count;
		if (!reach.groups[i].count && group->name)
			MODEL_WARN(model, group->place, "empty_group", "group '%.200s' has no port",
				   group->name);
	}
	for (size_t i = 0; i < policy->rules.count && !(i && is_spent(&reach)); i++)
		check_rule(&reach, i);
	for (size_t i = 0; i < policy->groups.count; i++)
		ranges_release(&reach.groups[i]);
	for (size_t i = 0; i < policy->rules.count; i++)
		for (enum criterion by = 0; by < CRITERION_COUNT; by++)
			ranges_release(&reach.boxes[i].sides[by]);
	free(reach.groups);
	free(reach.boxes);
	free(reach.takes_part);
	free(reach.rivals.items);
}
