/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What every peer is given to log, and how it is timed. A peer's file defines LOG_OFF, LOG_SHORT,
 * LOG_WIDE and three functions, and includes harness.h.
 */
#ifndef BENCH_PEERS_WORKLOAD_H
#define BENCH_PEERS_WORKLOAD_H

#include <stdint.h>

/* clang-format off */
#define WIDE_FIELDS(X) \
	X(uint64_t, tid) X(uint64_t, wr_id) X(uint64_t, agent) X(uint32_t, device) X(uint32_t, qpn) \
	X(uint32_t, attr_mod) X(uint32_t, remote_qpn) X(uint32_t, qkey) X(uint32_t, length) \
	X(uint32_t, timeout) X(uint32_t, retries_left) X(uint32_t, max_retries) X(uint32_t, retry) \
	X(uint16_t, status) X(uint16_t, class_specific) X(uint16_t, attr_id) X(uint16_t, dlid) \
	X(uint16_t, pkey) X(uint8_t, port) X(uint8_t, sl) X(uint8_t, base_version) \
	X(uint8_t, mgmt_class) X(uint8_t, class_version) X(uint8_t, method)
/* clang-format on */

/* 24 fields in 80 bytes. */
struct wide {
#define DECLARE_FIELD(type, name) type name;
	WIDE_FIELDS(DECLARE_FIELD)
};

/* For printf and its like: "tid %llu wr_id %llu ...", and the arguments, each after a comma. */
#define AS_PERCENT(type, name) #name " %llu "
#define AS_BRACES(type, name) #name " {} "
#define AS_ARGUMENT(type, name) , (unsigned long long)mad->name
#define AS_OWN_TYPE(type, name) , mad->name

static inline uint64_t next_random(uint64_t state)
{
	return state * 6364136223846793005U + 1442695040888963407U;
}

/* A count, 12 random bits and one of 16 names: 16 bits an event that no compressor can predict. */
static inline int short_size(uint64_t random)
{
	return (int)(random >> 52);
}

static inline const char *short_name(uint64_t random)
{
	static const char names[16][16] = {
		"mlx5_0",   "mlx5_1", "mlx5_2",	 "mlx5_3",  "mlx4_0",	"hfi1_0",
		"qib0",	    "rxe0",   "ibp59s0", "ibp94s0", "rocep1s0", "siw0",
		"bnxt_re0", "irdma0", "efa_0",	 "cxgb4_0",
	};

	return names[random >> 48 & 15];
}

/* A sweep's sends: a TID that counts, and 41 random bits in six other fields. */
static inline void next_wide(struct wide *mad, uint64_t random)
{
	mad->tid++;
	mad->wr_id = UINT64_C(0xffff888104000000) + (random >> 52) * 512;
	mad->dlid = (uint16_t)(random >> 38 & 0x3fff);
	mad->attr_mod = random >> 30 & 0xff;
	mad->attr_id = (uint16_t)(0x10 + (random >> 26 & 15));
	mad->method = (uint8_t)(1 + (random >> 25 & 1));
	mad->retries_left = random >> 23 & 3;
}

#endif
