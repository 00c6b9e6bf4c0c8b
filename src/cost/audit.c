// SPDX-License-Identifier: BSD-2-Clause
#include "cost/audit.h"

#include <stdlib.h>

void audited_unit_read(struct audited_unit *audited)
{
	char *path = text_of("%s/text", audited->record);

	if (!read_file(path, &audited->unit.text))
		die_of(path);
	free(path);
}

static struct site *site_of(struct audit *audit, struct place *place, const struct hint *hint)
{
	struct site *site = table_obtain(&audit->table, place_key(place), 0, sizeof(*site));

	if (!site->place.file) {
		site->place = *place;
		*place = (struct place){};
		*APPEND(audit->sites, audit->site_count) = site;
	}
	site->has_no_opposite |= hint->has_no_opposite;
	return site;
}

static void load_unit(struct audit *audit, const char *record)
{
	struct audited_unit *audited = APPEND(audit->units, audit->unit_count);
	char *command = text_of("%s/command", record), *path = text_of("%s/places", record);
	struct unit *unit = &audited->unit;

	audited->record = must_copy(record);
	audited->command = words_load(command);
	audited->folder = audited->command.items[--audited->command.count];
	audited->command.items[audited->command.count] = nullptr;
	audited_unit_read(audited);
	unit_find_hints(unit);
	buffer_free(&unit->text);

	struct place *places = places_load(unit->count, path);

	audited->sites = must_allocate(unit->count, sizeof(struct site *));
	for (size_t i = 0; i < unit->count; i++)
		if (places[i].line)
			audited->sites[i] = site_of(audit, &places[i], &unit->hints[i]);
	places_free(places, unit->count);
	free(command);
	free(path);
}

static int compare_sites(const void *first, const void *second)
{
	const struct place *a = &(*(struct site *const *)first)->place;
	const struct place *b = &(*(struct site *const *)second)->place;

	return strcmp(a->file, b->file)		 ?:
		       COMPARE(a->line, b->line) ?:
						   COMPARE(a->ordinal, b->ordinal);
}

void audit_load(struct audit *audit, const struct workspace *workspace)
{
	struct words records = workspace_list(workspace, "units");

	FOREACH_IN(record, records.items, records.count)
		load_unit(audit, *record);
	words_free(&records);
	if (audit->sites)
		qsort(audit->sites, audit->site_count, sizeof(struct site *), compare_sites);
}
