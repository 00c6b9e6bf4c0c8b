// SPDX-License-Identifier: BSD-2-Clause
#include "cost/listing.h"

#include <stdlib.h>

#include "cost/grid.h"
#include "output/json.h"

enum {
	/* Of the table that aligns the two. Past it they are set side by side as they come. */
	CELLS_MAX = 64 * MIB,
	COLUMN_WIDTH_MAX = 56,
};

struct row {
	const struct instruction *sides[2]; /* either may be null */
};

struct alignment {
	const struct routine *routines[2];
	size_t used[2];
	struct row *rows;
	size_t count;
};

static unsigned target_label(const struct routine *routine, const struct instruction *instruction)
{
	return instruction->target == NO_TARGET ? 0 :
						  routine->instructions[instruction->target].label;
}

bool routines_are_same(const struct routine *a, const struct routine *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct instruction *x = &a->instructions[i], *y = &b->instructions[i];

		if (x->size != y->size || x->target != y->target || strcmp(x->text, y->text) != 0)
			return false;
	}
	return true;
}

/* Sets what is left before these two positions side by side. */
static void pair_up_to(struct alignment *alignment, size_t a_end, size_t b_end)
{
	const size_t ends[2] = { a_end, b_end };

	while (alignment->used[0] < a_end || alignment->used[1] < b_end) {
		struct row *row = APPEND(alignment->rows, alignment->count);

		for (size_t side = 0; side < 2; side++)
			if (alignment->used[side] < ends[side])
				row->sides[side] = &alignment->routines[side]
							    ->instructions[alignment->used[side]++];
	}
}

static uint64_t *hash_texts(const struct routine *routine)
{
	uint64_t *hashes = must_allocate(routine->count, sizeof(*hashes));

	for (size_t i = 0; i < routine->count; i++)
		hashes[i] = hash_text(routine->instructions[i].text);
	return hashes;
}

/* The longest common subsequence, with labels ignored. */
static void pair_common(struct alignment *alignment, size_t n, size_t m)
{
	uint64_t *a = hash_texts(alignment->routines[0]), *b = hash_texts(alignment->routines[1]);
	uint16_t *longest = must_allocate((n + 1) * (m + 1), sizeof(*longest));
	const size_t down = m + 1;

	for (size_t i = n; i--;) {
		for (size_t j = m; j--;) {
			uint16_t *cell = &longest[i * down + j];

			*cell = a[i] == b[j] ? cell[down + 1] + 1 : MAX(cell[down], cell[1]);
		}
	}
	for (size_t i = 0, j = 0; i < n && j < m;) {
		if (a[i] == b[j]) {
			pair_up_to(alignment, i++, j++);
			pair_up_to(alignment, i, j);
		} else if (longest[(i + 1) * down + j] >= longest[i * down + j + 1]) {
			i++;
		} else {
			j++;
		}
	}
	free(longest);
	free(a);
	free(b);
}

static struct alignment align(const struct routine *a, const struct routine *b)
{
	struct alignment alignment = { .routines = { a, b } };

	if (a->count * b->count <= CELLS_MAX)
		pair_common(&alignment, a->count, b->count);
	pair_up_to(&alignment, a->count, b->count);
	return alignment;
}

static void add_words(struct buffer *out, const struct routine *routine,
		      const struct instruction *instruction)
{
	buffer_add_text(out, instruction->text);
	if (target_label(routine, instruction))
		buffer_printf(out, ".L%u", target_label(routine, instruction));
}

/* Returns its width. */
static size_t add_side(struct buffer *out, const struct routine *routine,
		       const struct instruction *instruction)
{
	const size_t start = out->size;

	if (!instruction)
		return 0;
	buffer_add_text(out, instruction->is_cold ? "c " : "  ");
	if (instruction->label)
		buffer_printf(out, ".L%u:", instruction->label);
	buffer_pad_from(out, start, 8, true);
	add_words(out, routine, instruction);
	escape_from(out, start, ESCAPE_LINE);
	return text_width(out->data + start, out->size - start);
}

/* Jumps are alike if their targets stand on one row, whatever the labels' numbers. */
static char mark_of(const size_t *partners, const struct row *row)
{
	const struct instruction *a = row->sides[0], *b = row->sides[1];

	if (!a || !b)
		return a ? '<' : '>';
	if (a->size != b->size || strcmp(a->text, b->text) != 0)
		return '|';
	return (a->target == NO_TARGET ? NO_TARGET : partners[a->target]) == b->target ? ' ' : '|';
}

static char *find_marks(const struct alignment *alignment)
{
	const struct instruction *a = alignment->routines[0]->instructions;
	const struct instruction *b = alignment->routines[1]->instructions;
	size_t *partners = must_allocate(alignment->routines[0]->count, sizeof(*partners));
	char *marks = must_allocate(alignment->count, 1);

	FOREACH_IN(row, alignment->rows, alignment->count)
		if (row->sides[0])
			partners[row->sides[0] - a] =
				row->sides[1] ? (size_t)(row->sides[1] - b) : NO_TARGET;
	for (size_t i = 0; i < alignment->count; i++)
		marks[i] = mark_of(partners, &alignment->rows[i]);
	free(partners);
	return marks;
}

void listing_print(const struct routine *a, const struct routine *b, struct buffer *out)
{
	const struct alignment alignment = align(a, b);
	char *marks = find_marks(&alignment);
	const size_t start = out->size;
	size_t column = 0;

	FOREACH_IN(instruction, a->instructions, a->count) {
		const size_t width = add_side(out, a, instruction);

		column = MIN(MAX(column, width), COLUMN_WIDTH_MAX);
		out->size = start;
	}
	for (size_t i = 0; i < alignment.count; i++) {
		const size_t width = add_side(out, a, alignment.rows[i].sides[0]);

		buffer_fill(out, ' ', column - MIN(column, width) + 2);
		buffer_add_char(out, marks[i]);
		buffer_fill(out, ' ', alignment.rows[i].sides[1] ? 2 : 0);
		add_side(out, b, alignment.rows[i].sides[1]);
		buffer_add_char(out, '\n');
	}
	free(marks);
	free(alignment.rows);
}

static void add_side_json(struct buffer *out, const char *key, const struct routine *routine,
			  const struct instruction *instruction)
{
	if (!instruction) {
		json_null(out, key);
		return;
	}
	json_open(out, key, '{');

	const size_t start = json_begin_string(out, "text");

	add_words(out, routine, instruction);
	json_end_string(out, start);
	json_if_known(out, "label", instruction->label ? (int64_t)instruction->label : -1);
	json_unsigned(out, "bytes", instruction->size);
	json_bool(out, "cold", instruction->is_cold);
	json_close(out, '}');
}

void listing_add_json(const struct routine *a, const struct routine *b, struct buffer *out)
{
	const struct alignment alignment = align(a, b);
	char *marks = find_marks(&alignment);

	json_open(out, "listing", '[');
	for (size_t i = 0; i < alignment.count; i++) {
		json_open(out, nullptr, '{');
		add_side_json(out, "a", a, alignment.rows[i].sides[0]);
		add_side_json(out, "b", b, alignment.rows[i].sides[1]);
		json_bool(out, "same", marks[i] == ' ');
		json_close(out, '}');
	}
	json_close(out, ']');
	free(marks);
	free(alignment.rows);
}
