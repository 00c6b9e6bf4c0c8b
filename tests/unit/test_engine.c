// SPDX-License-Identifier: BSD-2-Clause
/* The transaction engine, on observations made by hand. */
#include <errno.h>

#include "analysis/engine.h"
#include "support.h"

enum {
	TIMEOUT_MS = 200,
	RETRIES = 3,
	GET_RESP = METHOD_GET | METHOD_RESPONSE,
};

static struct engine engine;
static struct transaction results[8];
static size_t result_count;
static uint64_t mad_count;

/* One observation. What is left out is zero, which is the usual case. */
struct step {
	enum observation_kind kind;
	int ms;
	uint8_t method;
	uint64_t tid;
	uint8_t class; /* zero for the SA's */
	uint16_t attribute;
	uint16_t status;
	uint16_t lid;
	uint8_t handle;
	uint8_t agent;
	uint8_t rmpp_type;
	uint32_t ids[2]; /* of the connection manager */
	bool simulated;
	bool unawaited;
};

static void keep(void *, const struct transaction *transaction)
{
	if (transaction->is_echo)
		return;
	results[result_count++ % ARRAY_SIZE(results)] = *transaction;
	mad_count += transaction->mads;
}

static void observe(struct step step)
{
	uint8_t mad[MAD_SIZE] = { 1, step.class ?: CLASS_SA, 1, step.method };
	const struct observation seen = {
		.kind = step.kind,
		.steady = step.ms * NS_PER_MS,
		.lost_until = (step.ms + 5) * NS_PER_MS,
		.local = { .handle = step.handle, .agent = step.agent },
		.peer = { .lid = step.lid },
		.error = step.kind == OBSERVED_SEND_FAILED ? EINVAL : 0,
		.timeout_ms = step.unawaited ? 0 : TIMEOUT_MS,
		.retries = RETRIES,
		.retries_unseen = !step.simulated,
		.mad = step.kind <= OBSERVED_TIMED_OUT ? mad : nullptr,
		.size = step.kind == OBSERVED_TIMED_OUT && !step.simulated ? MAD_HEADER_SIZE :
									     MAD_SIZE,
	};

	store_be16(mad + 4, step.status);
	store_be64(mad + 8, step.tid);
	store_be16(mad + 16, step.attribute);
	store_be32(mad + 24, step.rmpp_type ? 0x01000100U | step.rmpp_type << 16 : step.ids[0]);
	store_be32(mad + 28, step.ids[1]);
	engine_observe(&engine, &seen);
}

static void play(const struct step *steps, size_t count, size_t expected)
{
	result_count = mad_count = 0;
	engine_start(&engine, keep, nullptr);
	for (size_t i = 0; i < count; i++)
		observe(steps[i]);
	engine_finish(&engine);
	assert_int_equal(result_count, expected);
}

#define PLAY(expected, ...)                                                                        \
	play((const struct step[]){ __VA_ARGS__ },                                                 \
	     ARRAY_SIZE(((const struct step[]){ __VA_ARGS__ })), expected)
#define STEP(what, when, how, ...)                                                                 \
	{ .kind = OBSERVED_##what, .ms = (when), .method = (how), __VA_ARGS__ }
#define EXPECT(index, wanted, retried, lost)                                                       \
	do {                                                                                       \
		assert_string_equal(outcome_name(results[index].outcome), wanted);                 \
		assert_int_equal(results[index].retries, retried);                                 \
		assert_int_equal(results[index].lost_sends, lost);                                 \
	} while (0)

static void pairs_by_the_low_half_of_the_tid_and_keeps_order(void **)
{
	PLAY(2, STEP(SENT, 0, METHOD_GET, .tid = 1), STEP(SENT, 1, METHOD_GET, .tid = 2),
	     STEP(RECEIVED, 2, GET_RESP, .tid = 0x700000002, .status = 0x300),
	     STEP(RECEIVED, 5, GET_RESP, .tid = 0x700000001));
	EXPECT(0, "answered", 0, 0);
	EXPECT(1, "error_status", 0, 0);
	assert_int_equal(results[0].latency_ns, 5 * NS_PER_MS);
}

static void the_direction_bit_is_no_error(void **)
{
	PLAY(1, STEP(SENT, 0, METHOD_GET, .class = 0x81),
	     STEP(RECEIVED, 1, GET_RESP, .class = 0x81, .status = 0x8000));
	EXPECT(0, "answered", 0, 0);
}

static void ports_and_agents_are_kept_apart(void **)
{
	PLAY(3, STEP(SENT, 0, METHOD_GET, .handle = 1), STEP(SENT, 0, METHOD_GET, .handle = 2),
	     STEP(SENT, 0, METHOD_GET, .handle = 2, .agent = 1),
	     STEP(RECEIVED, 1, GET_RESP, .handle = 2));
	EXPECT(0, "unknown", 0, 0);
	EXPECT(1, "answered", 0, 0);
	EXPECT(2, "unknown", 0, 0);
}

static void the_kernel_hands_back_a_header_after_its_retries(void **)
{
	PLAY(1, STEP(SENT, 0, METHOD_GET, .tid = 5, .lid = 9),
	     STEP(TIMED_OUT, 810, METHOD_GET, .tid = 0x300000005, .lid = 9));
	EXPECT(0, "timed_out", RETRIES, RETRIES + 1);
	assert_int_equal(results[0].request_size, MAD_SIZE);
}

static void the_simulator_hands_back_either_half_at_once(void **)
{
	PLAY(2, STEP(SENT, 0, METHOD_GET, .tid = 1, .lid = 9, .simulated = true),
	     STEP(TIMED_OUT, 0, METHOD_GET, .tid = 1, .lid = 1, .agent = 4, .simulated = true),
	     STEP(SENT, 1, METHOD_GET, .tid = 2, .lid = 9, .simulated = true),
	     STEP(TIMED_OUT, 1, GET_RESP, .tid = 2, .lid = 1, .simulated = true));
	EXPECT(0, "timed_out", 0, 1);
	EXPECT(1, "timed_out", 0, 1);
	assert_int_equal(results[0].peer.lid, 9);
}

static void a_programs_own_retries_are_one_transaction(void **)
{
	PLAY(1, STEP(SENT, 0, METHOD_GET, .simulated = true),
	     STEP(TIMED_OUT, 1, METHOD_GET, .simulated = true),
	     STEP(SENT, 2, METHOD_GET, .simulated = true),
	     STEP(RECEIVED, 3, GET_RESP, .simulated = true));
	EXPECT(0, "answered", 1, 1);
}

static void the_kernels_retries_show_in_the_latency(void **)
{
	PLAY(1, STEP(SENT, 0, METHOD_GET, .tid = 1), STEP(RECEIVED, 410, GET_RESP, .tid = 1));
	EXPECT(0, "answered", 2, 2);
	PLAY(1, STEP(SENT, 0, METHOD_GET, .tid = 1), STEP(RECEIVED, 330, GET_RESP, .tid = 1));
	EXPECT(0, "answered", 1, 0);
	PLAY(1, STEP(SENT, 0, METHOD_GET, .simulated = true),
	     STEP(RECEIVED, 410, GET_RESP, .simulated = true));
	EXPECT(0, "answered", 0, 0);
}

static void a_late_reply_is_still_a_time_out(void **)
{
	PLAY(1, STEP(SENT, 0, METHOD_GET, .tid = 1), STEP(TIMED_OUT, 800, METHOD_GET, .tid = 1),
	     STEP(RECEIVED, 900, GET_RESP, .tid = 1));
	EXPECT(0, "timed_out", RETRIES, RETRIES + 1);
	assert_true(results[0].late_reply);
}

static void silence_is_never_taken_for_a_time_out(void **)
{
	PLAY(2, STEP(SENT, 0, METHOD_GET, .tid = 1), STEP(SENT, 900000, METHOD_GET, .tid = 2));
	EXPECT(0, "unknown", 0, 0);
	EXPECT(1, "unknown", 0, 0);
}

static void closing_cancels_unless_records_were_lost(void **)
{
	PLAY(3, STEP(SENT, 0, METHOD_GET, .tid = 1), STEP(RECORDS_LOST, 1, 0, .tid = 0),
	     STEP(SENT, 10, METHOD_GET, .tid = 2), STEP(SENT, 10, METHOD_GET, .tid = 3, .agent = 1),
	     STEP(AGENT_CLOSED, 11, 0, .tid = 0));
	EXPECT(0, "unknown", 0, 0);
	EXPECT(1, "cancelled", 0, 0);
	EXPECT(2, "unknown", 0, 0);
}

static void failed_sends_and_one_way_traffic(void **)
{
	PLAY(4, STEP(SENT, 0, METHOD_GET, .tid = 1), STEP(SEND_FAILED, 0, METHOD_GET, .tid = 1),
	     STEP(SENT, 1, METHOD_SEND, .tid = 2),
	     STEP(SENT, 2, METHOD_TRAP, .tid = 3, .unawaited = true),
	     STEP(RECEIVED, 3, METHOD_GET, .tid = 4), STEP(SENT, 4, GET_RESP, .tid = 4),
	     STEP(SEND_FAILED, 4, GET_RESP, .tid = 4));
	EXPECT(0, "send_failed", 0, 0);
	EXPECT(1, "one_way", 0, 0);
	EXPECT(2, "one_way", 0, 0);
	EXPECT(3, "send_failed", 0, 0);
}

static void traps_with_one_tid_are_told_apart(void **)
{
	PLAY(3, STEP(RECEIVED, 0, METHOD_TRAP, .class = 1, .lid = 2),
	     STEP(RECEIVED, 1, METHOD_TRAP, .class = 1, .lid = 3),
	     STEP(SENT, 2, METHOD_TRAP_REPRESS, .class = 1, .lid = 2),
	     STEP(RECEIVED, 3, METHOD_TRAP, .class = 1, .lid = 2));
	EXPECT(0, "answered", 0, 0);
	EXPECT(1, "unknown", 0, 0);
	assert_true(results[0].incoming);
}

static void both_ends_make_one_transaction(void **)
{
	PLAY(1, STEP(SENT, 0, METHOD_GET, .tid = 8, .handle = 1, .lid = 1),
	     STEP(RECEIVED, 1, METHOD_GET, .tid = 0x200000008, .lid = 5),
	     STEP(SENT, 2, GET_RESP, .tid = 0x200000008, .lid = 5),
	     STEP(RECEIVED, 3, GET_RESP, .tid = 0x200000008, .handle = 1));
	EXPECT(0, "answered", 0, 0);
	assert_int_equal(mad_count, 2);
}

static void connections_pair_by_their_ids(void **)
{
	PLAY(2, STEP(SENT, 0, METHOD_SEND, .class = CLASS_CM, .attribute = CM_REQ, .ids = { 11 }),
	     STEP(SENT, 0, METHOD_SEND, .class = CLASS_CM, .attribute = CM_REQ, .ids = { 12 }),
	     STEP(RECEIVED, 1, METHOD_SEND, .class = CLASS_CM, .attribute = CM_REP,
		  .ids = { 70, 12 }),
	     STEP(RECEIVED, 1, METHOD_SEND, .class = CLASS_CM, .attribute = CM_REJ,
		  .ids = { 0, 11 }));
	EXPECT(0, "rejected", 0, 0);
	EXPECT(1, "answered", 0, 0);
}

static void an_rmpp_acknowledgement_is_no_retry(void **)
{
	PLAY(1, STEP(SENT, 0, 0x12, .tid = 1), STEP(RECEIVED, 1, 0x92, .tid = 1, .rmpp_type = 1),
	     STEP(SENT, 2, 0x12, .tid = 1, .rmpp_type = 2));
	EXPECT(0, "answered", 0, 0);
	assert_int_equal(engine.transport_mads, 1);
}

static void memory_is_bounded_and_no_request_is_dropped(void **)
{
	const size_t requests = 300000;

	result_count = 0;
	engine_start(&engine, keep, nullptr);
	for (size_t tid = 0; tid < requests; tid++)
		observe((struct step)STEP(SENT, 0, METHOD_GET, .tid = tid));
	assert_in_range(requests - result_count, 1, 50000);
	engine_finish(&engine);
	assert_int_equal(result_count, requests);
}

static void any_order_of_events_accounts_for_every_mad(void **)
{
	static const uint8_t methods[] = { METHOD_GET, GET_RESP, METHOD_SEND, METHOD_TRAP,
					   METHOD_TRAP_REPRESS };
	uint64_t mads = 0;

	mad_count = 0;
	engine_start(&engine, keep, nullptr);
	for (int ms = 0; ms < 200000; ms++) {
		const struct step step = { .kind = chance() % (OBSERVED_RECORDS_LOST + 1),
					   .ms = ms * 20,
					   .method = methods[chance() % 5],
					   .tid = chance() % 9,
					   .agent = chance() % 2,
					   .simulated = chance() % 2 };

		/* With one endpoint, nothing can be the far end's view of another's request. */
		mads += step.kind == OBSERVED_SENT || step.kind == OBSERVED_RECEIVED;
		observe(step);
	}
	engine_finish(&engine);
	assert_int_equal(mad_count, mads);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pairs_by_the_low_half_of_the_tid_and_keeps_order),
		cmocka_unit_test(the_direction_bit_is_no_error),
		cmocka_unit_test(ports_and_agents_are_kept_apart),
		cmocka_unit_test(the_kernel_hands_back_a_header_after_its_retries),
		cmocka_unit_test(the_simulator_hands_back_either_half_at_once),
		cmocka_unit_test(a_programs_own_retries_are_one_transaction),
		cmocka_unit_test(the_kernels_retries_show_in_the_latency),
		cmocka_unit_test(a_late_reply_is_still_a_time_out),
		cmocka_unit_test(silence_is_never_taken_for_a_time_out),
		cmocka_unit_test(closing_cancels_unless_records_were_lost),
		cmocka_unit_test(failed_sends_and_one_way_traffic),
		cmocka_unit_test(traps_with_one_tid_are_told_apart),
		cmocka_unit_test(both_ends_make_one_transaction),
		cmocka_unit_test(connections_pair_by_their_ids),
		cmocka_unit_test(an_rmpp_acknowledgement_is_no_retry),
		cmocka_unit_test(memory_is_bounded_and_no_request_is_dropped),
		cmocka_unit_test(any_order_of_events_accounts_for_every_mad),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
