// SPDX-License-Identifier: BSD-2-Clause
/*
 * Scripted exchanges between two Soft-RoCE devices: rxe0 asks and rxe1 answers. The low half of a
 * TID is 0xa000 and the number of its case. It prints "CASE OUTCOME" as the asker saw it.
 */
#include <endian.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	ROOM = 4096,
	MAD_SIZE = 256,
	PATIENT_MS = 20000,
	BRIEF_MS = 700,
	PORT_COUNTERS = 0x12,
	PATH_RECORD = 0x35,
	GET_TABLE = 0x12,
	TABLE_RECORDS = 15,
	BURST_WINDOW = 32,
};

struct request {
	int agent;
	uint8_t class, method;
	uint16_t attribute;
	int timeout_ms, retries;
};

static int client, server;
static void *outgoing, *incoming;
static bool over_ipv4;

static int add_agent(int port, int class, int method)
{
	long methods[16 / sizeof(long)] = { 1L << method };
	const bool is_sa = class == UMAD_CLASS_SUBN_ADM;
	const int agent =
		umad_register(port, class, is_sa ? 2 : 1, is_sa, method ? methods : nullptr);

	if (agent < 0)
		exit(EXIT_FAILURE);
	return agent;
}

static struct umad_hdr *begin_mad(uint8_t host)
{
	const uint8_t ipv4[16] = { [10] = 0xff, 0xff, 192, 0, 2, host };
	const uint8_t ipv6[16] = { 0xfe, 0x80, [11] = 0xff, 0xfe, 0, 0, host };
	struct ib_mad_addr *address = umad_get_mad_addr(memset(outgoing, 0, umad_size() + ROOM));

	umad_set_addr(outgoing, 0x1234, 1, 0, (int)UMAD_QKEY);
	address->grh_present = 1;
	address->gid_index = over_ipv4;
	address->hop_limit = 64;
	memcpy(address->gid, over_ipv4 ? ipv4 : ipv6, sizeof(address->gid));
	return umad_get_mad(outgoing);
}

static void ask(int number, struct request request)
{
	struct umad_hdr *header = begin_mad(2);
	uint8_t *mad = (uint8_t *)header;

	*header = (struct umad_hdr){ .base_version = 1,
				     .mgmt_class = request.class,
				     .class_version = request.class == UMAD_CLASS_SUBN_ADM ? 2 : 1,
				     .method = request.method,
				     .tid = htobe64(0xdeadbeef0000a000 + (unsigned)number),
				     .attr_id = htobe16(request.attribute) };
	if (request.class == UMAD_CLASS_SUBN_DIRECTED_ROUTE) {
		mad[7] = mad[129] = 1;
		memset(mad + 24, 0x5a, 8);
		memset(mad + 32, 0xff, 4);
	} else {
		mad[65] = 7;
	}
	if (umad_send(client, request.agent, outgoing, MAD_SIZE, request.timeout_ms,
		      request.retries))
		printf("%d send_failed\n", number);
}

static bool take(int port, int timeout_ms)
{
	int length = ROOM;

	return umad_recv(port, incoming, &length, timeout_ms) >= 0;
}

static void take_requests(int count)
{
	while (count--)
		if (!take(server, PATIENT_MS))
			exit(EXIT_FAILURE);
}

static void tell(int number, int timeout_ms)
{
	const struct umad_hdr *header = umad_get_mad(incoming);

	printf("%d %s\n", number,
	       !take(client, timeout_ms) ? "nothing" :
	       umad_status(incoming)	 ? "timed_out" :
	       header->status		 ? "error_status" :
					   "answered");
}

static void answer(int agent, uint16_t status, uint32_t counter)
{
	struct umad_hdr *header = memcpy(begin_mad(1), umad_get_mad(incoming), sizeof(*header));
	uint8_t *mad = (uint8_t *)header;
	const bool is_table = header->method == GET_TABLE;

	header->method |= UMAD_METHOD_RESP_MASK;
	header->status = htobe16(status);
	memcpy(mad + 88, &(__be32){ htobe32(counter) }, sizeof(__be32));
	if (is_table) {
		/* RMPP version 1, data, active; records of 64 bytes, each with its number as its
		 * DLID. */
		memset(mad + 24, 1, 3);
		mad[45] = 8;
		for (int i = 0; i < TABLE_RECORDS; i++)
			mad[56 + 64 * i + 41] = (uint8_t)(i + 1);
	}
	if (umad_send(server, agent, outgoing, is_table ? 56 + TABLE_RECORDS * 64 : MAD_SIZE, 0, 0))
		exit(EXIT_FAILURE);
}

static struct request get(int agent, int timeout_ms, int retries)
{
	return (struct request){ agent,		UMAD_CLASS_PERF_MGMT, UMAD_METHOD_GET,
				 PORT_COUNTERS, timeout_ms,	      retries };
}

static void play_answers(int asker, int responder)
{
	struct request set = get(asker, PATIENT_MS, 3);

	ask(1, get(asker, PATIENT_MS, 3));
	take_requests(1);
	answer(responder, 0, 4242);
	tell(1, PATIENT_MS);

	ask(2, get(asker, 2 * BRIEF_MS, 3));
	take_requests(3);
	answer(responder, 0, 0);
	tell(2, PATIENT_MS);

	ask(4, get(asker, PATIENT_MS, 3));
	take_requests(1);
	answer(responder, 0x1c, 0);
	tell(4, PATIENT_MS);

	/* Nobody has registered for it, so the peer's kernel answers. */
	set.method = UMAD_METHOD_SET;
	ask(5, set);
	tell(5, PATIENT_MS);

	responder = add_agent(server, UMAD_CLASS_SUBN_ADM, GET_TABLE);
	ask(8, (struct request){ add_agent(client, UMAD_CLASS_SUBN_ADM, 0), UMAD_CLASS_SUBN_ADM,
				 GET_TABLE, PATH_RECORD, PATIENT_MS, 1 });
	take_requests(1);
	answer(responder, 0, 0);
	tell(8, PATIENT_MS);
}

static void play_failures(int asker, int responder)
{
	const int leaving = add_agent(client, UMAD_CLASS_PERF_MGMT, 0);

	ask(3, get(asker, 200, 3));
	take_requests(4);
	tell(3, PATIENT_MS);

	ask(6, get(asker, 200, 0));
	take_requests(1);
	tell(6, PATIENT_MS);
	answer(responder, 0, 0);

	ask(7, get(leaving, PATIENT_MS, 3));
	take_requests(1);
	ask(7, get(leaving, PATIENT_MS, 3));
	umad_unregister(client, leaving);
	printf("7 cancelled\n");

	/* RoCE has no QP0, so this leaves on QP1, and the peer ignores it. */
	ask(9, (struct request){ asker, UMAD_CLASS_SUBN_DIRECTED_ROUTE, UMAD_METHOD_GET, 0x11, 200,
				 0 });
	tell(9, PATIENT_MS);

	/* The kernel cannot pair an answer that comes over IPv4. */
	over_ipv4 = true;
	ask(10, get(asker, BRIEF_MS, 1));
	for (int i = 0; i < 2; i++) {
		take_requests(1);
		answer(responder, 0, 0);
	}
	tell(10, PATIENT_MS);
}

/* The command takes the link down between the first send and the retry. */
static void play_send_failure(int asker, const char *command)
{
	ask(20, get(asker, 3000, 2));
	take_requests(1);
	/* NOLINTNEXTLINE(*command-processor): the test gives a shell command */
	if (system(command))
		exit(EXIT_FAILURE);
	tell(20, 4500);
}

static void play_burst(int asker, int responder, int count)
{
	for (int done = 0; done < count; done += BURST_WINDOW) {
		for (int i = 0; i < BURST_WINDOW; i++)
			ask(0x100 + done + i, get(asker, PATIENT_MS, 3));
		for (int i = 0; i < BURST_WINDOW; i++) {
			take_requests(1);
			answer(responder, 0, (uint32_t)(done + i) * 1000);
		}
		for (int i = 0; i < BURST_WINDOW; i++)
			if (!take(client, PATIENT_MS))
				exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	client = umad_open_port("rxe0", 1);
	server = umad_open_port("rxe1", 1);
	if (client < 0 || server < 0)
		return EXIT_FAILURE;
	outgoing = umad_alloc(1, umad_size() + ROOM);
	incoming = umad_alloc(1, umad_size() + ROOM);

	const int asker = add_agent(client, UMAD_CLASS_PERF_MGMT, 0);
	const int responder = add_agent(server, UMAD_CLASS_PERF_MGMT, UMAD_METHOD_GET);

	if (argc == 3 && !strcmp(argv[1], "burst")) {
		play_burst(asker, responder, (int)strtol(argv[2], nullptr, 10));
	} else if (argc == 3) {
		play_send_failure(asker, argv[2]);
	} else {
		play_answers(asker, responder);
		play_failures(asker, responder);
	}
	return EXIT_SUCCESS;
}
