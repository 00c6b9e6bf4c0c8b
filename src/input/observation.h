/* SPDX-License-Identifier: BSD-2-Clause */
/* Something that was seen to happen. Whoever takes these need not know the kind of file. */
#ifndef INPUT_OBSERVATION_H
#define INPUT_OBSERVATION_H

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
	OBSERVED_STEP, /* of a MAD within a host, that is no packet */
};

/* Where the observer stood. That decides what it can have missed. */
enum vantage {
	VANTAGE_PROGRAM, /* it sees every MAD of one program, and what became of each */
	VANTAGE_WIRE,	 /* it sees every packet, as if from its requester, but no time-out */
	VANTAGE_LOG,	 /* it sees what a program says, often only the failures */
	VANTAGE_KERNEL,	 /* it sees each step of every MAD of one host, but no outcome */
};

enum step_kind {
	STEP_CALLED,
	STEP_WRITTEN,
	STEP_REFUSED,
	STEP_ROUTED_OUT,
	STEP_ROUTED_IN,
	STEP_SENT,
	STEP_SENT_FROM_QUEUE,
	STEP_SENT_AFTER_FLUSH,
	STEP_COMPLETED,
	STEP_ARRIVED,
	STEP_CLAIMED,
	STEP_READ,
	STEP_RETURNED,
	STEP_DELIVERED, /* to a client within the kernel */
	STEP_HANDED_BACK,
	STEP_RETURNED_TIME_OUT,
	STEP_UNREGISTERED,
	/* The segments of a transfer, put together. */
	STEP_SENT_WHOLE,
	STEP_ARRIVED_WHOLE,
	/* These are never observed: they follow from the others. */
	STEP_DROPPED,
	STEP_EXPIRED,
	STEP_ABANDONED,
	STEP_WITHDRAWN,
	STEP_PROLONGED,
};

enum sight_flag {
	SIGHT_GUESSES_TIMEOUT = 0x1, /* HZ is not known, so it is the longest that it could be */
	SIGHT_MAY_MISS_REPLIES = 0x2,
	SIGHT_KNOWS_LID = 0x4, /* even if that is zero */
};

/* What the kernel's vantage adds. */
struct kernel_sight {
	uint32_t task;
	uint32_t number; /* retries left, a completion's status, an agent, or hops */
	uint32_t length; /* of the whole message that is being sent */
	uint8_t step;
	uint8_t qp;
	uint8_t flags;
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
			struct kernel_sight kernel;
			char program[16];
		};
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
	const uint32_t *secret; /* keys are masked with it, unless it is null */
};

static inline void observer_take(const struct observer *observer, struct observation *seen)
{
	seen->time += observer->clock_offset;
	seen->steady += observer->clock_offset;
	seen->local.file = observer->file;
	observer->sink(observer->context, seen);
}

#endif
