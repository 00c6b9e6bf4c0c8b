// SPDX-License-Identifier: BSD-2-Clause
#include "mad/names.h"
#include "output/escape.h"
#include "output/mad_fields.h"
#include "output/nodes.h"
#include "output/transaction_view.h"
#include "output/units.h"

static void add_what(struct buffer *out, const uint8_t *mad)
{
	const uint8_t class = mad_class(mad);
	const size_t start = out->size;
	struct spare_name spare;

	buffer_add_text(out, mad_class_name(class, &spare));
	buffer_add_char(out, ' ');
	buffer_add_text(out, mad_method_name(class, mad_method(mad), &spare));
	buffer_add_char(out, ' ');
	buffer_add_text(out, mad_attribute_name(class, mad_attribute(mad), &spare));
	if (mad_modifier(mad)) {
		buffer_add_char(out, '(');
		if (mad_modifier(mad) > UINT16_MAX)
			buffer_add_hex(out, mad_modifier(mad), 1);
		else
			buffer_add_decimal(out, mad_modifier(mad));
		buffer_add_char(out, ')');
	}
	align_from(out, start, -28);
}

/* 0,1,19 = H0[1] > L0[19] > S0 */
static void add_route(struct buffer *out, struct fabric *fabric,
		      const struct destination *destination)
{
	struct route route;

	buffer_add_text(out, "  route ");
	destination_add_route(destination, out);
	route_find(fabric, destination, &route);
	for (size_t i = 0; i < route.count; i++) {
		buffer_add_text(out, i ? " > " : " = ");
		add_node_name(out, route.hops[i].from);
		buffer_add_char(out, '[');
		buffer_add_decimal(out, route.hops[i].port);
		buffer_add_char(out, ']');
	}
	if (route.count) {
		buffer_add_text(out, " > ");
		add_node_name(out, route.hops[route.count - 1].to);
	}
}

static void add_peer(struct buffer *out, struct fabric *fabric,
		     const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;
	const struct node *node = placed->peer;

	buffer_add_text(out, transaction->incoming ? "  from " : "  to ");
	if (node)
		add_node_name(out, node);
	else if (transaction->peer.has_gid)
		buffer_add_gid(out, transaction->peer.gid);
	else
		buffer_add_text(out, "(unknown)");
	if (placed->destination.is_directed) {
		add_route(out, fabric, &placed->destination);
	} else if (node && (node->name[0] || node->guid || node->port_guid)) {
		buffer_add_text(out, "  lid ");
		buffer_add_decimal(out, transaction->peer.lid);
	}
}

static void add_remarks(struct buffer *out, const struct transaction *transaction)
{
	if (transaction->retries)
		buffer_printf(out, "  retries %u", transaction->retries);
	if (transaction->late_reply)
		buffer_add_text(out, "  late reply");
	if (transaction->outcome == OUTCOME_SEND_FAILED)
		buffer_printf(out, "  error: %s", strerror(transaction->error));
	if (transaction->outcome == OUTCOME_ERROR_STATUS)
		buffer_printf(out, "  status 0x%04x: %s", mad_status(transaction->reply),
			      mad_status_name(mad_class(transaction->reply),
					      mad_status(transaction->reply)));
	if (transaction->outcome != OUTCOME_ANSWERED) {
		buffer_add_text(out, "  on ");
		add_escaped(out, transaction->local.device);
		buffer_printf(out, "/%u", transaction->local.port);
	}
}

static void add_details(struct buffer *out, const struct transaction *transaction)
{
	const struct address *peer = &transaction->peer;

	buffer_printf(out, "  process %u, device ", transaction->local.pid);
	add_escaped(out, transaction->local.device);
	buffer_printf(out,
		      ", port %u, agent %u; peer lid %u, qp %u, qkey 0x%08x, sl %u, pkey index %u",
		      transaction->local.port, transaction->local.agent, peer->lid, peer->qpn,
		      peer->qkey, peer->sl, peer->pkey_index);
	if (peer->has_gid) {
		buffer_add_text(out, ", gid ");
		buffer_add_gid(out, peer->gid);
	}
	if (!transaction->incoming)
		buffer_printf(out, "; time-out %d ms, %u retries allowed", transaction->timeout_ms,
			      transaction->retries_allowed);
	buffer_add_char(out, '\n');
	if (transaction->request_size) {
		buffer_add_text(out, "  request\n");
		add_mad_text(out, transaction->request, transaction->request_size, 4);
	}
	if (transaction->reply_size) {
		buffer_add_text(out, "  reply\n");
		add_mad_text(out, transaction->reply, transaction->reply_size, 4);
	}
}

void add_transaction_text(struct buffer *out, struct fabric *fabric,
			  const struct placed_transaction *placed, bool verbose)
{
	const struct transaction *transaction = placed->transaction;
	const uint8_t *mad = transaction_mad(transaction);
	size_t start;

	add_time(out, transaction->time, transaction->utc_offset, TIME_MICROSECONDS);
	buffer_add_text(out, "  ");
	start = out->size;
	buffer_add_text(out, outcome_name(transaction->outcome));
	align_from(out, start, -12);
	start = out->size;
	add_duration(out, transaction->latency_ns);
	align_from(out, start, 8);
	buffer_add_text(out, "  ");
	add_what(out, mad);
	buffer_add_text(out, "  tid ");
	buffer_add_hex(out, mad_tid(mad), 8);
	add_peer(out, fabric, placed);
	add_remarks(out, transaction);
	buffer_add_char(out, '\n');
	if (verbose)
		add_details(out, transaction);
}
