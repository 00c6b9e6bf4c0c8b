/* SPDX-License-Identifier: BSD-2-Clause */
/* What a field's number means, in words. */
#ifndef MAD_WORDS_H
#define MAD_WORDS_H

#include "base/buffer.h"
#include "mad/layout.h"

/* Appends nothing if it has no words. `mad` has at least its common header. */
void mad_add_meaning(struct buffer *out, const uint8_t *mad, const struct mad_field *field,
		     uint64_t value);

/* The fields that an SA component mask selects, as "MGID, PortGID". */
void mad_add_components(struct buffer *out, uint16_t attribute, uint64_t mask);

/* "TCP port 7174" for the RDMA IP service; nothing for a service that is not known. */
void mad_add_service(struct buffer *out, uint64_t service);

/* Why a reply is not a success, or null if it is one. */
const char *mad_refusal(const uint8_t *reply, size_t size);

#endif
