/* SPDX-License-Identifier: BSD-2-Clause */
/* An ELF object, library or program. The sections of an object are given addresses here. */
#ifndef COST_IMAGE_H
#define COST_IMAGE_H

#include <gelf.h>

#include "cost/support.h"

struct section {
	const char *name;
	uint64_t address;
	const uint8_t *bytes; /* null if the file has none for it, or it is not loaded */
	GElf_Shdr header;
};

struct symbol {
	const char *name;
	const char *file;	       /* of a local symbol, and otherwise "" */
	const struct section *section; /* null if it is undefined */
	uint64_t address, size;
	uint8_t type;
};

struct relocation {
	uint64_t address;
	struct symbol symbol;
	uint64_t addend; /* it may wrap around */
	uint32_t type;
};

/* All but the sections are sorted by address. A function with several names is listed once. */
struct image {
	Elf *elf;
	Elf_Data *large_indexes; /* of symbols' sections, where there are more than 65,279 */
	int file;
	unsigned machine;
	bool is_object, is_fixed; /* a fixed program has absolute addresses in its code */
	struct section *sections;
	struct symbol *functions, *variables;
	struct relocation *relocations;
	size_t section_count, function_count, variable_count, relocation_count;
};

/* null, or what is wrong with the file. */
const char *image_open(struct image *image, const char *path);
void image_close(struct image *image);
/* A hash of the code and constants, which stripping does not change. */
uint64_t image_identity(const struct image *image);

const struct section *image_section_at(const struct image *image, uint64_t address);
const struct symbol *image_function_at(const struct image *image, uint64_t address);
/* null unless the file has all of them. */
const uint8_t *image_bytes(const struct image *image, uint64_t address, uint64_t size);
/* null unless a whole string is there. */
const char *image_string(const struct image *image, uint64_t address);
/* The first at or after `from`, if it is before `to`. */
const struct relocation *image_relocation_in(const struct image *image, uint64_t from, uint64_t to);

/*
 * These name a target in a way that does not depend on where anything lies. `width` is how much is
 * read from there, or zero. `bias` is from a relative field to the end of its instruction.
 */
void image_describe(const struct image *image, uint64_t address, size_t width, struct buffer *out);
void image_describe_target(const struct image *image, const struct relocation *relocation,
			   uint64_t bias, size_t width, struct buffer *out);
bool relocation_is_relative(const struct image *image, const struct relocation *relocation);
/* Without the numbers that compilers give to clones and to static variables. */
void add_stable_name(struct buffer *out, const char *name);

#endif
