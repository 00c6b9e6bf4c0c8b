// SPDX-License-Identifier: BSD-2-Clause
/* Stands in front of libibumad. Every call goes on unchanged, and keeps its result and errno. */
#include <errno.h>
#include <stdlib.h>

#include "capture/next.h"
#include "capture/preload.h"
#include "capture/secret.h"
#include "capture/umad_events.h"
#include "mad/keys.h"

#define REAL(function) NEXT(function, UMAD_LIBRARY)

/* Newer than the oldest libibumad that we build with. */
int umad_open_smi_port(const char *ca_name,
		       int portnum); /* NOLINT(readability-redundant-declaration) */

static void fill_address(struct umad_mad_entry *entry, const ib_user_mad_t *umad)
{
	const ib_mad_addr_t *address = &umad->addr;

	entry->qpn = address->qpn;
	entry->qkey = address->qkey;
	entry->lid = address->lid;
	entry->sl = address->sl;
	entry->path_bits = address->path_bits;
	entry->pkey_index = address->pkey_index;
	entry->grh_present = address->grh_present;
	/* Without a GRH the rest is whatever the buffer held before. */
	if (!address->grh_present)
		return;
	entry->gid_index = address->gid_index;
	entry->hop_limit = address->hop_limit;
	entry->traffic_class = address->traffic_class;
	entry->flow_label = address->flow_label;
	memcpy(entry->gid, address->gid, sizeof(entry->gid));
}

static void fill_mad_entry(struct umad_mad_entry *entry, const struct umad_call *call)
{
	const uint32_t *secret = masking_secret();
	const size_t size = MIN(call->size, MAD_SIZE);

	ASSIGN_PORT(entry, call);
	fill_address(entry, call->umad);
	entry->length = (uint32_t)call->size;
	entry->timeout_ms = call->timeout_ms;
	entry->retries = (uint32_t)call->retries;
	memcpy(entry->mad, call->mad, size);
	if (secret && !call->masked)
		mask_mad_keys(secret, entry->mad, size);
}

/* A table's keys can only be found in the whole of it, so it is masked in a copy. */
static void trace_long_mad(void (*trace)(const struct umad_call *), struct umad_call call)
{
	const int saved_errno = errno;
	uint8_t *copy = process_session() ? malloc(call.size) : nullptr;

	if (copy) {
		call.mad = memcpy(copy, call.mad, call.size);
		call.masked = true;
		if (masking_secret())
			mask_mad_keys(masking_secret(), copy, call.size);
	}
	/* Without the memory, the recorded length still shows that the rest is missing. */
	trace(&call);
	for (size_t offset = MAD_SIZE; copy && offset < call.size; offset += UMAD_PIECE)
		MT_TRACE(umad_more, copy, offset, MIN(call.size - offset, UMAD_PIECE));
	free(copy);
	errno = saved_errno;
}

static void trace_mad(void (*trace)(const struct umad_call *), const struct umad_call *call)
{
	if (call->size > MAD_SIZE)
		trace_long_mad(trace, *call);
	else
		trace(call);
}

static void trace_send(const struct umad_call *call)
{
	MT_TRACE(umad_send, call);
}

static void trace_recv(const struct umad_call *call)
{
	MT_TRACE(umad_recv, call);
}

static struct umad_call describe(int fd, int agent, void *umad, int length)
{
	return (struct umad_call){
		.port = port_of(fd),
		.agent = agent,
		.umad = umad,
		.mad = REAL(umad_get_mad)(umad),
		.size = (size_t)MAX(length, 0),
	};
}

EXPORT int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
	struct umad_call call = describe(portid, agentid, umad, length);

	call.timeout_ms = timeout_ms;
	call.retries = retries;
	/* First, because another thread may take the reply and free the buffer before this returns.
	 */
	trace_mad(trace_send, &call);

	const int result = REAL(umad_send)(portid, agentid, umad, length, timeout_ms, retries);

	if (result < 0) {
		call.error = errno ?: -result;
		MT_TRACE(umad_send_failed, &call);
	}
	return result;
}

EXPORT int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
	const int agent = REAL(umad_recv)(portid, umad, length, timeout_ms);

	if (agent >= 0) {
		struct umad_call call = describe(portid, agent, umad, *length);

		call.error = (int)call.umad->status;
		trace_mad(trace_recv, &call);
		if (call.error == ETIMEDOUT)
			mt_dump();
	}
	return agent;
}

static int opened(const char *device, int number, int fd)
{
	struct umad_port_identity port;
	const struct umad_call call = { .port = &port, .error = MAX(-fd, 0) };

	preload_start();
	port_identify(device, number, &port);
	if (fd >= 0)
		port_remember(fd, &port);
	MT_TRACE(umad_open, &call);
	return fd;
}

EXPORT int umad_open_port(const char *ca_name, int portnum)
{
	return opened(ca_name, portnum, REAL(umad_open_port)(ca_name, portnum));
}

EXPORT int umad_open_smi_port(const char *ca_name, int portnum)
{
	return opened(ca_name, portnum, REAL(umad_open_smi_port)(ca_name, portnum));
}

EXPORT int umad_close_port(int portid)
{
	const struct umad_call call = { .port = port_of(portid) };

	MT_TRACE(umad_close, &call);
	port_forget(portid);
	return REAL(umad_close_port)(portid);
}

static void trace_registration(int fd, int class, int agent, int error)
{
	const struct umad_call call = {
		.port = port_of(fd), .class = class, .agent = MAX(agent, 0), .error = error
	};

	preload_start();
	MT_TRACE(umad_register, &call);
}

/* These say -EPERM whatever the kernel said; the true cause is in errno. */
static int registered(int fd, int class, int result)
{
	trace_registration(fd, class, result, result == -EPERM && errno ? errno : MAX(-result, 0));
	return result;
}

EXPORT int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
			 long method_mask[16 / sizeof(long)])
{
	return registered(
		portid, mgmt_class,
		REAL(umad_register)(portid, mgmt_class, mgmt_version, rmpp_version, method_mask));
}

EXPORT int umad_register_oui(int portid, int mgmt_class, uint8_t rmpp_version, uint8_t oui[3],
			     long method_mask[16 / sizeof(long)])
{
	return registered(
		portid, mgmt_class,
		REAL(umad_register_oui)(portid, mgmt_class, rmpp_version, oui, method_mask));
}

EXPORT int umad_register2(int port_fd, struct umad_reg_attr *attr, uint32_t *agent_id)
{
	const int error = REAL(umad_register2)(port_fd, attr, agent_id);

	trace_registration(port_fd, attr ? attr->mgmt_class : 0, error ? 0 : (int)*agent_id, error);
	return error;
}

EXPORT int umad_unregister(int portid, int agentid)
{
	const int result = REAL(umad_unregister)(portid, agentid);
	const struct umad_call call = { .port = port_of(portid),
					.agent = agentid,
					.error = result ? errno : 0 };

	MT_TRACE(umad_unregister, &call);
	return result;
}
