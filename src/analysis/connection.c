// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/connection.h"

#include "mad/role.h"
#include "mad/words.h"

enum {
	CONNECTIONS_MAX = 65536
};

struct known_connection {
	struct table_entry entry;
	struct connection connection;
};

static void read_ip_addresses(struct connection *connection, const uint8_t *data)
{
	const size_t size = data[IP_CM_VERSION] >> 4 == 4 ? 4 : 16;

	connection->source_port = load_be16(data + IP_CM_PORT);
	gid_of_ip(connection->source, data + IP_CM_SOURCE + 16 - size, size);
	gid_of_ip(connection->destination, data + IP_CM_DESTINATION + 16 - size, size);
}

static void read_request(struct connection *connection, const uint8_t *mad, size_t size)
{
	const bool is_req = mad_attribute(mad) == CM_REQ;
	const size_t data = is_req ? CM_REQ_PRIVATE_DATA : CM_SIDR_PRIVATE_DATA;

	*connection = (struct connection){ .service = cm_service(mad, size) };
	if (size < data + IP_CM_SIZE)
		return;
	if (service_is_ip(connection->service) && mad[data + IP_CM_VERSION]) {
		read_ip_addresses(connection, mad + data);
	} else if (is_req) {
		memcpy(connection->source, mad + CM_REQ_LOCAL_GID, 16);
		memcpy(connection->destination, mad + CM_REQ_REMOTE_GID, 16);
	}
}

const struct connection *connection_of(struct table *connections,
				       const struct transaction *transaction)
{
	const uint8_t *mad = transaction_mad(transaction), *ids = mad + MAD_HEADER_SIZE;
	const size_t size = transaction_mad_size(transaction);
	const uint16_t file = transaction->local.file;
	struct known_connection *known;

	if (mad_family(mad, size) != CLASS_CM || size < MAD_HEADER_SIZE + 8)
		return nullptr;
	if (!cm_service(mad, size)) {
		/* Either end may speak, so the asker's ID may be either of the two. */
		known = table_find(connections, load_be32(ids), file) ?:
				table_find(connections, load_be32(ids + 4), file);
		return known && !cm_asks_for_service(mad) ? &known->connection : nullptr;
	}
	if (table_count(connections) >= CONNECTIONS_MAX)
		table_remove(connections, connections->head);
	known = table_obtain(connections, load_be32(ids), file, sizeof(*known));
	read_request(&known->connection, mad, size);
	known->connection.asker = transaction->incoming ? 0 : transaction->local.handle;
	return &known->connection;
}

void add_address_of_gid(struct buffer *out, const uint8_t gid[16])
{
	if (gid_is_ipv4(gid))
		buffer_printf(out, "%u.%u.%u.%u", gid[12], gid[13], gid[14], gid[15]);
	else
		buffer_add_gid(out, gid);
}

static void add_end(struct buffer *out, const uint8_t address[16], uint16_t port)
{
	const bool needs_brackets = port && !gid_is_ipv4(address);

	buffer_fill(out, '[', needs_brackets);
	add_address_of_gid(out, address);
	buffer_fill(out, ']', needs_brackets);
	if (port)
		buffer_printf(out, ":%u", port);
}

void connection_add_source(struct buffer *out, const struct connection *connection)
{
	add_end(out, connection->source, connection->source_port);
}

void connection_add_destination(struct buffer *out, const struct connection *connection)
{
	add_end(out, connection->destination,
		connection->source_port ? (uint16_t)connection->service : 0);
}

void connection_add_service(struct buffer *out, const struct connection *connection)
{
	if (service_is_ip(connection->service)) {
		mad_add_service(out, connection->service);
	} else {
		buffer_add_text(out, "service ");
		buffer_add_hex(out, connection->service, 16);
	}
}
