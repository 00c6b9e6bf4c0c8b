// SPDX-License-Identifier: BSD-2-Clause
#include "kernel/fields.h"

#include <sys/socket.h>

#include "base/macros.h"

const struct tracepoint tracepoints[KERNEL_EVENT_COUNT] = {
#define TRACEPOINT(kind, system, name, group) { #system, #name, FIELDS_##group },
	KERNEL_EVENTS(TRACEPOINT)
};

enum {
	HEADER = FIELDS_UMAD | FIELDS_SEND | FIELDS_RECEIVE,
	KERNEL_HEADER = FIELDS_SEND | FIELDS_DONE | FIELDS_RECEIVE,
	ON_A_PORT = HEADER | FIELDS_DONE | FIELDS_AGENT,
	REQUEST = FIELDS_SEND | FIELDS_DONE,
	CONNECTION = FIELDS_ADDRESSES | FIELDS_NEWS,
};

/* clang-format off */
#define SIZE_OF(member) sizeof(((struct kernel_event *)nullptr)->member)
#define PLACED(name, label, groups, form, member, width) \
	{ name, label, groups, form, offsetof(struct kernel_event, member), SIZE_OF(member), width }
#define NUMBER(name, label, groups, member) PLACED(name, label, groups, FORM_NUMBER, member, 0)
#define IN_MAD(name, label, groups, form, at, size) \
	{ name, label, groups, form, offsetof(struct kernel_event, mad) + (at), size, size }
#define UNUSED(name, label, groups) { name, label, groups, FORM_UNUSED, 0, 0, 0 }

const struct kernel_field kernel_fields[] = {
	NUMBER("dev_index", "", ON_A_PORT, dev_index),
	NUMBER("port_num", "", ON_A_PORT, port),
	NUMBER("qp_num", "QP", KERNEL_HEADER, qp),
	NUMBER("wc_status", "status", FIELDS_DONE | FIELDS_RECEIVE, status),
	UNUSED("agent_priv", "agent", REQUEST),
	IN_MAD("wrtid", "wrtid", FIELDS_DONE, FORM_WIRE, 8, 8),
	NUMBER("retries_left", "", REQUEST, retries_left),
	NUMBER("max_retries", "", REQUEST, retries),
	NUMBER("timeout", "timeout", REQUEST, timeout),
	NUMBER("length", "length", FIELDS_SEND, length),
	NUMBER("hi_tid", "hi_tid", FIELDS_AGENT, agent),

	NUMBER("id", "id", FIELDS_UMAD, agent),
	NUMBER("status", "status", FIELDS_UMAD, status),
	NUMBER("timeout_ms", "ms", FIELDS_UMAD, timeout),
	NUMBER("retires", "ret", FIELDS_UMAD, retries),
	PLACED("qpn", "QP", FIELDS_UMAD, FORM_SWAPPED, qpn, 4),
	PLACED("qkey", "qkey", FIELDS_UMAD, FORM_SWAPPED, qkey, 4),
	PLACED("lid", "lid", FIELDS_UMAD, FORM_SWAPPED, lid, 2),
	NUMBER("grh_present", "grh", FIELDS_UMAD, has_grh),
	PLACED("gid", "gid", FIELDS_UMAD, FORM_GID, gid, 0),
	NUMBER("pkey_index", "pkeyi", FIELDS_UMAD, pkey_index),

	IN_MAD("base_version", "base_ver", HEADER | FIELDS_DONE, FORM_NUMBER, 0, 1),
	IN_MAD("mgmt_class", "class", ON_A_PORT, FORM_NUMBER, 1, 1),
	IN_MAD("class_version", "class_ver", HEADER, FORM_NUMBER, 2, 1),
	IN_MAD("method", "method", HEADER | FIELDS_DONE, FORM_NUMBER, 3, 1),
	IN_MAD("status", "status", FIELDS_SEND | FIELDS_RECEIVE, FORM_WIRE, 4, 2),
	IN_MAD("mad_status", "status", FIELDS_UMAD, FORM_WIRE, 4, 2),
	IN_MAD("class_specific", "class_specific", HEADER, FORM_WIRE, 6, 2),
	IN_MAD("tid", "tid", HEADER, FORM_WIRE, 8, 8),
	IN_MAD("attr_id", "attr_id", HEADER, FORM_WIRE, 16, 2),
	IN_MAD("attr_mod", "attr_mod", HEADER, FORM_WIRE, 20, 4),

	PLACED("dlid", "dlid", FIELDS_SEND, FORM_DLID, lid, 0),
	NUMBER("rqpn", "rpqn", FIELDS_SEND, qpn),
	NUMBER("rqkey", "rqpkey", FIELDS_SEND, qkey),
	NUMBER("slid", "slid", FIELDS_RECEIVE, lid),
	NUMBER("src_qp", "QP", FIELDS_RECEIVE, qpn),
	NUMBER("sl", "sl", HEADER, sl),

	IN_MAD("hop_ptr", "hop_ptr", FIELDS_ROUTE, FORM_NUMBER, 6, 1),
	IN_MAD("hop_cnt", "hop_cnt", FIELDS_ROUTE, FORM_NUMBER, 7, 1),
	IN_MAD("mkey", "mkey", FIELDS_ROUTE, FORM_WIRE, MAD_HEADER_SIZE, 8),
	IN_MAD("dr_slid", "dr_slid", FIELDS_ROUTE, FORM_WIRE, SMP_DR_SLID, 2),
	IN_MAD("dr_dlid", "dr_dlid", FIELDS_ROUTE, FORM_WIRE, SMP_DR_SLID + 2, 2),
	IN_MAD("initial_path", "initial_path", FIELDS_ROUTE, FORM_PATH, SMP_INITIAL_PATH, 64),
	IN_MAD("return_path", "return_path", FIELDS_ROUTE, FORM_PATH, SMP_RETURN_PATH, 64),

	PLACED("srcaddr", "src", CONNECTION, FORM_SOURCE, local_gid, 0),
	PLACED("dstaddr", "dst", CONNECTION, FORM_DESTINATION, gid, 0),
	NUMBER("event", "", FIELDS_NEWS, news),
	NUMBER("status", "", FIELDS_NEWS, status),
	{},
};
/* clang-format on */

static_assert(ARRAY_SIZE(kernel_fields) <= KERNEL_FIELDS_MAX, "a set of fields is 64 bits");

void kernel_event_begin(struct kernel_event *event, enum kernel_event_kind kind)
{
	const bool is_route = tracepoints[kind].group == FIELDS_ROUTE;

	/* The rest of `mad` is written by a route's fields alone. */
	memset(event, 0, offsetof(struct kernel_event, mad) + MAD_HEADER_SIZE);
	event->kind = kind;
	event->size = tracepoints[kind].group & (HEADER | FIELDS_DONE) ? MAD_HEADER_SIZE : 0;
	if (!is_route)
		return;
	memset(event->mad, 0, sizeof(event->mad));
	event->mad[0] = MAD_BASE_VERSION_IB;
	event->mad[1] = CLASS_SMP_DIRECTED;
}

void kernel_field_set_address(const struct kernel_field *field, struct kernel_event *event,
			      const uint8_t *address, size_t size, uint16_t port)
{
	gid_of_ip((uint8_t *)event + field->offset, address, size);
	*(field->form == FORM_SOURCE ? &event->source_port : &event->destination_port) = port;
}

void kernel_field_set_bytes(const struct kernel_field *field, struct kernel_event *event,
			    const uint8_t *bytes, size_t size)
{
	if (field->form == FORM_GID || field->form == FORM_PATH) {
		memcpy((uint8_t *)event + field->offset, bytes, MIN(size, field->size));
		return;
	}
	if (size < 24)
		return;

	/* The family is one of these two bytes, whichever order they are in. */
	const uint8_t family = bytes[0] | bytes[1];

	if (family == AF_INET || family == AF_INET6)
		kernel_field_set_address(field, event, bytes + (family == AF_INET ? 4 : 8),
					 family == AF_INET ? 4 : 16, load_be16(bytes + 2));
}
