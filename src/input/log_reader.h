/* SPDX-License-Identifier: BSD-2-Clause */
/* What the parts that turn a log's entries into observations share. */
#ifndef INPUT_LOG_READER_H
#define INPUT_LOG_READER_H

#include "input/log_entries.h"
#include "input/phrase.h"
#include "mad/mad.h"

/* An observation with its MAD, which is rebuilt from what the log says of it. */
struct rebuilt {
	struct observation seen;
	uint8_t mad[MAD_SIZE];
};

struct log_reader {
	struct log_entries entries;
	const struct observer *observer;
	struct log_entry *entry; /* the one in hand */
	bool entry_is_unused;
	struct buffer lower;
	uint64_t port_guid;
	uint32_t run;		 /* of OpenSM: each start numbers its TIDs anew */
	uint32_t sending_thread; /* zero until it is known */
	bool dumps_smps, dumps_queries;
	int64_t last_setup_failure;
	/* A failure takes several entries to tell, so it waits here for the rest. */
	struct rebuilt failure;
	uint32_t failure_thread;
	bool has_failure;
};

/* With the time of the entry in hand, and the log's own port. */
struct observation log_observation(const struct log_reader *reader, enum observation_kind kind);
void log_observe(struct log_reader *reader, struct observation *seen);

/* Only the header is set: a directed one has no route yet. */
void rebuilt_begin(struct rebuilt *rebuilt, const struct log_reader *reader,
		   enum observation_kind kind, uint8_t class, uint8_t method);
void rebuilt_set_route(struct rebuilt *rebuilt, const char *route);
void rebuilt_observe(struct rebuilt *rebuilt, struct log_reader *reader);

/* Passes on the failure that waits, if there is one, and begins the next. */
struct rebuilt *log_begin_failure(struct log_reader *reader, enum observation_kind kind,
				  uint8_t class, uint8_t method);
void log_end_failure(struct log_reader *reader);

/* Each is false if the entry is of a kind that it knows, but lacks what that kind must have. */
bool observe_opensm_message(struct log_reader *reader, struct phrase message);
bool observe_tool_message(struct log_reader *reader, struct phrase message);
bool observe_dump(struct log_reader *reader);

bool entry_is_a_dump(const struct log_entry *entry);

/* The keys within a dump's rows of hex, which no word stands before. */
void mask_dump_data(const uint32_t secret[4], struct log_entry *entry);

#endif
