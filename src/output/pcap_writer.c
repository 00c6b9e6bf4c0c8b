// SPDX-License-Identifier: BSD-2-Clause
#include "output/pcap_writer.h"

#include <errno.h>
#include <pcap/pcap.h>
#include <stdlib.h>

#include "base/fail.h"
#include "input/packet.h"
#include "mad/layout.h"
#include "mad/mad.h"

enum {
	FRAME_MAX = 4096,
	OMNI_PATH_MAD_SIZE = 2048,
	ERF_VARIABLE_LENGTH = 0x04,
	SMP_VL = 15,
	DEFAULT_PKEY = 0xffff,
};

[[noreturn]] static void fail_to_write(void)
{
	if (errno != EPIPE)
		complain("cannot write the capture: %s", strerror(errno));
	exit(EXIT_FAILURE);
}

void pcap_writer_begin(struct pcap_writer *writer)
{
	writer->pcap = pcap_open_dead_with_tstamp_precision(LINK_ERF, FRAME_MAX,
							    PCAP_TSTAMP_PRECISION_NANO);
	writer->dumper = writer->pcap ? pcap_dump_fopen(writer->pcap, stdout) : nullptr;
	if (!writer->dumper)
		fail_to_write();
}

void pcap_writer_end(struct pcap_writer *writer)
{
	if (pcap_dump_flush(writer->dumper) || ferror(stdout))
		fail_to_write();
	pcap_dump_close(writer->dumper);
	pcap_close(writer->pcap);
}

static struct packet packet_of(const struct observation *seen)
{
	const uint32_t qpn = !mad_is_smp(seen->mad);
	const bool is_permissive =
		mad_is_directed(seen->mad) && seen->local.vantage != VANTAGE_WIRE;
	struct packet_end local = { qpn,
				    is_permissive ? LID_PERMISSIVE : seen->local.lid,
				    seen->peer.has_gid,
				    { 0xfe, 0x80 } };
	struct packet_end peer = { qpn ? seen->peer.qpn ?: 1 : 0,
				   is_permissive ? LID_PERMISSIVE : seen->peer.lid,
				   seen->peer.has_gid,
				   {} };
	const bool was_sent = seen->kind == OBSERVED_SENT;

	store_be64(local.gid + 8, seen->local.port_guid);
	if (seen->local.has_gid)
		memcpy(local.gid, seen->local.gid, sizeof(local.gid));
	memcpy(peer.gid, seen->peer.gid, sizeof(peer.gid));
	return (struct packet){
		.from = was_sent ? local : peer,
		.to = was_sent ? peer : local,
		.qkey = qpn ? GSI_QKEY : 0,
		.pkey = seen->local.vantage == VANTAGE_WIRE ? seen->peer.pkey_index : DEFAULT_PKEY,
		.sl = seen->peer.sl,
		.time = seen->time,
	};
}

/* Into zeroed memory. Returns where the MAD goes. */
static uint8_t *put_headers(uint8_t *lrh, const struct packet *packet)
{
	const size_t transport = BTH_SIZE + DETH_SIZE + packet->length + ICRC_SIZE;
	const size_t grh_size = packet->to.has_gid ? GRH_SIZE : 0;
	uint8_t *grh = lrh + LRH_SIZE, *bth = grh + grh_size, *deth = bth + BTH_SIZE;

	lrh[0] = packet->to.qpn ? 0 : SMP_VL << 4;
	lrh[1] = (uint8_t)(packet->sl << 4 | (grh_size ? LRH_GLOBAL : LRH_LOCAL));
	store_be16(lrh + 2, packet->to.lid);
	store_be16(lrh + 4, (uint16_t)((LRH_SIZE + grh_size + transport) / 4));
	store_be16(lrh + 6, packet->from.lid);
	if (grh_size) {
		grh[0] = 6 << 4;
		store_be16(grh + 4, (uint16_t)transport);
		grh[6] = GRH_NEXT_IS_BTH;
		memcpy(mempcpy(grh + 8, packet->from.gid, 16), packet->to.gid, 16);
	}
	bth[0] = BTH_UD_SEND;
	store_be16(bth + 2, packet->pkey);
	store_be32(bth + 4, packet->to.qpn);
	store_be32(bth + 8, packet->sequence);
	store_be32(deth, packet->qkey);
	store_be32(deth + 4, packet->from.qpn);
	return deth + DETH_SIZE;
}

static void write_packet(struct pcap_writer *writer, struct packet *packet)
{
	static uint8_t erf[FRAME_MAX];
	const int64_t time = MAX(packet->time, 0);

	memset(erf, 0,
	       ERF_HEADER_SIZE + LRH_SIZE + GRH_SIZE + BTH_SIZE + DETH_SIZE + packet->length + 8);
	packet->sequence = writer->sequence++ & 0xffffff;

	uint8_t *mad =
		memcpy(put_headers(erf + ERF_HEADER_SIZE, packet), packet->mad, packet->size);
	const uint16_t size = (uint16_t)(mad + packet->length + ICRC_SIZE + VCRC_SIZE - erf);

	store_le32(erf, (uint32_t)(((time % NS_PER_S << 32) + NS_PER_S / 2) / NS_PER_S));
	store_le32(erf + 4, (uint32_t)(time / NS_PER_S));
	erf[8] = ERF_INFINIBAND;
	erf[9] = ERF_VARIABLE_LENGTH;
	store_be16(erf + 10, size);
	store_be16(erf + 14, size - ERF_HEADER_SIZE);
	pcap_dump((uint8_t *)writer->dumper,
		  &(struct pcap_pkthdr){ { time / NS_PER_S, time % NS_PER_S }, size, size }, erf);
	if (ferror(stdout))
		fail_to_write();
}

static void write_segments(struct pcap_writer *writer, struct packet *packet,
			   const struct observation *seen)
{
	const size_t header = mad_class_layout(mad_class(seen->mad))->data_offset;
	const size_t room = packet->length - header, data = seen->size - header;
	const size_t count = MAX(howmany(data, room), 1), repeated = header - RMPP_HEADER_END;
	static uint8_t segment[OMNI_PATH_MAD_SIZE];

	packet->mad = memcpy(segment, seen->mad, header);
	segment[RMPP_TYPE - 1] = 1;
	segment[RMPP_TYPE] = RMPP_DATA;
	for (size_t i = 0; i < count; i++) {
		const size_t size = MIN(data - i * room, room);
		const bool is_last = i + 1 == count;

		segment[RMPP_FLAGS] = (uint8_t)((seen->mad[RMPP_FLAGS] & 0xf8) | RMPP_ACTIVE |
						(i ? 0 : RMPP_FIRST) | (is_last ? RMPP_LAST : 0));
		store_be32(segment + RMPP_SEGMENT, (uint32_t)(i + 1));
		store_be32(segment + RMPP_LENGTH, (uint32_t)(is_last ? repeated + size :
							     i	     ? 0 :
								       count * repeated + data));
		memcpy(segment + header, seen->mad + header + i * room, size);
		packet->size = header + size;
		write_packet(writer, packet);
	}
}

void pcap_writer_add(struct pcap_writer *writer, const struct observation *seen)
{
	struct packet packet = packet_of(seen);
	const size_t most = mad_is_infiniband(seen->mad) ? MAD_SIZE : OMNI_PATH_MAD_SIZE;
	const bool is_transfer = mad_is_rmpp(seen->mad, seen->size) && rmpp_is_data(seen->mad) &&
				 (rmpp_segment(seen->mad) <= 1 || seen->size > most) &&
				 seen->size >= mad_class_layout(mad_class(seen->mad))->data_offset;

	packet.mad = seen->mad;
	packet.size = MIN(seen->size, most);
	packet.length = MAX(roundup(packet.size, 4), MAD_SIZE);
	if (is_transfer)
		write_segments(writer, &packet, seen);
	else
		write_packet(writer, &packet);
}
