/* SPDX-License-Identifier: BSD-2-Clause */
/* What umad_user and the libraries that stand in for others agree on. */
#ifndef TESTS_PROGRAMS_STAND_INS_H
#define TESTS_PROGRAMS_STAND_INS_H

#include <stdint.h>

/* A request's attribute modifier says what becomes of it. */
enum fate {
	FATE_ANSWER = 1,
	FATE_TIME_OUT,
	FATE_REFUSE, /* the write fails */
	FATE_TABLE,  /* of TABLE_RECORDS PortInfoRecords */
	FATE_SILENCE,
};

enum {
	TABLE_RECORDS = 3000,
	FORBIDDEN_CLASS = 0x04,
};

#define PLANTED_KEY UINT64_C(0x5ec2e75ec2e7aa00)

/* A libopensm whose interface is not the one that we know. */
void osm_log(double first, const char *second, long third, long fourth, long fifth, long sixth,
	     long seventh, long eighth);

#endif
