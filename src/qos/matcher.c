// SPDX-License-Identifier: BSD-2-Clause
#include "qos/matcher.h"

#include <stdlib.h>

/* A port has four rows: for each end, the rules that it may meet, and those that it surely does. */
enum {
	PORT_ROWS = 2 * END_COUNT,
	STRANGERS_BYTES_MAX = 16 * MIB,
};

struct stranger {
	struct table_entry entry;
	uint64_t rows[];
};

static bool value_holds(const struct rule *rule, enum criterion by, bool is_set, uint64_t value)
{
	return !rule->lines[by] || (is_set && ranges_find(&rule->values[by], value));
}

/* `truths`, unless it is null, has what model_group_has() says of each group. */
static enum truth end_holds(const struct model *model, const struct rule *rule, enum criterion end,
			    const struct port *port, const uint8_t *truths)
{
	enum truth truth = rule->lines[end] ? NO : YES;

	FOREACH_ENTRY(group, rule->groups[end]) {
		const enum truth has =
			truths ? truths[group->index] : model_group_has(model, group->index, port);

		truth = MAX(truth, has);
	}
	return truth;
}

enum truth criterion_holds(const struct model *model, const struct rule *rule, enum criterion by,
			   const struct query *query)
{
	if (by < END_COUNT)
		return end_holds(model, rule, by, query->ends[by], nullptr);
	return value_holds(rule, by, query->terms->has[by], terms_value(query->terms, by)) ? YES :
											     NO;
}

static uint64_t *allocate_rows(const struct matcher *matcher, size_t count)
{
	return must_allocate(count, matcher->words * sizeof(uint64_t));
}

static void index_values(struct matcher *matcher, enum criterion by)
{
	struct value_index *index = &matcher->values[by];
	size_t kept = 1;

	LIST_ADD(index->starts, 0);
	FOREACH_ENTRY(rule, matcher->model->policy->rules) {
		FOREACH_ENTRY(range, rule->values[by]) {
			LIST_ADD(index->starts, range->first);
			LIST_ADD(index->starts, range->last + 1);
		}
	}
	qsort(index->starts.items, index->starts.count, sizeof(uint64_t), compare_numbers);
	FOREACH_ENTRY(start, index->starts)
		if (*start != index->starts.items[kept - 1])
			index->starts.items[kept++] = *start;
	index->starts.count = kept;
	index->rows = allocate_rows(matcher, kept + 1);
}

void matcher_start(struct matcher *matcher, const struct model *model)
{
	*matcher = (struct matcher){
		.model = model,
		.words = bit_words(model->policy->rules.count + 1),
		.truths = must_allocate(model->policy->groups.count, 1),
	};
	matcher->port_rows = allocate_rows(matcher, model->subnet.ports.count * PORT_ROWS);
	matcher->spare_rows = allocate_rows(matcher, END_COUNT * PORT_ROWS);
	for (enum criterion by = END_COUNT; by < CRITERION_COUNT; by++)
		index_values(matcher, by);
}

void matcher_release(struct matcher *matcher)
{
	FOREACH(index, matcher->values) {
		free(index->starts.items);
		free(index->rows);
	}
	free(matcher->port_rows);
	free(matcher->spare_rows);
	free(matcher->truths);
	table_clear(&matcher->strangers);
}

/* The bit after the last rule's stands for the default, so every row that is worked out has it. */
static size_t default_bit(const struct matcher *matcher)
{
	return matcher->model->policy->rules.count;
}

static void fill_port_rows(struct matcher *matcher, const struct port *port, uint64_t *rows)
{
	const struct policy *policy = matcher->model->policy;

	for (size_t i = 0; i < policy->groups.count; i++)
		matcher->truths[i] = (uint8_t)model_group_has(matcher->model, i, port);
	for (enum criterion end = 0; end < END_COUNT; end++, rows += 2 * matcher->words) {
		for (size_t i = 0; i <= policy->rules.count; i++) {
			const enum truth truth =
				i == default_bit(matcher) ?
					YES :
					end_holds(matcher->model, &policy->rules.items[i], end,
						  port, matcher->truths);

			bit_assign(rows, i, truth != NO);
			bit_assign(rows + matcher->words, i, truth == YES);
		}
	}
}

static uint64_t *stranger_rows(struct matcher *matcher, const struct port *port, enum criterion end)
{
	const size_t size = PORT_ROWS * matcher->words * sizeof(uint64_t);
	struct stranger *stranger = table_find(&matcher->strangers, port->guid, 0);

	if (!stranger &&
	    table_count(&matcher->strangers) * (sizeof(*stranger) + size) < STRANGERS_BYTES_MAX)
		stranger =
			table_obtain(&matcher->strangers, port->guid, 0, sizeof(*stranger) + size);
	return stranger ? stranger->rows :
			  memset(matcher->spare_rows + end * PORT_ROWS * matcher->words, 0, size);
}

static const uint64_t *port_row(struct matcher *matcher, const struct port *port,
				enum criterion end)
{
	uint64_t *rows = port->node ?
				 matcher->port_rows + port->index * matcher->words * PORT_ROWS :
				 stranger_rows(matcher, port, end);
	const uint64_t *row = rows + end * matcher->words * 2;

	if (!bit_is_set(row, default_bit(matcher)))
		fill_port_rows(matcher, port, rows);
	return row;
}

static const uint64_t *value_row(struct matcher *matcher, const struct terms *terms,
				 enum criterion by)
{
	const struct policy *policy = matcher->model->policy;
	const struct value_index *index = &matcher->values[by];
	const uint64_t value = terms_value(terms, by);
	const size_t at = terms->has[by] ?
				  count_up_to(index->starts.items, index->starts.count, value) - 1 :
				  index->starts.count;
	uint64_t *row = index->rows + at * matcher->words;

	if (bit_is_set(row, default_bit(matcher)))
		return row;
	for (size_t i = 0; i < policy->rules.count; i++)
		bit_assign(row, i, value_holds(&policy->rules.items[i], by, terms->has[by], value));
	bit_assign(row, default_bit(matcher), true);
	return row;
}

struct match matcher_find(struct matcher *matcher, const struct query *query)
{
	const uint64_t *rows[CRITERION_COUNT];
	uint64_t shared = 0;
	size_t word = 0;

	for (enum criterion by = 0; by < CRITERION_COUNT; by++)
		rows[by] = by < END_COUNT ? port_row(matcher, query->ends[by], by) :
					    value_row(matcher, query->terms, by);
	for (; !shared; word++) {
		shared = UINT64_MAX;
		FOREACH(row, rows)
			shared &= (*row)[word];
	}

	const size_t bit = (word - 1) * 64 + (size_t)__builtin_ctzll(shared);

	return (struct match){
		bit == default_bit(matcher) ? nullptr : &matcher->model->policy->rules.items[bit],
		bit_is_set(rows[BY_SOURCE] + matcher->words, bit) &&
			bit_is_set(rows[BY_DESTINATION] + matcher->words, bit),
	};
}
