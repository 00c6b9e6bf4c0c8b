// SPDX-License-Identifier: BSD-2-Clause
#include "mad/names.h"
#include "mad/words.h"
#include "output/escape.h"
#include "output/mad_fields.h"
#include "output/transaction_view.h"
#include "output/units.h"

/* Quotes what the buffer holds from `start` on. A spreadsheet must not take it for a formula. */
static void quote_from(struct buffer *out, size_t start)
{
	static struct buffer text;

	escape_from(out, start, ESCAPE_LINE);
	if (out->size == start)
		return;
	text.size = 0;
	buffer_add(&text, out->data + start, out->size - start);
	out->size = start;

	const char *at = buffer_text(&text), *first = at + strspn(at, " ");

	buffer_add_text(out, *first && strchr("=+-@", *first) ? "\"'" : "\"");
	for (const char *quote; (quote = strchr(at, '"')); at = quote + 1) {
		buffer_add(out, at, (size_t)(quote + 1 - at));
		buffer_add_char(out, '"');
	}
	buffer_add_text(out, at);
	buffer_add_char(out, '"');
}

static size_t next_cell(struct buffer *out)
{
	buffer_add_char(out, ',');
	return out->size;
}

/* For our own words, which need no quotes. */
static void add_word(struct buffer *out, const char *word)
{
	next_cell(out);
	buffer_add_text(out, word);
}

static void add_text(struct buffer *out, const char *text)
{
	const size_t start = next_cell(out);

	buffer_add_text(out, text ?: "");
	quote_from(out, start);
}

/* Empty if it is negative. */
static void add_number(struct buffer *out, int64_t value)
{
	next_cell(out);
	if (value >= 0)
		buffer_add_decimal(out, (uint64_t)value);
}

/*
 * In groups, as the diagnostic tools print GUIDs. With "0x" a database would guess a signed number,
 * and fail at the first that is too large.
 */
static void add_identifier(struct buffer *out, uint64_t value, bool is_known)
{
	next_cell(out);
	for (int shift = 48; is_known && shift >= 0; shift -= 16) {
		buffer_add_hex_bytes(
			out,
			(uint8_t[]){ (uint8_t)(value >> (shift + 8)), (uint8_t)(value >> shift) },
			2);
		buffer_fill(out, ':', shift > 0);
	}
}

static void add_node(struct buffer *out, const struct node *node, uint16_t lid)
{
	add_identifier(out, node ? node_any_guid(node) : 0, node && node_is_identified(node));
	add_text(out, node ? node->name : nullptr);
	add_number(out, lid_is_unicast(lid) ? lid : node && node->lid ? node->lid : -1);
}

static void add_fields(struct buffer *out, const struct transaction *transaction,
		       const uint8_t *mad, size_t size)
{
	static struct buffer json;

	json.size = 0;
	if (size)
		add_mad_json(&json, nullptr, mad, known_size(transaction, size));
	add_text(out, buffer_text(&json));
}

void add_csv_header(struct buffer *out, bool verbose)
{
	buffer_add_text(
		out, "time,class,method,attribute,modifier,tid,outcome,retries,latency_ns,status,"
		     "error,direction,peer_guid,peer_name,peer_lid,route,local_guid,"
		     "local_name,local_lid,device,port,pid");
	buffer_add_text(out, verbose ? ",request,reply\n" : "\n");
}

static void add_what(struct buffer *out, const struct transaction *transaction)
{
	const uint8_t *mad = transaction_mad(transaction);
	const uint16_t family = transaction_family(transaction);
	struct spare_name spare;

	add_word(out, mad_class_name(family, &spare));
	add_word(out, mad_method_name(mad_class(mad), mad_method(mad), &spare));
	add_word(out, mad_attribute_name(family, mad_attribute(mad), &spare));
	add_number(out, mad_modifier(mad));
	add_identifier(out, mad_tid(mad), !(transaction->lacks & LACKS_TID));
}

static void add_places(struct buffer *out, const struct placed_transaction *placed)
{
	const struct endpoint *local = &placed->transaction->local;
	const bool is_program =
		local->vantage == VANTAGE_PROGRAM || local->vantage == VANTAGE_KERNEL;

	add_word(out, placed->transaction->incoming ? "in" : "out");
	add_node(out, placed->peer, placed->destination.lid);

	const size_t start = next_cell(out);

	if (placed->destination.is_directed)
		destination_add_route(&placed->destination, out);
	quote_from(out, start);
	add_node(out, placed_local(placed), local->lid);
	add_text(out, local->device);
	add_number(out, is_program ? local->port : -1);
	add_number(out, local->pid ? (int64_t)local->pid : -1);
}

void add_transaction_csv(struct buffer *out, const struct placed_transaction *placed, bool verbose)
{
	const struct transaction *transaction = placed->transaction;

	if (!(transaction->lacks & LACKS_TIME)) {
		add_time(out, transaction->time, 0, TIME_ISO);
		buffer_add_char(out, 'Z');
	}
	add_what(out, transaction);
	add_word(out, outcome_name(transaction->outcome));
	add_number(out, transaction->retries);
	add_number(out, transaction->latency_ns);
	add_number(out, transaction->reply_size ? mad_status(transaction->reply) : -1);
	add_text(out, transaction_error(transaction));
	add_places(out, placed);
	if (verbose) {
		add_fields(out, transaction, transaction->request, transaction->request_size);
		add_fields(out, transaction, transaction->reply, transaction->reply_size);
	}
	buffer_add_char(out, '\n');
}
