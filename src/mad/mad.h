/* SPDX-License-Identifier: BSD-2-Clause */
/* The header that every MAD begins with (IBA 13.4.2), and the few parts that analysis reads. */
#ifndef MAD_MAD_H
#define MAD_MAD_H

#include "base/bytes.h"

enum {
	MAD_HEADER_SIZE = 24,
	MAD_SIZE = 256,
	MAD_BASE_VERSION_IB = 1,
	SMP_DATA = 64,
	SMP_DATA_SIZE = 64,
	SMP_INITIAL_PATH = 128,
	SMP_RETURN_PATH = 192,
	SMP_HOPS_MAX = 63,
	SA_DATA = 56,
	LID_UNICAST_END = 0xc000,
	LID_PERMISSIVE = 0xffff,
};

enum mad_class {
	CLASS_SMP_LID = 0x01,
	CLASS_SA = 0x03,
	CLASS_PERF = 0x04,
	CLASS_BASEBOARD = 0x05,
	CLASS_DEVICE = 0x06,
	CLASS_CM = 0x07,
	CLASS_CONGESTION = 0x21,
	CLASS_SMP_DIRECTED = 0x81,
};

enum mad_method {
	METHOD_GET = 0x01,
	METHOD_SET = 0x02,
	METHOD_SEND = 0x03,
	METHOD_TRAP = 0x05,
	METHOD_TRAP_REPRESS = 0x07,
	METHOD_RESPONSE = 0x80,
	METHOD_GET_TABLE_RESP = 0x92,
	METHOD_GET_MULTI_RESP = 0x94,
};

enum mad_attribute_id {
	SMP_NODE_DESCRIPTION = 0x10,
	SMP_NODE_INFO = 0x11,
	SMP_PORT_INFO = 0x15,
	SMP_LINEAR_FORWARDING = 0x19,
	SMP_SM_INFO = 0x20,
	SA_NODE_RECORD = 0x11,
	CM_REQ = 0x10,
	CM_REJ = 0x12,
	CM_REP = 0x13,
	CM_DREQ = 0x15,
	CM_DREP = 0x16,
	CM_SIDR_REQ = 0x17,
	CM_SIDR_REP = 0x18,
	CM_LAP = 0x19,
	CM_APR = 0x1a,
};

static inline uint8_t mad_class(const uint8_t *mad)
{
	return mad[1];
}

static inline uint8_t mad_method(const uint8_t *mad)
{
	return mad[3];
}

static inline uint64_t mad_tid(const uint8_t *mad)
{
	return load_be64(mad + 8);
}

static inline uint16_t mad_attribute(const uint8_t *mad)
{
	return load_be16(mad + 16);
}

static inline uint32_t mad_modifier(const uint8_t *mad)
{
	return load_be32(mad + 20);
}

/* Omni-Path has the same header, but layouts of its own after it. */
static inline bool mad_is_infiniband(const uint8_t *mad)
{
	return mad[0] == MAD_BASE_VERSION_IB;
}

static inline bool mad_is_directed(const uint8_t *mad)
{
	return mad_class(mad) == CLASS_SMP_DIRECTED;
}

static inline bool mad_is_smp(const uint8_t *mad)
{
	return mad_is_directed(mad) || mad_class(mad) == CLASS_SMP_LID;
}

/* Without the direction bit of a directed route. */
static inline uint16_t mad_status(const uint8_t *mad)
{
	return load_be16(mad + 4) & (mad_is_directed(mad) ? 0x7fff : 0xffff);
}

static inline bool mad_is_response(const uint8_t *mad)
{
	return mad_method(mad) & METHOD_RESPONSE || mad_method(mad) == METHOD_TRAP_REPRESS ||
	       (mad_class(mad) == CLASS_BASEBOARD && mad_modifier(mad) & 1);
}

static inline uint8_t smp_hop_count(const uint8_t *mad)
{
	return mad[7];
}

/* A route may also begin or end with a part that is routed by LID (IBA 14.2.2). */
static inline bool smp_is_directed_all_the_way(const uint8_t *mad)
{
	return load_be16(mad + 32) == LID_PERMISSIVE && load_be16(mad + 34) == LID_PERMISSIVE;
}

/* Whether it is part of a transfer in several packets (IBA 13.6.2). */
static inline bool mad_is_rmpp(const uint8_t *mad, size_t size)
{
	const uint8_t class = mad_class(mad);
	const bool may_be =
		class == CLASS_SA || class == CLASS_DEVICE || (class >= 0x30 && class <= 0x4f);

	return may_be && size >= 36 && mad[26] & 1;
}

static inline bool rmpp_is_data(const uint8_t *mad)
{
	return mad[25] <= 1;
}

static inline uint32_t rmpp_segment(const uint8_t *mad)
{
	return load_be32(mad + 28);
}

#endif
