// SPDX-License-Identifier: BSD-2-Clause
/* Each hint says in a comment how often it is right and wrong. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hints.h"

static volatile int sink, hundred = 100;

static void *spin(void *argument)
{
	for (int i = 0; i < 200000; i++)
		if (unlikely(i % 10 == 0)) /* counts: 1440000 160000 */
			sink = i;
	return argument;
}

/* Eight spins: four threads, and four children that end with no clean-up. */
static void spin_everywhere(void)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++) {
		if (!fork()) {
			spin(NULL);
			if (i % 2)
				raise(SIGKILL);
			_exit(0);
		}
	}
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, spin, NULL);
	for (int i = 0; i < 4; i++) {
		pthread_join(threads[i], NULL);
		wait(NULL);
	}
}

static int wrapped(int i)
{
	GIVE_UP_IF(i < 70); /* counts: 30 70 */
	return i;
}

static inline int folded(int constant)
{
	return likely(constant) ? 1 : 2; /* counts: 100 100 */
}

/* clang-format off */
static void spelled(int i)
{
	if (likely(i >= 1) && unlikely(i >= 98)) /* counts: 99 1, 97 2 */
		sink = 1;
	if (likely(i >= /* counts: 95 5 */
		   5) && likely(i >= /* counts: 90 5 */
				10))
		sink = 2;
	if (unlikely(i < 0 || /* counts: 97 3 */
		     unlikely(i < 3))) /* counts: 97 3 */
		sink = 3;
	if (__builtin_expect(i & 6, 1)) /* counts: 74 26 */
		sink = 4;
	if (__builtin_expect(i % 10, 7) == 7) /* counts: 10 90 */
		sink = 5;
	/* NOLINTNEXTLINE(*redundant-parentheses): they are what is tested */
	if ((__builtin_expect)(i < 4, 0)) /* counts: 96 4 */
		sink = 6;
	if (__builtin_expect_with_probability(i < 6, 1, 0.05)) /* counts: 94 6 */
		sink = 7;
	if (likely(sizeof(int) > 1)) /* counts: 100 0 */
		sink = 8;
	sink = MAX(likely(i >= 20), 0); /* counts: 160 20 */
	if (i < 0 && likely(sink)) /* counts: 0 0 */
		puts("if (__builtin_expect(in_a_string, 1))");
}
/* clang-format on */

int main(void)
{
	spin_everywhere();
	for (int i = 0; i < hundred; i++) {
		sink = wrapped(i) + clamp(i) + clamp_elsewhere(i) + folded(0) + folded(1);
		spelled(i);
	}
	return 0;
}
