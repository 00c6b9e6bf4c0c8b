// SPDX-License-Identifier: BSD-2-Clause
#include <inttypes.h>
#include <stdlib.h>

#include "output/json.h"
#include "output/qos_view.h"
#include "output/sink.h"
#include "output/units.h"
#include "qos/reasons.h"

static const struct {
	const char *key, *words;
} set_aside[EXCHANGE_KIND_COUNT] = {
	[EXCHANGE_MULTICAST] = { "multicast", "for a multicast group, to which no rule applies" },
	[EXCHANGE_INVALID] = { "invalid", "refused by the SA with an error" },
	[EXCHANGE_UNSEEN] = { "incomplete", "whose fields the input does not have" },
	[EXCHANGE_OPEN_ENDED] = { "open_ended",
				  "with no source or no destination, and no record in reply" },
};

static int compare_shifts(const void *first, const void *second)
{
	const struct shift *a = *(const struct shift *const *)first,
			   *b = *(const struct shift *const *)second;

	return COMPARE(b->count, a->count)			       ?:
		       COMPARE(a->entry.key.first, b->entry.key.first) ?:
		       COMPARE(a->entry.key.second, b->entry.key.second);
}

/* The largest first, and then null. */
static const struct shift **sort_shifts(const struct replay *replay)
{
	const struct shift **shifts =
		must_allocate(table_count(&replay->shifts) + 1, sizeof(void *));
	size_t count = 0;

	TABLE_FOREACH(const struct shift, shift, &replay->shifts)
		shifts[count++] = shift;
	qsort(shifts, count, sizeof(void *), compare_shifts);
	return shifts;
}

static void add_counts_text(struct buffer *out, const struct replay *replay)
{
	buffer_printf(out, "%" PRIu64 " path requests, for %" PRIu64 " paths\n",
		      replay_requests(replay), replay->paths);
	for (enum exchange_kind kind = EXCHANGE_MULTICAST; kind < EXCHANGE_KIND_COUNT; kind++)
		if (replay->requests[kind])
			buffer_printf(out, "%10" PRIu64 "  requests %s\n", replay->requests[kind],
				      set_aside[kind].words);
	if (replay->unknown)
		buffer_printf(out,
			      "%10" PRIu64
			      "  paths whose rule cannot be told: the topology lacks a port\n",
			      replay->unknown);
	if (replay->refused)
		buffer_printf(out,
			      "%10" PRIu64 "  paths that the policy or the partitions rule out\n",
			      replay->refused);
}

static void add_hit_row(struct buffer *out, uint64_t hits, const struct rule *rule,
			const struct level *level)
{
	const size_t start = out->size;

	buffer_printf(out, "%10" PRIu64 "  %2d  %-22s  ", hits, level->sl, level->name);
	add_rule_title(out, rule);
	end_line(out, start);
}

static void add_hits_text(struct buffer *out, const struct judge *judge, const uint64_t *hits,
			  const char *path)
{
	const struct policy *policy = judge->policy;
	size_t unhit = 0;

	buffer_add_text(out, "\nHits by rule in ");
	add_escaped(out, path);
	if (judge->model.is_discarded) {
		buffer_add_text(out, ": none, as OpenSM discards it\n");
		return;
	}
	buffer_printf(out, "\n%10s  SL  %-22s  rule\n", "hits", "level");
	for (size_t i = 0; i < policy->rules.count; i++)
		if (hits[i])
			add_hit_row(out, hits[i], &policy->rules.items[i],
				    rule_level(policy, &policy->rules.items[i]));
	add_hit_row(out, hits[policy->rules.count], nullptr, policy->default_level);
	for (size_t i = 0; i < policy->rules.count; i++) {
		if (hits[i])
			continue;
		buffer_add_text(out, unhit++ ? "" : "\nRules never hit\n");
		add_hit_row(out, 0, &policy->rules.items[i],
			    rule_level(policy, &policy->rules.items[i]));
	}
}

static void add_verdict_text(struct buffer *out, const struct verdict *verdict)
{
	if (verdict->refusal) {
		buffer_printf(out, "no path (%s)", refusal_name(verdict->refusal));
	} else {
		add_said_text(out, verdict->sl);
		if (verdict->level)
			add_limits_text(out, verdict->level);
	}
	buffer_add_text(out, " by ");
	if (verdict->level)
		add_rule_title(out, verdict->rule);
	else
		buffer_add_text(out, "no policy");
}

static void add_change_text(struct buffer *out, const struct verdict verdicts[JUDGES_MAX])
{
	add_verdict_text(out, &verdicts[0]);
	buffer_add_text(out, "  ->  ");
	add_verdict_text(out, &verdicts[1]);
}

static void add_replayed_text(struct buffer *out, const struct judge *judge,
			      const struct replayed *replayed, bool is_change)
{
	const size_t start = out->size;
	struct placed_query placed;

	judge_place(judge, &replayed->pair, &replayed->terms, nullptr, &placed);
	buffer_add_text(out, "  ");
	add_time(out, replayed->time, replayed->utc_offset, TIME_MICROSECONDS);
	buffer_add_text(out, "  tid ");
	buffer_add_hex(out, replayed->tid, 8);
	buffer_add_text(out, "  ");
	port_add_name(out, placed.query.ends[BY_SOURCE]);
	buffer_add_text(out, " to ");
	port_add_name(out, placed.query.ends[BY_DESTINATION]);
	add_terms_text(out, &replayed->terms);
	buffer_add_text(out, ": ");
	if (is_change) {
		add_change_text(out, replayed->verdicts);
	} else {
		buffer_add_text(out, "the reply has ");
		add_said_text(out, replayed->pair.said);
		buffer_add_text(out, ", not ");
		add_verdict_text(out, &replayed->verdicts[0]);
	}
	end_line(out, start);
}

static void add_listing_text(struct buffer *out, const struct replay *replay,
			     const struct listing *listing)
{
	listing_rewind(listing);
	for (struct replayed replayed; listing_next(listing, &replayed); sink_flush_if_full(out))
		add_replayed_text(out, replay->judges, &replayed, listing == &replay->changes);
	if (listing->count > replay->listed_max)
		buffer_printf(out, "  and %" PRIu64 " more: --all lists them\n",
			      listing->count - replay->listed_max);
}

static void add_differences_text(struct buffer *out, const struct replay *replay)
{
	buffer_printf(out,
		      "\nReplies that differ from the prediction: %" PRIu64 " of %" PRIu64 "\n",
		      replay->differences.count, replay->compared);
	if (!replay->differences.count)
		return;
	add_listing_text(out, replay, &replay->differences);
	buffer_add_text(out, "OpenSM may have had another policy or other partitions. Besides:\n");
	FOREACH(influence, other_influences)
		buffer_printf(out, "  %s\n", *influence);
}

static void add_changes_text(struct buffer *out, const struct replay *replay)
{
	const struct shift **shifts = sort_shifts(replay);

	buffer_printf(out, "\nPaths that the new policy would change: %" PRIu64 " of %" PRIu64 "\n",
		      replay->changes.count, replay->paths - replay->unknown);
	for (size_t i = 0; shifts[i] && i < replay->listed_max; i++) {
		const size_t start = out->size;

		buffer_printf(out, "%10" PRIu64 "  ", shifts[i]->count);
		add_change_text(out, shifts[i]->verdicts);
		end_line(out, start);
	}
	free(shifts);
	buffer_add_text(out, replay->changes.count ? "\n" : "");
	add_listing_text(out, replay, &replay->changes);
}

void add_replay_text(struct buffer *out, const struct replay *replay, const char *const *paths)
{
	add_counts_text(out, replay);
	add_hits_text(out, &replay->judges[0], replay->hits[0], paths[0]);
	add_differences_text(out, replay);
	if (replay->judge_count > 1) {
		add_hits_text(out, &replay->judges[1], replay->hits[1], paths[1]);
		add_changes_text(out, replay);
	}
}

static void add_hit_json(struct buffer *out, uint64_t hits, const struct level *level)
{
	json_string(out, "level", level ? level->name : nullptr);
	json_if_known(out, "sl", level ? level->sl : -1);
	json_unsigned(out, "hits", hits);
	json_close(out, '}');
}

static void add_hits_json(struct buffer *out, const struct judge *judge, const uint64_t *hits,
			  const char *path)
{
	const struct policy *policy = judge->policy;
	const size_t count = judge->model.is_discarded ? 0 : policy->rules.count;

	json_string(out, "policy", path);
	json_bool(out, "discarded", judge->model.is_discarded);
	for (int unhit_only = 0; unhit_only < 2; unhit_only++) {
		json_open(out, unhit_only ? "never_hit" : "rules", '[');
		for (size_t i = 0; i < count; i++) {
			if (unhit_only && hits[i])
				continue;
			json_open(out, nullptr, '{');
			json_rule(out, &policy->rules.items[i]);
			add_hit_json(out, hits[i], rule_level(policy, &policy->rules.items[i]));
		}
		json_close(out, ']');
	}
	json_open(out, "default", '{');
	add_hit_json(out, hits[policy->rules.count],
		     judge->model.is_discarded ? nullptr : policy->default_level);
}

static void add_verdict_json(struct buffer *out, const char *key, const struct verdict *verdict)
{
	json_open(out, key, '{');
	json_verdict(out, verdict);
	json_close(out, '}');
}

static void add_listing_json(struct buffer *out, const char *key, const struct replay *replay,
			     const struct listing *listing)
{
	struct placed_query placed;

	json_open(out, key, '[');
	listing_rewind(listing);
	for (struct replayed replayed; listing_next(listing, &replayed);) {
		judge_place(replay->judges, &replayed.pair, &replayed.terms, nullptr, &placed);
		/* The writer looks back for whether a comma is due, so this comes before a flush.
		 */
		json_key(out, nullptr);
		sink_flush_if_full(out);
		buffer_add_char(out, '{');
		json_time(out, "time", replayed.time);
		json_identifier(out, "tid", replayed.tid);
		json_query(out, &placed.query);
		json_said(out, replayed.pair.said);
		add_verdict_json(out, "predicted", &replayed.verdicts[0]);
		if (listing == &replay->changes)
			add_verdict_json(out, "new", &replayed.verdicts[1]);
		json_close(out, '}');
	}
	json_close(out, ']');
}

void add_replay_json(struct buffer *out, const struct replay *replay, const char *const *paths)
{
	json_open(out, nullptr, '{');
	json_unsigned(out, "requests", replay_requests(replay));
	for (enum exchange_kind kind = EXCHANGE_MULTICAST; kind < EXCHANGE_KIND_COUNT; kind++)
		json_unsigned(out, set_aside[kind].key, replay->requests[kind]);
	json_unsigned(out, "paths", replay->paths);
	json_unsigned(out, "unknown", replay->unknown);
	json_unsigned(out, "no_path", replay->refused);
	json_unsigned(out, "compared", replay->compared);
	add_hits_json(out, &replay->judges[0], replay->hits[0], paths[0]);
	add_listing_json(out, "differences", replay, &replay->differences);
	if (replay->judge_count > 1) {
		json_open(out, "new", '{');
		add_hits_json(out, &replay->judges[1], replay->hits[1], paths[1]);
		json_close(out, '}');
		add_listing_json(out, "changes", replay, &replay->changes);
	}
	buffer_add_text(out, "}\n");
}
