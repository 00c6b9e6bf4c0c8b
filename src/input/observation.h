/* SPDX-License-Identifier: BSD-2-Clause */
/* Something that was seen to happen to a MAD. Whoever takes these need not know the kind of file.
 */
#ifndef INPUT_OBSERVATION_H
#define INPUT_OBSERVATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum observation_kind {
	OBSERVED_SENT,
	OBSERVED_SEND_FAILED, /* follows the OBSERVED_SENT of the same MAD */
	OBSERVED_RECEIVED,
	OBSERVED_TIMED_OUT, /* a request was handed back; perhaps only its header */
	OBSERVED_AGENT_CLOSED,
	OBSERVED_PORT_CLOSED,
	OBSERVED_OPEN_FAILED,
	OBSERVED_REGISTRATION_FAILED,
	OBSERVED_RECORDS_LOST, /* from about now to `lost_until` */
	OBSERVED_LULL,	 /* a file that is followed has nothing more for now, and this time has come
			  */
	OBSERVED_FABRIC, /* `snapshot` has what earlier input, now gone, showed of it */
};

/* One program's use of one port. */
struct endpoint {
	uint64_t handle; /* differs between any two endpoints */
	uint64_t port_guid;
	uint32_t pid;
	uint16_t lid;
	uint8_t port;
	uint8_t agent;
	char device[24];
};

struct address {
	uint32_t qpn;
	uint32_t qkey;
	uint16_t lid;
	uint16_t pkey_index;
	uint8_t sl;
	bool has_gid;
	uint8_t gid[16];
};

struct observation {
	enum observation_kind kind;
	int32_t utc_offset;
	int64_t time;	/* nanoseconds since 1970 */
	int64_t steady; /* the same, but for steps of the clock since the input began */
	int64_t lost_until;
	struct endpoint local;
	struct address peer;
	int error;
	int32_t timeout_ms;
	uint32_t retries;    /* that the sender asked for */
	bool retries_unseen; /* whether a layer below the observer makes them */
	uint8_t mgmt_class;  /* of a registration */
	char link_layer[16];
	const uint8_t *mad; /* at least a header, for the kinds that have one */
	const uint8_t *snapshot;
	size_t size;
};

typedef void observation_sink(void *context, const struct observation *observation);

#endif
