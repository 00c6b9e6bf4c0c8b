// SPDX-License-Identifier: BSD-2-Clause
/* Typed events and scopes: what MT_TRACE and MT_FUNC call. */
#include "trace/api.h"
#include "trace/site_state.h"

static uint64_t bind_event(struct mt_site *site, const struct mt_class *layout)
{
	struct mt_schema schema = site_schema(site);

	schema.format = layout->format;
	schema.arguments = layout->arguments;
	schema.fields = layout->fields;
	schema.field_count = layout->field_count;
	schema.entry_size = layout->entry_size;
	return site_bind(&state_of(site)->binding, &schema);
}

[[gnu::noinline]] static void *reserve_slowly(struct mt_site *site, const struct mt_class *layout,
					      size_t size)
{
	const uint64_t binding = binding_load(&state_of(site)->binding);

	return producer_reserve_slowly(
		binding_is_current(binding) ? binding : bind_event(site, layout), size);
}

static inline void *reserve(struct mt_site *site, const struct mt_class *layout, size_t size)
{
	return producer_reserve_quickly(binding_load(&state_of(site)->binding), size) ?:
		       reserve_slowly(site, layout, size);
}

void *mt_reserve(struct mt_site *site, const struct mt_class *layout, size_t size)
{
	return reserve(site, layout, size);
}

void mt_commit(size_t size)
{
	producer_commit(size);
}

size_t mt_put_string(void *entry, size_t size, const char **field)
{
	const char *text = *field ? *field : "(null)";

	*field = nullptr;
	return payload_add_text(entry, size, field, text, MTR_RECORD_MAX);
}

size_t mt_put_bytes(void *entry, size_t size, struct mt_bytes *field)
{
	const struct mt_bytes bytes = *field;

	*field = (struct mt_bytes){};
	return bytes.data ? payload_add(entry, size, field, bytes.data, bytes.size) : size;
}

static void record_edge(struct mt_site *site, uint64_t leaving)
{
	static const struct mt_name edges[] = { { 0, "enter" }, { 1, "exit" }, { 0, nullptr } };
	static const struct mt_field edge = { .name = "edge",
					      .names = edges,
					      .size = sizeof(leaving) };
	static const struct mt_class layout = { "%s", "", &edge, 1, sizeof(leaving) };
	uint64_t *entry = reserve(site, &layout, sizeof(leaving));

	if (entry) {
		*entry = leaving;
		producer_commit(sizeof(leaving));
	}
}

struct mt_site *mt_scope_enter(struct mt_site *site)
{
	record_edge(site, false);
	return site;
}

void mt_scope_exit(struct mt_site *site)
{
	record_edge(site, true);
}
