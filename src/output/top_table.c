// SPDX-License-Identifier: BSD-2-Clause
#include "output/top_table.h"

#include <stdlib.h>

#include "base/fail.h"
#include "mad/names.h"
#include "output/units.h"

enum {
	WIDE = 100,
	REQUEST_WIDTH = 26,
};

const struct column_form top_columns[COLUMN_COUNT] = {
	[COLUMN_NAME] = { "NAME", 0, 0 },
	[COLUMN_RATE] = { "REQ/S", 7, 0 },
	[COLUMN_REQUESTS] = { "REQUESTS", 10, 96 },
	[COLUMN_TIMEOUTS] = { "TIMEOUTS", 9, 0 },
	[COLUMN_RETRIES] = { "RETRIES", 8, 60 },
	[COLUMN_ERRORS] = { "ERRORS", 7, 80 },
	[COLUMN_LOSS] = { "LOSS", 7, 72 },
	[COLUMN_MEDIAN] = { "MEDIAN", 8, 66 },
	[COLUMN_P99] = { "99%", 8, 46 },
	[COLUMN_SLOWEST] = { "SLOWEST", 9, 108 },
};

static double value_of(enum top_column column, const struct tally *tally)
{
	switch (column) {
	case COLUMN_TIMEOUTS:
		return (double)tally->outcomes[OUTCOME_TIMED_OUT];
	case COLUMN_RETRIES:
		return (double)tally->retries;
	case COLUMN_ERRORS:
		return (double)tally_errors(tally);
	case COLUMN_LOSS:
		return tally->lacks_successes ? -1 : tally_loss(tally);
	case COLUMN_MEDIAN:
		return (double)tally_percentile(tally, 50);
	case COLUMN_P99:
		return (double)tally_percentile(tally, 99);
	case COLUMN_SLOWEST:
		return (double)tally_percentile(tally, 100);
	default:
		return (double)tally->transactions;
	}
}

void add_top_cell(struct buffer *out, enum top_column column, const struct tally *tally,
		  int64_t span)
{
	const double value = value_of(column, tally);
	const double rate = value * NS_PER_S / (double)MAX(span, NS_PER_S);

	if (column >= COLUMN_MEDIAN || value < 0)
		add_duration(out, (int64_t)value);
	else if (column == COLUMN_LOSS && value > 0 && value < 0.0005)
		buffer_add_text(out, "<0.1%");
	else if (column == COLUMN_LOSS)
		buffer_printf(out, "%.1f%%", 100 * value);
	else if (column == COLUMN_RATE)
		buffer_printf(out, "%.*f", (rate < 100) + (rate < 1), rate);
	else
		buffer_printf(out, "%.0f", value);
}

static bool matches(const struct group *group, const char *label, const char *pattern)
{
	char *end;
	const uint64_t number = strtoull(pattern, &end, strncasecmp(pattern, "0x", 2) ? 10 : 16);

	return strcasestr(label, pattern) ||
	       (group->node && node_is_called(node_resolve(group->node),
					      &(struct filter_value){ pattern, !*end, number }));
}

struct sorting {
	const char *labels;
	struct top_order order;
};

/* The most first, and names as people count: L2 before L10. */
static int compare_rows(const void *a, const void *b, void *context)
{
	const struct top_row *first = a, *second = b;
	const struct tally *one = &first->group->tally, *other = &second->group->tally;
	const struct sorting *sorting = context;
	int order = 0;

	if (sorting->order.column != COLUMN_NAME)
		order = COMPARE(second->key, first->key)		    ?:
				COMPARE(other->lost_sends, one->lost_sends) ?:
				COMPARE(other->transactions, one->transactions);
	order = order ?:
			strverscmp(sorting->labels + first->label, sorting->labels + second->label);
	return sorting->order.is_reversed ? -order : order;
}

void top_table_fill(struct top_table *table, const struct groups *groups, group_label *label,
		    const char *pattern, struct top_order order)
{
	struct buffer *labels = &table->labels;

	free(table->rows);
	table->rows = must_allocate(groups->count, sizeof(*table->rows));
	table->count = labels->size = 0;
	for (size_t i = 0; i < groups->count; i++) {
		const struct group *group = groups->sorted[i];
		const size_t start = labels->size;

		label(labels, group);
		buffer_add_char(labels, '\0');
		if (labels->failed)
			fail_out_of_memory();
		if (!*pattern || matches(group, labels->data + start, pattern))
			table->rows[table->count++] =
				(struct top_row){ group, start,
						  value_of(order.column, &group->tally) };
	}
	qsort_r(table->rows, table->count, sizeof(*table->rows), compare_rows,
		&(struct sorting){ labels->data, order });
}

void top_table_release(struct top_table *table)
{
	free(table->rows);
	buffer_free(&table->labels);
}

static void add_time_of_day(struct buffer *out, int64_t time)
{
	struct buffer whole = {};

	add_time(&whole, time, 0, TIME_MICROSECONDS);
	buffer_printf(out, "%.12s", (strchr(buffer_text(&whole), ' ') ?: " ") + 1);
	buffer_free(&whole);
}

static void add_request(struct buffer *out, const struct brief *brief)
{
	struct spare_name spare;

	buffer_printf(out, "%s ", mad_method_name((uint8_t)brief->family, brief->method, &spare));
	buffer_add_text(out, mad_attribute_name(brief->family, brief->attribute, &spare));
	if (brief->modifier)
		buffer_printf(out, brief->modifier > UINT16_MAX ? "(%#x)" : "(%u)",
			      brief->modifier);
}

static void add_way(struct buffer *out, const struct brief *brief)
{
	const struct destination way = { .hop_count = MIN(brief->hop_count, RECENT_HOPS),
					 .ports = brief->ports };

	if (brief->is_directed)
		destination_add_route(&way, out);
	else
		buffer_add_text(out, brief->incoming ? "from it" : "by LID");
	if (brief->hop_count > RECENT_HOPS)
		buffer_add_text(out, ",...");
}

void add_brief_heading(struct buffer *out, int width)
{
	buffer_printf(out, "%-12s %-12s%8s %s%-*s ROUTE", "TIME", "OUTCOME", "LATENCY",
		      width >= WIDE ? "RETRIES TID        " : "", REQUEST_WIDTH, "REQUEST");
}

void add_brief(struct buffer *out, const struct brief *brief, int width)
{
	size_t start;

	add_time_of_day(out, brief->time);
	buffer_printf(out, " %-12s", outcome_name(brief->outcome));
	start = out->size;
	add_duration(out, brief->latency_ns);
	align_from(out, start, 8);
	if (width >= WIDE)
		buffer_printf(out, " %7u 0x%08x", brief->retries, brief->tid);
	buffer_add_char(out, ' ');
	start = out->size;
	add_request(out, brief);
	align_from(out, start, -REQUEST_WIDTH);
	buffer_add_char(out, ' ');
	add_way(out, brief);
}
