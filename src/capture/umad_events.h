/* SPDX-License-Identifier: BSD-2-Clause */
/* The events of the libibumad interposer. docs/format.md lists them; src/input reads them by name.
 */
#ifndef CAPTURE_UMAD_EVENTS_H
#define CAPTURE_UMAD_EVENTS_H

/* A flag costs nothing beside a system call, and works where patching is forbidden. */
#define MT_FLAG_SITES
#define MT_EVENT_LEVEL_ MT_LEVEL_MAD
#define MT_MODULE_ADDED_BY_HAND_
#include <madtrace/trace.h>

#include "capture/umad_ports.h"
#include "mad/mad.h"

/* One call of libibumad, as far as it has these. */
struct umad_call {
	const struct umad_port_identity *port;
	int agent;
	int error; /* an errno */
	const ib_user_mad_t *umad;
	const uint8_t *mad;
	size_t size;
	bool masked;
	int timeout_ms;
	int retries;
	int class;
};

/* The most bytes of a long MAD that one record carries after the first MAD_SIZE. */
enum {
	UMAD_PIECE = 8192
};

/* clang-format off */

#define PORT_FIELDS \
	MT_INTEGER(uint64_t, handle) MT_INTEGER(uint64_t, port_guid) \
	MT_CHARS(device, UMAD_CA_NAME_LEN) MT_INTEGER(uint16_t, port_lid) \
	MT_INTEGER(uint8_t, port) MT_INTEGER(uint8_t, agent) MT_INTEGER(uint32_t, error)

#define ASSIGN_PORT(entry, call) \
	do { \
		(entry)->handle = (call)->port->handle; \
		(entry)->port_guid = (call)->port->guid; \
		memcpy((entry)->device, (call)->port->device, sizeof((entry)->device)); \
		(entry)->port_lid = (call)->port->lid; \
		(entry)->port = (call)->port->number; \
		(entry)->agent = (uint8_t)(call)->agent; \
		(entry)->error = (uint32_t)(call)->error; \
	} while (0)

struct umad_mad_entry;
static void fill_mad_entry(struct umad_mad_entry *entry, const struct umad_call *call);

MT_EVENT_CLASS(umad_mad,
	MT_PROTO(const struct umad_call *call),
	MT_FIELDS(
		PORT_FIELDS
		MT_INTEGER(uint32_t, length) MT_INTEGER(int32_t, timeout_ms)
		MT_INTEGER(uint32_t, retries) MT_BIG_ENDIAN(__be32, qpn) MT_BIG_ENDIAN(__be32, qkey)
		MT_BIG_ENDIAN(__be16, lid) MT_INTEGER(uint16_t, pkey_index) MT_INTEGER(uint8_t, sl)
		MT_INTEGER(uint8_t, path_bits) MT_INTEGER(uint8_t, grh_present)
		MT_INTEGER(uint8_t, gid_index) MT_INTEGER(uint8_t, hop_limit)
		MT_INTEGER(uint8_t, traffic_class) MT_BIG_ENDIAN(__be32, flow_label) MT_GID(gid)
		MT_ARRAY(mad, MAD_SIZE)),
	MT_ASSIGN(fill_mad_entry(entry, call);),
	MT_PRINT("%s/%u agent %u lid %u qp %u error %u timeout %d ms retries %u length %u %s",
		 device, port, agent, lid, qpn, error, timeout_ms, retries, length, mad));

MT_DEFINE_EVENT(umad_mad, umad_send);
MT_DEFINE_EVENT(umad_mad, umad_send_failed);
MT_DEFINE_EVENT(umad_mad, umad_recv);

MT_EVENT_CLASS(umad_piece,
	MT_PROTO(const uint8_t *mad, size_t offset, size_t size),
	MT_FIELDS(MT_INTEGER(uint32_t, offset) MT_BYTES(data)),
	MT_ASSIGN(
		entry->offset = (uint32_t)offset;
		entry->data = (struct mt_bytes){ mad + offset, size };),
	MT_PRINT("from %u: %s", offset, data));

MT_DEFINE_EVENT(umad_piece, umad_more);

MT_EVENT_CLASS(umad_setup,
	MT_PROTO(const struct umad_call *call),
	MT_FIELDS(PORT_FIELDS MT_INTEGER(uint8_t, mgmt_class) MT_CHARS(link_layer, 12)),
	MT_ASSIGN(
		ASSIGN_PORT(entry, call);
		entry->mgmt_class = (uint8_t)call->class;
		memcpy(entry->link_layer, call->port->link_layer, sizeof(entry->link_layer));),
	MT_PRINT("%s/%u (%s) agent %u class 0x%02x error %u",
		 device, port, link_layer, agent, mgmt_class, error));

MT_DEFINE_EVENT(umad_setup, umad_open);
MT_DEFINE_EVENT(umad_setup, umad_close);
MT_DEFINE_EVENT(umad_setup, umad_register);
MT_DEFINE_EVENT(umad_setup, umad_unregister);

/* clang-format on */

#endif
