// SPDX-License-Identifier: BSD-2-Clause
/* The rings and the writer, under threads, forks, signals, stalls and scribbles. */
#include <errno.h>
#include <madtrace/trace.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/sanitizers.h"
#include "support.h"
#include "trace/producer.h"

enum {
	SOURCES = 3000,
	HANDLER_SOURCE = SOURCES - 1,
};

static const uint8_t filler[MT_RECORD_MAX / 2];

/* clang-format off */
MT_EVENT_CLASS(counted,
	MT_PROTO(uint32_t source, uint32_t number, size_t padding),
	MT_FIELDS(MT_INTEGER(uint32_t, source) MT_INTEGER(uint32_t, number) MT_BYTES(padding)),
	MT_ASSIGN(
		entry->source = source;
		entry->number = number;
		entry->padding = (struct mt_bytes){ filler, padding };),
	MT_PRINT("%u %u", source, number));
MT_DEFINE_EVENT(counted, step);
/* clang-format on */

static uint32_t steps_each;

static size_t padding_of(uint32_t number)
{
	return number % 997 ? number % 23 : sizeof(filler);
}

static void *emit_steps(void *source)
{
	for (uint32_t number = 0; number < steps_each; number++)
		MT_TRACE(step, (uint32_t)(uintptr_t)source, number, padding_of(number));
	return nullptr;
}

/* Checks that each source's steps are all there and in order. Returns how many there are. */
static uint64_t check_steps(struct recording *recording)
{
	struct progress {
		uint32_t next;
	} *sources = calloc(SOURCES, sizeof(*sources));
	uint64_t count = 0;
	int64_t latest = 0;

	for (const struct record *record; (record = recording_next(recording)); count++) {
		const struct mt_field *fields = record_schema(record)->fields;
		struct progress *source = &sources[record_integer(record, &fields[0]) % SOURCES];

		assert_int_equal(record_integer(record, &fields[1]), source->next);
		assert_int_equal(record->tail_size, padding_of(source->next++));
		assert_true(record->time >= latest);
		latest = record->time;
	}
	free(sources);
	recording_close(recording);
	return count;
}

static void run_threads(size_t first, size_t count)
{
	pthread_t threads[200];

	for (size_t i = 0; i < count; i++)
		assert_int_equal(
			pthread_create(&threads[i], nullptr, emit_steps, (void *)(first + i)), 0);
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], nullptr);
}

static void many_threads_lose_nothing(void **)
{
	struct recorded recorded;

	begin_session(&recorded);
	start_writer(&recorded);
	steps_each = 20000;
	run_threads(0, 200);
	assert_int_equal(check_steps(end_session(&recorded)), 200 * 20000);
	assert_int_equal(recorded.totals.lost, 0);
}

static void short_lived_threads_reuse_rings(void **)
{
	struct recorded recorded;

	begin_session(&recorded);
	start_writer(&recorded);
	steps_each = 5;
	for (size_t first = 0; first < SOURCES; first += 4)
		run_threads(first, 4);
	assert_in_range(recorded.session->rings_used, 1, 32);
	assert_int_equal(check_steps(end_session(&recorded)), SOURCES * 5);
}

static void a_killed_child_keeps_its_last_record(void **)
{
	struct recorded recorded;

	begin_session(&recorded);
	start_writer(&recorded);
	MT_TRACE(step, 9, 0, padding_of(0));
	steps_each = 100000;

	const pid_t child = fork();

	emit_steps((void *)(uintptr_t)(child ? 1 : 2));
	if (!child)
		raise(SIGKILL);
	waitpid(child, nullptr, 0);
	assert_int_equal(check_steps(end_session(&recorded)), 200001);
}

static volatile uint32_t handled;

static void trace_from_handler(int)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): that it is safe is what this tests. */
	MT_TRACE(step, HANDLER_SOURCE, handled, padding_of(handled));
	handled++;
}

static void a_signal_handler_may_interrupt_a_record(void **)
{
	const struct itimerval often = { { 0, 50 }, { 0, 50 } };
	struct recorded recorded;
	uint32_t number = 0;

	begin_session(&recorded);
	start_writer(&recorded);
	signal(SIGALRM, trace_from_handler);
	setitimer(ITIMER_REAL, &often, nullptr);
	for (; handled < 2000; number++)
		MT_TRACE(step, 0, number, padding_of(number));
	setitimer(ITIMER_REAL, &(struct itimerval){}, nullptr);
	signal(SIGALRM, SIG_IGN);
	/* A second ring shows that some signals did land inside a record. */
	assert_int_equal(recorded.session->rings_used, 2);
	assert_int_equal(check_steps(end_session(&recorded)), number + handled);
}

static void a_stalled_writer_costs_counted_records(void **)
{
	struct recorded recorded;
	uint64_t kept = 0;

	begin_session(&recorded);
	steps_each = 200000;
	errno = EDOM;
	emit_steps(nullptr);
	assert_int_equal(errno, EDOM);
	start_writer(&recorded);

	struct recording *recording = end_session(&recorded);

	while (recording_next(recording))
		kept++;
	assert_in_range(kept, 1000, steps_each / 2);
	assert_int_equal(kept + recording_summary(recording)->dropped, steps_each);
	recording_close(recording);
}

static off_t size_of(int fd)
{
	struct stat state;

	fstat(fd, &state);
	return state.st_size;
}

static void an_idle_writer_sleeps_until_the_next_record(void **)
{
	struct recorded recorded;
	uint32_t heartbeat;
	int tries = 0;

	begin_session(&recorded);
	start_writer(&recorded);
	MT_TRACE(step, 0, 0, padding_of(0));
	/* A writer that polled would never stand still for so long. */
	do {
		heartbeat = recorded.session->heartbeat;
		usleep(1200000);
	} while (heartbeat != recorded.session->heartbeat && ++tries < 10);
	assert_int_equal(heartbeat, recorded.session->heartbeat);

	const off_t before = size_of(recorded.file.fd);

	MT_TRACE(step, 0, 1, padding_of(1));
	for (tries = 0; size_of(recorded.file.fd) == before && tries < 3000; tries++)
		usleep(10000);
	assert_true(size_of(recorded.file.fd) > before);
	assert_int_equal(check_steps(end_session(&recorded)), 2);
}

static void times_follow_the_wall_clock(void **)
{
	static const char *const clocks[] = { "cycles", "monotonic" };
	struct recorded recorded;
	int64_t stamps[21];

	FOREACH(clock, clocks) {
		setenv("MADTRACE_CLOCK", *clock, 1);
		begin_session(&recorded);
		start_writer(&recorded);
		for (uint32_t i = 0; i < ARRAY_SIZE(stamps); i++, usleep(10000)) {
			stamps[i] = clock_ns(CLOCK_REALTIME);
			MT_TRACE(step, 0, i, 0);
		}

		struct recording *recording = end_session(&recorded);

		for (size_t i = 0; i + 1 < ARRAY_SIZE(stamps); i++)
			assert_in_range(recording_next(recording)->time, stamps[i] - NS_PER_MS,
					stamps[i + 1]);
		recording_close(recording);
	}
	assert_false(recorded.session->counts_cycles);
	unsetenv("MADTRACE_CLOCK");
}

static _Atomic bool toggling;
static _Atomic uint64_t passes;

static void *emit_while_toggling(void *source)
{
	uint32_t number = 0;

	/* The argument is evaluated only while the site is on, so the numbers have no gaps. */
	while (toggling)
		MT_TRACE(step, (uint32_t)(uintptr_t)source, ((void)passes++, number++), 0);
	return (void *)(uintptr_t)number;
}

static void sites_switch_while_threads_run_them(void **)
{
	struct recorded recorded;
	pthread_t threads[3];
	uint64_t emitted = 0, kept = 0;

	begin_session(&recorded);
	start_writer(&recorded);
	toggling = true;
	for (uintptr_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], nullptr, emit_while_toggling, (void *)i);
	for (int round = 0; round < 1000 || passes < 10000; round++) {
		const bool on = chance() % 2;

		assert_int_equal(on ? mt_enable("step") : mt_disable("step"), 0);
		assert_int_equal(MT_TRACE_ENABLED(step), on);
	}
	toggling = false;
	FOREACH(thread, threads) {
		void *count;

		pthread_join(*thread, &count);
		emitted += (uintptr_t)count;
	}

	struct recording *recording = end_session(&recorded);

	while (recording_next(recording))
		kept++;
	assert_int_equal(kept, emitted);
	recording_close(recording);
}

[[maybe_unused]] static void scribbles_do_not_stop_the_writer(void **)
{
	struct recorded recorded;

	begin_session(&recorded);
	start_writer(&recorded);
	steps_each = 300;
	for (int round = 0; round < 300; round++) {
		uint8_t *bytes = ring_bytes(recorded.session, 0);

		emit_steps(nullptr);
		for (int i = 0; i < 20; i++)
			bytes[(recorded.session->rings[0].head - chance() % 20000) % ring_size(0)] =
				(uint8_t)chance();
		recorded.session->rings[1].head = (uint32_t)chance() % (2 * ring_size(1));
		recorded.session->rings_used = (uint32_t)chance() | 1;
		session_wake_writer(recorded.session);
	}

	struct recording *recording = end_session(&recorded);
	uint64_t kept = 0;

	for (const struct record *record; (record = recording_next(recording)); kept++)
		text_of(record);
	assert_int_equal(kept, recorded.totals.records);
	assert_true(recorded.totals.lost > 0 && recording_summary(recording)->finished);
	recording_close(recording);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(many_threads_lose_nothing),
		cmocka_unit_test(short_lived_threads_reuse_rings),
		cmocka_unit_test(a_killed_child_keeps_its_last_record),
		cmocka_unit_test(a_signal_handler_may_interrupt_a_record),
		cmocka_unit_test(a_stalled_writer_costs_counted_records),
		cmocka_unit_test(an_idle_writer_sleeps_until_the_next_record),
		cmocka_unit_test(times_follow_the_wall_clock),
		cmocka_unit_test(sites_switch_while_threads_run_them),
#if !SANITIZES_THREADS
		cmocka_unit_test(scribbles_do_not_stop_the_writer),
#endif
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
