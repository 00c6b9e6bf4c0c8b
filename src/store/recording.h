/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads an .mtr file as one stream of records in order of time. */
#ifndef STORE_RECORDING_H
#define STORE_RECORDING_H

#include "store/chunk_reader.h"
#include "store/record.h"

#define ALL_CHANNELS ((1U << MT_CHANNEL_COUNT) - 1)

/* Sections outside a query are not decompressed. The records of the others all come back. */
struct recording_query {
	uint32_t channels; /* bits */
	uint32_t levels;
	int64_t since; /* nanoseconds since 1970 */
	int64_t until;
};

#define RECORDING_EVERYTHING                                                                       \
	((struct recording_query){ ALL_CHANNELS, UINT32_MAX, INT64_MIN, INT64_MAX })

/* What is known of the part of the file that has been read. */
struct recording_summary {
	uint16_t version;
	uint64_t bytes;
	uint64_t chunks;
	uint64_t records[MT_CHANNEL_COUNT];
	uint64_t stored_bytes[MT_CHANNEL_COUNT];
	uint64_t dropped;   /* records that were lost while recording */
	uint64_t destroyed; /* records that damage to the file has taken, as far as is known */
	uint64_t damaged_bytes;
	uint64_t first_damage;
	int error; /* the errno of a failed read */
	bool finished;
	bool rotated;	    /* the recording goes on in another file */
	int64_t first_time; /* nanoseconds since 1970 */
	int64_t last_time;
	int32_t utc_offset;
	int64_t last_loss; /* the steady time up to which records may be missing */
};

static inline uint64_t recording_lost(const struct recording_summary *summary)
{
	return summary->dropped + summary->destroyed;
}

static inline bool recording_is_complete(const struct recording_summary *summary)
{
	return summary->finished && !summary->damaged_bytes && !summary->destroyed &&
	       !summary->error;
}

struct recording;

/* Takes over the source. On failure returns null and says what is wrong in *problem. */
struct recording *recording_open(struct chunk_source source, const char **problem);
void recording_close(struct recording *recording);

/* Call it before the first record, or not at all. */
void recording_select(struct recording *recording, const struct recording_query *query);

/* null at the end. The record is good until the next call. */
const struct record *recording_next(struct recording *recording);

/* For a file that is still being written. After recording_next() gives null, call it to look again.
 */
void recording_follow(struct recording *recording);

/* A snapshot of the fabric that has been met since the last call, to be freed; or null. */
uint8_t *recording_take_fabric(struct recording *recording, size_t *size);

const struct recording_summary *recording_summary(const struct recording *recording);

/* The latest value of a note such as "host", or null. Good until the next call of any kind. */
const char *recording_note(const struct recording *recording, const char *key);

#endif
