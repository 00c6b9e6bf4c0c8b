/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * How OpenSM prints its commonest structures. A dump is recorded as the structure's bytes, and its
 * layout becomes the schema that prints them when the recording is read.
 */
#ifndef CAPTURE_OPENSM_DUMP_LAYOUTS_H
#define CAPTURE_OPENSM_DUMP_LAYOUTS_H

#include <madtrace/schema.h>

#include "mad/mad.h"

/* `text` is a format with one conversion, which prints `field`, `repeat` times if that is set. */
struct dump_line {
	const char *label; /* if set, the text is a line of its own after this label and dots */
	const char *text;
	struct mt_field field;
	uint8_t repeat;
	uint8_t step; /* in bits */
};

struct dump_layout {
	const char *title;
	uint8_t indent; /* tabs before a label */
	uint8_t column; /* the width of a label and its dots */
	uint16_t entry_size;
	const struct dump_line *lines; /* ends with a null text */
};

/* The entries. Structures come first, so that their offsets are those of the wire. */
struct smp_dump {
	uint8_t mad[SMP_INITIAL_PATH];
	uint32_t method_name, attribute_name, initial_path, return_path;
};

struct sa_dump {
	uint8_t header[SA_DATA];
	uint32_t method_name, attribute_name;
};

struct port_dump {
	uint8_t attribute[SMP_DATA_SIZE];
	uint64_t node_guid, port_guid; /* in wire order */
	uint16_t block;
	uint8_t port, out_port;
	uint32_t unused;
};

enum {
	NODE_INFO_SIZE = 40,
	SWITCH_INFO_SIZE = 20,
	SL_TO_VL_SIZE = 8,
	PATH_RECORD_SIZE = 64,
	MEMBER_RECORD_SIZE = 52,
	PORT_INFO_CAPABILITIES = 20,
	PORT_INFO_CAPABILITIES2 = 60,
	CAPABILITY_HAS_MASK2 = 0x8000,
	/* The verified versions differ in the names that they have for the other bits. */
	CAPABILITIES2_NAMED = 0x3f,
};

extern const struct dump_layout directed_smp_dump, lid_smp_dump, port_info_dump, capabilities_dump,
	capabilities2_dump, node_info_dump, switch_info_dump, pkey_dump, sl_to_vl_dump,
	vl_arbitration_dump, sa_mad_dump, path_record_dump, member_record_dump;

#endif
