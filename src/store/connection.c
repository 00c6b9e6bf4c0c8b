// SPDX-License-Identifier: BSD-2-Clause
#include "store/connection.h"

#include "base/digits.h"
#include "store/render.h"

/* Room for an NVMe qualified name, and for a GID with a prefix and a port. */
enum {
	NAME_ROOM = 224,
	ADDRESS_ROOM = 100,
	DEVICE_ROOM = 64,
};

static_assert(NAME_ROOM + 2 * ADDRESS_ROOM + DEVICE_ROOM + VARINT_MAX <= CONNECTION_MAX, "it fits");

static uint8_t *put_string(uint8_t *to, const char *text, size_t room)
{
	const size_t size = text ? strnlen(text, room) : 0;

	if (size == room)
		return mempcpy(mempcpy(to, text, room - sizeof(RENDER_CUT_MARK)), RENDER_CUT_MARK,
			       sizeof(RENDER_CUT_MARK));
	return mempcpy(to, size ? text : "", size + 1);
}

size_t connection_encode(const struct mt_connection *connection, uint8_t bytes[CONNECTION_MAX])
{
	uint8_t *to = put_string(bytes, connection->name, NAME_ROOM);

	to = put_string(to, connection->source, ADDRESS_ROOM);
	to = put_string(to, connection->destination, ADDRESS_ROOM);
	to = put_string(to, connection->device, DEVICE_ROOM);
	return (size_t)(put_varint(to, connection->port < 0 ? 0 : (uint64_t)connection->port + 1) -
			bytes);
}

bool connection_decode(struct span bytes, struct mt_connection *connection)
{
	const bool fits = span_size(&bytes) <= CONNECTION_MAX;

	connection->name = span_string(&bytes);
	connection->source = span_string(&bytes);
	connection->destination = span_string(&bytes);
	connection->device = span_string(&bytes);
	connection->port = (int)(span_varint(&bytes) - 1);
	return fits && !bytes.overrun;
}

/* Parts are set apart by spaces, but there is none after the opening bracket. */
static char *put_part(char *to, const char *start, const char *text)
{
	if (*text && to > start)
		*to++ = ' ';
	return stpcpy(to, text);
}

char *connection_put_text(const struct mt_connection *connection, char *to)
{
	const char *start = to + 1;

	*to++ = '<';
	to = put_part(to, start, connection->name);
	to = put_part(to, start, connection->source);
	to = put_part(to, start, *connection->source || *connection->destination ? "->" : "");
	to = put_part(to, start, connection->destination);
	to = put_part(to, start, connection->device);
	if (connection->port >= 0)
		to = put_decimal(*connection->device ? stpcpy(to, "/") :
						       put_part(to, start, "port "),
				 (uint64_t)connection->port, 1);
	return stpcpy(to, "> ");
}
