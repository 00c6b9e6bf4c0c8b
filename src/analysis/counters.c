// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/counters.h"

#include "base/hash.h"
#include "mad/names.h"

#define OTHER "other"

const int64_t latency_bounds[LATENCY_BOUNDS] = {
	10 * NS_PER_US,	 25 * NS_PER_US, 50 * NS_PER_US, 100 * NS_PER_US, 250 * NS_PER_US,
	500 * NS_PER_US, 1 * NS_PER_MS,	 5 * NS_PER_MS,	 10 * NS_PER_MS,  50 * NS_PER_MS,
	200 * NS_PER_MS, 1 * NS_PER_S,	 5 * NS_PER_S,
};

struct shortcut {
	struct table_entry entry;
	struct attribute_counters *counters;
};

static struct class_counters *class_of(struct counters *counters, uint16_t family)
{
	struct spare_name spare;
	const char *found = mad_class_name(family, &spare);
	const char *name = found == spare.text ? OTHER : found;
	struct class_counters *class =
		table_obtain(&counters->classes, hash_text(name), 0, sizeof(*class));

	class->name = name;
	return class;
}

static struct attribute_counters *row_of(struct counters *counters, uint16_t family,
					 uint16_t attribute)
{
	struct shortcut *shortcut = table_find(&counters->by_number, family, attribute);

	if (shortcut)
		return shortcut->counters;

	struct spare_name spare;
	struct class_counters *class = class_of(counters, family);
	const char *found = mad_attribute_name(family, attribute, &spare);
	const char *name = found == spare.text ? OTHER : found;
	struct attribute_counters *row = table_obtain(&counters->attributes, class->entry.key.first,
						      hash_text(name), sizeof(*row));

	row->class = class;
	row->name = name;
	if (found != spare.text) {
		shortcut = table_obtain(&counters->by_number, family, attribute, sizeof(*shortcut));
		shortcut->counters = row;
	}
	return row;
}

/* A series that first appears with its first failure would hide that failure from rate(). */
void counters_start(struct counters *counters)
{
	static const uint16_t usual[] = { CLASS_SMP_LID, CLASS_SA, CLASS_PERF, CLASS_CM };

	*counters = (struct counters){};
	FOREACH(family, usual)
		class_of(counters, *family);
}

void counters_add(struct counters *counters, const struct transaction *transaction)
{
	struct attribute_counters *row = row_of(counters, transaction_group_family(transaction),
						mad_attribute(transaction_mad(transaction)));
	struct class_counters *class = row->class;
	size_t bucket = 0;

	row->transactions++;
	row->lost_sends += transaction->lost_sends;
	class->outcomes[transaction->outcome]++;
	class->mads += transaction->mads;
	class->retries += transaction->retries;
	class->lost_sends += transaction->lost_sends;
	if (transaction->latency_ns == NO_LATENCY)
		return;
	while (bucket < LATENCY_BOUNDS && transaction->latency_ns > latency_bounds[bucket])
		bucket++;
	class->latencies[bucket]++;
	class->latency_sum += (double)transaction->latency_ns / NS_PER_S;
}

void counters_release(struct counters *counters)
{
	table_clear(&counters->classes);
	table_clear(&counters->attributes);
	table_clear(&counters->by_number);
}
