// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "cost/interval.h"

/* With equal variances there are ten degrees of freedom, for which t at 0.995 is 3.1693. */
static void agrees_with_the_table(void **)
{
	const double margin = 3.1693 * sqrt(2 * (6 * 0.01 * 0.01 / 5) / 6);
	double reference[6], other[6];

	for (size_t i = 0; i < 6; i++) {
		reference[i] = 1e6 * exp(i % 2 ? 0.01 : -0.01);
		other[i] = reference[i] * 1.05;
	}

	const struct interval interval = interval_between(reference, other, 6);

	assert_float_equal(interval.change, 5, 1e-6);
	assert_float_equal(interval.low, 100 * (1.05 * exp(-margin) - 1), 1e-3);
	assert_float_equal(interval.high, 100 * (1.05 * exp(margin) - 1), 1e-3);
}

/* Layouts that differ by 2%, and a third of the runs disturbed. */
static double draw_layout(unsigned short seed[3])
{
	const double own = 1 + 0.02 * (erand48(seed) + erand48(seed));
	double runs[8];

	for (size_t i = 0; i < 8; i++)
		runs[i] = own * (1 + 0.005 * erand48(seed) + (erand48(seed) < 0.3) * erand48(seed));
	return typical_of(runs, 8);
}

static void misses_the_truth_once_in_a_hundred(void **)
{
	unsigned short seed[3] = { 1, 2, 3 };
	double a[16], b[16];
	int misses = 0;

	for (int trial = 0; trial < 10000; trial++) {
		for (size_t i = 0; i < 16; i++) {
			a[i] = draw_layout(seed);
			b[i] = 1.03 * draw_layout(seed);
		}

		const struct interval interval = interval_between(a, b, 16);

		misses += interval.low > 3 || interval.high < 3;
	}
	assert_in_range(misses, 50, 150);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(agrees_with_the_table),
					    cmocka_unit_test(misses_the_truth_once_in_a_hundred) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
