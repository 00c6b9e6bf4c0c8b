// SPDX-License-Identifier: BSD-2-Clause
#include "trace/sites.h"

#include <stdio.h>

#include "trace/patch.h"
#include "trace/site_state.h"

#define FOREACH_ENTRY(entry, module)                                                               \
	for (const struct mt_site_entry *entry = (module)->start; entry < (module)->stop; entry++)

static struct mt_module *modules;

static void *follow(const int32_t *offset)
{
	return (void *)((uintptr_t)offset + (uintptr_t)(intptr_t)*offset);
}

static struct mt_site *site_of(const struct mt_site_entry *entry)
{
	return follow(&entry->site);
}

void sites_visit_module(const struct mt_module *module, site_visitor *visit, void *context)
{
	FOREACH_ENTRY(entry, module)
		visit(context, site_of(entry));
}

void sites_visit(site_visitor *visit, void *context)
{
	for (const struct mt_module *module = modules; module; module = module->next)
		sites_visit_module(module, visit, context);
}

static void set_flag(struct mt_site *site, bool on)
{
	if (site_is_on(site) != on)
		__atomic_store_n(&site->on, on, __ATOMIC_RELAXED);
}

static void select_site(void *, struct mt_site *site)
{
	const struct mt_schema schema = site_schema(site);

	if (!(site->kind & MT_SITE_GUARD))
		set_flag(site, process_selects(&schema));
}

/* An event that only other modules trace goes by its name and level. */
static void select_guard(void *module, struct mt_site *guard)
{
	const struct mt_schema schema = { .name = guard->name, .level = guard->level };
	bool traced_here = false, on = false;

	if (!(guard->kind & MT_SITE_GUARD))
		return;
	FOREACH_ENTRY(entry, (const struct mt_module *)module) {
		const struct mt_site *site = site_of(entry);

		if (!(site->kind & MT_SITE_GUARD) && !strcmp(site->name, guard->name)) {
			traced_here = true;
			on |= site_is_on(site);
		}
	}
	set_flag(guard, traced_here ? on : process_selects(&schema));
}

static bool needs_patch(const struct mt_site_entry *entry)
{
	return entry->code && patch_is_jump(follow(&entry->code)) != site_is_on(site_of(entry));
}

/* Returns 1 if it changed any code, 0 if not, or a negative errno. */
static int patch_module(const struct mt_module *module)
{
	uint8_t *first = nullptr, *last = nullptr;

	FOREACH_ENTRY(entry, module) {
		uint8_t *code = follow(&entry->code);

		if (needs_patch(entry)) {
			first = first ? MIN(first, code) : code;
			last = MAX(last, code);
		}
	}
	if (!first)
		return 0;

	const int error = patch_allow(first, last, true);

	FOREACH_ENTRY(entry, module) {
		if (needs_patch(entry) && error)
			set_flag(site_of(entry), patch_is_jump(follow(&entry->code)));
		else if (needs_patch(entry))
			patch_write(follow(&entry->code), follow(&entry->target),
				    site_is_on(site_of(entry)));
	}
	return error ?: patch_allow(first, last, false) ?: 1;
}

static int update_module(struct mt_module *module)
{
	sites_visit_module(module, select_site, nullptr);
	sites_visit_module(module, select_guard, module);
	return patch_module(module);
}

int sites_add(struct mt_module *module)
{
	module->next = modules;
	modules = module;
	/* It is still being loaded, so no other thread has fetched its code. */
	const int result = process_session() ? update_module(module) : 0;

	return MIN(result, 0);
}

void sites_remove(struct mt_module *module)
{
	for (struct mt_module **link = &modules; *link; link = &(*link)->next) {
		if (*link == module) {
			*link = module->next;
			return;
		}
	}
}

int sites_update(void)
{
	bool patched = false;
	int error = 0;

	for (struct mt_module *module = modules; module; module = module->next) {
		const int result = update_module(module);

		patched |= result > 0;
		error = MIN(error, result);
	}
	if (patched)
		patch_synchronise();
	return error;
}

void sites_explain(int error, char *text, size_t size)
{
	snprintf(
		text, size,
		"the system forbids patching the program's code (%s), so its sites stay off: build it with -DMT_FLAG_SITES",
		strerror(-error));
}
