// SPDX-License-Identifier: BSD-2-Clause
#include "input/kernel_observer.h"

#include <errno.h>

#include "base/hash.h"
#include "input/kernel_connections.h"
#include "mad/keys.h"

enum {
	/* The least that a kernel can have, which makes its time-outs the longest. */
	HZ_LEAST = 100,
	PORTS_MAX = 4096,
};

static uint64_t handle_of(const struct endpoint *local)
{
	return hash_pair(hash_text(local->device) + local->port, local->port_guid);
}

struct known_port {
	struct table_entry entry;
	struct endpoint endpoint;
};

/* An event that has taken its port from an earlier one has only the numbers. */
static const struct endpoint *port_of(struct kernel_observer *kernel,
				      const struct kernel_event *event)
{
	if (table_count(&kernel->ports) >= PORTS_MAX)
		table_clear(&kernel->ports);

	struct known_port *known =
		table_obtain(&kernel->ports, event->dev_index, event->port, sizeof(*known));
	struct endpoint *port = &known->endpoint;

	if (port->handle && (!event->device[0] ||
			     (port->lid == event->port_lid && port->port_guid == event->port_guid)))
		return port;
	*port = (struct endpoint){ .port_guid = event->port_guid,
				   .lid = event->port_lid,
				   .port = event->port,
				   .vantage = VANTAGE_KERNEL };
	if (event->device[0])
		memcpy(port->device, event->device, sizeof(port->device) - 1);
	else
		put_decimal(stpcpy(port->device, "#"), event->dev_index, 1);
	/* Every host has a device 0. */
	port->handle = handle_of(port) + (event->device[0] ? 0 : kernel->observer->file);
	return port;
}

static struct task_memory *memory_of(struct kernel_observer *kernel, uint32_t task)
{
	struct task_memory *memory = &kernel->tasks[task % TASK_MEMORIES];

	if (memory->task != task)
		*memory = (struct task_memory){ .task = task, .kind = KERNEL_EVENT_COUNT };
	return memory;
}

static void remember(struct task_memory *memory, const struct kernel_event *event)
{
	memory->kind = (uint32_t)event->kind;
	memory->dev_index = event->dev_index;
	memory->port = event->port;
	memory->timeout_ms = event->timeout;
	memcpy(memory->header, event->mad, MAD_HEADER_SIZE);
}

static void describe(struct kernel_observer *kernel, const struct kernel_event *event,
		     enum step_kind step, struct observation *seen)
{
	const bool is_real = event->size >= MAD_SIZE && !event->is_rebuilt;

	*seen = (struct observation){
		.kind = OBSERVED_STEP,
		.time = (int64_t)event->time + kernel->wall_offset,
		.steady = (int64_t)event->time + kernel->steady_offset,
		.utc_offset = kernel->utc_offset,
		.local = *port_of(kernel, event),
		.peer = { .qpn = event->qpn,
			  .qkey = event->qkey,
			  .lid = event->lid <= UINT16_MAX ? (uint16_t)event->lid : 0,
			  .pkey_index = event->pkey_index,
			  .sl = event->sl,
			  .has_gid = event->has_grh && gid_is_set(event->gid) },
		.retries = event->retries,
		.lacks = is_real ? 0 : LACKS_DATA,
		.mad = event->mad,
		.size = MAX(MIN(event->size, MAD_SIZE), MAD_HEADER_SIZE),
		.kernel = { .step = step, .task = event->task, .qp = event->qp },
	};
	seen->local.pid = event->pid ?: event->task;
	seen->local.has_gid = gid_is_set(event->local_gid);
	memcpy(seen->local.gid, event->local_gid, sizeof(seen->local.gid));
	memcpy(seen->peer.gid, event->gid, sizeof(seen->peer.gid));
	memcpy(seen->program, event->program, sizeof(seen->program) - 1);
}

/* A write has the time-out in milliseconds, and the send that follows has it in jiffies. */
static void learn_hz(struct kernel_observer *kernel, uint32_t ms, uint32_t jiffies)
{
	static const uint16_t usual[] = { HZ_LEAST, 200, 250, 300, 500, 600, 1000, 1024 };
	uint16_t found = 0;

	FOREACH(hz, usual) {
		if (((uint64_t)ms * *hz + 999) / 1000 != jiffies)
			continue;
		if (found)
			return;
		found = *hz;
	}
	kernel->hz = found;
}

static void deliver_whole(void *context, struct observation *seen, uint8_t *mad)
{
	seen->mad = mad;
	seen->kernel.step = seen->kind == OBSERVED_SENT ? STEP_SENT_WHOLE : STEP_ARRIVED_WHOLE;
	observer_take(((struct kernel_observer *)context)->observer, seen);
}

static void observe_packet(struct kernel_observer *kernel, struct observation *seen,
			   struct reassembly *reassembly)
{
	kernel->summary->mads++;
	if (seen->lacks & LACKS_DATA || !is_rmpp_segment(seen->mad, seen->size)) {
		observer_take(kernel->observer, seen);
		return;
	}

	struct observation segment = *seen;

	segment.is_echo = true;
	segment.size = RMPP_HEADER_END;
	observer_take(kernel->observer, &segment);
	reassembly->deliver = deliver_whole;
	reassembly->context = kernel;
	reassembly_expire(reassembly, seen->steady - TRANSFER_PATIENCE_NS);
	reassembly_add(reassembly, seen, MAD_SIZE);
}

static void observe_send(struct kernel_observer *kernel, struct kernel_event *event,
			 struct task_memory *memory)
{
	static const enum step_kind steps[] = { [KERNEL_SEND] = STEP_SENT,
						[KERNEL_SEND_QUEUED] = STEP_SENT_FROM_QUEUE,
						[KERNEL_SEND_FLUSHED] = STEP_SENT_AFTER_FLUSH };
	const bool knows_lid = event->size < MAD_SIZE;
	struct observation seen;

	if (!kernel->hz && memory->kind == KERNEL_WRITE && event->length <= MAD_SIZE &&
	    !mad_is_rmpp(event->mad, event->size) && !mad_is_response(event->mad))
		learn_hz(kernel, memory->timeout_ms, event->timeout);
	if (mad_class(event->mad) == CLASS_CM)
		complete_connection_mad(&kernel->connections, event,
					memory->kind == KERNEL_CONNECT ? memory : nullptr);
	memory->kind = KERNEL_SEND;
	describe(kernel, event, steps[event->kind], &seen);
	seen.kind = OBSERVED_SENT;
	seen.timeout_ms =
		(int32_t)MIN(event->timeout * 1000ULL / (kernel->hz ?: HZ_LEAST), INT32_MAX);
	seen.kernel.number = event->retries_left;
	seen.kernel.length = event->length;
	seen.kernel.flags =
		(kernel->hz ? 0 : SIGHT_GUESSES_TIMEOUT) | (knows_lid ? SIGHT_KNOWS_LID : 0) |
		(kernel->has_receives || kernel->is_complete ? 0 : SIGHT_MAY_MISS_REPLIES);
	observe_packet(kernel, &seen, &kernel->sent);
}

static void observe_receive(struct kernel_observer *kernel, struct kernel_event *event,
			    struct task_memory *memory)
{
	struct observation seen;

	kernel->has_receives = true;
	remember(memory, event);
	if (mad_class(event->mad) == CLASS_CM)
		complete_connection_mad(&kernel->connections, event, nullptr);
	describe(kernel, event, STEP_ARRIVED, &seen);
	seen.kind = OBSERVED_RECEIVED;
	observe_packet(kernel, &seen, &kernel->received);
}

static void observe_step(struct kernel_observer *kernel, const struct kernel_event *event,
			 enum step_kind step, uint32_t number)
{
	struct observation seen;

	describe(kernel, event, step, &seen);
	seen.kernel.number = number;
	observer_take(kernel->observer, &seen);
}

static void observe_umad(struct kernel_observer *kernel, struct kernel_event *event,
			 enum step_kind step)
{
	struct observation seen;

	describe(kernel, event, step, &seen);
	seen.local.agent = (uint8_t)event->agent;
	seen.timeout_ms = (int32_t)event->timeout;
	seen.error = (int)event->status;
	observer_take(kernel->observer, &seen);
}

static void observe_agent(struct kernel_observer *kernel, struct kernel_event *event,
			  const struct task_memory *memory)
{
	if (memory->kind != KERNEL_RECEIVE)
		return;
	memcpy(event->mad, memory->header, MAD_HEADER_SIZE);
	event->size = MAD_HEADER_SIZE;
	observe_step(kernel, event, STEP_CLAIMED, event->agent);
}

static void observe_route(struct kernel_observer *kernel, struct kernel_event *event,
			  const struct task_memory *memory)
{
	const bool goes_out =
		event->kind == KERNEL_ROUTE_OUT || event->kind == KERNEL_OPA_ROUTE_OUT;
	const uint8_t hops = smp_hop_count(event->mad);

	if (memory->kind != (goes_out ? KERNEL_WRITE : KERNEL_RECEIVE) ||
	    !mad_is_directed(memory->header))
		return;
	event->dev_index = memory->dev_index;
	event->port = memory->port;
	if (!event->size) {
		memcpy(event->mad, memory->header, MAD_HEADER_SIZE);
		event->is_rebuilt = true;
		/* libtraceevent prints nothing of a path, since it begins with a zero. */
		event->size = !mad_is_infiniband(event->mad)		? MAD_HEADER_SIZE :
			      hops && !event->mad[SMP_INITIAL_PATH + 1] ? SMP_DR_SLID :
									  MAD_SIZE;
	}
	if (kernel->observer->secret && !kernel->is_complete)
		mask_mad_keys(kernel->observer->secret, event->mad, event->size);
	observe_step(kernel, event, goes_out ? STEP_ROUTED_OUT : STEP_ROUTED_IN, hops);
}

static void observe_unregister(struct kernel_observer *kernel, const struct kernel_event *event)
{
	struct observation seen;

	describe(kernel, event, STEP_UNREGISTERED, &seen);
	seen.kind = OBSERVED_AGENT_CLOSED;
	seen.mad = nullptr;
	seen.size = 0;
	seen.kernel.number = event->agent;
	observer_take(kernel->observer, &seen);
}

static void observe_news(struct kernel_observer *kernel, struct kernel_event *event)
{
	const bool is_refusal = event->news == NEWS_REJECTED;

	if (!recall_connection_mad(&kernel->connections, event))
		return;
	event->status = is_refusal ? 0 : ETIMEDOUT;
	observe_umad(kernel, event, is_refusal ? STEP_DELIVERED : STEP_HANDED_BACK);
}

void kernel_observe(struct kernel_observer *kernel, struct kernel_event *event)
{
	struct task_memory *memory = memory_of(kernel, event->task);

	kernel->hz = event->hz ?: kernel->hz;
	switch (event->kind) {
	case KERNEL_WRITE:
		remember(memory, event);
		observe_umad(kernel, event, STEP_WRITTEN);
		break;
	case KERNEL_READ:
	case KERNEL_HAND_BACK:
		observe_umad(kernel, event,
			     event->kind == KERNEL_READ ? STEP_READ : STEP_HANDED_BACK);
		break;
	case KERNEL_SEND:
	case KERNEL_SEND_QUEUED:
	case KERNEL_SEND_FLUSHED:
		observe_send(kernel, event, memory);
		break;
	case KERNEL_SEND_DONE:
		observe_step(kernel, event, STEP_COMPLETED, event->status);
		break;
	case KERNEL_RECEIVE:
		observe_receive(kernel, event, memory);
		break;
	case KERNEL_RECEIVE_AGENT:
		observe_agent(kernel, event, memory);
		break;
	case KERNEL_UNREGISTER:
		observe_unregister(kernel, event);
		break;
	case KERNEL_ROUTE_OUT ... KERNEL_OPA_ROUTE_IN:
		observe_route(kernel, event, memory);
		break;
	case KERNEL_CONNECT:
		remember_connecting(memory, event);
		break;
	case KERNEL_CONNECTION_NEWS:
		observe_news(kernel, event);
		break;
	default:
		break;
	}
}

void kernel_adopt(struct observation *seen, uint32_t task)
{
	static const uint8_t steps[] = { [OBSERVED_SENT] = STEP_CALLED,
					 [OBSERVED_SEND_FAILED] = STEP_REFUSED,
					 [OBSERVED_RECEIVED] = STEP_RETURNED,
					 [OBSERVED_TIMED_OUT] = STEP_RETURNED_TIME_OUT };

	seen->kernel = (struct kernel_sight){ .step = steps[seen->kind], .task = task };
	seen->kind = OBSERVED_STEP;
	seen->lacks |=
		seen->size < MAD_SIZE && !mad_is_rmpp(seen->mad, seen->size) ? LACKS_DATA : 0;
	seen->local.vantage = VANTAGE_KERNEL;
	seen->local.handle = handle_of(&seen->local);
}

void kernel_observe_loss(struct kernel_observer *kernel, uint64_t time)
{
	const int64_t steady = (int64_t)time + kernel->steady_offset;

	observer_take(
		kernel->observer,
		&(struct observation){ .kind = OBSERVED_RECORDS_LOST,
				       .steady = steady,
				       .lost_until = steady + kernel->observer->clock_offset });
}

void kernel_observer_finish(struct kernel_observer *kernel, uint64_t time)
{
	reassembly_expire(&kernel->sent, INT64_MAX);
	reassembly_expire(&kernel->received, INT64_MAX);
	table_clear(&kernel->connections);
	table_clear(&kernel->ports);
	observer_take(kernel->observer,
		      &(struct observation){ .kind = OBSERVED_CAPTURE_ENDED,
					     .steady = (int64_t)time + kernel->steady_offset });
}
