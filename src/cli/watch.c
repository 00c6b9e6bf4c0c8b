// SPDX-License-Identifier: BSD-2-Clause
#include "cli/watch.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/signals.h"

enum {
	PAUSE_MS = 200,
	/* While there is a backlog, the clock is read once in so many transactions. */
	BATCH = 1024,
	/* Conclusions are drawn for at most one part in so many of the time. */
	REST_FACTOR = 50,
	MAPPED_BLOCK_SIZE = 128 << 10,
};

constexpr int64_t ATTENTION_NS = 50 * NS_PER_MS;
#define UPDATE_NS NS_PER_S
#define WINDOW_LEAST_NS NS_PER_S
constexpr int64_t WINDOW_MOST_NS = 24 * 3600 * NS_PER_S;

static volatile sig_atomic_t is_signalled;

static void note_signal(int number)
{
	is_signalled = number;
}

static void catch_signals(void)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
	FOREACH(number, endings)
		catch_unless_ignored(*number, note_signal);
}

void watch_parse(struct watch *watch, const struct command *command, unsigned takes,
		 const struct own_option *own, const char *default_window, int argc, char **argv)
{
	struct reading *reading = &watch->reading;
	struct moment length;

	*watch = (struct watch){ .horizon = INT64_MIN };
	reading_parse(reading, command, takes | TAKES_FABRIC | TAKES_LIVE | TAKES_NO_FILE, own,
		      argc, argv);
	if (!!reading->path_count + !!reading->pid + reading->kernel != 1)
		command_misused(command, "name either files, or a process with -p, or --kernel");
	if (!moment_parse(reading->window ?: default_window, &length) ||
	    length.kind != MOMENT_AFTER_START || length.ns < WINDOW_LEAST_NS ||
	    length.ns > WINDOW_MOST_NS)
		command_misused(command, "--window: '%s' is not a duration from 1s to 24h",
				reading->window);
	reading->filter.since = INT64_MIN;
	reading->filter.until = INT64_MAX;
	window_start(&watch->window, &reading->fabric, &reading->filter, length.ns);
}

size_t watch_count_growing(const struct watch *watch)
{
	size_t count = 0;

	FOREACH_INPUT(input, &watch->reading.inputs)
		count += input_is_growing(input);
	return count;
}

/* Once the files are read, what comes is taken to happen now: their host's clock may differ. */
static void keep_time(struct watch *watch)
{
	const bool did = watch->follows_clock;
	const int64_t steady = clock_ns(CLOCK_BOOTTIME);

	watch->follows_clock =
		watch->has_caught_up && (watch->watcher.keeps_time || watch_count_growing(watch));
	if (watch->follows_clock && !did) {
		const int64_t now = clock_ns(CLOCK_REALTIME);

		watch->clock_offset = MAX(now, watch->window.now) - steady;
		watch->horizon = now - watch->window.length;
	}
	if (watch->follows_clock)
		window_advance(&watch->window, steady + watch->clock_offset);
}

static bool attend(struct watch *watch, int timeout_ms)
{
	keep_time(watch);

	const bool goes_on = watch->watcher.attend(watch->watcher.context, timeout_ms);

	keep_time(watch);
	watch->attended_at = clock_ns(CLOCK_MONOTONIC);
	watch_recorder_is_running(&watch->recorder);
	watch->reading.inputs.is_stopped = !goes_on || is_signalled || watch->recorder.has_failed;
	return !watch->reading.inputs.is_stopped;
}

static bool pause_reading(void *context)
{
	struct watch *watch = context;

	if (!watch->has_caught_up)
		watch->next_update = 0;
	watch->has_caught_up = true;
	return attend(watch, PAUSE_MS);
}

static bool belongs_in_window(struct watch *watch, int64_t time)
{
	if (time < watch->horizon)
		return false;
	if (!watch->follows_clock)
		window_advance(&watch->window, time);
	return true;
}

static void take(void *context, const struct placed_transaction *placed)
{
	struct watch *watch = context;

	if (belongs_in_window(watch, placed->transaction->time))
		window_take(&watch->window, placed);
	watch->utc_offset = placed->transaction->utc_offset;
	if (!placed->transaction->is_echo)
		watch->watcher.take(watch->watcher.context, placed);
	if (!(++watch->taken % BATCH) && !watch->reading.inputs.is_stopped &&
	    clock_ns(CLOCK_MONOTONIC) - watch->attended_at > ATTENTION_NS)
		attend(watch, 0);
}

static void take_event(void *context, const struct observation *seen)
{
	struct watch *watch = context;

	if (seen->time && belongs_in_window(watch, seen->time))
		window_take_event(&watch->window, seen);
}

bool watch_open(struct watch *watch, struct watcher watcher)
{
	struct reading *reading = &watch->reading;
	const bool is_live = !reading->path_count;

	watch->watcher = watcher;
	watch->utc_offset = local_utc_offset(clock_ns(CLOCK_REALTIME));
	if (watcher.keeps_time)
		watch->horizon = clock_ns(CLOCK_REALTIME) - watch->window.length;
	/* Left to itself glibc raises this, and the tables of past steps then stay in its heap. */
	mallopt(M_MMAP_THRESHOLD, MAPPED_BLOCK_SIZE);
	catch_signals();
	if (!reading_load_fabric(reading) ||
	    (is_live && !watch_recorder_start(&watch->recorder, reading->pid)))
		return false;
	if (!inputs_watch(&reading->inputs, is_live ? &watch->recorder.path : reading->paths,
			  is_live ? 1 : reading->path_count, pause_reading, watch)) {
		reading->inputs = (struct inputs){};
		return false;
	}
	/* No view shows a key, and masking takes time. */
	reading->inputs.leaves_keys = true;
	return true;
}

void watch_run(struct watch *watch)
{
	watch->attended_at = clock_ns(CLOCK_MONOTONIC);
	reading_run(&watch->reading, (struct pipeline){ .take = take,
							.take_echo = take,
							.take_event = take_event,
							.context = watch });
}

bool watch_update(struct watch *watch)
{
	const int64_t now = clock_ns(CLOCK_MONOTONIC), spent = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (now < watch->next_update)
		return false;
	watch->diagnosis = window_read(&watch->window);
	watch->span = window_span(&watch->window);
	watch->until = watch->window.now;
	watch->next_update = now + MAX(MIN(UPDATE_NS, watch->window.length / WINDOW_STEPS),
				       REST_FACTOR * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - spent));
	return true;
}

int watch_close(struct watch *watch)
{
	watch_recorder_stop(&watch->recorder);
	window_release(&watch->window);
	if (watch->reading.inputs.files)
		inputs_close(&watch->reading.inputs);
	fabric_release(&watch->reading.fabric);
	return watch->recorder.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
