// SPDX-License-Identifier: BSD-2-Clause
#include "input/packet.h"

#include <net/ethernet.h>
#include <netinet/in.h>
#include <pcap/dlt.h>

#include "base/macros.h"
#include "mad/mad.h"

enum {
	ETHERTYPE_ROCE = 0x8915,
	ETHERTYPE_OUTER_VLAN = 0x88a8,
	ROCE_UDP_PORT = 4791,
	UDP_SIZE = 8,
	IPV4_SIZE = 20,
	ERF_ETHERNET = 2,
	ERF_EXTENDED = 0x80,
	MAD_SIZE_MAX = 2048, /* Omni-Path's */
};

/* The next `size` bytes, or null. */
static inline const uint8_t *take(struct span *frame, size_t size)
{
	const uint8_t *start = span_take(frame, size).at;

	return frame->overrun ? nullptr : start;
}

/* `length` is from the BTH to the ICRC, as the layer below has it. */
static enum packet_kind parse_transport(struct span *frame, size_t length, struct packet *packet)
{
	const size_t overhead = BTH_SIZE + DETH_SIZE + ICRC_SIZE;

	if (span_size(frame) && *frame->at != BTH_UD_SEND)
		return PACKET_OTHER;

	const uint8_t *bth = take(frame, BTH_SIZE), *deth = take(frame, DETH_SIZE);

	if (!deth)
		return bth && (load_be32(bth + 4) & 0xffffff) > 1 ? PACKET_OTHER : PACKET_MALFORMED;
	packet->pkey = load_be16(bth + 2);
	packet->to.qpn = load_be32(bth + 4) & 0xffffff;
	packet->sequence = load_be32(bth + 8) & 0xffffff;
	packet->qkey = load_be32(deth);
	packet->from.qpn = load_be32(deth + 4) & 0xffffff;
	packet->length = length - MIN(length, overhead + (bth[1] >> 4 & 3));
	packet->size = MIN(span_size(frame), packet->length);
	packet->mad = frame->at;

	const bool is_mad =
		packet->size >= MAD_HEADER_SIZE && packet->length <= MAD_SIZE_MAX &&
		(mad_is_infiniband(packet->mad) ? packet->length <= MAD_SIZE :
						  *packet->mad == MAD_BASE_VERSION_OMNI_PATH);

	if (packet->to.qpn <= 1)
		return is_mad ? PACKET_MAD : PACKET_MALFORMED;
	/* A class may be redirected to another QP. */
	return is_mad && packet->qkey == GSI_QKEY && packet->length == MAD_SIZE ? PACKET_MAD :
										  PACKET_OTHER;
}

static enum packet_kind parse_udp(struct span *frame, struct packet *packet)
{
	const uint8_t *udp = take(frame, UDP_SIZE);

	if (!udp)
		return PACKET_MALFORMED;
	if (load_be16(udp + 2) != ROCE_UDP_PORT)
		return PACKET_OTHER;
	return parse_transport(frame, MAX(load_be16(udp + 4), UDP_SIZE) - UDP_SIZE, packet);
}

/* A GRH has the form of an IPv6 header. */
static enum packet_kind parse_ipv6(struct span *frame, bool is_grh, struct packet *packet)
{
	const uint8_t *header = take(frame, GRH_SIZE);

	if (!header)
		return PACKET_MALFORMED;
	packet->from.has_gid = packet->to.has_gid = true;
	memcpy(packet->from.gid, header + 8, sizeof(packet->from.gid));
	memcpy(packet->to.gid, header + 24, sizeof(packet->to.gid));
	if (header[6] != (is_grh ? GRH_NEXT_IS_BTH : IPPROTO_UDP))
		return PACKET_OTHER;
	return is_grh ? parse_transport(frame, load_be16(header + 4), packet) :
			parse_udp(frame, packet);
}

static void set_ipv4(struct packet_end *end, const uint8_t *address)
{
	end->has_gid = true;
	gid_of_ip(end->gid, address, 4);
}

static enum packet_kind parse_ipv4(struct span *frame, struct packet *packet)
{
	const uint8_t *header = take(frame, IPV4_SIZE);
	const size_t size = header ? (header[0] & 0xfU) * 4 : 0;

	if (size < IPV4_SIZE || !take(frame, size - IPV4_SIZE))
		return PACKET_MALFORMED;
	if (header[9] != IPPROTO_UDP || load_be16(header + 6) & 0x1fff)
		return PACKET_OTHER;
	set_ipv4(&packet->from, header + 12);
	set_ipv4(&packet->to, header + 16);
	return parse_udp(frame, packet);
}

/* After a header of `size` bytes that has an EtherType at `type_at`. */
static enum packet_kind parse_ethernet(struct span *frame, size_t size, size_t type_at,
				       struct packet *packet)
{
	for (const uint8_t *header; (header = take(frame, size)); size = 4, type_at = 2) {
		const uint16_t type = load_be16(header + type_at);

		if (type == ETHERTYPE_IP)
			return parse_ipv4(frame, packet);
		if (type == ETHERTYPE_IPV6 || type == ETHERTYPE_ROCE)
			return parse_ipv6(frame, type == ETHERTYPE_ROCE, packet);
		if (type != ETHERTYPE_VLAN && type != ETHERTYPE_OUTER_VLAN)
			return PACKET_OTHER;
	}
	return PACKET_MALFORMED;
}

static enum packet_kind parse_infiniband(struct span *frame, struct packet *packet)
{
	const uint8_t *lrh = take(frame, LRH_SIZE);

	if (!lrh)
		return PACKET_MALFORMED;
	packet->sl = lrh[1] >> 4;
	packet->to.lid = load_be16(lrh + 2);
	packet->from.lid = load_be16(lrh + 6);
	if ((lrh[1] & 3) == LRH_GLOBAL)
		return parse_ipv6(frame, true, packet);
	if ((lrh[1] & 3) != LRH_LOCAL)
		return PACKET_OTHER;
	return parse_transport(frame, MAX((load_be16(lrh + 4) & 0xfffU) * 4, LRH_SIZE) - LRH_SIZE,
			       packet);
}

static enum packet_kind parse_erf(struct span *frame, struct packet *packet)
{
	const uint8_t *erf = take(frame, ERF_HEADER_SIZE);

	for (const uint8_t *type = erf ? erf + 8 : nullptr; type && *type & ERF_EXTENDED;)
		type = take(frame, 8);
	if (!erf || frame->overrun)
		return PACKET_MALFORMED;
	/* Seconds, and a binary fraction. */
	packet->time =
		load_le32(erf + 4) * NS_PER_S + ((load_le32(erf) * NS_PER_S + (1LL << 31)) >> 32);
	if ((erf[8] & ~ERF_EXTENDED) == ERF_ETHERNET)
		return parse_ethernet(frame, 2 + ETHER_HDR_LEN, ETHER_HDR_LEN, packet);
	return (erf[8] & ~ERF_EXTENDED) == ERF_INFINIBAND ? parse_infiniband(frame, packet) :
							    PACKET_OTHER;
}

enum packet_kind packet_parse(int link_type, struct span frame, struct packet *packet)
{
	*packet = (struct packet){};
	switch (link_type) {
	case LINK_ERF:
		return parse_erf(&frame, packet);
	case LINK_INFINIBAND:
		return parse_infiniband(&frame, packet);
	case DLT_EN10MB:
		return parse_ethernet(&frame, ETHER_HDR_LEN, ETHER_HDR_LEN - 2, packet);
	case DLT_LINUX_SLL:
		return parse_ethernet(&frame, 16, 14, packet);
	case DLT_LINUX_SLL2:
		return parse_ethernet(&frame, 20, 0, packet);
	case DLT_RAW:
		return span_size(&frame) && *frame.at >> 4 == 6 ?
			       parse_ipv6(&frame, false, packet) :
			       parse_ipv4(&frame, packet);
	default:
		return PACKET_OTHER;
	}
}

bool link_type_is_known(int link_type)
{
	struct packet packet;

	/* An empty frame is too short for any link that is understood. */
	return packet_parse(link_type, span_of("", 0), &packet) == PACKET_MALFORMED;
}
