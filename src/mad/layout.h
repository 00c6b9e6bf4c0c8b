/* SPDX-License-Identifier: BSD-2-Clause */
/* The tables that say where each field of a MAD lies. Decoding and key masking share them. */
#ifndef MAD_LAYOUT_H
#define MAD_LAYOUT_H

#include <madtrace/schema.h>

#include "base/macros.h"

enum mad_field_kind {
	MAD_DECIMAL,
	MAD_HEX,
	MAD_GID,
	MAD_IP, /* 16 bytes: IPv6, or IPv4 after twelve zeros */
	MAD_TEXT,
	MAD_BYTES,
	MAD_KEY,     /* a secret, of whole bytes */
	MAD_PATH,    /* a directed route; the header has its length */
	MAD_NESTED,  /* the fields of `layout` */
	MAD_VARIANT, /* those of the layout that `choose` picks; bytes if it picks none */
};

/* How a number is put into words, where `names` is not enough. */
enum mad_meaning {
	MEANS_NAME,
	MEANS_FLAGS, /* `names` are of bits */
	MEANS_STATUS,
	MEANS_COMPONENTS,
	MEANS_SERVICE,
};

struct mad_field {
	const char *name;
	uint16_t offset; /* in bits, the highest first, as the specification counts them */
	uint16_t bits;
	uint8_t kind;
	uint8_t meaning;
	uint8_t count;		 /* of a list of numbers; else zero */
	uint8_t stride;		 /* in bits, from one of those to the next */
	int8_t extra_components; /* bits of an SA component mask, beyond the usual one */
	const struct mt_name *names;
	const struct mad_layout *layout;
	/* It may read the common header, and the bytes from `record` up to the field. */
	const struct mad_layout *(*choose)(const uint8_t *mad, const uint8_t *record);
};

struct mad_layout {
	const struct mad_field *fields;
	size_t count;
};

struct mad_attribute {
	uint16_t id;
	const char *name;
	const struct mad_layout *layout; /* null if it is only named */
};

struct mad_class_layout {
	const struct mad_layout *header; /* what follows the common header */
	uint16_t data_offset;
	const struct mad_attribute *attributes; /* ends with a null name */
};

/* These take a mad_family(). An unknown one has no attributes of its own. */
const struct mad_class_layout *mad_class_layout(uint16_t family);
/* null if it is unknown. */
const struct mad_attribute *mad_find_attribute(uint16_t family, uint16_t id);

extern const struct mad_layout common_header, plain_header, rmpp_header, notice_layout, inform_info;
extern const struct mad_layout node_description, node_info, switch_info, guid_info, port_info,
	pkey_table, sl_to_vl, vl_arbitration, linear_forwarding, random_forwarding,
	multicast_forwarding, sm_info, port_info_extended;
extern const struct mad_class_layout lid_smp_class, directed_smp_class, sa_class, perf_class,
	cm_class, congestion_class;
extern const struct mad_attribute common_attributes[];
extern const struct mt_name mtu_names[], rate_names[], node_type_names[], trap_names[],
	capability_names[], reject_reasons[], sidr_statuses[], apr_statuses[], spr_statuses[];

/* clang-format off */
#define FIELD(text, at, width, ...) { .name = text, .offset = at, .bits = width, __VA_ARGS__ }
#define DEC(name, offset, bits) FIELD(name, offset, bits, .kind = MAD_DECIMAL)
#define HEX(name, offset, bits) FIELD(name, offset, bits, .kind = MAD_HEX)
#define ENUM(name, offset, bits, list) FIELD(name, offset, bits, .kind = MAD_DECIMAL, .names = list)
#define FLAGS(name, offset, bits, list) \
	FIELD(name, offset, bits, .kind = MAD_HEX, .meaning = MEANS_FLAGS, .names = list)
#define WORDS(name, offset, bits, how) FIELD(name, offset, bits, .kind = MAD_HEX, .meaning = how)
#define STATUS WORDS("Status", 32, 16, MEANS_STATUS)
#define GUID(name, offset) HEX(name, offset, 64)
#define GID(name, offset) FIELD(name, offset, 128, .kind = MAD_GID)
#define KEY(name, offset, bits) FIELD(name, offset, bits, .kind = MAD_KEY)
#define TEXT(name, offset, size) FIELD(name, offset, (size) * 8, .kind = MAD_TEXT)
#define BYTES(name, offset, size) FIELD(name, offset, (size) * 8, .kind = MAD_BYTES)
/* One member of each element of an array. */
#define COLUMN(name, offset, bits, how, length, step) \
	FIELD(name, offset, bits, .kind = how, .count = length, .stride = step)
#define LIST(name, offset, bits, how, length) COLUMN(name, offset, bits, how, length, bits)
#define NESTED(offset, inner) FIELD(nullptr, offset, 0, .kind = MAD_NESTED, .layout = &(inner))
#define VARIANT(name, offset, size, chooser) \
	FIELD(name, offset, (size) * 8, .kind = MAD_VARIANT, .choose = chooser)
#define LAYOUT(...) { (const struct mad_field[]){ __VA_ARGS__ }, \
	sizeof((const struct mad_field[]){ __VA_ARGS__ }) / sizeof(struct mad_field) }
/* clang-format on */

#endif
