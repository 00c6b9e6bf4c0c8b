/* SPDX-License-Identifier: BSD-2-Clause */
/* The tables that say where each field of a MAD lies. Decoding and the masking of keys share them.
 */
#ifndef MAD_LAYOUT_H
#define MAD_LAYOUT_H

#include <madtrace/schema.h>
#include <stdbool.h>

#include "base/macros.h"

enum mad_field_kind {
	MAD_DECIMAL,
	MAD_HEX,
	MAD_GID,
	MAD_TEXT,
	MAD_BYTES,
	MAD_KEY,     /* a secret, of whole bytes */
	MAD_PATH,    /* a directed route; the header has its length */
	MAD_NESTED,  /* the fields of `layout` */
	MAD_DETAILS, /* of a Notice: the layout depends on the trap */
};

struct mad_field {
	const char *name;
	uint16_t offset; /* in bits, the highest first, as the specification counts them */
	uint16_t bits;
	uint8_t kind;
	uint8_t count; /* of a list of numbers; else zero */
	const struct mt_name *names;
	const struct mad_layout *layout;
};

struct mad_layout {
	const struct mad_field *fields;
	size_t count;
};

struct mad_attribute {
	uint16_t id;
	const char *name;
	const struct mad_layout *layout; /* NULL if it is only named */
};

struct mad_class_layout {
	const struct mad_layout *header; /* what follows the common header */
	uint16_t data_offset;
	const struct mad_attribute *attributes; /* ends with a null name */
};

/* Never NULL: an unknown class has no attributes of its own. */
const struct mad_class_layout *mad_class_layout(uint8_t class);
/* NULL if it is unknown. */
const struct mad_attribute *mad_find_attribute(uint8_t class, uint16_t id);
/* NULL if the trap has no known details. */
const struct mad_layout *notice_details(uint8_t class, const uint8_t *attribute);

extern const struct mad_layout common_header, notice, inform_info, class_port_info;
extern const struct mad_layout node_description, node_info, switch_info, guid_info, port_info,
	pkey_table, sl_to_vl, vl_arbitration, linear_forwarding, multicast_forwarding, sm_info;
extern const struct mad_class_layout lid_smp_class, directed_smp_class, sa_class;
extern const struct mad_attribute common_attributes[];
extern const struct mt_name mtu_names[];

/* clang-format off */
#define DEC(name, offset, bits) { name, offset, bits, MAD_DECIMAL, 0, NULL, NULL }
#define HEX(name, offset, bits) { name, offset, bits, MAD_HEX, 0, NULL, NULL }
#define ENUM(name, offset, bits, names) { name, offset, bits, MAD_DECIMAL, 0, names, NULL }
#define GUID(name, offset) HEX(name, offset, 64)
#define GID(name, offset) { name, offset, 128, MAD_GID, 0, NULL, NULL }
#define KEY(name, offset, bits) { name, offset, bits, MAD_KEY, 0, NULL, NULL }
#define TEXT(name, offset, size) { name, offset, (size) * 8, MAD_TEXT, 0, NULL, NULL }
#define BYTES(name, offset, size) { name, offset, (size) * 8, MAD_BYTES, 0, NULL, NULL }
#define LIST(name, offset, bits, kind, count) { name, offset, bits, kind, count, NULL, NULL }
#define NESTED(offset, layout) { NULL, offset, 0, MAD_NESTED, 0, NULL, &(layout) }
#define LAYOUT(...) { (const struct mad_field[]){ __VA_ARGS__ }, \
	sizeof((const struct mad_field[]){ __VA_ARGS__ }) / sizeof(struct mad_field) }
/* clang-format on */

#endif
