// SPDX-License-Identifier: BSD-2-Clause
/* Runs in the kernel, on the raw tracepoints, where a MAD's whole buffer can be reached. */
#include <linux/bpf.h>
#include <stddef.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "capture/kernel_structs.h"
#include "kernel/event.h"

/* The kernel lets only programs with a licence like this read its memory. */
const char licence[] SEC("license") = "Dual BSD/GPL";

enum {
	HEADER_SIZE = 24,
	RMPP_HEADER_END = 36,
	MAD_SIZE = 256,
	GRH_SIZE = 40,
	CLASS_SMP_DIRECTED = 0x81,
	WC_HAS_GRH = 1,
	IPV4_MAD_LENGTH = 308,
	UDP = 17,
	SHORT_EVENT = offsetof(struct kernel_event, mad) + RMPP_HEADER_END,
	WHOLE_EVENT = sizeof(struct kernel_event),
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 8 << 20);
} events SEC(".maps");

__u64 dropped;

#define INLINE static inline __attribute__((always_inline))
/* From Linux 6.12 the verifier wants each argument of a module's tracepoint tested for null. */
#define ARGUMENT(type, index) ((const type *)context->args[index])
#define TRACEPOINT(name)                                                                           \
	int name(const struct bpf_raw_tracepoint_args *context);                                   \
	SEC("mad_tracepoint") int name(const struct bpf_raw_tracepoint_args *context)

INLINE struct kernel_event *begin(enum kernel_event_kind kind, __u32 size)
{
	struct kernel_event *event = bpf_ringbuf_reserve(&events, size, 0);

	if (!event) {
		__sync_fetch_and_add(&dropped, 1);
		return nullptr;
	}

	const __u64 task = bpf_get_current_pid_tgid();

	__builtin_memset(event, 0, offsetof(struct kernel_event, mad) + HEADER_SIZE);
	event->time = bpf_ktime_get_ns();
	event->kind = kind;
	event->task = (__u32)task;
	event->pid = task >> 32;
	return event;
}

INLINE int submit(struct kernel_event *event)
{
	bpf_ringbuf_submit(event, 0);
	return 0;
}

INLINE void copy_mad(struct kernel_event *event, const void *mad, __u32 size)
{
	if (!bpf_probe_read_kernel(event->mad, size, mad))
		event->size = size;
}

INLINE void describe_agent(struct kernel_event *event, const struct ib_mad_agent_private *agent)
{
	event->dev_index = agent->agent.device->index;
	event->port = agent->agent.port_num;
}

INLINE void describe_request(struct kernel_event *event, const struct ib_mad_send_wr_private *wr)
{
	describe_agent(event, wr->mad_agent_priv);
	event->timeout = wr->timeout;
	event->retries = wr->max_retries;
	event->retries_left = wr->retries_left;
}

/* The header and the data are apart: the data of a transfer is in the segment that is being sent.
 */
INLINE void copy_sent_mad(struct kernel_event *event, const struct ib_mad_send_wr_private *wr)
{
	const void *mad = wr->send_buf.mad;
	__u64 header = (__u32)wr->send_buf.hdr_len;

	event->length = header + wr->send_buf.data_len;
	if (!wr->send_buf.seg_count) {
		copy_mad(event, mad, MAD_SIZE);
		return;
	}

	const struct ib_rmpp_segment *segment = wr->cur_seg;

	/* The verifier wants constant sizes. These are all the classes that have transfers. */
	copy_mad(event, mad, 64);
	if (header == 56)
		bpf_probe_read_kernel(event->mad + 56, MAD_SIZE - 56, segment->data);
	else if (header == 40)
		bpf_probe_read_kernel(event->mad + 40, MAD_SIZE - 40, segment->data);
	else
		bpf_probe_read_kernel(event->mad + 64, MAD_SIZE - 64, segment->data);
	event->size = MAD_SIZE;
}

INLINE int take_send(const struct bpf_raw_tracepoint_args *context, enum kernel_event_kind kind)
{
	const struct ib_mad_send_wr_private *wr = ARGUMENT(struct ib_mad_send_wr_private, 0);
	const struct ib_mad_qp_info *queue = ARGUMENT(struct ib_mad_qp_info, 1);
	struct kernel_event *event = wr && queue ? begin(kind, WHOLE_EVENT) : nullptr;

	if (!event)
		return 0;
	describe_request(event, wr);
	copy_sent_mad(event, wr);
	bpf_get_current_comm(event->program, sizeof(event->program));
	event->qp = queue->qp->qp_num;
	event->qpn = wr->send_wr.remote_qpn;
	event->qkey = wr->send_wr.remote_qkey;
	event->pkey_index = wr->send_wr.pkey_index;

	/* The rest of an address handle is the driver's own. */
	const struct ib_gid_attr *source = wr->send_wr.ah->sgid_attr;

	if (source)
		bpf_probe_read_kernel(event->local_gid, sizeof(event->local_gid), &source->gid);
	return submit(event);
}

TRACEPOINT(ib_mad_ib_send_mad)
{
	return take_send(context, KERNEL_SEND);
}

TRACEPOINT(ib_mad_send_done_resend)
{
	return take_send(context, KERNEL_SEND_QUEUED);
}

TRACEPOINT(ib_mad_error_handler)
{
	return take_send(context, KERNEL_SEND_FLUSHED);
}

TRACEPOINT(ib_mad_send_done_handler)
{
	const struct ib_mad_send_wr_private *wr = ARGUMENT(struct ib_mad_send_wr_private, 0);
	const struct ib_wc *wc = ARGUMENT(struct ib_wc, 1);
	struct kernel_event *event = wr && wc ? begin(KERNEL_SEND_DONE, SHORT_EVENT) : nullptr;

	if (!event)
		return 0;
	describe_agent(event, wr->mad_agent_priv);
	copy_mad(event, wr->send_buf.mad, HEADER_SIZE);
	event->status = wc->status;
	return submit(event);
}

/* RoCE over IPv4 puts its header into the last half of the room for a GRH. */
INLINE void copy_addresses(struct kernel_event *event, const __u8 *at)
{
	__u8 grh[GRH_SIZE];

	if (bpf_probe_read_kernel(grh, sizeof(grh), at))
		return;
	event->has_grh = 1;
	if (grh[20] == 0x45 && (grh[22] << 8 | grh[23]) == IPV4_MAD_LENGTH && grh[29] == UDP) {
		event->gid[10] = event->gid[11] = event->local_gid[10] = event->local_gid[11] =
			0xff;
		__builtin_memcpy(event->gid + 12, grh + 32, 4);
		__builtin_memcpy(event->local_gid + 12, grh + 36, 4);
	} else {
		__builtin_memcpy(event->gid, grh + 8, 16);
		__builtin_memcpy(event->local_gid, grh + 24, 16);
	}
}

TRACEPOINT(ib_mad_recv_done_handler)
{
	const struct ib_mad_qp_info *queue = ARGUMENT(struct ib_mad_qp_info, 0);
	const struct ib_wc *wc = ARGUMENT(struct ib_wc, 1);
	const __u8 *mad = ARGUMENT(__u8, 2);
	struct kernel_event *event =
		queue && wc && mad ? begin(KERNEL_RECEIVE, WHOLE_EVENT) : nullptr;

	if (!event)
		return 0;
	event->dev_index = queue->port_priv->device->index;
	event->port = queue->port_priv->port_num;
	event->qp = queue->qp->qp_num;
	event->qpn = wc->src_qp;
	event->lid = wc->slid;
	event->sl = wc->sl;
	event->pkey_index = wc->pkey_index;
	copy_mad(event, mad, MAD_SIZE);
	if (wc->wc_flags & WC_HAS_GRH)
		copy_addresses(event, mad - GRH_SIZE);
	return submit(event);
}

INLINE int take_agent(const struct bpf_raw_tracepoint_args *context, enum kernel_event_kind kind)
{
	const struct ib_mad_agent_private *agent = ARGUMENT(struct ib_mad_agent_private, 0);
	struct kernel_event *event = agent ? begin(kind, SHORT_EVENT) : nullptr;

	if (!event)
		return 0;
	describe_agent(event, agent);
	event->agent = agent->agent.hi_tid;
	return submit(event);
}

TRACEPOINT(ib_mad_recv_done_agent)
{
	return take_agent(context, KERNEL_RECEIVE_AGENT);
}

TRACEPOINT(ib_mad_unregister_agent)
{
	return take_agent(context, KERNEL_UNREGISTER);
}

/* An SMP for the local port is seen nowhere else. */
INLINE int take_route(const struct bpf_raw_tracepoint_args *context, enum kernel_event_kind kind)
{
	struct kernel_event *event = begin(kind, WHOLE_EVENT);

	if (!event)
		return 0;
	copy_mad(event, ARGUMENT(__u8, 0), MAD_SIZE);
	return submit(event);
}

TRACEPOINT(ib_mad_handle_out_ib_smi)
{
	return take_route(context, KERNEL_ROUTE_OUT);
}

TRACEPOINT(ib_mad_handle_out_opa_smi)
{
	return take_route(context, KERNEL_OPA_ROUTE_OUT);
}

INLINE int take_umad(const struct bpf_raw_tracepoint_args *context, enum kernel_event_kind kind,
		     __u32 size)
{
	const struct ib_umad_file *file = ARGUMENT(struct ib_umad_file, 0);
	struct kernel_event *event =
		file ? begin(kind, size == MAD_SIZE ? WHOLE_EVENT : SHORT_EVENT) : nullptr;
	struct umad_header header = {};

	if (!event)
		return 0;
	event->dev_index = file->port->ib_dev->index;
	event->port = file->port->port_num;
	bpf_get_current_comm(event->program, sizeof(event->program));
	copy_mad(event, ARGUMENT(__u8, 2), size);
	bpf_probe_read_kernel(&header, sizeof(header), ARGUMENT(__u8, 1));
	event->agent = header.id;
	event->status = header.status;
	event->timeout = header.timeout_ms;
	event->retries = header.retries;
	event->qpn = bpf_ntohl(header.qpn);
	event->qkey = bpf_ntohl(header.qkey);
	event->lid = bpf_ntohs(header.lid);
	event->sl = header.sl;
	event->pkey_index = header.pkey_index;
	event->has_grh = header.grh_present;
	if (header.grh_present)
		__builtin_memcpy(event->gid, header.gid, sizeof(event->gid));
	return submit(event);
}

TRACEPOINT(ib_umad_write)
{
	return take_umad(context, KERNEL_WRITE, RMPP_HEADER_END);
}

TRACEPOINT(ib_umad_read_send)
{
	return take_umad(context, KERNEL_HAND_BACK, HEADER_SIZE);
}

/* Only the local port's answer to a directed route has not been seen arriving. */
TRACEPOINT(ib_umad_read_recv)
{
	__u8 start[8] = {};

	bpf_probe_read_kernel(start, sizeof(start), ARGUMENT(__u8, 2));
	if (start[1] == CLASS_SMP_DIRECTED && !start[7])
		return take_umad(context, KERNEL_READ, MAD_SIZE);
	return take_umad(context, KERNEL_READ, HEADER_SIZE);
}
