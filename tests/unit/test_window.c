// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/window.h"
#include "output/prometheus.h"
#include "support.h"

#define LENGTH (60 * NS_PER_S)
#define START (1790000000 * NS_PER_S)

struct scene {
	struct fabric fabric;
	struct filter filter;
	struct window window;
};

static void begin(struct scene *scene)
{
	*scene = (struct scene){ .filter = { .since = INT64_MIN, .until = INT64_MAX } };
	window_start(&scene->window, &scene->fabric, &scene->filter, LENGTH);
}

static void end(struct scene *scene)
{
	window_release(&scene->window);
	fabric_release(&scene->fabric);
}

static struct transaction request(uint8_t mad[MAD_SIZE], int64_t time, bool is_answered)
{
	return (struct transaction){
		.time = time,
		.steady = time,
		.latency_ns = is_answered ? 1000 : NO_LATENCY,
		.outcome = is_answered ? OUTCOME_ANSWERED : OUTCOME_TIMED_OUT,
		.lost_sends = !is_answered,
		.request = mad,
		.request_size = MAD_SIZE,
		.reply = mad,
		.reply_size = is_answered ? MAD_SIZE : 0,
	};
}

static void ask(struct scene *scene, int64_t time, uint16_t lid, bool is_answered)
{
	uint8_t mad[MAD_SIZE] = { 1, CLASS_SMP_LID, 1, METHOD_GET, [17] = SMP_NODE_INFO };
	const struct transaction transaction = request(mad, time, is_answered);

	window_advance(&scene->window, time);
	window_take(&scene->window, &(struct placed_transaction){
					    .transaction = &transaction,
					    .destination.lid = lid,
					    .peer = fabric_node_of_lid(&scene->fabric, 0, lid),
					    .fabric = &scene->fabric });
}

static void it_counts_just_what_its_span_covers(void **)
{
	struct scene scene;

	begin(&scene);
	for (int64_t second = 0; second < 400; second++) {
		ask(&scene, START + second * NS_PER_S, 2, true);

		const int64_t span = window_span(&scene.window);

		assert_in_range(span, MIN(second * NS_PER_S, LENGTH / 4 * 3), LENGTH - 1);
		assert_int_equal(window_read(&scene.window)->statistics.total.transactions,
				 span / NS_PER_S + 1);
	}
	end(&scene);
}

static void a_finding_gathers_across_steps_and_clears(void **)
{
	static const struct {
		int64_t second;
		size_t findings;
	} expected[] = { { 41, 1 }, { 59, 1 }, { 60, 0 }, { 1000000000, 0 } };
	struct scene scene;

	begin(&scene);
	/* Three losses make a finding, and reading must not use any up. */
	for (int64_t second = 0; second <= 40; second += 20) {
		assert_int_equal(window_read(&scene.window)->findings.count, 0);
		ask(&scene, START + second * NS_PER_S, 7, false);
	}
	FOREACH(each, expected) {
		window_advance(&scene.window, START + each->second * NS_PER_S);
		assert_int_equal(window_read(&scene.window)->findings.count, each->findings);
	}
	assert_int_equal(window_read(&scene.window)->statistics.total.transactions, 0);
	end(&scene);
}

static void activity_keeps_every_count_in_any_order(void **)
{
	static const int64_t seconds[] = { 0, 1, -5, 86400, 3, -86400 * 365LL };
	uint8_t mad[MAD_SIZE] = {};
	struct activity activity = {};
	uint64_t lost = 0;

	FOREACH(second, seconds) {
		const struct transaction each = request(mad, START + *second * NS_PER_S, false);

		activity_add(&activity, &each);
	}
	assert_in_range(activity.last - activity.first, ACTIVITY_INTERVALS / 2 - 1,
			ACTIVITY_INTERVALS - 1);
	for (int64_t number = activity.first; number <= activity.last; number++)
		lost += activity.intervals[activity_slot(number)].lost_sends;
	assert_int_equal(lost, ARRAY_SIZE(seconds));
	assert_int_equal(activity.intervals[activity_slot(activity.first)].lost_sends, 1);
}

static void nonsense_makes_few_counters(void **)
{
	struct counters counters;
	uint64_t total = 0;

	counters_start(&counters);
	for (uint32_t number = 0; number < 512 * 1024; number++) {
		uint8_t mad[MAD_SIZE] = { number >> 18 ? 0x80 : 1,
					  (uint8_t)number,
					  1,
					  METHOD_GET,
					  [16] = (uint8_t)(number >> 16 & 3),
					  (uint8_t)(number >> 8) };
		const struct transaction each = request(mad, START, true);

		counters_add(&counters, &each);
	}
	TABLE_FOREACH(const struct attribute_counters, row, &counters.attributes)
		total += row->transactions;
	assert_int_equal(total, 512 * 1024);
	assert_in_range(table_count(&counters.classes), 4, 20);
	assert_in_range(table_count(&counters.attributes), 50, 250);
	counters_release(&counters);
}

static void metrics_name_few_nodes_and_escape_them(void **)
{
	struct scene scene;
	struct counters counters = {};
	struct buffer out = {};
	size_t lines = 0;

	begin(&scene);
	for (uint16_t i = 0; i < 3000; i++)
		ask(&scene, START, 1 + i % 1000, false);
	ask(&scene, START, 500, false);
	node_describe(fabric_node_of_lid(&scene.fabric, 0, 500), "a\"} 1\n\\", 7);
	add_metrics(&out, &(struct metrics){ .counters = &counters,
					     .diagnosis = window_read(&scene.window) });
	for (const char *at = buffer_text(&out); (at = strstr(at + 1, "node=\""));)
		lines++;
	assert_int_equal(lines, 64 + 10);
	assert_non_null(strstr(buffer_text(&out), "{kind=\"unreachable_node\"} 1000\n"));
	assert_non_null(
		strstr(buffer_text(&out), "sends{node=\"a\\\"} 1\\\\x0a\\\\\",guid=\"\"} 4\n"));
	buffer_free(&out);
	end(&scene);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_counts_just_what_its_span_covers),
		cmocka_unit_test(a_finding_gathers_across_steps_and_clears),
		cmocka_unit_test(activity_keeps_every_count_in_any_order),
		cmocka_unit_test(nonsense_makes_few_counters),
		cmocka_unit_test(metrics_name_few_nodes_and_escape_them),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
