// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/filter.h"

#include <fnmatch.h>
#include <strings.h>

#include "mad/names.h"

struct candidate {
	const struct transaction *transaction;
	const struct node *peer;
	const uint8_t *mad;
};

static bool is_class(const struct candidate *candidate, const struct filter_value *value)
{
	const uint8_t class = mad_class(candidate->mad);

	return value->is_number ?
		       value->number == class :
		       mad_class_is_called(transaction_family(candidate->transaction), value->text);
}

static bool is_attribute(const struct candidate *candidate, const struct filter_value *value)
{
	const uint16_t attribute = mad_attribute(candidate->mad);
	struct spare_name spare;

	if (value->is_number)
		return value->number == attribute;
	return !strcasecmp(
		value->text,
		mad_attribute_name(transaction_family(candidate->transaction), attribute, &spare));
}

/* The upper half is the kernel's, and logs may show it either way: the lower half decides. */
static bool is_tid(const struct candidate *candidate, const struct filter_value *value)
{
	return (uint32_t)value->number == (uint32_t)mad_tid(candidate->mad) &&
	       !(candidate->transaction->lacks & LACKS_TID);
}

bool node_is_called(const struct node *node, const struct filter_value *value)
{
	const size_t size = strlen(value->text);

	if (value->is_number && value->number &&
	    (value->number == node->guid || value->number == node->port_guid ||
	     value->number == node->lid))
		return true;
	/* An adapter is usually described as its host's name, a space and its device. */
	if (!strncasecmp(node->name, value->text, size) &&
	    (!node->name[size] || node->name[size] == ' '))
		return true;
	return node->name[0] && !fnmatch(value->text, node->name, FNM_CASEFOLD);
}

static bool is_node(const struct candidate *candidate, const struct filter_value *value)
{
	return candidate->peer && node_is_called(candidate->peer, value);
}

static inline bool any(const struct filter_list *list, const struct candidate *candidate,
		       bool (*matches)(const struct candidate *, const struct filter_value *))
{
	for (size_t i = 0; i < list->count; i++)
		if (matches(candidate, &list->values[i]))
			return true;
	return !list->count;
}

bool filter_takes(const struct filter *filter, const struct transaction *transaction,
		  const struct node *peer)
{
	const struct candidate candidate = { transaction, peer, transaction_mad(transaction) };

	return filter_takes_time(filter, transaction->time) &&
	       (!filter->outcomes || filter->outcomes >> transaction->outcome & 1) &&
	       any(&filter->tids, &candidate, is_tid) &&
	       any(&filter->classes, &candidate, is_class) &&
	       any(&filter->attributes, &candidate, is_attribute) &&
	       any(&filter->nodes, &candidate, is_node);
}

bool filter_selects(const struct filter *filter)
{
	return filter->outcomes || filter->classes.count || filter->attributes.count ||
	       filter->nodes.count || filter->tids.count;
}
