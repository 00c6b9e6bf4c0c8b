// SPDX-License-Identifier: BSD-2-Clause
#include "qos/policy.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <strings.h>

const char *criterion_name(enum criterion criterion)
{
	static const char *const names[] = { "source", "destination", "qos-class", "service-id",
					     "pkey" };

	return names[criterion];
}

unsigned limit_amount(enum limit limit, unsigned code)
{
	/* IBA table 224, in tenths of Gb/s. */
	static const uint16_t rates[RATE_LAST_KNOWN + 1] = {
		0,    0,    25,	 100,  300,  50,   200, 400, 600,  800,	 1200, 140,   560,
		1120, 1680, 250, 1000, 2000, 3000, 280, 500, 4000, 6000, 8000, 12000,
	};

	if (limit == LIMIT_MTU)
		return code >= MTU_FIRST && code <= MTU_LAST ? 128U << code : 0;
	if (limit == LIMIT_RATE)
		return code < ARRAY_SIZE(rates) ? rates[code] * 100U : 0;
	return code;
}

/* Groups or levels, by name. Both begin with it. */
struct names {
	const char *what;
	void *tree;
	LIST(const char *) all;
	struct problems *problems;
	bool may_lack;
};

static int compare_names(const void *a, const void *b)
{
	return strcasecmp(*(char *const *)a, *(char *const *)b);
}

/* False if the name is taken. */
static bool define(struct names *names, char *const *name, struct place place)
{
	char *const **first = tsearch(name, &names->tree, compare_names);

	if (!first)
		fail_out_of_memory();
	LIST_ADD(names->all, *name);
	if (*first != name)
		problem_add(
			names->problems, SEVERITY_WARNING, place, "duplicate_name",
			"an earlier %s is called '%s' too: OpenSM uses that one, and never this",
			names->what, **first);
	return *first == name;
}

static void *look_up(const struct names *names, const char *name)
{
	void **found = tfind(&name, &names->tree, compare_names);

	return found ? *found : nullptr;
}

static bool is_within_edits(const char *a, const char *b, unsigned edits)
{
	for (; *a && tolower((unsigned char)*a) == tolower((unsigned char)*b); a++)
		b++;
	if (!*a || !*b)
		return strnlen(*a ? a : b, edits + 1) <= edits;
	return edits &&
	       (is_within_edits(a + 1, b + 1, edits - 1) || is_within_edits(a + 1, b, edits - 1) ||
		is_within_edits(a, b + 1, edits - 1));
}

static const char *similar_name(const struct names *names, const char *name)
{
	for (unsigned edits = 1; edits <= 2 && edits * 2 < strlen(name); edits++)
		FOREACH_ENTRY(other, names->all)
			if (is_within_edits(name, *other, edits))
				return *other;
	return nullptr;
}

static void *resolve(struct names *names, const struct reference *reference, const char *kind)
{
	void *found = reference->name ? look_up(names, reference->name) : nullptr;

	if (found || !reference->name || names->may_lack)
		return found;

	const char *similar = names->problems->counts[SEVERITY_FATAL] < PROBLEMS_MAX ?
				      similar_name(names, reference->name) :
				      nullptr;

	problem_add(names->problems, SEVERITY_FATAL, reference->place, kind,
		    "no %s is called '%.200s'%s%.200s%s", names->what, reference->name,
		    similar ? "; did you mean '" : "", similar ?: "", similar ? "'?" : "");
	return nullptr;
}

static void keep(void *)
{
}

static void forget(struct names *names)
{
	tdestroy(names->tree, keep);
	free(names->all.items);
}

static void link_groups(struct policy *policy, bool may_lack)
{
	struct names names = { "port-group", .problems = &policy->problems, .may_lack = may_lack };

	FOREACH_ENTRY(group, policy->groups)
		group->is_duplicate = group->name && !define(&names, &group->name, group->place);
	FOREACH_ENTRY(rule, policy->rules) {
		for (enum criterion end = 0; end < END_COUNT; end++) {
			FOREACH_ENTRY(reference, rule->groups[end]) {
				struct group *group = resolve(&names, reference, "unknown_group");

				if (!group)
					continue;
				group->is_used = true;
				reference->index = (size_t)(group - policy->groups.items);
			}
		}
	}
	forget(&names);
}

static void choose_default(struct policy *policy, struct level *named, bool may_lack)
{
	const struct level *simple =
		policy->simple_default.name ? &policy->simple_default : nullptr;

	policy->default_level = named ?: simple;
	if (named)
		named->is_used = true;
	if (named && simple && named->sl != simple->sl)
		problem_add(
			&policy->problems, SEVERITY_WARNING, simple->place, "ignored_default",
			"this default has no effect: level '%s' (line %u) comes first, with SL %d",
			named->name, named->place.line, named->sl);
	if (!policy->default_level && !may_lack)
		problem_add(
			&policy->problems, SEVERITY_FATAL, (struct place){ 1, 1 }, "no_default",
			"there is no default: define a qos-level named DEFAULT, or 'default : SL' in qos-ulps");
}

static void link_levels(struct policy *policy, bool may_lack)
{
	struct names names = { "qos-level", .problems = &policy->problems, .may_lack = may_lack };

	FOREACH_ENTRY(level, policy->levels)
		if (level->name && !level->is_simple)
			level->is_duplicate = !define(&names, &level->name, level->place);
	FOREACH_ENTRY(rule, policy->rules) {
		struct level *level = resolve(&names, &rule->level, "unknown_level");

		if (level) {
			level->is_used = true;
			rule->level.index = (size_t)(level - policy->levels.items);
		}
	}
	choose_default(policy, look_up(&names, "default"), may_lack);
	forget(&names);
}

/* Those of qos-ulps come last, wherever they stand. */
static int compare_rules(const void *first, const void *second)
{
	const struct rule *a = first, *b = second;

	if (!a->text != !b->text)
		return a->text ? 1 : -1;
	return COMPARE(a->place.line, b->place.line) ?: COMPARE(a->place.column, b->place.column);
}

void policy_link(struct policy *policy, bool may_lack)
{
	if (policy->rules.count)
		qsort(policy->rules.items, policy->rules.count, sizeof(struct rule), compare_rules);
	FOREACH_ENTRY(rule, policy->rules)
		for (enum criterion by = END_COUNT; by < CRITERION_COUNT; by++)
			ranges_tidy(&rule->values[by]);
	FOREACH_ENTRY(level, policy->levels)
		ranges_tidy(&level->pkeys);
	link_groups(policy, may_lack);
	link_levels(policy, may_lack);
	policy->is_whole = !problems_errors(&policy->problems);
}

static void release_rule(struct rule *rule)
{
	for (enum criterion by = 0; by < CRITERION_COUNT; by++)
		ranges_release(&rule->values[by]);
	for (enum criterion end = 0; end < END_COUNT; end++) {
		FOREACH_ENTRY(reference, rule->groups[end])
			free(reference->name);
		free(rule->groups[end].items);
	}
	free(rule->use);
	free(rule->text);
	free(rule->level.name);
}

void policy_release(struct policy *policy)
{
	FOREACH_ENTRY(group, policy->groups) {
		FOREACH_ENTRY(member, group->members) {
			free(member->name);
			free(member->with_blanks);
		}
		free(group->members.items);
		free(group->name);
	}
	FOREACH_ENTRY(level, policy->levels) {
		ranges_release(&level->pkeys);
		free(level->name);
		free(level->use);
	}
	FOREACH_ENTRY(rule, policy->rules)
		release_rule(rule);
	free(policy->groups.items);
	free(policy->levels.items);
	free(policy->rules.items);
	free(policy->simple_default.name);
	problems_release(&policy->problems);
}
