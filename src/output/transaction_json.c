// SPDX-License-Identifier: BSD-2-Clause
#include "mad/names.h"
#include "output/connection_view.h"
#include "output/json.h"
#include "output/life_view.h"
#include "output/mad_fields.h"
#include "output/nodes.h"
#include "output/transaction_view.h"

static void add_route(struct buffer *out, struct fabric *fabric,
		      const struct destination *destination)
{
	const size_t start = json_begin_string(out, "route");
	struct route route;

	destination_add_route(destination, out);
	json_end_string(out, start);
	route_find(fabric, destination, &route);
	json_open(out, "hops", '[');
	for (size_t i = 0; i < route.count; i++) {
		json_open(out, nullptr, '{');
		json_node_identity(out, route.hops[i].from);
		json_unsigned(out, "port", route.hops[i].port);
		json_close(out, '}');
	}
	json_close(out, ']');
}

static void add_gid(struct buffer *out, const char *key, const uint8_t gid[16])
{
	const size_t start = json_begin_string(out, key);

	buffer_add_gid(out, gid);
	json_end_string(out, start);
}

static void add_peer(struct buffer *out, const struct placed_transaction *placed)
{
	const struct address *peer = &placed->transaction->peer;

	json_open(out, "peer", '{');
	if (placed->destination.lid) {
		json_node_identity(out, placed->peer);
		json_unsigned(out, "lid", placed->destination.lid);
	} else {
		json_node(out, placed->peer);
	}
	json_unsigned(out, "qp", peer->qpn);
	json_unsigned(out, "sl", peer->sl);
	if (peer->has_gid)
		add_gid(out, "gid", peer->gid);
	if (placed->destination.is_directed)
		add_route(out, placed->fabric, &placed->destination);
	json_close(out, '}');
}

static void add_local(struct buffer *out, const struct placed_transaction *placed)
{
	const struct transaction *transaction = placed->transaction;

	json_string(out, "direction", transaction->incoming ? "in" : "out");
	if (transaction->local.vantage != VANTAGE_PROGRAM) {
		json_open(out, "local", '{');
		json_node(out, placed_local(placed));
		if (transaction->local.has_gid)
			add_gid(out, "gid", transaction->local.gid);
		json_close(out, '}');
	}
	if (!transaction->local.device[0] && transaction->local.vantage != VANTAGE_PROGRAM)
		return;
	json_if_known(out, "pid", transaction->local.pid ? (int64_t)transaction->local.pid : -1);
	json_string(out, "device", transaction->local.device);
	json_unsigned(out, "port", transaction->local.port);
	json_if_known(out, "agent",
		      transaction->life && !transaction->life->is_from_program ?
			      -1 :
			      transaction->local.agent);
	json_if_known(out, "timeout_ms", transaction->incoming ? -1 : transaction->timeout_ms);
	json_if_known(out, "retries_allowed",
		      transaction->incoming ? -1 : (int64_t)transaction->retries_allowed);
}

static void add_result(struct buffer *out, const struct transaction *transaction)
{
	json_string(out, "outcome", outcome_name(transaction->outcome));
	json_unsigned(out, "retries", transaction->retries);
	json_if_known(out, "latency_ns", transaction->latency_ns);
	json_if_known(out, "status", transaction->reply_size ? mad_status(transaction->reply) : -1);
	if (transaction_error(transaction))
		json_string(out, "error", transaction_error(transaction));
	if (transaction->failed_at_peer)
		json_bool(out, "reached_peer", true);
	if (transaction->late_reply)
		json_bool(out, "late_reply", true);
}

void add_transaction_json(struct buffer *out, const struct placed_transaction *placed, bool verbose)
{
	const struct transaction *transaction = placed->transaction;
	const uint8_t *mad = transaction_mad(transaction);
	const uint16_t family = transaction_family(transaction);
	struct spare_name spare;

	json_open(out, nullptr, '{');
	if (transaction->lacks & LACKS_TIME)
		json_null(out, "time");
	else
		json_time(out, "time", transaction->time);
	json_string(out, "class", mad_class_name(family, &spare));
	json_string(out, "method", mad_method_name(mad_class(mad), mad_method(mad), &spare));
	json_string(out, "attribute", mad_attribute_name(family, mad_attribute(mad), &spare));
	json_unsigned(out, "modifier", mad_modifier(mad));
	if (transaction->lacks & LACKS_TID)
		json_null(out, "tid");
	else
		json_identifier(out, "tid", mad_tid(mad));
	add_result(out, transaction);
	add_peer(out, placed);
	add_local(out, placed);
	if (placed->connection) {
		json_open(out, "connection", '{');
		json_connection(out, placed->connection);
		json_close(out, '}');
	}
	if (transaction->life)
		add_life_json(out, transaction, verbose);
	if (verbose && transaction->request_size)
		add_mad_json(out, "request", transaction->request,
			     known_size(transaction, transaction->request_size));
	if (verbose && transaction->reply_size)
		add_mad_json(out, "reply", transaction->reply,
			     known_size(transaction, transaction->reply_size));
	buffer_add_text(out, "}\n");
}
