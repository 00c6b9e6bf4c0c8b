/* SPDX-License-Identifier: BSD-2-Clause */
/* Something that was seen to happen. Whoever takes these need not know the kind of file. */
#ifndef INPUT_OBSERVATION_H
#define INPUT_OBSERVATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum observation_kind {
	OBSERVED_SENT,
	OBSERVED_SEND_FAILED, /* follows the OBSERVED_SENT of the same MAD, if that was seen */
	OBSERVED_RECEIVED,
	OBSERVED_TIMED_OUT, /* a request was handed back; perhaps only its header */
	OBSERVED_AGENT_CLOSED,
	OBSERVED_PORT_CLOSED,
	OBSERVED_OPEN_FAILED,
	OBSERVED_REGISTRATION_FAILED,
	OBSERVED_RECORDS_LOST, /* from about now to `lost_until` */
	OBSERVED_LULL,	       /* a file that is followed has nothing more for now */
	OBSERVED_CAPTURE_ENDED,
	OBSERVED_FABRIC,  /* `snapshot` has what earlier input, now gone, showed of it */
	OBSERVED_PORT,	  /* `peer` has a port's GUID, and its LID or its `name` */
	OBSERVED_MESSAGE, /* a `record` or an `entry`; only if they were asked for */
	OBSERVED_SWEEP_ENDED,
	OBSERVED_SWEEP_FAILED,
	OBSERVED_SA_OVERLOADED, /* it dropped a query, and did not say whose */
	OBSERVED_WRONG_SM_KEY,
};

/* Where the observer stood. That decides what it can have missed. */
enum vantage {
	VANTAGE_PROGRAM, /* it sees every MAD of one program, and what became of each */
	VANTAGE_WIRE,	 /* it sees every packet, as if from its requester, but no time-out */
	VANTAGE_LOG,	 /* it sees what a program says, often only the failures */
};

/* What an observer could not see of a MAD. */
enum lack {
	LACKS_DATA = 0x01, /* it was rebuilt from words: its header, its route and little else */
	LACKS_TID = 0x02,
	LACKS_TIME = 0x04,
	LACKS_SUCCESSES = 0x08, /* had it not failed, it would not have been seen */
	LACKS_SEGMENTS = 0x10,
	LACKS_CONTEXT = 0x20, /* nothing more will be seen of its exchange */
};

/* One program's use of one port; or, on the wire, one address. */
struct endpoint {
	uint64_t handle; /* differs between any two endpoints */
	uint64_t port_guid;
	uint32_t pid;
	uint16_t lid;
	uint16_t file;
	uint8_t port;
	uint8_t agent;
	uint8_t vantage;
	bool has_gid;
	uint8_t gid[16];
	char device[24];
};

struct address {
	uint64_t guid; /* of its port, if the observer knows it */
	uint32_t qpn;
	uint32_t qkey;
	uint16_t lid;
	uint16_t pkey_index; /* on the wire, the P_Key itself */
	uint8_t sl;
	bool has_gid;
	uint8_t gid[16];
};

struct observation {
	enum observation_kind kind;
	int32_t utc_offset;
	int64_t time;	/* nanoseconds since 1970 */
	int64_t steady; /* the same, but for steps of the clock since the input began */
	struct endpoint local;
	struct address peer;
	int error;
	int32_t timeout_ms;
	uint32_t retries;    /* that the sender asked for */
	uint32_t sequence;   /* on the wire: the PSN */
	bool retries_unseen; /* whether a layer below the observer makes them */
	bool is_echo;	     /* another observation counts the same exchange */
	uint8_t lacks;
	uint8_t mgmt_class; /* of a registration */
	const uint8_t *mad; /* at least a header, for the kinds that have one */
	size_t size;	    /* of that, or of `snapshot` or `name` */
	union {
		int64_t lost_until;
		char link_layer[16];
		const uint8_t *snapshot;
		const char *name;
		struct {
			const struct record *record;
			const struct log_entry *entry;
		};
	};
};

typedef void observation_sink(void *context, const struct observation *observation);

/* Where a reader's observations go. */
struct observer {
	observation_sink *sink;
	void *context;
	uint16_t file;
	bool wants_messages;
	bool wants_only_messages;
	int64_t clock_offset;	/* is added to every time */
	const uint32_t *secret; /* keys are masked with it, unless it is NULL */
};

static inline void observer_take(const struct observer *observer, struct observation *seen)
{
	seen->time += observer->clock_offset;
	seen->steady += observer->clock_offset;
	seen->local.file = observer->file;
	observer->sink(observer->context, seen);
}

#endif
