// SPDX-License-Identifier: BSD-2-Clause
#include "output/json.h"
#include "output/qos_view.h"
#include "qos/reasons.h"

#define FOREACH_NOTE(note, notes)                                                                  \
	const char *note = (notes).data;                                                           \
	note &&note < (notes).data + (notes).size;                                                 \
	note += strlen(note) + 1

static size_t rules_shown(const struct explanation *explanation, const struct answer *answer)
{
	const struct model *model = &explanation->judge->model;

	if (model->is_discarded)
		return 0;
	if (explanation->has_every_rule || !answer->rule)
		return model->policy->rules.count;
	return (size_t)(answer->rule - model->policy->rules.items) + 1;
}

/* Returns where it starts. */
static size_t begin_line(struct buffer *out, const struct explanation *explanation,
			 const char *label)
{
	buffer_fill(out, ' ', explanation->is_nested ? 4 : 0);

	const size_t start = out->size;

	buffer_add_text(out, label);
	buffer_pad_from(out, start, 9, true);
	return start;
}

static void add_port_text(struct buffer *out, const struct port *port)
{
	port_add_name(out, port);
	if (port->node && port->node->name[0]) {
		buffer_add_text(out, " (");
		buffer_add_hex(out, port->guid, 16);
		if (port->lid)
			buffer_printf(out, ", lid %u", port->lid);
		buffer_add_char(out, ')');
	}
}

static void add_request_text(struct buffer *out, const struct explanation *explanation)
{
	const size_t start = begin_line(out, explanation, "Request");

	add_port_text(out, explanation->query->ends[BY_SOURCE]);
	buffer_add_text(out, " to ");
	add_port_text(out, explanation->query->ends[BY_DESTINATION]);
	add_terms_text(out, explanation->query->terms);
	end_line(out, start);
}

static void add_rule_text(struct buffer *out, const struct explanation *explanation,
			  const struct rule *rule, const struct answer *answer)
{
	static const char *const words[] = { "no", "maybe", "yes" };
	const struct model *model = &explanation->judge->model;
	const enum truth truth = rule_holds(model, rule, explanation->query);
	size_t start = begin_line(out, explanation, "Rule");

	add_rule_title(out, rule);
	buffer_add_text(out, truth == NO	  ? ": does not match" :
			     truth == MAYBE	  ? ": may match" :
			     rule == answer->rule ? ": MATCHES" :
						    ": would match, but is not reached");
	end_line(out, start);
	for (enum criterion by = 0; by < CRITERION_COUNT; by++) {
		if (!rule->lines[by])
			continue;
		start = begin_line(out, explanation, "");
		buffer_printf(out, "  %-12s %-5s ", criterion_name(by),
			      words[criterion_holds(model, rule, by, explanation->query)]);
		add_why(out, model, rule, by, explanation->query);
		end_line(out, start);
	}
}

static void add_level_text(struct buffer *out, const struct explanation *explanation,
			   const struct answer *answer)
{
	const struct level *level = answer->level;
	const size_t start = begin_line(out, explanation, "Level");

	buffer_printf(out, "%s (line %u)%s: SL %d", level->name, level->place.line,
		      answer->rule ? "" : ", as no rule matches", level->sl);
	add_limits_text(out, level);
	end_line(out, start);
}

static void add_answer_text(struct buffer *out, const struct explanation *explanation,
			    const struct answer *answer)
{
	const size_t start = begin_line(out, explanation, "Answer");

	if (answer->refusal) {
		buffer_add_text(out, "no path: ");
		add_refusal(out, &explanation->judge->matcher, explanation->query, answer);
	} else if (answer->sl == NOT_SET) {
		buffer_add_text(out, "cannot be told without a topology that has both ports");
	} else {
		buffer_printf(out, "SL %d", answer->sl);
		if (answer->pkey != NOT_SET)
			buffer_printf(out, ", P_Key 0x%04x", answer->pkey);
		if (answer->partition)
			buffer_printf(out, " (partition '%s')", answer->partition->name);
	}
	end_line(out, start);
	if (explanation->said == SAID_NOTHING)
		return;
	begin_line(out, explanation, "Reply");
	add_said_text(out, explanation->said);
	buffer_add_text(out,
			answer_differs(answer, explanation->said) ? ", which DIFFERS\n" : "\n");
}

static void add_note_text(struct buffer *out, const struct explanation *explanation,
			  const char *label, const char *note)
{
	const size_t start = begin_line(out, explanation, label);

	buffer_add_text(out, note);
	end_line(out, start);
}

void add_explanation_text(struct buffer *out, const struct explanation *explanation)
{
	struct judge *judge = explanation->judge;
	const struct answer answer = answer_query(&judge->matcher, explanation->query);
	const char *gap = explanation->is_nested ? "" : "\n";
	const size_t count = rules_shown(explanation, &answer);
	struct buffer notes = {};

	add_request_text(out, explanation);
	buffer_add_text(out, gap);
	for (size_t i = 0; i < count; i++)
		add_rule_text(out, explanation, &judge->policy->rules.items[i], &answer);
	buffer_add_text(out, count ? gap : "");
	if (answer.level)
		add_level_text(out, explanation, &answer);
	add_answer_text(out, explanation, &answer);
	buffer_add_text(out, gap);
	add_notes(&notes, &judge->matcher, explanation->query, &answer);
	for (FOREACH_NOTE(note, notes))
		add_note_text(out, explanation, "Note", note);
	buffer_free(&notes);
	if (!explanation->is_nested || answer_differs(&answer, explanation->said))
		FOREACH(influence, other_influences)
			add_note_text(out, explanation, "Caveat", *influence);
}

static void json_truth(struct buffer *out, enum truth truth)
{
	if (truth == MAYBE)
		json_null(out, "matched");
	else
		json_bool(out, "matched", truth);
}

static void add_rule_json(struct buffer *out, const struct model *model, const struct rule *rule,
			  const struct query *query)
{
	json_open(out, nullptr, '{');
	json_rule(out, rule);
	json_truth(out, rule_holds(model, rule, query));
	json_open(out, "criteria", '[');
	for (enum criterion by = 0; by < CRITERION_COUNT; by++) {
		if (!rule->lines[by])
			continue;
		json_open(out, nullptr, '{');
		json_string(out, "name", criterion_name(by));
		json_truth(out, criterion_holds(model, rule, by, query));

		const size_t start = json_begin_string(out, "why");

		add_why(out, model, rule, by, query);
		json_end_string(out, start);
		json_close(out, '}');
	}
	buffer_add_text(out, "]}");
}

static void add_words_json(struct buffer *out, struct matcher *matcher, const struct query *query,
			   const struct answer *answer)
{
	struct buffer text = {};

	add_refusal(&text, matcher, query, answer);
	json_string(out, "why_no_path", answer->refusal ? buffer_text(&text) : nullptr);
	text.size = 0;
	add_notes(&text, matcher, query, answer);
	json_open(out, "notes", '[');
	for (FOREACH_NOTE(note, text))
		json_string(out, nullptr, note);
	json_close(out, ']');
	buffer_free(&text);
}

static void add_level_pkeys_json(struct buffer *out, const struct level *level)
{
	json_open(out, "level_pkeys", '[');
	for (size_t i = 0; level && i < level->pkeys.count; i++) {
		const size_t start = json_begin_string(out, nullptr);

		range_add_text(out, level->pkeys.items[i], true);
		json_end_string(out, start);
	}
	json_close(out, ']');
}

void add_explanation_json(struct buffer *out, const struct explanation *explanation)
{
	struct judge *judge = explanation->judge;
	const struct answer answer = answer_query(&judge->matcher, explanation->query);
	const size_t count = rules_shown(explanation, &answer);

	json_open(out, nullptr, '{');
	json_verdict(out,
		     &(struct verdict){ answer.is_unknown ? nullptr : answer.rule, answer.level,
					answer.pkey, answer.sl, answer.refusal });
	add_level_pkeys_json(out, answer.level);
	json_string(out, "partition", answer.partition ? answer.partition->name : nullptr);
	json_bool(out, "discarded", judge->model.is_discarded);
	json_query(out, explanation->query);
	json_open(out, "rules", '[');
	for (size_t i = 0; i < count; i++)
		add_rule_json(out, &judge->model, &judge->policy->rules.items[i],
			      explanation->query);
	json_close(out, ']');
	add_words_json(out, &judge->matcher, explanation->query, &answer);
	if (explanation->is_nested) {
		json_said(out, explanation->said);
		json_bool(out, "differs", answer_differs(&answer, explanation->said));
	} else {
		json_open(out, "caveats", '[');
		FOREACH(influence, other_influences)
			json_string(out, nullptr, *influence);
		json_close(out, ']');
	}
	json_close(out, '}');
}
