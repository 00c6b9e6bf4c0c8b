// SPDX-License-Identifier: BSD-2-Clause
#include "cost/disassembly.h"

#include <stdlib.h>

#include "base/table.h"

enum {
	ARM64_REGISTERS = 32,
	STUB_SIZE = 16,
	LOWEST_FIXED_ADDRESS = 0x10000,
};

/* What an instruction says of an address, before it is put into words. */
struct operand {
	enum flow flow;
	uint64_t address;
	bool is_present, is_code, is_page;
	int64_t printed; /* the number that stands for it in Capstone's text */
	size_t width;
};

struct reader {
	const struct program *program;
	cs_insn *raw;
	uint64_t pages[ARM64_REGISTERS]; /* what adrp last put in each, plus one; or zero */
};

struct named_routine {
	struct table_entry entry;
	size_t index;
};

static enum flow x86_flow(const struct reader *reader)
{
	const cs_insn *raw = reader->raw;
	const cs_x86_op *first = raw->detail->x86.operands;

	if (raw->id == X86_INS_JMP)
		return first->type == X86_OP_IMM ? FLOW_JUMP :
		       first->type == X86_OP_REG || first->mem.index != X86_REG_INVALID ?
						   FLOW_SWITCH :
						   FLOW_END;
	if (raw->id == X86_INS_CALL)
		return FLOW_CALL;
	if (raw->id == X86_INS_RET || raw->id == X86_INS_UD2 || raw->id == X86_INS_HLT)
		return FLOW_END;
	if (raw->id == X86_INS_NOP || raw->id == X86_INS_INT3)
		return FLOW_PADDING;
	return cs_insn_group(reader->program->capstone, raw, CS_GRP_JUMP) ? FLOW_BRANCH : FLOW_NEXT;
}

static bool is_fixed_address(const struct image *image, int64_t value)
{
	return image->is_fixed && value >= LOWEST_FIXED_ADDRESS &&
	       image_section_at(image, (uint64_t)value);
}

static struct operand x86_operand(const struct reader *reader)
{
	const cs_insn *raw = reader->raw;
	const struct image *image = &reader->program->image;
	struct operand found = { .flow = x86_flow(reader) };

	FOREACH_IN(each, raw->detail->x86.operands, raw->detail->x86.op_count) {
		const bool is_memory = each->type == X86_OP_MEM;
		const bool is_relative = is_memory && each->mem.base == X86_REG_RIP;
		const bool is_code = each->type == X86_OP_IMM && found.flow != FLOW_NEXT &&
				     found.flow != FLOW_END;
		const int64_t value = is_memory ? each->mem.disp : each->imm;

		if (each->type == X86_OP_REG || found.is_present ||
		    !(is_relative || is_code || is_fixed_address(image, value)))
			continue;
		found.is_present = true;
		found.is_code = is_code;
		found.printed = value;
		found.address = (uint64_t)value + (is_relative ? raw->address + raw->size : 0);
		if (is_memory && raw->id != X86_INS_LEA && each->mem.index == X86_REG_INVALID)
			found.width = each->size;
	}
	return found;
}

static enum flow arm64_flow(const cs_insn *raw)
{
	const char *name = raw->mnemonic;
	const size_t size = strlen(name);

	if (starts_with(name, "b.") || is_listed(name, size, "cbz cbnz tbz tbnz "))
		return FLOW_BRANCH;
	return is_listed(name, size, "b ")	     ? FLOW_JUMP :
	       is_listed(name, size, "br ")	     ? FLOW_SWITCH :
	       is_listed(name, size, "bl blr ")	     ? FLOW_CALL :
	       is_listed(name, size, "ret brk udf ") ? FLOW_END :
	       is_listed(name, size, "nop ")	     ? FLOW_PADDING :
						       FLOW_NEXT;
}

static uint64_t *page_in(struct reader *reader, unsigned name)
{
	if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28)
		return &reader->pages[name - ARM64_REG_X0];
	if (name >= ARM64_REG_W0 && name <= ARM64_REG_W28)
		return &reader->pages[name - ARM64_REG_W0];
	reader->pages[ARM64_REGISTERS - 1] = 0;
	return &reader->pages[ARM64_REGISTERS - 1];
}

/* By the letter that a register's name begins with. */
static size_t width_of(const char *name)
{
	return *name == 'q'		    ? 16 :
	       *name == 'x' || *name == 'd' ? 8 :
	       *name == 'w' || *name == 's' ? 4 :
					      1;
}

/* An address is made in two steps: adrp gives the page, and an add, load or store the rest. */
static struct operand arm64_operand(struct reader *reader)
{
	const cs_insn *raw = reader->raw;
	const cs_arm64 *detail = &raw->detail->arm64;
	const cs_arm64_op *first = detail->operands, *last = first + MAX(detail->op_count, 1) - 1;
	struct operand found = { .flow = arm64_flow(raw), .printed = last->imm };
	uint64_t page = 0;

	if (!detail->op_count)
		return found;
	if (last->type == ARM64_OP_MEM) {
		page = *page_in(reader, last->mem.base);
		found.printed = last->mem.disp;
		found.width = width_of(raw->op_str);
	} else if (raw->id == ARM64_INS_ADD && last->type == ARM64_OP_IMM) {
		page = *page_in(reader, first[1].reg);
	}
	found.is_code = last->type == ARM64_OP_IMM && found.flow != FLOW_END &&
			(found.flow != FLOW_NEXT || raw->id == ARM64_INS_ADR);
	found.is_page = raw->id == ARM64_INS_ADRP;
	found.is_present = found.is_code || page || found.is_page;
	if (found.is_code || page)
		found.address = (page ? page - 1 : 0) + (uint64_t)found.printed;
	if (first->type == ARM64_OP_REG && found.flow == FLOW_NEXT &&
	    !starts_with(raw->mnemonic, "st"))
		*page_in(reader, first->reg) = found.is_page ? (uint64_t)last->imm + 1 : 0;
	return found;
}

static struct operand read_operand(struct reader *reader)
{
	if (!reader->raw->id)
		return (struct operand){ .flow = FLOW_NEXT };
	return reader->program->image.machine == EM_X86_64 ? x86_operand(reader) :
							     arm64_operand(reader);
}

/* A stub in the procedure linkage table goes by the name of the slot that it jumps through. */
static uint64_t behind_stub(const struct program *program, uint64_t address)
{
	const struct section *section = image_section_at(&program->image, address);

	if (!section || !starts_with(section->name, ".plt") || !section->bytes)
		return address;

	struct reader reader = { .program = program, .raw = cs_malloc(program->capstone) };
	size_t size = MIN(STUB_SIZE, section->address + section->header.sh_size - address);
	const uint8_t *bytes = image_bytes(&program->image, address, size);
	uint64_t at = address, slot = 0;

	while (!slot && cs_disasm_iter(program->capstone, &bytes, &size, &at, reader.raw))
		slot = read_operand(&reader).address;
	cs_free(reader.raw, 1);
	return slot ?: address;
}

/* Where Capstone's text has the number, with its sign and marks; null if it leaves a zero out. */
static const char *find_number(const char *text, int64_t value, size_t *size)
{
	const char *found = nullptr;

	for (const char *at = text; *at; at++) {
		const char *digits = at + (*at == '#' || *at == '$');
		char *end;

		if (at > text && !strchr(" *[", at[-1]))
			continue;
		if ((int64_t)strtoull(digits, &end, 0) == value && end > digits && *digits != ' ') {
			found = *at == '$' ? digits : at;
			*size = (size_t)(end - found);
		}
	}
	return found;
}

static char *text_with(const cs_insn *raw, const struct operand *operand, const char *name)
{
	const char *text = raw->op_str;
	size_t size = 0;

	if (!name)
		return text_of("%s%s%s", raw->mnemonic, *text ? " " : "", text);

	const char *at = find_number(text, operand->printed, &size) ?: strstr(text, "(%rip)");
	const char *bracket = strchr(text, ']');

	if (at)
		return text_of("%s %.*s%s%s", raw->mnemonic, (int)(at - text), text, name,
			       at + size);
	if (bracket)
		return text_of("%s %.*s, %s%s", raw->mnemonic, (int)(bracket - text), text, name,
			       bracket);
	return text_of("%s %s <%s>", raw->mnemonic, text, name);
}

static bool holds(const struct symbol *part, uint64_t address)
{
	return part && address - part->address < part->size;
}

/* Until the routine is whole, `target` holds an address. */
static void read_instruction(struct reader *reader, const struct routine *routine,
			     struct instruction *instruction)
{
	const cs_insn *raw = reader->raw;
	const struct image *image = &reader->program->image;
	const uint64_t end = raw->address + raw->size;
	const struct relocation *relocation = image_relocation_in(image, raw->address, end);
	const uint64_t bias = relocation && relocation_is_relative(image, relocation) ?
				      end - relocation->address :
				      0;
	struct operand operand = read_operand(reader);
	struct buffer name = {};

	if (relocation)
		operand.address = relocation->symbol.address + relocation->addend + bias;

	const bool is_local =
		operand.is_code && operand.flow != FLOW_CALL &&
		(holds(routine->main, operand.address) || holds(routine->cold, operand.address));

	if (relocation && !is_local)
		image_describe_target(image, relocation, bias, operand.width, &name);
	else if (operand.is_page)
		buffer_add_text(&name, "page");
	else if (operand.is_present && !is_local)
		image_describe(image, behind_stub(reader->program, operand.address), operand.width,
			       &name);
	if (!operand.is_present)
		operand.printed = 0;
	*instruction = (struct instruction){
		.address = raw->address,
		.reference = operand.is_code ? 0 : operand.address,
		.text = text_with(raw, &operand,
				  relocation || operand.is_present ? buffer_text(&name) : nullptr),
		.target = is_local ? (size_t)operand.address : NO_TARGET,
		.size = (uint8_t)raw->size,
		.flow = operand.flow == FLOW_JUMP && !is_local ? FLOW_END : operand.flow,
	};
	buffer_free(&name);
}

static void read_part(struct reader *reader, struct routine *routine, const struct symbol *part)
{
	const uint8_t *bytes = part->section->bytes + (part->address - part->section->address);
	uint64_t address = part->address;
	size_t size = part->size;

	while (cs_disasm_iter(reader->program->capstone, &bytes, &size, &address, reader->raw))
		read_instruction(reader, routine, APPEND(routine->instructions, routine->count));
}

size_t routine_find(const struct routine *routine, uint64_t address)
{
	const bool is_in_cold = holds(routine->cold, address);
	size_t low = 0;

	for (size_t high = routine->count; low < high;) {
		const size_t middle = (low + high) / 2;
		const uint64_t there = routine->instructions[middle].address;
		const bool there_is_cold = holds(routine->cold, there);

		if (there_is_cold == is_in_cold ? there < address : is_in_cold)
			low = middle + 1;
		else
			high = middle;
	}
	return low < routine->count && routine->instructions[low].address == address ? low :
										       NO_TARGET;
}

static void add_labels(struct routine *routine)
{
	unsigned labels = 0;

	FOREACH_IN(each, routine->instructions, routine->count) {
		if (each->target != NO_TARGET)
			each->target = routine_find(routine, each->target);
		if (each->target != NO_TARGET)
			routine->instructions[each->target].label = 1;
	}
	FOREACH_IN(each, routine->instructions, routine->count)
		if (each->label)
			each->label = ++labels;
}

/* Hot is from the entry to where the straight path ends: it takes no branch, but jumps forward. */
static void mark_cold(struct routine *routine)
{
	size_t last = 0;

	while (last < routine->count && routine->instructions[last].flow != FLOW_END) {
		const struct instruction *each = &routine->instructions[last];

		if (each->flow != FLOW_JUMP)
			last++;
		else if (each->target > last && each->target != NO_TARGET &&
			 holds(routine->main, routine->instructions[each->target].address))
			last = each->target;
		else
			break;
	}
	for (size_t i = 0; i < routine->count; i++)
		routine->instructions[i].is_cold =
			i > last || holds(routine->cold, routine->instructions[i].address);
}

void routine_read(const struct program *program, struct routine *routine)
{
	struct reader reader = { .program = program, .raw = cs_malloc(program->capstone) };

	if (!reader.raw)
		fail_out_of_memory();
	read_part(&reader, routine, routine->main);
	if (routine->cold)
		read_part(&reader, routine, routine->cold);
	cs_free(reader.raw, 1);
	add_labels(routine);
	mark_cold(routine);
}

void routine_forget(struct routine *routine)
{
	FOREACH_IN(each, routine->instructions, routine->count)
		free(each->text);
	free(routine->instructions);
	routine->instructions = nullptr;
	routine->count = 0;
}

static bool attach_cold_part(struct program *program, const struct table *names,
			     const struct symbol *part)
{
	char *name = text_of("%.*s", (int)(strstr(part->name, ".cold") - part->name), part->name);
	const struct named_routine *named =
		table_find(names, hash_text(name), hash_text(part->file)) ?:
			table_find(names, hash_text(name), hash_text(""));

	free(name);
	if (!named || program->routines[named->index].cold)
		return false;
	program->routines[named->index].cold = part;
	return true;
}

static void list_routines(struct program *program)
{
	const struct image *image = &program->image;
	struct table names = {};

	FOREACH_IN(function, image->functions, image->function_count) {
		if (strstr(function->name, ".cold"))
			continue;

		struct named_routine *named =
			table_obtain(&names, hash_text(function->name), hash_text(function->file),
				     sizeof(*named));

		named->index = program->count;
		APPEND(program->routines, program->count)->main = function;
	}
	FOREACH_IN(function, image->functions, image->function_count)
		if (strstr(function->name, ".cold") && !attach_cold_part(program, &names, function))
			APPEND(program->routines, program->count)->main = function;
	table_clear(&names);
}

void program_open(struct program *program, const char *path)
{
	*program = (struct program){ .path = path };

	const char *problem = image_open(&program->image, path);
	const bool is_x86 = program->image.machine == EM_X86_64;

	if (problem)
		die("%s: %s", path, problem);
	if (!is_x86 && program->image.machine != EM_AARCH64)
		die("%s: only x86-64 and arm64 code can be read", path);
	if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM,
		    &program->capstone))
		die("%s: this build of Capstone cannot read its code", path);
	cs_option(program->capstone, CS_OPT_DETAIL, CS_OPT_ON);
	cs_option(program->capstone, CS_OPT_SKIPDATA, CS_OPT_ON);
	if (is_x86)
		cs_option(program->capstone, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	list_routines(program);
}

void program_close(struct program *program)
{
	FOREACH_IN(routine, program->routines, program->count)
		routine_forget(routine);
	free(program->routines);
	cs_close(&program->capstone);
	image_close(&program->image);
}
