// SPDX-License-Identifier: BSD-2-Clause
/*
 * A libibumad that behaves as it does on the kernel, in the ways that ibsim cannot: time-outs that
 * return only a header, refused writes and registrations, and reassembled tables.
 */
#include <endian.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <stdio.h>
#include <string.h>

#include "stand_ins.h"

enum {
	MAD_SIZE = 256,
	SA_DATA = 56,
	RECORD_SIZE = 72,
};

static thread_local struct {
	ib_user_mad_t header;
	struct umad_packet packet;
} sent;

int umad_open_port(const char *ca_name, int portnum)
{
	errno = ENODEV;
	return ca_name && !strcmp(ca_name, "absent") ? -ENODEV : 100 + portnum;
}

int umad_close_port(int portid)
{
	return portid < 0;
}

int umad_get_port(const char *ca_name, int portnum, umad_port_t *port)
{
	*port = (umad_port_t){ .portnum = portnum,
			       .base_lid = 1,
			       .port_guid = htobe64(0xcafe00U + (unsigned)portnum),
			       .ca_name = "mlx5_0",
			       .link_layer = "InfiniBand" };
	errno = 0;
	return ca_name ? -ENODEV : 0;
}

int umad_release_port(umad_port_t *port)
{
	return !port;
}

void *umad_get_mad(void *umad)
{
	return ((ib_user_mad_t *)umad)->data;
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
		  long method_mask[16 / sizeof(long)])
{
	(void)portid, (void)mgmt_version, (void)rmpp_version, (void)method_mask;
	errno = EPROTONOSUPPORT;
	return mgmt_class == FORBIDDEN_CLASS ? -EPERM : 2;
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
	(void)portid, (void)length, (void)timeout_ms, (void)retries;
	memcpy(&sent, umad, sizeof(sent));
	sent.header.agent_id = (uint32_t)agentid;
	sent.packet.mad_hdr.tid = htobe64(be64toh(sent.packet.mad_hdr.tid) | UINT64_C(0x77) << 32);
	errno = be32toh(sent.packet.mad_hdr.attr_mod) == FATE_REFUSE ? EINVAL : 0;
	return errno ? -EIO : 0;
}

static void fill_table(uint8_t *mad)
{
	mad[3] = 0x92;
	mad[45] = RECORD_SIZE / 8;
	for (size_t i = 0; i < TABLE_RECORDS; i++) {
		uint8_t *record = memset(mad + SA_DATA + i * RECORD_SIZE, 0, RECORD_SIZE);
		const __be16 lid = htobe16((uint16_t)(i + 1));
		const __be64 key = htobe64(PLANTED_KEY + i % 2);

		memcpy(record, &lid, sizeof(lid));
		memcpy(record + 4, &key, sizeof(key));
	}
}

int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
	ib_user_mad_t *header = umad;
	const enum fate fate = be32toh(sent.packet.mad_hdr.attr_mod);
	const int room = *length;

	(void)portid, (void)timeout_ms;
	*length = fate == FATE_TABLE ? SA_DATA + TABLE_RECORDS * RECORD_SIZE : MAD_SIZE;
	errno = *length > room ? ENOSPC : 0;
	if (errno)
		return -errno;
	if (fate == FATE_TIME_OUT)
		*length = sizeof(struct umad_hdr);
	memcpy(umad, &sent, sizeof(*header) + (size_t)(*length < MAD_SIZE ? *length : MAD_SIZE));
	header->status = fate == FATE_TIME_OUT ? ETIMEDOUT : 0;
	if (fate == FATE_TABLE)
		fill_table(header->data);
	else if (fate == FATE_ANSWER)
		header->data[3] |= UMAD_METHOD_RESP_MASK;
	return (int)header->agent_id;
}
