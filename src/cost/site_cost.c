// SPDX-License-Identifier: BSD-2-Clause
#include "cost/site_cost.h"

#include <stdlib.h>

#define MT_NO_SITES
#include <madtrace/trace.h>

#include "base/table.h"

enum {
	/* From the load of a flag to the branch on it, without optimisation. */
	FLAG_TEST_MAX = 6
};

struct known_site {
	struct table_entry entry;
	size_t index;
};

/* One copy of a site. A flag's test is not listed in the program, and is found in the code. */
struct gate {
	struct table_entry entry; /* by the address of the instruction, or of the flag */
	size_t site;
	uint64_t target;
};

/* The same within a routine, by index. */
struct local_gate {
	struct site_cost *site;
	size_t first, last;
	size_t on, off;
};

struct survey {
	struct program *program;
	struct site_cost *sites;
	size_t count;
	struct table known, jumps, flags;
};

enum reach {
	UNREACHED,
	WHILE_OFF,
	WHILE_ON,
};

struct walk {
	const struct routine *routine;
	struct local_gate *gates;
	size_t gate_count;
	uint8_t *reach;
	size_t *off_side; /* for a branch on a flag; otherwise zero */
	bool *begins_site;
};

/* In a program that may move, a pointer is in its relocation. */
static const char *string_behind(const struct image *image, uint64_t pointer, uint64_t value)
{
	const struct relocation *relocation = image_relocation_in(image, pointer, pointer + 1);

	return image_string(image, relocation ? relocation->addend : value) ?: "";
}

static size_t index_of(struct survey *survey, uint64_t address, bool is_patched)
{
	const struct image *image = &survey->program->image;
	const uint8_t *bytes = image_bytes(image, address, sizeof(struct mt_site));
	struct known_site *known = table_find(&survey->known, address, 0);
	struct mt_site site;

	if (known && survey->sites)
		return known->index;
	if (!bytes)
		die("%s: its table of sites is damaged", survey->program->path);
	memcpy(&site, bytes, sizeof(site));
	known = table_obtain(&survey->known, address, 0, sizeof(*known));
	known->index = survey->count;
#define TEXT(field)                                                                                \
	.field = string_behind(image, address + offsetof(struct mt_site, field),                   \
			       (uintptr_t)site.field)
	*APPEND(survey->sites, survey->count) = (struct site_cost){
		.address = address,
		TEXT(name),
		TEXT(file),
		TEXT(function),
		TEXT(format),
		.line = site.line,
		.switching = is_patched		       ? SWITCH_PATCHED :
			     site.kind & MT_SITE_ERROR ? SWITCH_NONE :
							 SWITCH_FLAG,
	};
#undef TEXT
	return known->index;
}

static void read_entry(struct survey *survey, uint64_t address, const struct mt_site_entry *entry)
{
	const size_t index = index_of(survey, address + (uint64_t)entry->site, entry->code);
	struct site_cost *site = &survey->sites[index];
	const uint64_t code =
		address + offsetof(struct mt_site_entry, code) + (uint64_t)entry->code;
	struct gate *gate =
		table_obtain(entry->code ? &survey->jumps : &survey->flags,
			     entry->code ? code : site->address + offsetof(struct mt_site, on), 0,
			     sizeof(*gate));

	gate->site = index;
	gate->target = address + offsetof(struct mt_site_entry, target) + (uint64_t)entry->target;
	site->copies++;
	if (entry->code) {
		site->hot.bytes += survey->program->image.machine == EM_X86_64 ? 5 : 4;
		site->hot.instructions++;
		site->knows_hot = true;
	}
}

static void read_entries(struct survey *survey)
{
	const struct image *image = &survey->program->image;
	struct mt_site_entry entry;

	FOREACH_IN(section, image->sections, image->section_count) {
		if (strcmp(section->name, "madtrace_sites") != 0 || !section->bytes)
			continue;
		for (size_t at = 0; at + sizeof(entry) <= section->header.sh_size;
		     at += sizeof(entry)) {
			memcpy(&entry, section->bytes + at, sizeof(entry));
			read_entry(survey, section->address + at, &entry);
		}
	}
}

/* The branch that follows the load of a flag. It is taken when the site is on, or when it is off.
 */
static bool find_flag_test(const struct routine *routine, struct local_gate *gate)
{
	for (size_t i = gate->first + 1; i + 1 < MIN(routine->count, gate->first + FLAG_TEST_MAX);
	     i++) {
		const struct instruction *branch = &routine->instructions[i];
		const bool is_taken_when_on =
			is_listed(branch->text, strcspn(branch->text, " "), "jne b.ne cbnz tbnz ");

		if (branch->flow != FLOW_BRANCH || branch->target == NO_TARGET)
			continue;
		gate->last = i;
		gate->on = is_taken_when_on ? branch->target : i + 1;
		gate->off = is_taken_when_on ? i + 1 : branch->target;
		return true;
	}
	return false;
}

static void find_gates(const struct survey *survey, struct walk *walk)
{
	const struct routine *routine = walk->routine;

	for (size_t i = 0; i < routine->count; i++) {
		const struct gate *jump =
			table_find(&survey->jumps, routine->instructions[i].address, 0);
		const struct gate *flag =
			table_find(&survey->flags, routine->instructions[i].reference, 0);
		struct local_gate gate = { .first = i, .last = i };

		if (jump)
			gate.on = routine_find(routine, jump->target);
		if (jump ? gate.on == NO_TARGET : !flag || !find_flag_test(routine, &gate))
			continue;
		gate.site = &survey->sites[(jump ?: flag)->site];
		walk->off_side[gate.last] = gate.off;
		walk->begins_site[gate.on] = true;
		*APPEND(walk->gates, walk->gate_count) = gate;
	}
}

/* Only a call that never returns can seem to run on into a site's code. */
static bool runs_on(const struct walk *walk, size_t index)
{
	const enum flow flow = walk->routine->instructions[index].flow;
	size_t next = index + 1;

	while (next < walk->routine->count &&
	       walk->routine->instructions[next].flow == FLOW_PADDING && !walk->begins_site[next])
		next++;
	if (flow == FLOW_CALL)
		return next < walk->routine->count && !walk->begins_site[next];
	return flow == FLOW_NEXT || flow == FLOW_PADDING || flow == FLOW_BRANCH;
}

/* Marks what is reached from there with every site off, and adds it to `extent`. */
static void follow(struct walk *walk, size_t start, enum reach reach, struct extent *extent)
{
	size_t *pending = nullptr, count = 0;

	for (*APPEND(pending, count) = start; count;) {
		size_t i = pending[--count];

		for (; i < walk->routine->count && !walk->reach[i]; i++) {
			const struct instruction *instruction = &walk->routine->instructions[i];
			const size_t target = walk->off_side[i] ?: instruction->target;

			walk->reach[i] = reach;
			extent_add(extent, instruction);
			if (target != NO_TARGET)
				*APPEND(pending, count) = target;
			if (walk->off_side[i] || !runs_on(walk, i))
				break;
		}
	}
	free(pending);
}

/* What no jump leads to is a case of a switch, and runs with the sites off. */
static void follow_all_off(struct walk *walk)
{
	const size_t count = walk->routine->count;
	bool *is_case = must_allocate(count, sizeof(*is_case));
	struct extent ignored = {};

	follow(walk, 0, WHILE_OFF, &ignored);
	FOREACH_IN(gate, walk->gates, walk->gate_count)
		follow(walk, gate->on, WHILE_ON, &ignored);
	for (size_t i = 0; i < count; i++) {
		is_case[i] = !walk->reach[i] && walk->routine->instructions[i].flow != FLOW_PADDING;
		walk->reach[i] = walk->reach[i] == WHILE_OFF ? WHILE_OFF : UNREACHED;
	}
	for (size_t i = 0; i < count; i++)
		if (is_case[i])
			follow(walk, i, WHILE_OFF, &ignored);
	free(is_case);
}

static void measure_routine(const struct survey *survey, const struct routine *routine)
{
	struct walk walk = { .routine = routine,
			     .reach = must_allocate(routine->count, 1),
			     .off_side = must_allocate(routine->count, sizeof(size_t)),
			     .begins_site = must_allocate(routine->count, sizeof(bool)) };

	find_gates(survey, &walk);
	if (walk.gates)
		follow_all_off(&walk);
	FOREACH_IN(gate, walk.gates, walk.gate_count) {
		follow(&walk, gate->on, WHILE_ON, &gate->site->cold);
		gate->site->knows_hot = gate->site->knows_cold = true;
		for (size_t i = gate->first; gate->off && i <= gate->last; i++)
			extent_add(&gate->site->hot, &routine->instructions[i]);
	}
	free(walk.gates);
	free(walk.reach);
	free(walk.off_side);
	free(walk.begins_site);
}

static int compare_costs(const void *first, const void *second)
{
	const struct site_cost *a = first, *b = second;

	return strcmp(a->file, b->file)		 ?:
		       COMPARE(a->line, b->line) ?:
						   COMPARE(a->address, b->address);
}

struct site_cost *find_site_costs(struct program *program, size_t *count)
{
	struct survey survey = { .program = program };

	if (program->image.is_object)
		die("%s: it is an object: link it first", program->path);
	read_entries(&survey);
	for (size_t i = 0; i < program->count && survey.count; i++) {
		routine_read(program, &program->routines[i]);
		measure_routine(&survey, &program->routines[i]);
		routine_forget(&program->routines[i]);
	}
	if (survey.sites)
		qsort(survey.sites, survey.count, sizeof(*survey.sites), compare_costs);
	table_clear(&survey.known);
	table_clear(&survey.jumps);
	table_clear(&survey.flags);
	*count = survey.count;
	return survey.sites;
}
