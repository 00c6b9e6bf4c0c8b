// SPDX-License-Identifier: BSD-2-Clause
#include "mad/names.h"

#include <infiniband/umad_str.h>
#include <stdio.h>
#include <strings.h>

#include "mad/layout.h"
#include "mad/mad.h"

static const struct familiar_class {
	uint8_t class;
	const char *alias;
	const char *purpose;
} familiar_classes[] = {
	{ CLASS_SMP_DIRECTED, "smp", "fabric setup" },
	{ CLASS_SMP_LID, "smp", "fabric setup" },
	{ CLASS_SA, "sa", "queries to the SM" },
	{ CLASS_PERF, "perfmgt", "port counters" },
	{ CLASS_CM, "cm", "connections" },
	{ CLASS_CONGESTION, "cc", "congestion control" },
};

static const struct familiar_class *find_familiar(uint8_t class)
{
	FOREACH(familiar, familiar_classes)
		if (familiar->class == class)
			return familiar;
	return nullptr;
}

/* libibumad says "<unknown>". */
static const char *name_or_number(const char *name, unsigned number, int digits,
				  struct spare_name *spare)
{
	if (name && name[0] != '<')
		return name;
	snprintf(spare->text, sizeof(spare->text), "0x%0*x", digits, number);
	return spare->text;
}

const char *mad_class_name(uint16_t family, struct spare_name *spare)
{
	const uint8_t class = (uint8_t)family;

	if (family & FAMILY_OPENIB)
		return family == FAMILY_PING ? "ibping" : "ibsysstat";
	/* libibumad misspells this one. */
	return name_or_number(class == CLASS_CONGESTION ? "CongestionMgt" : umad_class_str(class),
			      class, 2, spare);
}

const char *mad_class_purpose(uint8_t class)
{
	const struct familiar_class *familiar = find_familiar(class);

	return familiar ? familiar->purpose : nullptr;
}

const char *mad_method_name(uint8_t class, uint8_t method, struct spare_name *spare)
{
	return name_or_number(umad_method_str(class, method), method, 2, spare);
}

const char *mad_attribute_name(uint16_t family, uint16_t attribute, struct spare_name *spare)
{
	const struct mad_attribute *known = mad_find_attribute(family, attribute);

	return name_or_number(known ? known->name : nullptr, attribute, 4, spare);
}

const char *mad_status_name(uint8_t class, uint16_t status)
{
	if (!status || status & 0x1f)
		return umad_common_mad_status_str(htobe16(status));
	return class == CLASS_SA && status >> 8 ? umad_sa_mad_status_str(htobe16(status)) :
						  "Class-specific error";
}

bool mad_class_is_called(uint16_t family, const char *name)
{
	const struct familiar_class *familiar = find_familiar((uint8_t)family);
	struct spare_name spare;

	return !strcasecmp(name, mad_class_name(family, &spare)) ||
	       (familiar && !strcasecmp(name, familiar->alias));
}

static const struct mad_attribute *find_called(uint16_t family, const char *name, size_t size)
{
	const struct mad_attribute *lists[] = { mad_class_layout(family)->attributes,
						common_attributes };

	FOREACH(list, lists)
		for (const struct mad_attribute *at = *list; at->name; at++)
			if (!strncasecmp(at->name, name, size) && !at->name[size])
				return at;
	return nullptr;
}

uint16_t mad_attribute_called(uint16_t family, const char *name, size_t size)
{
	const struct mad_attribute *found = find_called(family, name, size);

	return found ? found->id : 0;
}

bool mad_attribute_name_exists(const char *name)
{
	for (unsigned family = 0; family < FAMILY_COUNT; family++)
		if (find_called((uint16_t)family, name, strlen(name)))
			return true;
	return false;
}
