/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the MAD in a captured frame, if it has one. */
#ifndef INPUT_PACKET_H
#define INPUT_PACKET_H

#include "base/bytes.h"

enum {
	LINK_ERF = 197,
	LINK_INFINIBAND = 247,
	ERF_HEADER_SIZE = 16,
	ERF_INFINIBAND = 21,
	LRH_SIZE = 8,
	LRH_LOCAL = 2,
	LRH_GLOBAL = 3,
	GRH_SIZE = 40,
	GRH_NEXT_IS_BTH = 0x1b,
	BTH_SIZE = 12,
	BTH_UD_SEND = 0x64,
	DETH_SIZE = 8,
	ICRC_SIZE = 4,
	VCRC_SIZE = 2,
};

#define GSI_QKEY 0x80010000U

struct packet_end {
	uint32_t qpn;
	uint16_t lid;
	bool has_gid; /* an IP address is one too */
	uint8_t gid[16];
};

struct packet {
	struct packet_end from, to;
	uint32_t qkey;
	uint32_t sequence;
	uint16_t pkey;
	uint8_t sl;
	const uint8_t *mad;
	size_t size;   /* as captured */
	size_t length; /* as sent */
	int64_t time;  /* if the frame has its own */
};

enum packet_kind {
	PACKET_OTHER,
	PACKET_MAD,
	PACKET_MALFORMED, /* it may have held a MAD */
};

bool link_type_is_known(int link_type);

/* The link type is libpcap's. */
enum packet_kind packet_parse(int link_type, struct span frame, struct packet *packet);

#endif
