// SPDX-License-Identifier: BSD-2-Clause
#include "base/table.h"
#include "support.h"

enum {
	KEYS = 5000,
	STEPS = 400000,
};

struct item {
	struct table_entry entry;
	uint64_t added; /* the step, from 1 */
};

/* Many keys share each half, as a node's ports do. */
static struct table_key key_of(size_t number)
{
	return (struct table_key){ (uint64_t)(number / 70) << 48, number % 70 };
}

static void check_all(const struct table *table, const uint64_t added[KEYS])
{
	size_t present = 0, listed = 0;
	uint64_t previous = 0;

	for (size_t i = 0; i < KEYS; i++) {
		const struct item *item = table_find(table, key_of(i).first, key_of(i).second);

		assert_int_equal(item ? item->added : 0, added[i]);
		present += item != nullptr;
	}
	TABLE_FOREACH(const struct item, item, table) {
		assert_true(item->added > previous);
		previous = item->added;
		listed++;
	}
	assert_int_equal(listed, present);
	assert_int_equal(table_count(table), present);
}

static void it_agrees_with_an_array(void **)
{
	static uint64_t added[KEYS];
	struct table table = {};

	for (uint64_t step = 1; step <= STEPS; step++) {
		const size_t number = chance() % KEYS;
		const struct table_key key = key_of(number);
		struct item *item = table_obtain(&table, key.first, key.second, sizeof(*item));

		assert_int_equal(item->added, added[number]);
		item->added = added[number] = added[number] ?: step;
		/* By turns it fills and drains. */
		if (chance() % 10 < (step / 50000 % 2 ? 9 : 2)) {
			table_remove(&table, item);
			added[number] = 0;
		}
		if (step % 5000 == 0)
			check_all(&table, added);
	}
	table_clear(&table);
}

static void an_emptied_table_holds_no_memory(void **)
{
	struct table table = {};

	for (uint64_t key = 0; key < KEYS; key++)
		table_obtain(&table, key, 0, sizeof(struct item));
	while (table.head)
		table_remove(&table, table.head);
	assert_null(table.slots);
	assert_null(table_find(&table, 1, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_agrees_with_an_array),
		cmocka_unit_test(an_emptied_table_holds_no_memory),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
