// SPDX-License-Identifier: BSD-2-Clause
#include "cost/interval.h"

#include <math.h>
#include <stdlib.h>

#include "base/macros.h"

struct estimate {
	double mean, variance; /* of the mean */
};

static int compare_values(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

double typical_of(double *values, size_t count)
{
	const size_t taken = (count + 3) / 4;
	double sum = 0;

	qsort(values, count, sizeof(*values), compare_values);
	for (size_t i = 0; i < taken; i++)
		sum += values[i];
	return sum / (double)taken;
}

static struct estimate estimate_of(const double *values, size_t count)
{
	const double n = (double)count;
	struct estimate estimate = {};

	for (size_t i = 0; i < count; i++)
		estimate.mean += log(values[i]) / n;
	for (size_t i = 0; i < count; i++)
		estimate.variance += pow(log(values[i]) - estimate.mean, 2) / (n - 1) / n;
	return estimate;
}

/* Student's t at 0.995, by Fisher's expansion: within 0.1% from five degrees of freedom on. */
static double critical_value(double freedom)
{
	const double z = 2.5758293035489, s = z * z;
	const double terms[] = { (s + 1) / 4, ((5 * s + 16) * s + 3) / 96,
				 (((3 * s + 19) * s + 17) * s - 15) / 384,
				 ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160 };
	double sum = 0;

	for (size_t i = ARRAY_SIZE(terms); i--;)
		sum = (sum + terms[i]) / freedom;
	return z * (1 + sum);
}

struct interval interval_between(const double *reference, const double *other, size_t count)
{
	const struct estimate a = estimate_of(reference, count), b = estimate_of(other, count);
	const double variance = a.variance + b.variance, difference = b.mean - a.mean;
	const double freedom = (double)(count - 1) * variance * variance /
			       (a.variance * a.variance + b.variance * b.variance);
	const double margin = variance > 0 ? critical_value(freedom) * sqrt(variance) : variance;

	return (struct interval){ 100 * expm1(difference), 100 * expm1(difference - margin),
				  100 * expm1(difference + margin) };
}
