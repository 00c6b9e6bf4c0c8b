// SPDX-License-Identifier: BSD-2-Clause
#include "analysis/finding.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/fail.h"

enum {
	SUSPECTS_NAMED_MAX = 4
};

const char *finding_kind_name(enum finding_kind kind)
{
	static const char *const names[FINDING_KIND_COUNT] = {
		[FINDING_LOSSY_ELEMENT] = "lossy_element",
		[FINDING_UNREACHABLE_NODE] = "unreachable_node",
		[FINDING_SLOW_RESPONDER] = "slow_responder",
		[FINDING_SA_FLOOD] = "sa_flood",
		[FINDING_TRAP_STORM] = "trap_storm",
		[FINDING_KEY_MISMATCH] = "key_mismatch",
		[FINDING_SEND_FAILURE] = "send_failure",
		[FINDING_REPLY_NOT_SENT] = "reply_not_sent",
		[FINDING_JOIN_FAILURE] = "join_failure",
		[FINDING_CM_FAILURE] = "cm_failure",
		[FINDING_SWEEP_LOOP] = "sweep_loop",
		[FINDING_REGISTRATION_FAILURE] = "registration_failure",
	};

	return names[kind];
}

struct finding *findings_add(struct findings *findings, enum finding_kind kind, double severity)
{
	struct finding *finding = must_allocate(1, sizeof(*finding));

	finding->kind = kind;
	finding->severity = severity;
	findings->list = must_make_room(findings->list, findings->count, sizeof(struct finding *));
	return findings->list[findings->count++] = finding;
}

static int compare_findings(const void *a, const void *b)
{
	struct finding *first = *(struct finding *const *)a, *second = *(struct finding *const *)b;

	return COMPARE(second->severity, first->severity) ?:
		       strcmp(buffer_text(&first->summary), buffer_text(&second->summary));
}

void findings_sort(struct findings *findings)
{
	if (findings->count)
		qsort(findings->list, findings->count, sizeof(struct finding *), compare_findings);
}

void findings_release(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++) {
		buffer_free(&findings->list[i]->summary);
		buffer_free(&findings->list[i]->next_step);
		free(findings->list[i]->suspects);
		free(findings->list[i]);
	}
	free(findings->list);
}

void finding_add_suspect(struct finding *finding, struct suspect suspect)
{
	const size_t count = finding->suspect_count;

	for (const struct suspect *known = finding->suspects;
	     count && known < finding->suspects + count; known++)
		if (known->node == suspect.node && known->is_cable == suspect.is_cable &&
		    known->port == suspect.port)
			return;
	finding_append_suspect(finding, suspect);
}

void finding_append_suspect(struct finding *finding, struct suspect suspect)
{
	const size_t count = finding->suspect_count++;

	finding->suspects = must_make_room(finding->suspects, count, sizeof(suspect));
	finding->suspects[count] = suspect;
}

void finding_add_count(struct finding *finding, const char *name, double value)
{
	if (finding->evidence_count < ARRAY_SIZE(finding->evidence))
		finding->evidence[finding->evidence_count++] =
			(struct finding_count){ name, value };
}

void suspect_add_name(const struct suspect *suspect, struct buffer *out)
{
	const uint8_t far_port =
		suspect->is_cable ? node_peer_port(suspect->node, suspect->port) : 0;

	if (!suspect->is_cable) {
		buffer_printf(out, "%s ", node_kind(suspect->node));
		node_add_name(suspect->node, out);
		return;
	}
	buffer_add_text(out, far_port ? "the cable from " : "the cable at ");
	node_add_name(suspect->node, out);
	buffer_printf(out, " port %u", suspect->port);
	if (far_port) {
		buffer_add_text(out, " to ");
		node_add_name(node_peer(suspect->node, suspect->port), out);
		buffer_printf(out, " port %u", far_port);
	}
}

void finding_list_suspects(struct finding *finding, const char *last_joint)
{
	struct buffer *out = &finding->summary;
	const size_t named = MIN(finding->suspect_count, SUSPECTS_NAMED_MAX);

	for (size_t i = 0; i < named; i++) {
		if (i)
			buffer_add_text(out, i + 1 == finding->suspect_count ? last_joint : ", ");
		suspect_add_name(&finding->suspects[i], out);
	}
	if (named < finding->suspect_count)
		buffer_printf(out, "%s%zu more", last_joint, finding->suspect_count - named);
}

void finding_name_suspects(struct finding *finding)
{
	struct buffer *out = &finding->summary;

	finding_list_suspects(finding, " or ");
	if (out->size)
		out->data[0] = (char)toupper((unsigned char)out->data[0]);
}
