/* SPDX-License-Identifier: BSD-2-Clause */
/* A context's description: as bytes in a ring or a file, and as text before a message. */
#ifndef STORE_CONNECTION_H
#define STORE_CONNECTION_H

#include <madtrace/reader.h>

#include "base/bytes.h"

enum {
	CONNECTION_MAX = 500, /* as bytes */
	CONNECTION_TEXT_MAX = CONNECTION_MAX + 32,
};

/* Returns the size. A text that is too long is cut, and says so. */
size_t connection_encode(const struct mt_connection *connection, uint8_t bytes[CONNECTION_MAX]);

/* The texts point into the bytes. False if they are malformed. */
bool connection_decode(struct span bytes, struct mt_connection *connection);

/* Writes "<name source -> destination device/port> " and returns its end. */
char *connection_put_text(const struct mt_connection *connection, char *to);

#endif
