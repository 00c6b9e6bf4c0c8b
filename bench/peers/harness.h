/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * PEER off|burst|sustained|paced|idle short|wide EVENTS THREADS FILE
 * Prints nanoseconds for each event, and for one read of the clock in the same process.
 */
#ifndef BENCH_PEERS_HARNESS_H
#define BENCH_PEERS_HARNESS_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
	BURST = 1000,
	BURSTS = 300,
	ANY_CPU = -1,
};

struct producer {
	pthread_t thread;
	int cpu;
	bool wide;
	long events;
	uint64_t random;
	int count;
	struct wide mad;
} __attribute__((aligned(128)));

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void pin(int cpu)
{
	cpu_set_t allowed;

	CPU_ZERO(&allowed);
	for (int each = 0; each < CPU_SETSIZE; each++)
		if (cpu == ANY_CPU || each == cpu)
			CPU_SET(each, &allowed);
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

static int compare_times(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median_of(double *times, size_t count)
{
	qsort(times, count, sizeof(*times), compare_times);
	return times[count / 2];
}

static double time_clock(void)
{
	double times[21];

	for (size_t round = 0; round < 21; round++) {
		const double start = now_ns();

		for (int i = 0; i < 5000; i++) {
#if defined(__x86_64__)
			__asm__ volatile("rdtsc" : : : "rax", "rdx");
#else
			__asm__ volatile("mrs x9, cntvct_el0" : : : "x9");
#endif
		}
		times[round] = (now_ns() - start) / 5000;
	}
	return median_of(times, 21);
}

#define TIMES_4(site) site() site() site() site()
#define TIMES_16(site) TIMES_4(site) TIMES_4(site) TIMES_4(site) TIMES_4(site)
#define TIMES_64(site) TIMES_16(site) TIMES_16(site) TIMES_16(site) TIMES_16(site)
/* The barrier stands for the program's own work, which keeps one test from serving many sites. */
#define SITE()                                                                                     \
	LOG_OFF((int)mad->qpn, (int)mad->length);                                                  \
	__asm__ volatile("" : : "r"(mad) : "memory");

/*
 * Sixty-four functions of 64 sites. The arguments come from memory, as they usually do. The name
 * in the assembly keeps the compiler from folding equal functions into one.
 */
#define SITES(name)                                                                                \
	static __attribute__((noinline)) void name(const struct wide *mad)                         \
	{                                                                                          \
		__asm__ volatile("/* " #name " */");                                               \
		TIMES_64(SITE)                                                                     \
	}
/* clang-format off */
#define EIGHT(each, n) \
	each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#ifdef FEW_SITES
#define ALL_SITES(each) each(sites)
#else
#define ALL_SITES(each) \
	EIGHT(each, sites0) EIGHT(each, sites1) EIGHT(each, sites2) EIGHT(each, sites3) \
	EIGHT(each, sites4) EIGHT(each, sites5) EIGHT(each, sites6) EIGHT(each, sites7)
#endif
/* clang-format on */
ALL_SITES(SITES)

static double time_off(const struct wide *mad)
{
	double times[BURSTS];

	for (size_t round = 0; round < BURSTS; round++) {
		const double start = now_ns();

#define CALL(name) name(mad);
		for (int pass = 0; pass < 100; pass++) {
			ALL_SITES(CALL)
		}
		times[round] = (now_ns() - start) / 100 / 4096;
	}
	return median_of(times, BURSTS);
}

static __attribute__((noinline)) void emit(struct producer *producer, long events)
{
	struct wide *const mad = &producer->mad;
	uint64_t random = producer->random;
	int count = producer->count;

	for (long i = 0; producer->wide && i < events; i++) {
		next_wide(mad, random = next_random(random));
		LOG_WIDE(mad);
	}
	for (long i = 0; !producer->wide && i < events; i++) {
		random = next_random(random);
		LOG_SHORT(count, short_size(random), short_name(random));
		count++;
	}
	producer->random = random;
	producer->count = count;
}

/* The rest between bursts lets the writer catch up. It spins, so that the core stays awake. */
static double time_bursts(struct producer *producer, long bursts, double period_ns)
{
	double *times = (double *)calloc((size_t)bursts, sizeof(*times));

	for (long burst = 0; burst < bursts; burst++) {
		const double start = now_ns();

		emit(producer, BURST);
		times[burst] = (now_ns() - start) / BURST;
		while (now_ns() - start < period_ns)
			;
	}

	const double median = median_of(times, (size_t)bursts);

	free(times);
	return median;
}

static void *produce(void *argument)
{
	struct producer *producer = (struct producer *)argument;

	pin(producer->cpu);
	emit(producer, producer->events);
	return NULL;
}

static double time_sustained(const struct producer *first, int threads)
{
	struct producer producers[2] = { *first, *first };
	const double start = now_ns();

	for (int i = 0; i < threads; i++) {
		producers[i].cpu = threads == 1 ? 1 : ANY_CPU;
		producers[i].events /= threads;
		producers[i].random += (uint64_t)i;
		pthread_create(&producers[i].thread, NULL, produce, &producers[i]);
	}
	for (int i = 0; i < threads; i++)
		pthread_join(producers[i].thread, NULL);
	peer_flush();
	return (now_ns() - start) / (double)first->events;
}

static double run(const char *mode, struct producer *producer, int threads)
{
	if (!strcmp(mode, "off"))
		return time_off(&producer->mad);
	if (!strcmp(mode, "burst"))
		return time_bursts(producer, BURSTS, 3e6);
	if (!strcmp(mode, "paced"))
		return time_bursts(producer, producer->events / BURST, 5e5);
	if (!strcmp(mode, "sustained"))
		return time_sustained(producer, threads);
	emit(producer, 1);
	return getchar();
}

int main(int argc, char **argv)
{
	static struct producer producer;

	if (argc != 6)
		return 2;
	producer.wide = !strcmp(argv[2], "wide");
	producer.events = strtol(argv[3], NULL, 10);
	producer.random = (uint64_t)getpid();
	producer.mad.agent = UINT64_C(0xffff888102a3c400);
	producer.mad.qkey = 0x80010000;
	producer.mad.length = 256;
	producer.mad.mgmt_class = 0x81;
	/* Whatever threads the peer starts stay on the other core. */
	pin(0);
	peer_start(argv[5], strcmp(argv[1], "off") != 0);
	pin(1);

	const double clock = time_clock();
	const double event = run(argv[1], &producer, argv[4][0] == '2' ? 2 : 1);

	peer_stop();
	printf("%f %f\n", event, clock);
	return 0;
}

#endif
