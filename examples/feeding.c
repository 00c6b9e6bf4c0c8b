// SPDX-License-Identifier: BSD-2-Clause
/* Three ways to feed an event from a lookup. docs/feeding-events.md shows what each compiles to. */
#include <madtrace/trace.h>

struct request {
	uint32_t address_handle;
	uint32_t sent;
};

/* Costly, and needed only for tracing. */
void look_up_address(uint32_t handle, uint16_t *lid, uint8_t *sl, uint16_t *pkey);

void send_with_if(struct request *request);
void send_with_pointers(struct request *request);
void send_with_entry(struct request *request);

struct by_entry_entry;
static void fill_entry(struct by_entry_entry *entry, const struct request *request);

/* clang-format off */
#define ADDRESS_FIELDS MT_INTEGER(uint16_t, lid) MT_INTEGER(uint8_t, sl) MT_INTEGER(uint16_t, pkey)

MT_EVENT_CLASS(by_values,
	MT_PROTO(uint16_t lid, uint8_t sl, uint16_t pkey),
	MT_FIELDS(ADDRESS_FIELDS),
	MT_ASSIGN(entry->lid = lid; entry->sl = sl; entry->pkey = pkey;),
	MT_PRINT("lid %u sl %u pkey %#x", lid, sl, pkey));

MT_EVENT_CLASS(by_pointers,
	MT_PROTO(const struct request *request),
	MT_FIELDS(ADDRESS_FIELDS),
	MT_ASSIGN(look_up_address(request->address_handle, &entry->lid, &entry->sl, &entry->pkey);),
	MT_PRINT("lid %u sl %u pkey %#x", lid, sl, pkey));

MT_EVENT_CLASS(by_entry,
	MT_PROTO(const struct request *request),
	MT_FIELDS(ADDRESS_FIELDS),
	MT_ASSIGN(fill_entry(entry, request);),
	MT_PRINT("lid %u sl %u pkey %#x", lid, sl, pkey));
/* clang-format on */

MT_DEFINE_EVENT(by_values, sent_if);
MT_DEFINE_EVENT(by_pointers, sent_pointers);
MT_DEFINE_EVENT(by_entry, sent_entry);

static void fill_entry(struct by_entry_entry *entry, const struct request *request)
{
	look_up_address(request->address_handle, &entry->lid, &entry->sl, &entry->pkey);
}

void send_with_if(struct request *request)
{
	request->sent++;
	if (MT_TRACE_ENABLED(sent_if)) {
		uint16_t lid, pkey;
		uint8_t sl;

		look_up_address(request->address_handle, &lid, &sl, &pkey);
		MT_TRACE(sent_if, lid, sl, pkey);
	}
}

void send_with_pointers(struct request *request)
{
	request->sent++;
	MT_TRACE(sent_pointers, request);
}

void send_with_entry(struct request *request)
{
	request->sent++;
	MT_TRACE(sent_entry, request);
}
