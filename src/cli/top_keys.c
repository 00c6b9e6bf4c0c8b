// SPDX-License-Identifier: BSD-2-Clause
#include <curses.h>
#include <stdlib.h>

#include "cli/top.h"

enum {
	ESCAPE = 0x1b,
	RUB_OUT = 0x7f,
	CONTROL_L = 0x0c,
	CONTROL_U = 0x15,
	FAR = 1 << 24,
};

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static void go_to_top(struct top_place *place)
{
	place->cursor = place->first = 0;
	place->follows_row = false;
}

static void edit_pattern(struct top *top, int key)
{
	struct top_place *place = &top->places[top->view];
	size_t size = strlen(place->pattern);

	if (key == KEY_BACKSPACE || key == RUB_OUT || key == '\b') {
		/* A whole character of UTF-8. */
		while (size && (place->pattern[--size] & 0xc0) == 0x80)
			;
	} else if (key == ESCAPE || key == CONTROL_U) {
		size = 0;
	} else if (key >= ' ' && key <= UINT8_MAX && size < PATTERN_MAX) {
		place->pattern[size++] = (char)key;
	}
	place->pattern[size] = '\0';
	top->is_typing = key != ESCAPE && !is_enter(key);
	go_to_top(place);
}

/* Drawing keeps it within bounds. */
static void move_by(struct top *top, long lines)
{
	struct top_place *place = &top->places[top->view];

	if (!top_shows_table(top)) {
		place->first += lines;
	} else if (top->table.count) {
		place->cursor = MAX(MIN(place->cursor + lines, (long)top->table.count - 1), 0);
		place->follows_row = place->cursor > 0;
		place->row = top->table.rows[place->cursor].group->entry.key;
	}
}

static long lines_of(const struct top *top, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -top->page;
	case KEY_NPAGE:
		return top->page;
	case KEY_HOME:
	case 'g':
		return -FAR;
	case KEY_END:
	case 'G':
		return FAR;
	default:
		return 0;
	}
}

static void sort_by_next(struct top_place *place, unsigned step)
{
	do
		place->order.column = (place->order.column + step) % COLUMN_COUNT;
	while (!top_shows_column(place->order.column));
	go_to_top(place);
}

static void cover(struct top *top, enum top_view view)
{
	top->view = view;
	go_to_top(&top->places[view]);
}

static void open_row(struct top *top)
{
	const long cursor = top->places[top->view].cursor;

	if (!top->table.count || !top->table.rows[cursor].group->node)
		return;
	top->opened = top->table.rows[cursor].group->node;
	free(top->briefs);
	top->briefs = nullptr;
	cover(top, VIEW_TRANSACTIONS);
}

static void take_table_key(struct top *top, int key)
{
	struct top_place *place = &top->places[top->view];

	if (key == '>' || key == 's' || key == KEY_RIGHT) {
		sort_by_next(place, 1);
	} else if (key == '<' || key == KEY_LEFT) {
		sort_by_next(place, COLUMN_COUNT - 1);
	} else if (key == 'r') {
		place->order.is_reversed = !place->order.is_reversed;
		go_to_top(place);
	} else if (key == '/') {
		top->is_typing = true;
	} else if (key == ESCAPE) {
		edit_pattern(top, key);
	} else if (is_enter(key)) {
		open_row(top);
	}
}

static void choose_tab(struct top *top, unsigned tab)
{
	top->view = top->tab = tab % TAB_COUNT;
}

bool top_take_key(struct top *top, int key)
{
	if (key == KEY_RESIZE || key == CONTROL_L)
		clearok(curscr, TRUE);
	else if (top->is_typing)
		edit_pattern(top, key);
	else if (key == 'q')
		return false;
	else if (key >= '1' && key < '1' + TAB_COUNT)
		choose_tab(top, (unsigned)key - '1');
	else if (key == '\t' || key == KEY_BTAB)
		choose_tab(top, top->tab + (key == '\t' ? 1 : TAB_COUNT - 1));
	else if (key == 'p' || key == ' ')
		top->is_paused = !top->is_paused;
	else if ((key == '?' || key == 'h') && top->view != VIEW_HELP)
		cover(top, VIEW_HELP);
	else if (lines_of(top, key))
		move_by(top, lines_of(top, key));
	else if (top_shows_table(top))
		take_table_key(top, key);
	else if (key == ESCAPE || is_enter(key) || key == KEY_LEFT || key == '?')
		top->view = top->tab;
	return true;
}
