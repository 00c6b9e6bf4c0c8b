// SPDX-License-Identifier: BSD-2-Clause
#include "cost/image.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

enum {
	SECTION_GAP = 0x1000,
	STRING_SHOWN = 20,
};

static void read_sections(struct image *image)
{
	uint64_t next = SECTION_GAP;
	size_t names = 0;

	elf_getshdrstrndx(image->elf, &names);
	image->sections = must_allocate(image->section_count, sizeof(*image->sections));
	for (size_t i = 0; i < image->section_count; i++) {
		struct section *section = &image->sections[i];
		Elf_Scn *handle = elf_getscn(image->elf, i);

		gelf_getshdr(handle, &section->header);
		section->name = elf_strptr(image->elf, names, section->header.sh_name) ?: "";
		if (section->header.sh_type == SHT_SYMTAB_SHNDX)
			image->large_indexes = elf_getdata(handle, nullptr);
		if (!(section->header.sh_flags & SHF_ALLOC))
			continue;

		const Elf_Data *data = elf_rawdata(handle, nullptr);

		section->bytes =
			data && data->d_size == section->header.sh_size ? data->d_buf : nullptr;
		section->address = image->is_object ? next : section->header.sh_addr;
		next += roundup(section->header.sh_size + 1, SECTION_GAP);
	}
}

static bool read_symbol(const struct image *image, size_t table, size_t index,
			struct symbol *symbol)
{
	Elf_Scn *handle = elf_getscn(image->elf, table);
	Elf32_Word large_index = 0;
	GElf_Sym raw;

	*symbol = (struct symbol){ .name = "", .file = "" };
	if (table >= image->section_count ||
	    !gelf_getsymshndx(elf_getdata(handle, nullptr), image->large_indexes, (int)index, &raw,
			      &large_index))
		return false;
	symbol->name =
		elf_strptr(image->elf, image->sections[table].header.sh_link, raw.st_name) ?: "";
	symbol->address = raw.st_value;
	symbol->size = raw.st_size;
	symbol->type = GELF_ST_TYPE(raw.st_info);

	const size_t section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : large_index;

	if (section && section < image->section_count)
		symbol->section = &image->sections[section];
	if (symbol->section && image->is_object)
		symbol->address += symbol->section->address;
	return true;
}

static int compare_symbols(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	return COMPARE(a->address, b->address)			 ?:
		       COMPARE(strlen(a->name), strlen(b->name)) ?:
								   strcmp(a->name, b->name);
}

static void sort_symbols(struct symbol *symbols, size_t *count)
{
	size_t kept = 0;

	if (*count)
		qsort(symbols, *count, sizeof(*symbols), compare_symbols);
	for (size_t i = 0; i < *count; i++)
		if (!kept || symbols[kept - 1].address != symbols[i].address)
			symbols[kept++] = symbols[i];
	*count = kept;
}

static bool lies_within(const struct section *section, uint64_t address, uint64_t size)
{
	const uint64_t offset = address - section->address;

	return offset < section->header.sh_size && size <= section->header.sh_size - offset;
}

static void read_symbols(struct image *image, size_t table)
{
	const char *file = "";
	struct symbol symbol;

	for (size_t i = 0; read_symbol(image, table, i, &symbol); i++) {
		if (symbol.type == STT_FILE)
			file = basename(symbol.name);
		if (i < image->sections[table].header.sh_info)
			symbol.file = file;
		if (!symbol.size || !symbol.section ||
		    !lies_within(symbol.section, symbol.address, symbol.size))
			continue;
		if (symbol.type == STT_FUNC && symbol.section->bytes)
			*APPEND(image->functions, image->function_count) = symbol;
		else if (symbol.type == STT_OBJECT && !starts_with(symbol.name, ".L"))
			*APPEND(image->variables, image->variable_count) = symbol;
	}
	sort_symbols(image->functions, &image->function_count);
	sort_symbols(image->variables, &image->variable_count);
}

static void read_relocations(struct image *image, size_t index)
{
	const GElf_Shdr *header = &image->sections[index].header;
	const bool has_target = image->is_object && header->sh_info < image->section_count;
	const uint64_t base = has_target ? image->sections[header->sh_info].address : 0;
	Elf_Data *data = elf_getdata(elf_getscn(image->elf, index), nullptr);
	GElf_Rela raw;
	GElf_Rel bare;

	if (image->is_object ? !base : !(header->sh_flags & SHF_ALLOC))
		return;
	for (int i = 0; header->sh_type == SHT_RELA ? !!gelf_getrela(data, i, &raw) :
						      !!gelf_getrel(data, i, &bare);
	     i++) {
		struct relocation *relocation = APPEND(image->relocations, image->relocation_count);

		if (header->sh_type == SHT_REL)
			raw = (GElf_Rela){ .r_offset = bare.r_offset, .r_info = bare.r_info };
		relocation->address = base + raw.r_offset;
		relocation->addend = (uint64_t)raw.r_addend;
		relocation->type = GELF_R_TYPE(raw.r_info);
		read_symbol(image, header->sh_link, GELF_R_SYM(raw.r_info), &relocation->symbol);
	}
}

static int compare_relocations(const void *first, const void *second)
{
	const struct relocation *a = first, *b = second;

	return COMPARE(a->address, b->address) ?: COMPARE(a->type, b->type);
}

static void read_tables(struct image *image)
{
	size_t symbols = 0;

	for (size_t i = 0; i < image->section_count; i++) {
		const uint32_t type = image->sections[i].header.sh_type;

		if (type == SHT_SYMTAB || (type == SHT_DYNSYM && !symbols))
			symbols = i;
		if (type == SHT_RELA || type == SHT_REL)
			read_relocations(image, i);
	}
	read_symbols(image, symbols);
	if (image->relocations)
		qsort(image->relocations, image->relocation_count, sizeof(*image->relocations),
		      compare_relocations);
}

static const char *read_header(struct image *image)
{
	struct stat status;
	GElf_Ehdr header;

	if (fstat(image->file, &status) || !S_ISREG(status.st_mode))
		return "it is not a regular file";
	elf_version(EV_CURRENT);
	image->elf = elf_begin(image->file, ELF_C_READ_MMAP, nullptr);
	if (elf_kind(image->elf) == ELF_K_AR)
		return "it is an archive: take an object out of it with `ar x`";
	if (!gelf_getehdr(image->elf, &header))
		return "it is not an ELF object or program";
	if (elf_getshdrnum(image->elf, &image->section_count) || !image->section_count)
		return "its table of sections is missing or cut short";
	image->machine = header.e_machine;
	image->is_object = header.e_type == ET_REL;
	image->is_fixed = header.e_type == ET_EXEC;
	return nullptr;
}

const char *image_open(struct image *image, const char *path)
{
	*image = (struct image){ .file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };

	const char *problem = image->file < 0 ? strerror(errno) : read_header(image);

	if (problem) {
		image_close(image);
		return problem;
	}
	read_sections(image);
	read_tables(image);
	return nullptr;
}

void image_close(struct image *image)
{
	free(image->sections);
	free(image->functions);
	free(image->variables);
	free(image->relocations);
	elf_end(image->elf);
	if (image->file >= 0)
		close(image->file);
	*image = (struct image){ .file = -1 };
}

uint64_t image_identity(const struct image *image)
{
	uint64_t hash = 0;

	FOREACH_IN(section, image->sections, image->section_count)
		if (section->bytes && section->header.sh_type == SHT_PROGBITS)
			hash = hash_pair(hash_bytes(section->bytes, section->header.sh_size), hash);
	return hash;
}

const struct section *image_section_at(const struct image *image, uint64_t address)
{
	FOREACH_IN(section, image->sections, image->section_count)
		if (section->address && !(section->header.sh_flags & SHF_TLS) &&
		    lies_within(section, address, 1))
			return section;
	return nullptr;
}

static int compare_with_symbol(const void *key, const void *item)
{
	const uint64_t address = *(const uint64_t *)key;
	const struct symbol *symbol = item;

	return address < symbol->address ? -1 : address - symbol->address >= symbol->size;
}

static const struct symbol *symbol_at(const struct symbol *symbols, size_t count, uint64_t address)
{
	return count ? bsearch(&address, symbols, count, sizeof(*symbols), compare_with_symbol) :
		       nullptr;
}

const struct symbol *image_function_at(const struct image *image, uint64_t address)
{
	return symbol_at(image->functions, image->function_count, address);
}

const uint8_t *image_bytes(const struct image *image, uint64_t address, uint64_t size)
{
	const struct section *section = image_section_at(image, address);

	if (!section || !section->bytes || !lies_within(section, address, size))
		return nullptr;
	return section->bytes + (address - section->address);
}

const char *image_string(const struct image *image, uint64_t address)
{
	const struct section *section = image_section_at(image, address);
	const uint8_t *bytes = image_bytes(image, address, 1);

	if (!bytes || !memchr(bytes, 0, section->address + section->header.sh_size - address))
		return nullptr;
	return (const char *)bytes;
}

const struct relocation *image_relocation_in(const struct image *image, uint64_t from, uint64_t to)
{
	size_t low = 0;

	for (size_t high = image->relocation_count; low < high;) {
		const size_t middle = (low + high) / 2;

		if (image->relocations[middle].address < from)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == image->relocation_count || image->relocations[low].address >= to)
		return nullptr;
	return &image->relocations[low];
}

void add_stable_name(struct buffer *out, const char *name)
{
	while (*name) {
		if (*name == '.' && isdigit((uint8_t)name[1]))
			name += 1 + strspn(name + 1, "0123456789");
		else
			buffer_add_char(out, *name++);
	}
}

static void add_place(struct buffer *out, const char *name, int64_t offset)
{
	add_stable_name(out, name);
	if (offset)
		buffer_printf(out, "%+lld", (long long)offset);
}

static bool is_text(const char *text)
{
	for (const char *at = text; *at; at++)
		if (*at == '\xff' || (iscntrl((uint8_t)*at) && !strchr("\t\n\r\033", *at)))
			return false;
	return *text;
}

static bool describe_constant(const struct image *image, uint64_t address, size_t width,
			      struct buffer *out)
{
	const uint8_t *bytes = width ? image_bytes(image, address, width) : nullptr;
	const char *text = width ? nullptr : image_string(image, address);

	if (bytes) {
		buffer_add_text(out, "=0x");
		while (width--)
			buffer_add_hex_bytes(out, bytes + width, 1);
		return true;
	}
	if (!text || !is_text(text))
		return false;
	buffer_printf(out, "\"%.*s\"", STRING_SHOWN, text);
	if (strlen(text) > STRING_SHOWN)
		buffer_printf(out, "~%04x", (uint16_t)hash_text(text));
	return true;
}

void image_describe(const struct image *image, uint64_t address, size_t width, struct buffer *out)
{
	const struct symbol *symbol =
		image_function_at(image, address) ?:
			symbol_at(image->variables, image->variable_count, address);
	const struct relocation *slot =
		image->is_object ? nullptr : image_relocation_in(image, address, address + 1);
	const struct section *section = symbol ? nullptr : image_section_at(image, address);

	if (symbol) {
		add_place(out, symbol->name, (int64_t)(address - symbol->address));
	} else if (slot && *slot->symbol.name) {
		add_stable_name(out, slot->symbol.name);
	} else if (!section) {
		buffer_add_char(out, '?');
	} else if (section->header.sh_flags & (SHF_WRITE | SHF_EXECINSTR) ||
		   image_relocation_in(image, address, address + 1) ||
		   !describe_constant(image, address, width, out)) {
		/* A jump table, as a rule. Its offset depends on the functions before it. */
		add_stable_name(out, section->name);
	}
}

bool relocation_is_relative(const struct image *image, const struct relocation *relocation)
{
	const uint32_t type = relocation->type;

	return image->machine == EM_X86_64 && type != R_X86_64_64 && type != R_X86_64_32 &&
	       type != R_X86_64_32S && type != R_X86_64_TPOFF32 && type != R_X86_64_DTPOFF32;
}

void image_describe_target(const struct image *image, const struct relocation *relocation,
			   uint64_t bias, size_t width, struct buffer *out)
{
	const struct symbol *symbol = &relocation->symbol;
	const uint64_t offset = relocation->addend + bias;

	if (!symbol->section || (*symbol->name && !starts_with(symbol->name, ".L"))) {
		add_place(out, symbol->name, (int64_t)offset);
		return;
	}

	const GElf_Shdr *header = &symbol->section->header;
	const bool is_number = (header->sh_flags & (SHF_MERGE | SHF_STRINGS)) == SHF_MERGE;
	const uint64_t address = symbol->address + offset;

	if (lies_within(symbol->section, address, 1) && !(header->sh_flags & SHF_TLS))
		image_describe(image, address, width ?: is_number ? header->sh_entsize : 0, out);
	else
		add_place(out, symbol->section->name,
			  (int64_t)(address - symbol->section->address));
}
