// SPDX-License-Identifier: BSD-2-Clause
#include "cost/audit_view.h"

#include <math.h>

#include "output/json.h"

enum verdict {
	WRONG,
	RIGHT,
	CHANGES_CODE,
	NO_EFFECT,
	NEVER_RUN,
	VERDICTS
};

static const struct {
	const char *name, *text, *tallied;
} verdicts[VERDICTS] = {
	[WRONG] = { "wrong", "wrong", "wrong" },
	[RIGHT] = { "right", "right", "right" },
	[CHANGES_CODE] = { "changes_code", "changes the code", "with an effect on the code" },
	[NO_EFFECT] = { "no_effect", "no effect on the code", "with no effect on the code" },
	[NEVER_RUN] = { "never_run", "never run", "never run" },
};

static const char *const meter_titles[METERS] = {
	"elapsed time", "CPU time", "cycles", "instructions", "branch misses", "reported cost"
};

static bool changes_code(const struct site *site)
{
	return site->changes_code[REMOVED] || site->changes_code[SWAPPED];
}

static enum verdict verdict_of(const struct audit *audit, const struct site *site)
{
	if (!audit->is_counted)
		return changes_code(site) ? CHANGES_CODE : NO_EFFECT;
	if (!site->right && !site->wrong)
		return NEVER_RUN;
	if (site->wrong >= site->right)
		return WRONG;
	return changes_code(site) ? RIGHT : NO_EFFECT;
}

static size_t count_removals_that_matter(const struct audit *audit)
{
	size_t count = 0;

	FOREACH_IN(site, audit->sites, audit->site_count)
		count += (*site)->changes_code[REMOVED];
	return count;
}

static void add_change(struct buffer *out, const struct timing *timing, enum arm arm)
{
	const struct interval *interval = &timing->changes[arm][timing->basis];

	if (timing->verdicts[arm])
		buffer_printf(out, "makes the run %.1f%% %s", fabs(interval->change),
			      timing_verdict_names[timing->verdicts[arm]]);
	else
		buffer_add_text(out, "makes no difference that this test can show");
	buffer_printf(out, " (%+.1f%% to %+.1f%%", interval->low, interval->high);
	if (timing->basis != METER_ELAPSED)
		buffer_printf(out, " in %s", meter_titles[timing->basis]);
	buffer_add_char(out, ')');
}

static void add_timing_conclusion(struct buffer *out, const struct timing *timing)
{
	static const char *const openings[] = {
		[TIMING_INCONCLUSIVE] = "Inconclusive",
		[TIMING_SLOWER] = "The hints help",
		[TIMING_FASTER] = "The hints do harm",
	};

	if (timing->obstacle) {
		buffer_printf(out, "Inconclusive: nothing was timed, because %s.",
			      timing->obstacle);
		return;
	}
	buffer_printf(out, "%s: removing all of them ", openings[timing->verdicts[ARM_REMOVED]]);
	add_change(out, timing, ARM_REMOVED);
	buffer_add_text(out, ". Swapping them ");
	add_change(out, timing, ARM_SWAPPED);
	buffer_add_text(out, "; that is what wrong hints cost, not what these are worth.");
	if (timing->verdicts[ARM_CONTROL])
		buffer_printf(
			out, " Identical code differed by %+.1f%%, so only a larger change counts.",
			timing->changes[ARM_CONTROL][timing->basis].change);
}

static void add_conclusion(struct buffer *out, const struct audit *audit)
{
	size_t counts[VERDICTS] = {};
	const char *separator = ": ";

	if (!audit->site_count) {
		buffer_add_text(out, "No branch hints were found.");
		return;
	}
	if (audit->is_timed) {
		add_timing_conclusion(out, &audit->timing);
		buffer_add_char(out, ' ');
	}
	FOREACH_IN(site, audit->sites, audit->site_count)
		counts[verdict_of(audit, *site)]++;
	buffer_printf(out, "%zu hint%s", audit->site_count, plural(audit->site_count));
	for (size_t i = 0; i < VERDICTS; i++) {
		if (counts[i]) {
			buffer_printf(out, "%s%zu %s", separator, counts[i], verdicts[i].tallied);
			separator = ", ";
		}
	}
	buffer_printf(out, ". Removal changes the machine code for %zu of them.",
		      count_removals_that_matter(audit));
}

static void add_site_row(struct words *cells, const struct audit *audit, const struct site *site)
{
	const struct place *place = &site->place;

	if (place->ordinal > 1)
		words_printf(cells, "%s:%u #%u", place->file, place->line, place->ordinal);
	else
		words_printf(cells, "%s:%u", place->file, place->line);
	if (audit->is_counted) {
		words_printf(cells, "%llu", (unsigned long long)site->right);
		words_printf(cells, "%llu", (unsigned long long)site->wrong);
	}
	words_add(cells, site->changes_code[REMOVED] ? "differs" : "same");
	words_printf(cells, "%s%s", site->changes_code[SWAPPED] ? "differs" : "same",
		     site->has_no_opposite ? " (to 0)" : "");
	words_add(cells, verdicts[verdict_of(audit, site)].text);
	words_add(cells, place->source);
}

static void print_sites(const struct audit *audit, enum format format, struct buffer *out)
{
	struct grid grid = { .columns = audit->is_counted ? "crrlllc" : "clllc" };

	words_add(&grid.cells, "site");
	if (audit->is_counted)
		WORDS_ADD(&grid.cells, "right", "wrong");
	WORDS_ADD(&grid.cells, "removed", "swapped", "verdict", "source");
	FOREACH_IN(site, audit->sites, audit->site_count)
		add_site_row(&grid.cells, audit, *site);
	grid_print(&grid, format, out);
}

static bool has_meter(const struct timing *timing, enum meter meter)
{
	return isfinite(timing->changes[ARM_CONTROL][meter].change);
}

static bool has_own_column(const struct timing *timing, enum meter meter)
{
	return meter != timing->basis && has_meter(timing, meter);
}

static void add_timing_row(struct words *cells, const struct timing *timing, enum arm arm)
{
	const struct interval *changes = timing->changes[arm], *basis = &changes[timing->basis];

	words_add(cells, arm_names[arm]);
	words_printf(cells, "%+.2f%%", basis->change);
	words_printf(cells, "%+.2f%% to %+.2f%%", basis->low, basis->high);
	words_add(cells, timing_verdict_names[timing->verdicts[arm]]);
	for (enum meter meter = 0; meter < METERS; meter++)
		if (has_own_column(timing, meter))
			words_printf(cells, "%+.2f%% +/- %.2f", changes[meter].change,
				     (changes[meter].high - changes[meter].low) / 2);
}

static void print_timing(const struct timing *timing, enum format format, struct buffer *out)
{
	char columns[4 + METERS] = "lrll";
	struct grid grid = { .columns = columns };

	WORDS_ADD(&grid.cells, "variant", (char *)meter_titles[timing->basis]);
	words_printf(&grid.cells, "%d%% interval", CONFIDENCE_PERCENT);
	words_add(&grid.cells, "verdict");
	for (enum meter meter = 0; meter < METERS; meter++)
		if (has_own_column(timing, meter))
			words_add(&grid.cells, meter_titles[meter]);
	memset(columns + 4, 'r', grid.cells.count - 4);
	for (enum arm arm = ARM_REMOVED; arm < ARMS; arm++)
		add_timing_row(&grid.cells, timing, arm);
	grid_print(&grid, format, out);
	buffer_add_char(out, '\n');

	const size_t start = out->size;

	buffer_printf(
		out,
		"Against the code as written, which runs for %.1f ms; the control is that code "
		"again. Each has %zu link layouts, run %zu time%s each, pinned and interleaved.%s",
		timing->run_time / NS_PER_MS, timing->layouts, timing->rounds,
		plural(timing->rounds),
		has_meter(timing, METER_CYCLES) ? "" : " Hardware counters were not available.");
	end_paragraph(out, start, format);
}

static void add_site_json(struct buffer *out, const struct audit *audit, const struct site *site)
{
	json_open(out, nullptr, '{');
	json_string(out, "file", site->place.file);
	json_unsigned(out, "line", site->place.line);
	json_unsigned(out, "ordinal", site->place.ordinal);
	json_if_known(out, "right", audit->is_counted ? (int64_t)site->right : -1);
	json_if_known(out, "wrong", audit->is_counted ? (int64_t)site->wrong : -1);
	json_bool(out, "changes_code", changes_code(site));
	json_string(out, "verdict", verdicts[verdict_of(audit, site)].name);
	json_bool(out, "removal_changes_code", site->changes_code[REMOVED]);
	json_bool(out, "swap_changes_code", site->changes_code[SWAPPED]);
	json_bool(out, "has_opposite", !site->has_no_opposite);
	json_string(out, "macro", *site->place.macro ? site->place.macro : nullptr);
	json_string(out, "source", site->place.source);
	json_close(out, '}');
}

static void add_interval_json(struct buffer *out, const struct interval *interval)
{
	json_double(out, "change_percent", round(interval->change * 1000) / 1000);
	json_double(out, "low", round(interval->low * 1000) / 1000);
	json_double(out, "high", round(interval->high * 1000) / 1000);
}

static void add_timing_json(struct buffer *out, const struct timing *timing)
{
	json_open(out, "timing", '{');
	for (enum arm arm = ARM_REMOVED; arm < ARMS; arm++) {
		json_open(out, arm_names[arm], '{');
		add_interval_json(out, &timing->changes[arm][timing->basis]);
		json_string(out, "verdict", timing_verdict_names[timing->verdicts[arm]]);
		for (enum meter meter = 0; meter < METERS; meter++) {
			if (!isfinite(timing->changes[arm][meter].change))
				continue;
			json_open(out, meter_names[meter], '{');
			add_interval_json(out, &timing->changes[arm][meter]);
			json_close(out, '}');
		}
		json_close(out, '}');
	}
	json_close(out, '}');
}

static void print_json(const struct audit *audit, struct buffer *out)
{
	json_open(out, nullptr, '{');
	json_open(out, "sites", '[');
	FOREACH_IN(site, audit->sites, audit->site_count)
		add_site_json(out, audit, *site);
	json_close(out, ']');
	if (audit->is_timed)
		add_timing_json(out, &audit->timing);
	else
		json_null(out, "timing");

	const size_t start = json_begin_string(out, "conclusion");

	add_conclusion(out, audit);
	json_end_string(out, start);
	json_open(out, "method", '{');
	json_unsigned(out, "compiles", audit->compiles);
	json_unsigned(out, "compiles_one_by_one", audit->compiles_one_by_one);
	json_string(out, "basis",
		    audit->timing.rounds ? meter_names[audit->timing.basis] : nullptr);
	json_unsigned(out, "layouts", audit->timing.layouts);
	json_unsigned(out, "rounds", audit->timing.rounds);
	json_unsigned(out, "run_ns", (uint64_t)audit->timing.run_time);
	json_unsigned(out, "confidence_percent", CONFIDENCE_PERCENT);
	buffer_add_text(out, "}}\n");
}

void audit_print(const struct audit *audit, enum format format, struct buffer *out)
{
	if (format == FORMAT_JSON) {
		print_json(audit, out);
		return;
	}
	add_conclusion(out, audit);
	end_paragraph(out, 0, format);
	if (audit->timing.rounds)
		print_timing(&audit->timing, format, out);
	if (audit->site_count)
		print_sites(audit, format, out);
}
