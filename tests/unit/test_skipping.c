// SPDX-License-Identifier: BSD-2-Clause
/* The fixture has a sweep at its start, an ibnetdiscover after 130 s, and a perfquery after 260 s.
 */
#include "analysis/pipeline.h"
#include "analysis/skipping.h"
#include "support.h"

struct reading {
	int64_t since;
	size_t early, wanted, named;
};

static void count(void *context, const struct placed_transaction *placed)
{
	struct reading *reading = context;
	const bool is_wanted = placed->transaction->time >= reading->since;

	reading->early += !is_wanted;
	reading->wanted += is_wanted;
	reading->named += is_wanted && placed->peer && placed->peer->name[0];
}

static struct reading read_from(int seconds, bool skips)
{
	struct fabric scratch = {}, fabric = {};
	struct inputs inputs, first_pass;
	int32_t utc_offset;

	assert_true(inputs_open(&inputs, (char *[]){ FIXTURES "/minutes.mtr" }, 1));

	struct reading reading = { .since = inputs_start(&inputs, &utc_offset) +
					    seconds * NS_PER_S };

	if (skips)
		skip_what_names_nothing(
			&inputs, &scratch,
			&(struct filter){ .since = reading.since, .until = INT64_MAX });
	assert_true(inputs_reopen(&first_pass, inputs.files, 1));
	pipeline_run(&(struct pipeline){ .fabric = &fabric, .until = INT64_MAX }, &first_pass);
	inputs_close(&first_pass);
	pipeline_run(
		&(struct pipeline){
			.fabric = &fabric, .until = INT64_MAX, .take = count, .context = &reading },
		&inputs);
	inputs_close(&inputs);
	fabric_release(&fabric);
	return reading;
}

static void the_sweep_is_skipped_if_a_discovery_names_the_nodes(void **)
{
	const struct reading whole = read_from(128, false), part = read_from(128, true);

	assert_true(whole.early > 100 && whole.wanted > 10);
	assert_int_equal(part.early, 0);
	assert_int_equal(part.wanted, whole.wanted);
	assert_int_equal(part.named, whole.named);
}

static void nothing_is_skipped_that_a_name_needs(void **)
{
	const struct reading whole = read_from(258, false), part = read_from(258, true);

	assert_true(whole.wanted > 0 && whole.named == whole.wanted);
	assert_memory_equal(&part, &whole, sizeof(whole));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_sweep_is_skipped_if_a_discovery_names_the_nodes),
		cmocka_unit_test(nothing_is_skipped_that_a_name_needs),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
