/* SPDX-License-Identifier: BSD-2-Clause */
/* How the records of one site are laid out and printed. Shared by trace.h and reader.h. */
#ifndef MADTRACE_SCHEMA_H
#define MADTRACE_SCHEMA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define MT_C_LINKAGE extern "C"
#else
#define MT_C_LINKAGE extern
#endif
#define MT_PUBLIC MT_C_LINKAGE __attribute__((visibility("default")))

/* The most bytes of fields in a record, and the most with its strings and byte arrays. */
#define MT_ENTRY_MAX 4096
#define MT_RECORD_MAX 16384

/* Bits, so that a set of levels is a mask. The low eight equal OpenSM's. */
enum mt_level {
	MT_LEVEL_ERROR = 0x01,
	MT_LEVEL_INFO = 0x02,
	MT_LEVEL_VERBOSE = 0x04,
	MT_LEVEL_DEBUG = 0x08,
	MT_LEVEL_FUNC = 0x10,
	MT_LEVEL_FRAMES = 0x20,
	MT_LEVEL_ROUTING = 0x40,
	MT_LEVEL_SYS = 0x80,
	MT_LEVEL_EVENT = 0x100,
	MT_LEVEL_MAD = 0x200,
};

/* Channels are stored apart, so that a reader pays only for those it wants. */
enum mt_channel {
	MT_CHANNEL_PROGRAM,
	MT_CHANNEL_OPENSM,
	MT_CHANNEL_MAD,
	MT_CHANNEL_COUNT,
};

enum mt_field_type {
	MT_FIELD_UNSIGNED,
	MT_FIELD_SIGNED,
	MT_FIELD_FLOAT,
	MT_FIELD_CHARS,	 /* text of at most `size` bytes, inside the entry */
	MT_FIELD_ARRAY,	 /* `size` bytes, inside the entry */
	MT_FIELD_STRING, /* text of any length, after the entry */
	MT_FIELD_BYTES,	 /* bytes of any length, after the entry */
	MT_FIELD_TYPE_COUNT,
};

enum mt_field_flag {
	MT_FIELD_BIG_ENDIAN = 0x01,
	MT_FIELD_BIT_NAMES = 0x02,    /* `names` names bits; those set are printed in a row */
	MT_FIELD_DECIMAL_LIST = 0x04, /* bytes print as 0,1,19 and not as hex */
	MT_FIELD_GID = 0x08,	      /* 16 bytes print as an IPv6 address */
};

/* A list of names ends with a null name. */
struct mt_name {
	uint64_t value;
	const char *name;
};

/* The value of a name that stands for every value not listed before it. */
#define MT_NAME_OTHERWISE UINT64_MAX

struct mt_field {
	const char *name;
	const struct mt_name *names;
	uint16_t offset;
	uint16_t size;
	uint8_t type;
	uint8_t flags;
	uint8_t shift; /* with `bits` not zero, the value is those bits of the integer */
	uint8_t bits;
};

struct mt_schema {
	const char *name; /* of the event; empty for a message */
	const char *file;
	const char *function;
	const char *format;
	const char *arguments; /* the fields that the format prints; empty for all, in order */
	const struct mt_field *fields;
	uint32_t field_count;
	uint32_t entry_size;
	uint32_t line;
	uint16_t level;
	uint16_t channel;
};

struct mt_bytes {
	const void *data;
	size_t size;
};

#endif
