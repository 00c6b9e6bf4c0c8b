// SPDX-License-Identifier: BSD-2-Clause
/*
 * Edits that land in different functions share a compile, and each is judged by its own functions.
 * That shows a change, but not that there is none elsewhere. So an answer of "same" always comes
 * from a compile whose whole object is the same; for a hint with no effect, from one of its own.
 */
#include "cost/code_change.h"

#include <stdlib.h>
#include <unistd.h>

#include "cost/fingerprint.h"
#include "cost/process.h"
#include "cost/progress.h"

enum {
	SHARED_TRIES = 2
};

enum state {
	UNTRIED,
	QUIET, /* none of its own functions changed, or it has none */
	SAME,
	SAME_ALONE,
};

/* One edit of one site, in one unit. */
struct trial {
	struct site *site;
	enum variant variant;
	enum state state;
	bool *footprint; /* for each family: whether the site is compiled into it */

	bool is_leader; /* the first unit that compiles the site, where it is tried first */
	unsigned tries;
};

struct subject {
	struct audited_unit *audited;
	struct fingerprint baseline;
	size_t families;
	struct trial *trials; /* for each site, its removal and then its swap */
	size_t count;
};

enum purpose {
	BASELINE,
	JUDGE_EACH,
	CONFIRM_ALL,
};

struct batch {
	struct subject *subject;
	enum purpose purpose;
	struct trial **trials;
	size_t count;
};

struct comparer {
	struct audit *audit;
	const struct workspace *workspace;
	unsigned jobs;
	struct subject *subjects;
	struct batch *running, *planned;
	size_t planned_count;
};

static bool is_open(const struct trial *trial, enum state state)
{
	return trial->state == state && !trial->site->changes_code[trial->variant];
}

static struct batch *plan(struct comparer *comparer, struct subject *subject, enum purpose purpose)
{
	struct batch *batch = APPEND(comparer->planned, comparer->planned_count);

	*batch = (struct batch){ .subject = subject, .purpose = purpose };
	return batch;
}

static void join(struct batch *batch, struct trial *trial)
{
	*APPEND(batch->trials, batch->count) = trial;
}

static char *file_of(const struct comparer *comparer, size_t index, const char *suffix)
{
	return text_of("%s/scratch/%zu.%s", comparer->workspace->path, index, suffix);
}

static void write_source(const struct batch *batch, const char *path)
{
	struct audited_unit *audited = batch->subject->audited;
	struct edit *edits = must_allocate(audited->unit.count, sizeof(*edits));
	struct buffer text = {};

	for (size_t i = 0; i < audited->unit.count; i++)
		FOREACH_IN(trial, batch->trials, batch->count)
			if ((*trial)->site == audited->sites[i])
				edits[i].variant = (*trial)->variant;
	audited_unit_read(audited);
	rewrite_unit(&text, &audited->unit, DIALECT_C, edits);
	write_file(path, text.data, text.size);
	buffer_free(&audited->unit.text);
	buffer_free(&text);
	free(edits);
}

static pid_t start_compile(void *context, size_t index)
{
	const struct comparer *comparer = context;
	const struct audited_unit *audited = comparer->running[index].subject->audited;
	char *source = file_of(comparer, index, "i"), *object = file_of(comparer, index, "o");
	char *log = file_of(comparer, index, "log");
	struct words command = {};

	write_source(&comparer->running[index], source);
	words_add_all(&command, audited->command.items);
	WORDS_ADD(&command, "-w", "-fno-lto", "-fdata-sections", "-g0", "-g1", "-gno-split-dwarf",
		  "-c", "-o", object);
	/* From standard input, so that no name that a compiler makes up depends on the file's. */
	words_add(&command, "-");

	const pid_t pid = process_start(&(struct launch){
		.argv = command.items,
		.folder =
			access(audited->folder, X_OK) ? comparer->workspace->path : audited->folder,
		.input = source,
		.log = log });

	unlink(source);
	words_free(&command);
	free(source);
	free(object);
	free(log);
	return pid;
}

static struct trial *trial_of(struct subject *subject, struct site *site)
{
	FOREACH_IN(trial, subject->trials, subject->count)
		if (trial->site == site)
			return trial;

	bool *footprint = must_allocate(subject->families, sizeof(bool));

	for (enum variant variant = REMOVED; variant <= SWAPPED; variant++)
		*APPEND(subject->trials, subject->count) =
			(struct trial){ .site = site, .variant = variant, .footprint = footprint };
	return &subject->trials[subject->count - 2];
}

static void take_baseline(struct subject *subject, const char *object)
{
	const struct audited_unit *audited = subject->audited;

	fingerprint_take(&subject->baseline, object);
	subject->families = table_count(&subject->baseline.families);

	bool *found = fingerprint_locate(&subject->baseline, object, &audited->unit);

	for (size_t i = 0; i < audited->unit.count; i++) {
		bool *footprint = audited->sites[i] ?
					  trial_of(subject, audited->sites[i])->footprint :
					  nullptr;

		for (size_t family = 0; footprint && family < subject->families; family++)
			footprint[family] |= found[i * subject->families + family];
	}

	free(found);
}

static bool has_changed(const struct family *family, const struct fingerprint *edited)
{
	const struct family *now = table_find(&edited->families, family->entry.key.first, 0);

	return !now || now->hash != family->hash;
}

static size_t count_calls(const struct family *family, uint64_t callee)
{
	size_t count = 0;

	FOREACH_IN(key, family->callees, family->callee_count)
		count += *key == callee;
	return count;
}

/*
 * A callee changes its callers if it is now inlined differently, or spares other registers. One
 * that calls out of the unit spares none.
 */
static bool may_follow_callee(const struct batch *batch, const struct trial *trial,
			      const struct family *family, const struct fingerprint *edited)
{
	const struct family *now = table_find(&edited->families, family->entry.key.first, 0);

	FOREACH_IN(key, family->callees, family->callee_count) {
		const struct family *callee =
			table_find(&batch->subject->baseline.families, *key, 0);

		if (callee && !trial->footprint[callee->index] && has_changed(callee, edited) &&
		    (!callee->calls_out || !now ||
		     count_calls(now, *key) != count_calls(family, *key)))
			return true;
	}
	return false;
}

static void judge(const struct batch *batch, struct trial *trial, const struct fingerprint *edited)
{
	trial->state = QUIET;
	trial->tries++;
	TABLE_FOREACH(struct family, family, &batch->subject->baseline.families) {
		if (!trial->footprint[family->index] || !has_changed(family, edited))
			continue;
		if (may_follow_callee(batch, trial, family, edited))
			trial->state = UNTRIED;
		else
			trial->site->changes_code[trial->variant] = true;
	}
}

static void plan_halves(struct comparer *comparer, const struct batch *batch)
{
	struct batch *half = nullptr;

	for (size_t i = 0; i < batch->count; i++) {
		if (!i || i == batch->count / 2)
			half = plan(comparer, batch->subject, CONFIRM_ALL);
		join(half, batch->trials[i]);
	}
}

static void take_result(struct comparer *comparer, const struct batch *batch, const char *object)
{
	struct fingerprint edited;

	fingerprint_take(&edited, object);

	const bool is_same = edited.whole == batch->subject->baseline.whole;

	FOREACH_IN(trial, batch->trials, batch->count) {
		if (is_same)
			(*trial)->state = batch->count == 1 ? SAME_ALONE : SAME;
		else if (batch->count == 1)
			(*trial)->site->changes_code[(*trial)->variant] = true;
		else if (batch->purpose == JUDGE_EACH)
			judge(batch, *trial, &edited);
	}
	if (!is_same && batch->count > 1 && batch->purpose == CONFIRM_ALL)
		plan_halves(comparer, batch);
	fingerprint_free(&edited);
}

static void finish_compile(void *context, size_t index, int status)
{
	struct comparer *comparer = context;
	struct batch *batch = &comparer->running[index];
	char *object = file_of(comparer, index, "o");

	if (status)
		process_failed(file_of(comparer, index, "log"), status,
			       batch->count ? text_of("a compile with the hint at %s:%u %s",
						      batch->trials[0]->site->place.file,
						      batch->trials[0]->site->place.line,
						      variant_names[batch->trials[0]->variant]) :
					      "a compile of the as-written variant");
	if (batch->purpose == BASELINE)
		take_baseline(batch->subject, object);
	else
		take_result(comparer, batch, object);
	progress_update("%zu compiles", ++comparer->audit->compiles);
	unlink(object);
	free(object);
	free(batch->trials);
}

/* Whether there was anything to do. */
static bool run_planned(struct comparer *comparer)
{
	const bool had_work = comparer->planned_count;

	while (comparer->planned_count) {
		const struct jobs jobs = { comparer->planned_count, start_compile, finish_compile,
					   comparer };

		comparer->running = comparer->planned;
		comparer->planned = nullptr;
		comparer->planned_count = 0;
		process_run_jobs(&jobs, comparer->jobs);
		free(comparer->running);
	}
	return had_work;
}

static bool overlap(const struct subject *subject, const struct trial *a, const struct trial *b)
{
	for (size_t family = 0; family < subject->families; family++)
		if (a->footprint[family] && b->footprint[family])
			return true;
	return false;
}

static bool shares_registers(const struct subject *subject, const struct trial *from,
			     const struct trial *to)
{
	TABLE_FOREACH(struct family, family, &subject->baseline.families) {
		if (!from->footprint[family->index])
			continue;
		FOREACH_IN(key, family->callees, family->callee_count) {
			const struct family *callee =
				table_find(&subject->baseline.families, *key, 0);

			if (callee && !callee->calls_out && to->footprint[callee->index])
				return true;
		}
	}
	return false;
}

static bool fits(const struct batch *batch, const struct trial *trial)
{
	const struct subject *subject = batch->subject;

	FOREACH_IN(member, batch->trials, batch->count)
		if (MAX(trial->tries, (*member)->tries) >= SHARED_TRIES ||
		    overlap(subject, trial, *member) || shares_registers(subject, trial, *member) ||
		    shares_registers(subject, *member, trial))
			return false;
	return true;
}

static void plan_disjoint(struct comparer *comparer, struct subject *subject, bool leaders_only)
{
	const size_t first = comparer->planned_count;

	FOREACH_IN(trial, subject->trials, subject->count) {
		size_t i = first;

		if (!is_open(trial, UNTRIED) || (leaders_only && !trial->is_leader))
			continue;
		while (i < comparer->planned_count && !fits(&comparer->planned[i], trial))
			i++;
		join(i < comparer->planned_count ? &comparer->planned[i] :
						   plan(comparer, subject, JUDGE_EACH),
		     trial);
	}
}

static bool seems_to_have_no_effect(const struct trial *trial)
{
	return trial->is_leader && trial->state != SAME_ALONE &&
	       !trial->site->changes_code[REMOVED] && !trial->site->changes_code[SWAPPED];
}

static void plan_singles(struct comparer *comparer, struct subject *subject, bool all)
{
	FOREACH_IN(trial, subject->trials, subject->count)
		if (all || seems_to_have_no_effect(trial))
			join(plan(comparer, subject, CONFIRM_ALL), trial);
}

/* One compile, and a second for the other edit of any site that has both still open. */
static void plan_confirmation(struct comparer *comparer, struct subject *subject)
{
	for (int turn = 0; turn < 2; turn++) {
		struct batch *batch = nullptr;

		FOREACH_IN(trial, subject->trials, subject->count) {
			const bool is_second =
				trial->variant == SWAPPED && is_open(trial - 1, QUIET);

			if (is_open(trial, QUIET) && is_second == turn)
				join(batch = batch ?: plan(comparer, subject, CONFIRM_ALL), trial);
		}
	}
}

static void choose_leaders(struct subject *subject)
{
	FOREACH_IN(trial, subject->trials, subject->count) {
		const bool is_compiled = memchr(trial->footprint, true, subject->families);

		trial->is_leader = is_compiled && !trial->site->is_compiled;
		trial->state = is_compiled ? UNTRIED : QUIET;
	}
	FOREACH_IN(trial, subject->trials, subject->count)
		trial->site->is_compiled |= trial->is_leader;
}

static void try_in_batches(struct comparer *comparer)
{
	const size_t count = comparer->audit->unit_count;

	for (bool leaders_only = true;; leaders_only = false) {
		FOREACH_IN(subject, comparer->subjects, count)
			plan_disjoint(comparer, subject, leaders_only);
		if (!run_planned(comparer))
			break;
	}
	FOREACH_IN(subject, comparer->subjects, count)
		plan_singles(comparer, subject, false);
	run_planned(comparer);
	FOREACH_IN(subject, comparer->subjects, count)
		plan_confirmation(comparer, subject);
}

static void free_subject(struct subject *subject)
{
	for (size_t i = 0; i < subject->count; i += 2)
		free(subject->trials[i].footprint);
	free(subject->trials);
	fingerprint_free(&subject->baseline);
}

void find_code_changes(struct audit *audit, const struct workspace *workspace, unsigned jobs,
		       bool one_by_one)
{
	struct subject *subjects = must_allocate(audit->unit_count, sizeof(*subjects));
	struct comparer comparer = {
		.audit = audit, .workspace = workspace, .jobs = jobs, .subjects = subjects
	};

	progress_step("Comparing the machine code of %zu hint%s in %zu unit%s", audit->site_count,
		      plural(audit->site_count), audit->unit_count, plural(audit->unit_count));
	for (size_t i = 0; i < audit->unit_count; i++) {
		subjects[i].audited = &audit->units[i];
		plan(&comparer, &subjects[i], BASELINE);
	}
	run_planned(&comparer);
	FOREACH_IN(subject, subjects, audit->unit_count) {
		choose_leaders(subject);
		audit->compiles_one_by_one += 1 + subject->count;
		if (one_by_one)
			plan_singles(&comparer, subject, true);
	}
	if (!one_by_one)
		try_in_batches(&comparer);
	run_planned(&comparer);
	FOREACH_IN(subject, subjects, audit->unit_count)
		free_subject(subject);
	free(subjects);
}
