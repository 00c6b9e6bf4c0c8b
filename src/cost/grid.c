// SPDX-License-Identifier: BSD-2-Clause
#include "cost/grid.h"

#include <ctype.h>
#include <stdlib.h>

#include "output/escape.h"

enum {
	PARAGRAPH_WIDTH = 100
};

size_t text_width(const char *text, size_t size)
{
	size_t width = 0;

	while (size--)
		width += (*text++ & 0xc0) != 0x80;
	return width;
}

/* Within more backticks than it holds, it is text; but a bar would still end the cell. */
static void add_code_span(struct buffer *out, const char *text)
{
	size_t fence = 1;

	for (const char *at = text; (at = strchr(at, '`')); at++)
		fence = MAX(fence, strspn(at, "`") + 1);
	buffer_fill(out, '`', fence);
	buffer_fill(out, ' ', fence > 1);
	for (; *text; text++) {
		if (*text == '|')
			buffer_add_char(out, '\\');
		buffer_add_char(out, *text);
	}
	buffer_fill(out, ' ', fence > 1);
	buffer_fill(out, '`', fence);
}

static void print_markdown(const struct grid *grid, size_t columns, struct buffer *out)
{
	for (size_t i = 0; i < grid->cells.count; i++) {
		const char *cell = grid->cells.items[i];

		buffer_add_text(out, "| ");
		if (grid->columns[i % columns] == 'c' && i >= columns && *cell)
			add_code_span(out, cell);
		else
			buffer_add_text(out, cell);
		buffer_add_text(out, (i + 1) % columns ? " " : " |\n");
		for (size_t column = 0; i + 1 == columns && column <= columns; column++)
			buffer_add_text(out, column == columns		  ? "|\n" :
					     grid->columns[column] == 'r' ? "|--:" :
									    "|---");
	}
}

static void print_text(const struct grid *grid, size_t columns, struct buffer *out)
{
	size_t *widths = must_allocate(columns, sizeof(*widths));
	char *const *cells = grid->cells.items;

	for (size_t i = 0; i < grid->cells.count; i++)
		widths[i % columns] =
			MAX(widths[i % columns], text_width(cells[i], strlen(cells[i])));
	for (size_t i = 0; i < grid->cells.count; i++) {
		const size_t spare = widths[i % columns] - text_width(cells[i], strlen(cells[i]));
		const bool is_right = grid->columns[i % columns] == 'r';

		buffer_fill(out, ' ', is_right ? spare : 0);
		buffer_add_text(out, cells[i]);
		buffer_fill(out, ' ', (is_right ? 0 : spare) + 2);
		if ((i + 1) % columns)
			continue;
		while (out->size && out->data[out->size - 1] == ' ')
			out->size--;
		buffer_add_char(out, '\n');
	}
	free(widths);
}

void grid_print(struct grid *grid, enum format format, struct buffer *out)
{
	struct grid escaped = { .columns = grid->columns };
	struct buffer text = {};

	FOREACH_IN(cell, grid->cells.items, grid->cells.count) {
		text.size = 0;
		add_escaped(&text, *cell);
		words_add(&escaped.cells, buffer_text(&text));
	}
	if (out->size)
		buffer_add_char(out, '\n');
	(format == FORMAT_MARKDOWN ? print_markdown : print_text)(&escaped, strlen(grid->columns),
								  out);
	buffer_free(&text);
	words_free(&escaped.cells);
	words_free(&grid->cells);
}

void end_paragraph(struct buffer *out, size_t start, enum format format)
{
	size_t space = 0;

	buffer_add_char(out, '\n');
	for (size_t at = start; format == FORMAT_TEXT && at < out->size; at++) {
		if (at - start > PARAGRAPH_WIDTH && space > start) {
			out->data[space] = '\n';
			start = space + 1;
		}
		if (isspace((uint8_t)out->data[at]))
			space = at;
	}
}
