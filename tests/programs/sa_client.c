// SPDX-License-Identifier: BSD-2-Clause
/* sa_client same|distinct|join|keyed COUNT: asks the SA at LID 1, one query at a time. */
#include <endian.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>
#include <stdlib.h>
#include <string.h>

enum {
	TIMEOUT_MS = 300
};

static void make_query(struct umad_sa_packet *query, const char *kind, uint32_t number)
{
	*query = (struct umad_sa_packet){
		.mad_hdr = { 1, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, UMAD_METHOD_GET,
			     .tid = htobe64(number + 1),
			     .attr_id = htobe16(UMAD_SA_ATTR_PATH_REC) },
		.comp_mask = htobe64(0x30), /* DLID and SLID */
		.data = { [41] = 2, [43] = 1 },
	};
	if (!strcmp(kind, "distinct"))
		memcpy(query->data, &number, sizeof(number));
	if (!strcmp(kind, "keyed"))
		query->sm_key[0] = 0xee;
}

/* As IPoIB joins its broadcast group: with the MGID, the port, the P_Key and the state. */
static void make_join(struct umad_sa_packet *query, __be64 port_guid)
{
	static const uint8_t gids[] = { 0xff, 0x12, 0x40, 0x1b, 0xff, 0xff,    [12] = 0xff,
					0xff, 0xff, 0xff, 0xfe, 0x80, [23] = 0 };

	query->mad_hdr.method = UMAD_METHOD_SET;
	query->mad_hdr.attr_id = htobe16(UMAD_SA_ATTR_MCMEMBER_REC);
	query->comp_mask = htobe64(0x10083);
	memcpy(mempcpy(query->data, gids, sizeof(gids)), &port_guid, sizeof(port_guid));
	query->data[40] = query->data[41] = 0xff;
	query->data[43] = 0;
	query->data[48] = 1;
}

int main(int argc, char **argv)
{
	static uint64_t umad[64];
	const int port = umad_open_port(nullptr, 0);
	const int agent =
		umad_register(port, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, nullptr);
	umad_port_t own;

	if (argc != 3 || agent < 0 || umad_get_port(nullptr, 0, &own))
		return EXIT_FAILURE;
	for (uint32_t number = 0; number < strtoul(argv[2], nullptr, 10); number++) {
		int length = sizeof(struct umad_sa_packet);

		make_query(umad_get_mad(umad), argv[1], number);
		if (!strcmp(argv[1], "join"))
			make_join(umad_get_mad(umad), own.port_guid);
		umad_set_addr(umad, 1, 1, 0, UMAD_QKEY);
		if (umad_send(port, agent, umad, length, TIMEOUT_MS, 0))
			return EXIT_FAILURE;
		umad_recv(port, umad, &length, TIMEOUT_MS);
	}
	umad_release_port(&own);
	return umad_close_port(port);
}
