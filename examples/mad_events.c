// SPDX-License-Identifier: BSD-2-Clause
/*
 * One class of 24 fields, shared by three events. Try:
 *
 *   madtrace record -o events.mtr -- ./mad_events && madtrace log events.mtr
 */
#include <endian.h>
#include <linux/types.h>
#include <madtrace/trace.h>
#include <stdio.h>

struct mad_header {
	uint8_t base_version, mgmt_class, class_version, method;
	__be16 status, class_specific;
	__be64 tid;
	__be16 attr_id, reserved;
	__be32 attr_mod;
};

struct send_request {
	struct mad_header header;
	const char *device;
	uint8_t port, sl, gid[16];
	uint16_t dlid, pkey;
	uint32_t qpn, remote_qpn, qkey;
	int timeout_ms, retries_left, max_retries;
	uint8_t payload[8];
};

static const struct mt_name methods[] = { { 0x01, "Get" }, { 0x02, "Set" }, { 0, NULL } };

struct mad_send_entry;
static void describe_request(struct mad_send_entry *entry, const struct send_request *request);

/* clang-format off */
MT_EVENT_CLASS(mad_send,
	MT_PROTO(const struct send_request *request, int error),
	MT_FIELDS(
		MT_STRING(device) MT_INTEGER(uint8_t, port) MT_INTEGER(uint32_t, qpn)
		MT_INTEGER(uint8_t, base_version) MT_INTEGER(uint8_t, mgmt_class)
		MT_INTEGER(uint8_t, class_version) MT_ENUM(uint8_t, method, methods)
		MT_BIG_ENDIAN(__be16, status) MT_BIG_ENDIAN(__be16, class_specific)
		MT_BIG_ENDIAN(__be64, tid) MT_BIG_ENDIAN(__be16, attr_id)
		MT_BIG_ENDIAN(__be32, attr_mod) MT_INTEGER(uint16_t, dlid) MT_GID(gid)
		MT_INTEGER(uint8_t, sl) MT_INTEGER(uint16_t, pkey) MT_INTEGER(uint32_t, remote_qpn)
		MT_INTEGER(uint32_t, qkey) MT_FLOAT(float, timeout) MT_INTEGER(int, retries_left)
		MT_INTEGER(int, max_retries) MT_INTEGER(int, error) MT_INTEGER(uint32_t, length)
		MT_BYTES(payload)),
	MT_ASSIGN(
		describe_request(entry, request);
		entry->error = error;),
	MT_PRINT("%s/%u qp %u class 0x%02x %s attr 0x%04x(%u) tid 0x%016x to lid %u gid %s: "
		 "%d/%d retries of %.1f s, error %d, data %s",
		 device, port, qpn, mgmt_class, method, attr_id, attr_mod, tid, dlid, gid,
		 retries_left, max_retries, timeout, error, payload));
/* clang-format on */

MT_DEFINE_EVENT(mad_send, send);
MT_DEFINE_EVENT(mad_send, resend);
MT_DEFINE_EVENT(mad_send, error);

/* Runs inside the event, so it costs nothing while that is off. */
static void describe_request(struct mad_send_entry *entry, const struct send_request *request)
{
	const struct mad_header *header = &request->header;

	entry->device = request->device;
	entry->port = request->port;
	entry->qpn = request->qpn;
	entry->base_version = header->base_version;
	entry->mgmt_class = header->mgmt_class;
	entry->class_version = header->class_version;
	entry->method = header->method;
	entry->status = header->status;
	entry->class_specific = header->class_specific;
	entry->tid = header->tid;
	entry->attr_id = header->attr_id;
	entry->attr_mod = header->attr_mod;
	entry->dlid = request->dlid;
	memcpy(entry->gid, request->gid, sizeof(entry->gid));
	entry->sl = request->sl;
	entry->pkey = request->pkey;
	entry->remote_qpn = request->remote_qpn;
	entry->qkey = request->qkey;
	entry->timeout = (float)request->timeout_ms / 1000;
	entry->retries_left = request->retries_left;
	entry->max_retries = request->max_retries;
	entry->length = sizeof(*header) + sizeof(request->payload);
	entry->payload = (struct mt_bytes){ request->payload, sizeof(request->payload) };
}

int main(void)
{
	struct send_request request = {
		.header = { 1, 0x03, 2, 0x01, .tid = htobe64(0x1200000034),
			    .attr_id = htobe16(0x35) },
		.device = "mlx5_0",
		.port = 1,
		.gid = { 0xfe, 0x80, [15] = 7 },
		.dlid = 7,
		.pkey = 0xffff,
		.qpn = 1,
		.remote_qpn = 1,
		.qkey = 0x80010000,
		.timeout_ms = 500,
		.retries_left = 2,
		.max_retries = 2,
		.payload = { 0xca, 0xfe },
	};

	MT_TRACE(send, &request, 0);
	while (request.retries_left) {
		request.retries_left--;
		MT_TRACE(resend, &request, 0);
	}
	if (MT_TRACE_ENABLED(error))
		puts("preparing what only the error event needs");
	MT_TRACE(error, &request, -110);
	return 0;
}
