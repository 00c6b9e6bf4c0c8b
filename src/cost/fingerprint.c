// SPDX-License-Identifier: BSD-2-Clause
#include "cost/fingerprint.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>

#include "base/hash.h"
#include "cost/image.h"

static uint64_t family_key(const char *name)
{
	return hash_bytes(name, strcspn(name, "."));
}

static void note_callee(struct family *family, const struct image *image,
			const struct relocation *relocation, uint64_t bias)
{
	const struct symbol *callee =
		image_function_at(image, relocation->symbol.address + relocation->addend + bias);

	if (!relocation->symbol.section)
		family->calls_out = true;
	else if (callee)
		*APPEND(family->callees, family->callee_count) = family_key(callee->name);
}

/* `family` is null for data. */
static uint64_t hash_range(const struct image *image, const struct symbol *range,
			   struct family *family)
{
	const struct section *section = range->section;
	const struct relocation *last = image->relocations + image->relocation_count;
	const uint64_t end = range->address + range->size;
	struct buffer text = {};

	add_stable_name(&text, section->name);
	add_stable_name(&text, range->name);
	buffer_add(&text, section->bytes + (range->address - section->address), range->size);
	for (const struct relocation *each = image_relocation_in(image, range->address, end);
	     each && each < last && each->address < end; each++) {
		const uint64_t bias = family && relocation_is_relative(image, each) ? 4 : 0;

		buffer_printf(&text, " %llx %u ",
			      (unsigned long long)(each->address - range->address), each->type);
		image_describe_target(image, each, bias, 0, &text);
		if (family)
			note_callee(family, image, each, bias);
	}

	const uint64_t hash = hash_bytes(text.data, text.size);

	buffer_free(&text);
	return hash;
}

/* Merged constants count where they are used. Unwinding tables follow from the code. */
static bool is_own_data(const struct section *section)
{
	return section->bytes && !(section->header.sh_flags & (SHF_EXECINSTR | SHF_MERGE)) &&
	       strcmp(section->name, ".eh_frame") != 0;
}

void fingerprint_take(struct fingerprint *print, const char *object)
{
	struct image image;
	const char *problem = image_open(&image, object);

	if (problem)
		die("%s: %s", object, problem);
	*print = (struct fingerprint){};
	FOREACH_IN(function, image.functions, image.function_count) {
		const size_t count = table_count(&print->families);
		struct family *family = table_obtain(&print->families, family_key(function->name),
						     0, sizeof(*family));
		const uint64_t hash = hash_range(&image, function, family);

		if (table_count(&print->families) > count)
			family->index = count;
		family->hash += hash;
		print->whole += hash;
	}
	FOREACH_IN(section, image.sections, image.section_count) {
		const struct symbol all = { .name = "",
					    .section = section,
					    .address = section->address,
					    .size = section->header.sh_size };

		if (is_own_data(section))
			print->whole += hash_range(&image, &all, nullptr);
	}
	image_close(&image);
}

void fingerprint_free(struct fingerprint *print)
{
	TABLE_FOREACH(struct family, family, &print->families)
		free(family->callees);
	table_clear(&print->families);
}

struct locator {
	const struct fingerprint *print;
	const struct unit *unit;
	Dwfl_Module *module;
	bool *found;
	/* The function that the last address was in. */
	const struct family *family;
	GElf_Addr start, size;
};

static const struct family *family_at(struct locator *locator, GElf_Addr address)
{
	GElf_Off offset;
	GElf_Sym symbol;

	if (address - locator->start < locator->size)
		return locator->family;

	const char *name = dwfl_module_addrinfo(locator->module, address, &offset, &symbol, nullptr,
						nullptr, nullptr);

	if (!name || offset >= symbol.st_size)
		return nullptr;
	locator->start = address - offset;
	locator->size = symbol.st_size;
	return locator->family = table_find(&locator->print->families, family_key(name), 0);
}

static void locate_line(struct locator *locator, Dwfl_Line *line)
{
	const size_t columns = table_count(&locator->print->families);
	Dwarf_Addr address, bias;
	bool is_end;
	int number;

	if (!dwfl_lineinfo(line, &address, &number, nullptr, nullptr, nullptr) || !number ||
	    dwarf_lineendsequence(dwfl_dwarf_line(line, &bias), &is_end) || is_end)
		return;
	for (size_t i = 0; i < locator->unit->count; i++) {
		const struct hint *hint = &locator->unit->hints[i];

		if ((uint32_t)number >= hint->first_line && (uint32_t)number <= hint->last_line &&
		    family_at(locator, address))
			locator->found[i * columns + locator->family->index] = true;
	}
}

static int find_no_other_file(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *,
			      const char *, GElf_Word, char **)
{
	return -1;
}

bool *fingerprint_locate(const struct fingerprint *print, const char *object,
			 const struct unit *unit)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_other_file,
						  .section_address = dwfl_offline_section_address };
	Dwfl *session = dwfl_begin(&callbacks);
	struct locator locator = {
		.print = print,
		.unit = unit,
		.module = dwfl_report_offline(session, "", object, -1),
		.found = must_allocate(unit->count * table_count(&print->families), sizeof(bool)),
	};
	Dwarf_Addr bias;
	size_t count;

	dwfl_report_end(session, nullptr, nullptr);
	for (Dwarf_Die *die = nullptr; (die = dwfl_module_nextcu(locator.module, die, &bias));)
		if (!dwfl_getsrclines(die, &count))
			for (size_t i = 0; i < count; i++)
				locate_line(&locator, dwfl_onesrcline(die, i));
	dwfl_end(session);
	return locator.found;
}
