/* SPDX-License-Identifier: BSD-2-Clause */
/* The two ends of a connection, which only its first message names. */
#ifndef ANALYSIS_CONNECTION_H
#define ANALYSIS_CONNECTION_H

#include "analysis/transaction.h"
#include "base/table.h"

struct connection {
	uint64_t service;
	/* IP addresses for RDMA-CM; otherwise the ports' GIDs, or zeros. */
	uint8_t source[16], destination[16];
	uint16_t source_port;
	uint64_t asker; /* the handle of the port that asked, if it is in the input */
};

/* That of a CM transaction, or null. It is good until the next call. */
const struct connection *connection_of(struct table *connections,
				       const struct transaction *transaction);

/* The address of the one whom this transaction of it is with. */
static inline const uint8_t *connection_far_end(const struct connection *connection,
						const struct transaction *transaction)
{
	return transaction->local.handle == connection->asker ? connection->destination :
								connection->source;
}

/* 192.0.2.1:40000, or [fe80::1]:7174. */
void connection_add_source(struct buffer *out, const struct connection *connection);
void connection_add_destination(struct buffer *out, const struct connection *connection);

/* "RDMA-CM TCP port 7174", or "service 0x...". */
void connection_add_service(struct buffer *out, const struct connection *connection);

/* An IPv4 address without its prefix. */
void add_address_of_gid(struct buffer *out, const uint8_t gid[16]);

#endif
