// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/registration_failure.h"

#include <errno.h>
#include <inttypes.h>

#include "base/hash.h"
#include "mad/mad.h"
#include "mad/names.h"

void note_setup_failure(struct table *failures, const struct observation *seen)
{
	const uint64_t where = hash_bytes(seen->local.device, sizeof(seen->local.device));
	const uint64_t what = (uint64_t)(uint32_t)seen->error << 32 | seen->kind << 16 |
			      seen->local.port << 8 | seen->mgmt_class;
	struct setup_failure *failure =
		table_obtain(failures, where ^ seen->local.port_guid, what, sizeof(*failure));

	if (!failure->count++)
		failure->first = *seen;
}

static void add_port(struct buffer *out, const struct observation *seen)
{
	if (seen->local.device[0])
		buffer_printf(out, "%s port %u", seen->local.device, seen->local.port);
	else if (seen->local.port_guid)
		buffer_printf(out, "port 0x%016" PRIx64, seen->local.port_guid);
	else
		buffer_add_text(out, "its port");
	if (seen->link_layer[0])
		buffer_printf(out, " (%s)", seen->link_layer);
}

static const char *likely_cause(const struct observation *seen)
{
	const bool wants_smps = mad_is_smp((uint8_t[]){ 0, seen->mgmt_class });

	if (wants_smps && !strcmp(seen->link_layer, "Ethernet"))
		return " An Ethernet port has no subnet management.";
	if (seen->error == EACCES)
		return " It may not open the port's umad device.";
	return "";
}

static void summarise(struct buffer *out, const struct setup_failure *failure)
{
	const struct observation *seen = &failure->first;
	struct spare_name spare;

	if (seen->kind == OBSERVED_OPEN_FAILED)
		buffer_add_text(out, "A program could not open ");
	else
		buffer_printf(out, "A program could not register for class %s (0x%02x) on ",
			      mad_class_name(seen->mgmt_class, &spare), seen->mgmt_class);
	add_port(out, seen);
	if (seen->error)
		buffer_printf(out, ": %s", strerror(seen->error));
	if (failure->count > 1)
		buffer_printf(out, ", %" PRIu64 " times", failure->count);
	buffer_printf(out, ".%s", likely_cause(seen));
}

void find_registration_failures(struct findings *findings, const struct table *failures,
				struct fabric *fabric)
{
	TABLE_FOREACH(const struct setup_failure, failure, failures) {
		struct finding *finding = findings_add(findings, FINDING_REGISTRATION_FAILURE,
						       (double)failure->count);
		const uint64_t guid = failure->first.local.port_guid;

		if (guid)
			finding_add_suspect(finding, (struct suspect){ .node = fabric_node_of_port(
									       fabric, guid) });
		summarise(&finding->summary, failure);
		finding_add_count(finding, "failures", (double)failure->count);
		if (failure->first.error)
			finding_add_count(finding, "errno", failure->first.error);
		buffer_add_text(&finding->next_step,
				"ibstat; ls -l /dev/infiniband    # on that host");
	}
}
