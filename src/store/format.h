/* SPDX-License-Identifier: BSD-2-Clause */
/* The frame of an .mtr file. docs/format.md is the specification; change both together. */
#ifndef STORE_FORMAT_H
#define STORE_FORMAT_H

#include <linux/types.h>
#include <madtrace/schema.h>

#include "base/macros.h"

#define MTR_FILE_MAGIC "\x89MTR\r\n\x1a\n"
#define MTR_CHUNK_MAGIC "MTRCHUNK"

enum {
	MTR_VERSION = 1,
	MTR_MAGIC_SIZE = 8,
	MTR_ENTRY_MAX = MT_ENTRY_MAX,
	MTR_RECORD_MAX = MT_RECORD_MAX,
	MTR_SECTION_MAX = 16 * MIB,
	MTR_CHUNK_MAX = 20 * MIB,
};

struct mtr_file_header {
	[[gnu::nonstring]] char magic[MTR_MAGIC_SIZE];
	__le16 version;
	__le16 header_size;
	__le32 required_features;
};

enum mtr_chunk_flag {
	MTR_CHUNK_LAST = 0x1,	   /* the writer finished the file */
	MTR_CHUNK_ROTATED = 0x2,   /* and went on in another */
	MTR_CHUNK_AFTER_GAP = 0x4, /* a flight recorder let earlier records go */
};

struct mtr_chunk_header {
	[[gnu::nonstring]] char magic[MTR_MAGIC_SIZE];
	__le32 payload_size;
	__le32 flags;
	__le64 first_time; /* on the host's monotonic clock, in nanoseconds */
	__le64 last_time;
	__le64 wall_offset; /* add to a time for nanoseconds since 1970 */
	__le32 utc_offset;  /* of the host's time zone, in seconds */
	__le32 records;
	__le64 records_before; /* in this file: shows what damage has taken */
	__le64 lost;	       /* dropped between first_time and last_time */
	__le64 payload_checksum;
	__le64 header_checksum; /* of all the bytes before it */
};

/* Kinds below MT_CHANNEL_COUNT hold the records of that channel. */
enum {
	MTR_SECTION_FABRIC = 0xfe,
	MTR_SECTION_NOTES = 0xff,
};

enum mtr_codec {
	MTR_CODEC_NONE,
	MTR_CODEC_ZSTD,
};

struct mtr_section_header {
	uint8_t kind;
	uint8_t codec;
	__le16 levels;
	__le32 records;
	__le32 raw_size;
	__le32 stored_size;
};

/* The streams of a section, in the order in which they are stored. */
enum mtr_stream {
	MTR_STREAM_CONTEXTS, /* these three belong to a lane... */
	MTR_STREAM_SITES,
	MTR_STREAM_TIMES,
	MTR_STREAM_CONTROL, /* ...and these three to a column */
	MTR_STREAM_DELTAS,
	MTR_STREAM_TAILS,
	MTR_STREAM_COUNT,
};

/* In the site stream, where columns count from 1: the lane's context changes. */
enum {
	MTR_CONTEXT_CHANGE = 0
};

/* A variable field's place in the entry holds its length, with this bit if it was cut. */
#define MTR_LENGTH_CUT 0x80000000U

struct mtr_thread {
	uint32_t pid;
	uint32_t tid;
	uint32_t handle; /* the low half of pthread_self(), which OpenSM prints */
};

static_assert(sizeof(struct mtr_file_header) == 16, "no padding");
static_assert(sizeof(struct mtr_chunk_header) == 80, "no padding");
static_assert(sizeof(struct mtr_section_header) == 16, "no padding");

#endif
