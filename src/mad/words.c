// SPDX-License-Identifier: BSD-2-Clause
#include "mad/words.h"

#include <netinet/in.h>

#include "mad/mad.h"
#include "mad/names.h"
#include "store/record.h"

static void add_item(struct buffer *out, size_t start, const char *name)
{
	if (out->size > start)
		buffer_add_text(out, ", ");
	buffer_add_text(out, name);
}

/* A component mask has a bit for each field of the record, and one for each reserved gap. */
struct components {
	struct buffer *out;
	size_t start;
	uint64_t mask; /* from the next component on */
	unsigned end;  /* of the previous field */
};

static void add_components(struct components *list, const struct mad_layout *layout, unsigned base)
{
	for (const struct mad_field *field = layout->fields; field < layout->fields + layout->count;
	     field++) {
		const unsigned count = MAX(field->count, 1U),
			       bits = count + field->extra_components;

		if (field->kind == MAD_NESTED)
			add_components(list, field->layout, base + field->offset);
		if (field->kind == MAD_NESTED || !bits)
			continue;
		list->mask >>= base + field->offset > list->end;
		if (list->mask & UINT64_MAX >> (64 - MIN(bits, 64)))
			add_item(list->out, list->start, field->name);
		list->mask = bits < 64 ? list->mask >> bits : 0;
		list->end = base + field->offset + count * field->bits;
	}
}

void mad_add_components(struct buffer *out, uint16_t attribute, uint64_t mask)
{
	const struct mad_attribute *known = mad_find_attribute(CLASS_SA, attribute);

	if (mask && known && known->layout)
		add_components(&(struct components){ out, out->size, mask, 0 }, known->layout, 0);
}

void mad_add_service(struct buffer *out, uint64_t service)
{
	static const struct mt_name spaces[] = {
		{ IPPROTO_TCP, "TCP" }, { IPPROTO_UDP, "UDP" }, { IPPROTO_SCTP, "SCTP" },
		{ 0x3f, "native IB" },	{ 0, nullptr },
	};

	if (!service_is_ip(service))
		return;
	buffer_add_text(out, "RDMA-CM ");
	buffer_add_text(out, name_of_value(spaces, service >> 16 & 0xff) ?: "other");
	buffer_add_text(out, " port ");
	buffer_add_decimal(out, service & 0xffff);
}

void mad_add_meaning(struct buffer *out, const uint8_t *mad, const struct mad_field *field,
		     uint64_t value)
{
	const size_t start = out->size;

	switch (field->meaning) {
	case MEANS_FLAGS:
		for (const struct mt_name *flag = field->names; value && flag->name; flag++)
			if (value & flag->value)
				add_item(out, start, flag->name);
		break;
	case MEANS_STATUS:
		if (value)
			buffer_add_text(out, mad_status_name(mad_class(mad), (uint16_t)value));
		break;
	case MEANS_COMPONENTS:
		mad_add_components(out, mad_attribute(mad), value);
		break;
	case MEANS_SERVICE:
		mad_add_service(out, value);
		break;
	default:
		buffer_add_text(out, name_of_value(field->names, value) ?: "");
	}
}

const char *mad_refusal(const uint8_t *reply, size_t size)
{
	if (mad_status(reply))
		return mad_status_name(mad_class(reply), mad_status(reply));
	if (!cm_is_refusal(reply, size))
		return nullptr;

	const struct mt_name *names = mad_attribute(reply) == CM_REJ ? reject_reasons :
				      mad_attribute(reply) == CM_APR ? apr_statuses :
				      mad_attribute(reply) == CM_SPR ? spr_statuses :
								       sidr_statuses;

	return name_of_value(names, cm_reason(reply, size)) ?: "a reason that is not known";
}
