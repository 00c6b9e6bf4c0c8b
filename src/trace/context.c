// SPDX-License-Identifier: BSD-2-Clause
#include "trace/context.h"

#include <stdlib.h>

#include "trace/api.h"

struct mt_context *mt_context_create(const char *name, const char *source, const char *destination,
				     const char *device, int port)
{
	static _Atomic uint64_t serials;
	const struct mt_connection connection = { name, source, destination, device, port };
	struct mt_context *context = malloc(sizeof(*context));

	if (context) {
		context->serial = atomic_fetch_add(&serials, 1) + 1;
		context->size = connection_encode(&connection, context->bytes);
	}
	return context;
}

void mt_context_destroy(struct mt_context *context)
{
	free(context);
}

/*
 * A ring remembers the contexts that it has lately described, each in a slot, and a record names
 * only the slot. So contexts need no shared table, and there may be any number of them.
 */
void *context_reserve(const struct mt_context *context, uint64_t binding, size_t size)
{
	const uint32_t slot = context->serial % CONTEXT_SLOTS;
	const uint32_t tag = (slot + 1) << RING_CONTEXT_SHIFT;
	const size_t description = sizeof(struct staged_record) + ALIGN8(context->size);
	struct staged_record *payload = producer_reserve(binding, description + size);

	if (!payload)
		return nullptr;

	struct cursor *cursor = producer_open_cursor();
	struct staged_record header = payload[-1];

	if (cursor->described[slot] != context->serial) {
		payload[-1] = (struct staged_record){ .site = SITE_CONTEXT | tag,
						      .size = (uint32_t)context->size };
		memcpy(payload, context->bytes, context->size);
		cursor_publish(cursor, description);
		cursor->described[slot] = context->serial;
	}
	header.site |= tag;
	*(struct staged_record *)cursor->at = header;
	return cursor->at + sizeof(header);
}
