// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>

#include "output/json.h"
#include "output/qos_view.h"
#include "qos/reasons.h"

void end_line(struct buffer *out, size_t start)
{
	escape_from(out, start, ESCAPE_LINE);
	buffer_add_char(out, '\n');
}

void add_rule_title(struct buffer *out, const struct rule *rule)
{
	if (!rule) {
		buffer_add_text(out, "the default");
		return;
	}
	buffer_printf(out, "line %u", rule->place.line);
	if (rule->use || rule->text)
		buffer_printf(out, " \"%s\"", rule->use ?: rule->text);
}

void add_terms_text(struct buffer *out, const struct terms *terms)
{
	if (terms->has[BY_QOS_CLASS])
		buffer_printf(out, ", QoS class %" PRIu64, terms->values[BY_QOS_CLASS]);
	if (terms->has[BY_SERVICE_ID])
		buffer_printf(out, ", service ID 0x%" PRIx64, terms->values[BY_SERVICE_ID]);
	if (terms->has[BY_PKEY])
		buffer_printf(out, ", P_Key 0x%04" PRIx64, terms->values[BY_PKEY]);
	if (terms->sl != NOT_SET)
		buffer_printf(out, ", SL %d", terms->sl);
	if (terms->is_reversible)
		buffer_add_text(out, ", reversible");
}

void add_limits_text(struct buffer *out, const struct level *level)
{
	static const char *const labels[] = { ", MTU at most ", ", rate at most ",
					      ", packet lifetime " };

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		if (level->limits[limit] != NOT_SET) {
			buffer_add_text(out, labels[limit]);
			add_limit(out, limit, (unsigned)level->limits[limit]);
		}
	}
	if (level->pkeys.count) {
		buffer_add_text(out, ", P_Key ");
		ranges_add_text(out, &level->pkeys, true);
	}
}

void add_said_text(struct buffer *out, int said)
{
	if (said == SAID_NO_PATH)
		buffer_add_text(out, "no path");
	else
		buffer_printf(out, "SL %d", said);
}

void json_rule(struct buffer *out, const struct rule *rule)
{
	json_unsigned(out, "line", rule->place.line);
	json_string(out, "use", rule->use);
	if (rule->text)
		json_string(out, "text", rule->text);
}

static void json_port(struct buffer *out, const char *key, const struct port *port)
{
	json_open(out, key, '{');
	if (port->guid)
		json_identifier(out, "guid", port->guid);
	else
		json_null(out, "guid");
	json_string(out, "name", port->node && port->node->name[0] ? port->node->name : nullptr);
	json_if_known(out, "port", port->number || port->type == NODE_SWITCH ? port->number : -1);
	json_if_known(out, "lid", port->lid ?: -1);
	json_close(out, '}');
}

void json_query(struct buffer *out, const struct query *query)
{
	const struct terms *terms = query->terms;

	json_open(out, "request", '{');
	for (enum criterion end = 0; end < END_COUNT; end++)
		json_port(out, criterion_name(end), query->ends[end]);
	json_if_known(out, "qos_class",
		      terms->has[BY_QOS_CLASS] ? (int64_t)terms->values[BY_QOS_CLASS] : -1);
	if (terms->has[BY_SERVICE_ID])
		json_identifier(out, "service_id", terms->values[BY_SERVICE_ID]);
	else
		json_null(out, "service_id");
	json_if_known(out, "pkey", terms->has[BY_PKEY] ? (int64_t)terms->values[BY_PKEY] : -1);
	json_if_known(out, "sl", terms->sl);
	json_bool(out, "reversible", terms->is_reversible);
	json_close(out, '}');
}

void json_verdict(struct buffer *out, const struct verdict *verdict)
{
	static const char *const keys[] = { "mtu_limit", "rate_limit", "packet_life" };
	const struct level *level = verdict->level;

	if (verdict->rule) {
		json_open(out, "rule", '{');
		json_rule(out, verdict->rule);
		json_close(out, '}');
	} else {
		json_null(out, "rule");
	}
	json_string(out, "level", level ? level->name : nullptr);
	json_if_known(out, "sl", verdict->sl);
	json_if_known(out, "pkey", verdict->refusal ? -1 : verdict->pkey);
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		json_if_known(out, keys[limit], level ? level->limits[limit] : -1);
	json_string(out, "no_path", refusal_name(verdict->refusal));
}

void json_said(struct buffer *out, int said)
{
	if (said == SAID_NOTHING) {
		json_null(out, "reply");
		return;
	}
	json_open(out, "reply", '{');
	json_if_known(out, "sl", said);
	json_close(out, '}');
}
