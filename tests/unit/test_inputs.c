// SPDX-License-Identifier: BSD-2-Clause
/* Every kind of foreign file, damaged at random, through the whole analysis. For the sanitizers. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/packet.h"
#include "input/phrase.h"
#include "input/topology.h"
#include "output/report_view.h"
#include "output/transaction_view.h"
#include "support.h"

enum {
	ROUNDS = 1500
};

#define AT "Mar 11 19:32:26 717944 [EC430700] "

static const char log_text[] = AT
	"0x02 -> osm_vendor_bind: Mgmt class 0x81 binding to port GUID 0x11\n" AT
	"0x01 -> log_send_error: ERR 5411: DR SMP Send completed with error (IB_TIMEOUT) -- dropping\n"
	"\t\t\tMethod 0x1, Attr 0x15, TID 0x11f51\n" AT
	"0x01 -> Received SMP on a 2 hop path: Initial path = 0,1,3, Return path  = 0,0,0\n" AT
	"0x01 -> cb: ERR 3113: MAD completed in error (IB_TIMEOUT): SubnGet(PortInfo), attr_mod 0x0, TID 0x11f51\n" AT
	"0x01 -> Received Generic Notice type:2 num:256 (Bad M_Key) from LID:5 Port 3 TID:0x0\n" AT
	"0x01 -> mcmr_rcv_join_mgrp: ERR 1B11: Port 0x13 (host) failed to join MGID ff12::1, (comp_mask 0x83)\n" AT
	"0x20 -> SMP dump:\n\t\tmgmt_class...0x81\n\t\tclass_ver...0x1\n\t\tmethod...0x81\n\t\tstatus...0x0\n"
	"\t\ttrans_id...0x5\n\t\tattr_id...0x11\n\t\tattr_mod...0x0\n\t\tm_key...0x0000000000000001\n"
	"\t\tInitial path: 0,1\n\t\tReturn path:  0,1\n\t\t01 01 02 24 00 00 00 00   00 00 00 00\n"
	"src/query_smp.c:199; umad (DR path slid 0; dlid 0; 0,1,10 Attr 0x11:0) bad status 110; Connection timed out\n"
	"ibwarn: [7] mad_rpc: _do_madrpc failed; dport (Lid 5)\n";

static const char topology_text[] =
	"# Initiated from node 10 port 11\n"
	"Switch\t4 \"S-20\"\t\t# \"leaf\" base port 0 lid 2 lmc 0\n"
	"[1]\t\"H-10\"[1](11) \t\t# \"host\" lid 1 4xSDR\n"
	"Ca\t1 \"H-10\"\t\t# \"host\"\n"
	"[1](11) \t\"S-20\"[1]\t\t# lid 1 lmc 0 \"leaf\" lid 2 4xSDR\n"
	"SW 2 3 0x20 4x QDR - CA 5 1 0x13 ( 'leaf' - 'other' )\n"
	"{ SW Ports:04 NodeGUID:20 PortGUID:20 {leaf} LID:0002 PN:02 } "
	"{ CA-SM Ports:01 NodeGUID:30 PortGUID:31 {third} LID:0003 PN:01 }\n";

/* Requests and replies of link type 247: Gets, a table in two segments, and a refused connection.
 */
static size_t make_capture(uint8_t *file)
{
	static const uint8_t mads[][36] = {
		{ 1, 0x81, 1, 0x01, [7] = 1, [17] = 0x11, [32] = 255, 255, 255, 255 },
		{ 1, 0x81, 1, 0x81, [7] = 1, [17] = 0x11, [32] = 255, 255, 255, 255 },
		{ 1, 3, 2, 0x12, [17] = 0x11 },
		{ 1, 3, 2, 0x92, [17] = 0x11, [24] = 1, 1, 3, [31] = 1 },
		{ 1, 3, 2, 0x92, [17] = 0x11, [24] = 1, 1, 5, [31] = 2, [35] = 44 },
		{ 1, 7, 2, 3, [17] = 0x10 },
		{ 1, 7, 2, 3, [17] = 0x12, [35] = 8 },
	};
	const uint32_t header[] = { 0xa1b2c3d4, 0x40002, 0, 0, 65535, LINK_INFINIBAND };
	uint8_t *at = mempcpy(file, header, sizeof(header));

	FOREACH(mad, mads) {
		const uint32_t record[] = { 1000, (uint32_t)(mad - mads), 290, 290 };
		const uint8_t frame[28] = { 0, 2, 0, 1, 0, 72, 0, 1, BTH_UD_SEND, [15] = 1 };

		at = mempcpy(at, record, sizeof(record));
		memcpy(mempcpy(memset(at, 0, 290), frame, sizeof(frame)), *mad, sizeof(*mad));
		at += 290;
	}
	return (size_t)(at - file);
}

static int damaged_copy(const void *bytes, size_t size, int round, char path[32])
{
	const int fd = memfd_create("input", 0);
	uint8_t *copy = memcpy(malloc(size), bytes, size);

	for (int i = 0; i < round % 8; i++) {
		const size_t at = chance() % size, from = chance() % size;

		if (chance() % 2)
			/* NOLINTNEXTLINE(*ArrayBound): no input is empty */
			copy[at] = (uint8_t)chance();
		else
			memmove(copy + at, copy + from, chance() % MIN(size - MAX(at, from), 40));
	}
	assert_true(write(fd, copy, round % 5 == 4 ? chance() % size : size) >= 0);
	snprintf(path, 32, "/proc/self/fd/%d", fd);
	free(copy);
	return fd;
}

static void list(void *out, const struct placed_transaction *placed)
{
	add_transaction_text(out, placed, true);
	add_transaction_csv(out, placed, true);
}

/* Returns how many transactions there were. */
static uint64_t analyse(char *topology, char *paths[2])
{
	const struct filter everything = { .since = INT64_MIN, .until = INT64_MAX };
	struct fabric fabric = {};
	struct node *origin = nullptr;
	struct diagnosis diagnosis = {};
	struct buffer out = {};
	struct inputs inputs;

	topology_load(&fabric, topology, &origin);
	node_names_load(&fabric, topology);
	if (inputs_open(&inputs, paths, 2)) {
		diagnose(&diagnosis, &inputs, &fabric, &everything);
		add_report_text(&out, &diagnosis, &inputs, true, false);
		inputs_close(&inputs);
		assert_true(inputs_open(&inputs, paths, 2));
		pipeline_run(
			&(struct pipeline){ &fabric, INT64_MAX, .take = list, .context = &out },
			&inputs);
		inputs_close(&inputs);
		assert_null(strchr(buffer_text(&out), '\033'));
	}
	diagnosis_release(&diagnosis);
	fabric_release(&fabric);
	buffer_free(&out);
	return diagnosis.statistics.total.transactions;
}

static void damaged_files_are_read_safely(void **)
{
	FILE *const errors = stderr;
	uint8_t capture[4096];
	const size_t capture_size = make_capture(capture);
	char topology[32], log[32], pcap[32];

	stderr = fopen("/dev/null", "w");
	for (int round = 0; round < ROUNDS; round++) {
		const int fds[] = { damaged_copy(topology_text, strlen(topology_text), round,
						 topology),
				    damaged_copy(log_text, strlen(log_text), round, log),
				    damaged_copy(capture, capture_size, round, pcap) };
		const uint64_t transactions = analyse(topology, (char *[]){ log, pcap });

		if (!round)
			assert_int_equal(transactions, 9);
		FOREACH(fd, fds)
			close(*fd);
	}
	fclose(stderr);
	stderr = errors;
}

static char *random_word(size_t size)
{
	char *word = calloc(size + 1, 1);

	for (size_t i = 0; i < size; i++)
		word[i] = "ab\xe9"[chance() % 3];
	return word;
}

static void labels_are_found_where_strstr_finds_them(void **)
{
	for (int round = 0; round < 100000; round++) {
		char *text = random_word(chance() % 80), *label = random_word(1 + chance() % 6);
		const char *found = strstr(text, label);

		assert_ptr_equal(text_after(text, label), found ? found + strlen(label) : nullptr);
		free(text);
		free(label);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(damaged_files_are_read_safely),
		cmocka_unit_test(labels_are_found_where_strstr_finds_them),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
