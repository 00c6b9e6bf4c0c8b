// SPDX-License-Identifier: BSD-2-Clause
/* What the typed events of trace.h call. */
#include <madtrace/trace.h>

#include "trace/producer.h"

_Static_assert(MT_RECORD_MAX == MTR_RECORD_MAX, "the header states the format's limit");

static __attribute__((noinline)) uint64_t bind_event(struct mt_site *site,
						     const struct mt_class *layout)
{
	const struct mt_schema schema = {
		.name = site->name,
		.file = site->file,
		.function = site->function,
		.line = site->line,
		.level = site->level,
		.channel = site->level == MT_LEVEL_MAD ? MT_CHANNEL_MAD : MT_CHANNEL_PROGRAM,
		.format = layout->format,
		.arguments = layout->arguments,
		.fields = layout->fields,
		.field_count = layout->field_count,
		.entry_size = layout->entry_size,
	};

	return site_bind(&site->binding, &schema);
}

void *mt_reserve(struct mt_site *site, const struct mt_class *layout, size_t size)
{
	uint64_t binding = binding_load(&site->binding);

	if (!binding_is_current(binding))
		binding = bind_event(site, layout);
	return (uint32_t)binding == SITE_OFF ? NULL : producer_reserve(binding, size);
}

void mt_commit(size_t size)
{
	producer_commit(size);
}

size_t mt_put_string(void *entry, size_t size, const char **field)
{
	const char *text = *field ? *field : "(null)";

	*field = NULL;
	return payload_add(entry, size, field, text, strnlen(text, MT_RECORD_MAX));
}

size_t mt_put_bytes(void *entry, size_t size, struct mt_bytes *field)
{
	const struct mt_bytes bytes = *field;

	*field = (struct mt_bytes){ 0 };
	return bytes.data ? payload_add(entry, size, field, bytes.data, bytes.size) : size;
}
