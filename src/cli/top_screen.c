// SPDX-License-Identifier: BSD-2-Clause
#include <curses.h>
#include <inttypes.h>
#include <stdlib.h>
#include <wchar.h>

#include "cli/top.h"
#include "output/colour.h"
#include "output/escape.h"
#include "output/nodes.h"
#include "output/units.h"

enum {
	PAIR_BAD = 1,
	PAIR_GOOD,
	/* Above a table, a finding gets so many lines, and all of them a quarter of the screen. */
	FINDING_LINES = 3,
	FINDINGS_SHARE = 4,
};

#define BAD (COLOR_PAIR(PAIR_BAD) | A_BOLD)
#define GOOD COLOR_PAIR(PAIR_GOOD)

static const char help[] =
	"Tab, 1 to 4      nodes, attributes, the SA's clients, findings\n"
	"Up, Down, j, k   move; also PgUp, PgDn, Home and End\n"
	"Enter            open a node's last transactions; Esc goes back\n"
	"<, >             sort by the previous or the next column; also Left and Right\n"
	"r                reverse the order\n"
	"/                filter by part of a name, a pattern, a LID or a GUID; Esc clears\n"
	"p, Space         hold the figures still; reading goes on\n"
	"q                quit\n"
	"\n"
	"REQ/S            requests a second, over the whole window\n"
	"TIMEOUTS         requests that spent every retry and got no reply\n"
	"ERRORS           requests that were refused, or could not be sent\n"
	"LOSS             the share of sends, retries included, that got no reply\n"
	"MEDIAN, 99%      the time from a request's first send to its reply\n"
	"\n"
	"A node's row counts what was addressed to it or came from it. Losses there may\n"
	"be the fault of a switch or cable on the way: the findings say which.\n";

/* The screen is drawn from the top down, a line at a time. */
struct canvas {
	struct top *top;
	int y;
	struct buffer text;
};

void top_start_colours(void)
{
	if (!colour_is_wanted(STDOUT_FILENO) || !has_colors())
		return;
	start_color();
	use_default_colors();
	init_pair(PAIR_BAD, COLOR_RED, -1);
	init_pair(PAIR_GOOD, COLOR_GREEN, -1);
}

bool top_shows_column(enum top_column column)
{
	return COLS >= top_columns[column].least_screen_width;
}

/* Up to its first newline, and no further than column `end`. Returns the column after it. */
static int put(int y, int x, int end, attr_t style, const char *text)
{
	attrset(style);
	for (size_t left = strcspn(text, "\n"), size; left; left -= size, text += size) {
		wchar_t character;
		mbstate_t state = {};

		size = mbrtowc(&character, text, left, &state);

		const bool is_known = size <= left && wcwidth(character) >= 0;
		const int width = is_known ? wcwidth(character) : 1;

		size = size <= left ? size : 1;
		if (x + width > MIN(end, COLS))
			break;
		mvaddnstr(y, x, is_known ? text : "?", is_known ? (int)size : 1);
		x += width;
	}
	return x;
}

/* Prints and empties the canvas's text. */
static int put_text(struct canvas *canvas, int x, int end, attr_t style)
{
	x = put(canvas->y, x, end, style, buffer_text(&canvas->text));
	canvas->text.size = 0;
	return x;
}

static void put_line(struct canvas *canvas, attr_t style)
{
	put_text(canvas, 0, COLS, style);
	canvas->y++;
}

static void fill_line(int y, attr_t style)
{
	mvhline(y, 0, ' ' | style, COLS);
}

static const char *next_line(const char *text)
{
	text += strcspn(text, "\n");
	return text + (*text == '\n');
}

static void add_source(struct buffer *out, const struct reading *reading)
{
	if (reading->pid)
		buffer_printf(out, "process %d", reading->pid);
	else
		add_escaped(out, reading->kernel ? "the kernel" : basename(reading->paths[0]));
	if (reading->path_count > 1)
		buffer_printf(out, " and %zu more", reading->path_count - 1);
}

static const char *state_of(const struct top *top)
{
	const struct watch *watch = &top->watch;

	if (top->is_paused)
		return "PAUSED";
	if (!watch->has_caught_up)
		return "reading";
	if (watch->follows_clock)
		return "live";
	return input_is_awaited(watch->reading.inputs.files) &&
			       (watch->recorder.child || !watch->recorder.path) ?
		       "waiting" :
		       "ended";
}

static void draw_title(struct canvas *canvas)
{
	const struct watch *watch = &canvas->top->watch;
	struct buffer *text = &canvas->text;

	buffer_printf(text, "  %s", state_of(canvas->top));
	if (watch->window.has_begun) {
		buffer_printf(text, ", %.0f s up to ", (double)watch->span / NS_PER_S);
		add_time(text, watch->until, watch->utc_offset, TIME_SECONDS);
	}

	const int right = MAX(COLS - (int)text->size, 0);

	put_text(canvas, right, COLS, A_NORMAL);
	buffer_add_text(text, "madtrace top: ");
	add_source(text, &watch->reading);
	put_text(canvas, 0, right, A_BOLD);
	canvas->y++;
}

static void draw_totals(struct canvas *canvas)
{
	static const struct {
		enum top_column column;
		const char *before, *after;
	} parts[] = {
		{ COLUMN_REQUESTS, "", " requests" },	 { COLUMN_RATE, " (", "/s)" },
		{ COLUMN_TIMEOUTS, ", ", " timed out" }, { COLUMN_RETRIES, ", ", " retries" },
		{ COLUMN_ERRORS, ", ", " errors" },	 { COLUMN_P99, ", 99% in ", "" },
	};
	const struct watch *watch = &canvas->top->watch;
	const struct tally *total = &watch->diagnosis->statistics.total;

	FOREACH(part, parts) {
		if (part->column == COLUMN_P99 && !total->timed)
			break;
		buffer_add_text(&canvas->text, part->before);
		add_top_cell(&canvas->text, part->column, total, watch->span);
		buffer_add_text(&canvas->text, part->after);
	}
	put_line(canvas, A_NORMAL);
}

static void draw_warnings(struct canvas *canvas)
{
	struct top *top = canvas->top;
	const uint64_t lost = inputs_lost(&top->watch.reading.inputs);

	if (lost) {
		buffer_printf(&canvas->text, "%" PRIu64 " record%s lost since the start.", lost,
			      lost > 1 ? "s were" : " was");
		put_line(canvas, BAD);
	}
	if (top->message.size)
		put(canvas->y++, 0, COLS, A_NORMAL, buffer_text(&top->message));
}

static void draw_brief_finding(struct canvas *canvas, struct finding *finding, int end)
{
	struct buffer whole = {}, lines = {};

	buffer_printf(&whole, "%s: %s", finding_kind_name(finding->kind),
		      buffer_text(&finding->summary));
	add_wrapped(&lines, buffer_text(&whole), 2, (size_t)COLS);

	const int first = canvas->y;
	const char *line = buffer_text(&lines);
	int x = 0;

	for (; *line && canvas->y < MIN(end, first + FINDING_LINES); line = next_line(line))
		x = put(canvas->y++, 0, COLS, A_NORMAL, line);
	if (*line)
		put(canvas->y - 1, MAX(MIN(x, COLS - 3), 0), COLS, A_NORMAL, "...");
	put(first, 0, COLS, BAD, finding_kind_name(finding->kind));
	buffer_free(&whole);
	buffer_free(&lines);
}

static void draw_brief_findings(struct canvas *canvas)
{
	const struct diagnosis *diagnosis = canvas->top->watch.diagnosis;
	const int end = canvas->y + MAX(LINES / FINDINGS_SHARE, 1);

	if (!diagnosis->findings.count)
		put(canvas->y++, 0, COLS, GOOD, describe_no_findings(diagnosis));
	for (size_t i = 0; i < diagnosis->findings.count && canvas->y < end; i++)
		draw_brief_finding(canvas, diagnosis->findings.list[i], end);
}

static void draw_tabs(struct canvas *canvas)
{
	static const char *const names[TAB_COUNT] = { "Nodes", "Attributes", "SA clients",
						      "Findings" };
	const struct top *top = canvas->top;
	const struct diagnosis *diagnosis = top->watch.diagnosis;
	const size_t counts[TAB_COUNT] = { diagnosis->statistics.nodes.count,
					   diagnosis->statistics.attributes.count,
					   diagnosis->statistics.clients.count,
					   diagnosis->findings.count };
	int x = 0;

	for (unsigned tab = 0; tab < TAB_COUNT; tab++) {
		buffer_printf(&canvas->text, " %u %s (%zu) ", tab + 1, names[tab], counts[tab]);
		x = put_text(canvas, x, COLS, tab == top->tab ? A_REVERSE | A_BOLD : A_NORMAL);
	}
	canvas->y++;
}

static int name_width(void)
{
	int width = COLS;

	for (enum top_column column = 0; column < COLUMN_COUNT; column++)
		width -= top_shows_column(column) ? top_columns[column].width : 0;
	/* Beyond the longest description, the figures would only be further from their names. */
	return MAX(MIN(width, NODE_NAME_SIZE), 0);
}

/* The canvas's text, at the right of its column; or at the left, if that is the first. */
static int put_cell(struct canvas *canvas, int x, enum top_column column, attr_t style)
{
	const int end = x + (column == COLUMN_NAME ? name_width() : top_columns[column].width);

	put_text(canvas, column == COLUMN_NAME ? x : MAX(end - (int)canvas->text.size, x), end,
		 style);
	return end;
}

static void draw_headings(struct canvas *canvas, struct top_order order)
{
	int x = 0;

	for (enum top_column column = 0; column < COLUMN_COUNT; column++) {
		if (!top_shows_column(column))
			continue;
		buffer_add_text(&canvas->text, top_columns[column].title);
		x = put_cell(canvas, x, column,
			     column == order.column ? A_BOLD | A_UNDERLINE : A_BOLD);
	}
	canvas->y++;
}

static bool is_alarming(enum top_column column, const char *text)
{
	return column >= COLUMN_TIMEOUTS && column <= COLUMN_LOSS && strpbrk(text, "123456789");
}

static void draw_row(struct canvas *canvas, const struct top_row *row, bool is_chosen)
{
	const struct top *top = canvas->top;
	const attr_t style = is_chosen ? A_REVERSE : A_NORMAL;

	fill_line(canvas->y, style);
	buffer_add_text(&canvas->text, top->table.labels.data + row->label);

	int x = put_cell(canvas, 0, COLUMN_NAME, style);

	for (enum top_column column = COLUMN_RATE; column < COLUMN_COUNT; column++) {
		if (!top_shows_column(column))
			continue;
		add_top_cell(&canvas->text, column, &row->group->tally, top->watch.span);
		x = put_cell(canvas, x, column,
			     !is_chosen && is_alarming(column, buffer_text(&canvas->text)) ? BAD :
											     style);
	}
	canvas->y++;
}

static void keep_in_bounds(struct top_place *place, long count, long page)
{
	place->first = MAX(MIN(place->first, count - page), 0);
}

static void place_cursor(struct top_place *place, const struct top_table *table, long page)
{
	for (size_t i = 0; place->follows_row && i < table->count; i++)
		if (!memcmp(&table->rows[i].group->entry.key, &place->row, sizeof(place->row)))
			place->cursor = (long)i;
	place->cursor = MAX(MIN(place->cursor, (long)table->count - 1), 0);
	place->first = MAX(MIN(place->first, place->cursor), place->cursor - page + 1);
	keep_in_bounds(place, (long)table->count, page);
}

static long lines_left(const struct canvas *canvas)
{
	return MAX(LINES - 1 - canvas->y, 1);
}

static void draw_table(struct canvas *canvas)
{
	struct top *top = canvas->top;
	struct top_place *place = &top->places[top->view];
	const struct statistics *statistics = &top->watch.diagnosis->statistics;
	const struct groups *const groups[TABLE_COUNT] = { &statistics->nodes,
							   &statistics->attributes,
							   &statistics->clients };

	top_table_fill(&top->table, groups[top->view],
		       top->view == VIEW_ATTRIBUTES ? label_attribute : label_node, place->pattern,
		       place->order);
	draw_headings(canvas, place->order);
	top->page = lines_left(canvas);
	place_cursor(place, &top->table, top->page);
	for (long i = place->first; i < MIN(place->first + top->page, (long)top->table.count); i++)
		draw_row(canvas, &top->table.rows[i], i == place->cursor);
	if (!top->table.count)
		put(canvas->y, 0, COLS, A_NORMAL,
		    groups[top->view]->count ? "Nothing matches the filter." :
					       "Nothing in the window.");
}

/* Lines that scroll. `stands_out` may be null. */
static void draw_lines(struct canvas *canvas, const char *text, bool (*stands_out)(const char *))
{
	struct top *top = canvas->top;
	struct top_place *place = &top->places[top->view];
	long count = 0;

	for (const char *line = text; *line; line = next_line(line))
		count++;
	top->page = lines_left(canvas);
	keep_in_bounds(place, count, top->page);
	for (long i = 0; *text && i < place->first + top->page; i++, text = next_line(text))
		if (i >= place->first)
			put(canvas->y++, 0, COLS, stands_out && stands_out(text) ? BAD : A_NORMAL,
			    text);
}

static bool is_heading(const char *line)
{
	return *line != ' ';
}

static void draw_findings(struct canvas *canvas)
{
	const struct diagnosis *diagnosis = canvas->top->watch.diagnosis;
	struct buffer lines = {};

	canvas->y++;
	if (!diagnosis->findings.count)
		put(canvas->y, 0, COLS, GOOD, describe_no_findings(diagnosis));
	for (size_t i = 0; i < diagnosis->findings.count; i++)
		add_finding_text(&lines, &diagnosis->findings, i, (size_t)COLS, false);
	draw_lines(canvas, buffer_text(&lines), is_heading);
	buffer_free(&lines);
}

static void draw_identity(struct canvas *canvas, const struct node *node)
{
	buffer_printf(&canvas->text, "Last transactions of %s ", node_kind(node));
	add_node_name(&canvas->text, node);
	if (node->lid)
		buffer_printf(&canvas->text, ", LID %u", node->lid);
	if (node_is_identified(node))
		buffer_printf(&canvas->text, ", GUID 0x%016" PRIx64, node_any_guid(node));
	put_line(canvas, A_BOLD);
}

static void draw_transactions(struct canvas *canvas)
{
	struct top *top = canvas->top;
	struct top_place *place = &top->places[top->view];

	if (!top->briefs)
		top->briefs = recent_list(&top->recent, top->opened, &top->brief_count);
	draw_identity(canvas, node_resolve(top->opened));
	add_brief_heading(&canvas->text, COLS);
	put_line(canvas, A_BOLD);
	top->page = lines_left(canvas);
	keep_in_bounds(place, (long)top->brief_count, top->page);
	for (long i = place->first; i < MIN(place->first + top->page, (long)top->brief_count);
	     i++) {
		add_brief(&canvas->text, &top->briefs[i], COLS);
		put_line(canvas, top->briefs[i].has_failed ? BAD : A_NORMAL);
	}
}

static void add_hints(struct buffer *out, const struct top *top)
{
	const struct top_place *place = &top->places[top->view];

	if (!top_shows_table(top)) {
		buffer_printf(out, "q quit  ? help  %s  Up/Down scroll",
			      top->view == VIEW_FINDINGS ? "Tab view" : "Esc back");
		return;
	}
	buffer_printf(out, "q quit  ? help  Tab view  %s<> sort: %s%s  / filter",
		      top->view == VIEW_ATTRIBUTES ? "" : "Enter open  ",
		      top_columns[place->order.column].title,
		      place->order.is_reversed ? " reversed" : "");
	if (place->pattern[0]) {
		buffer_add_text(out, ": ");
		add_escaped(out, place->pattern);
	}
}

static void draw_footer(struct canvas *canvas)
{
	const struct top *top = canvas->top;

	canvas->y = LINES - 1;
	fill_line(canvas->y, A_REVERSE);
	if (top->is_typing) {
		buffer_add_text(&canvas->text, "Filter: ");
		add_escaped(&canvas->text, top->places[top->view].pattern);
	} else {
		add_hints(&canvas->text, top);
	}
	move(canvas->y, MIN(put_text(canvas, 0, COLS, A_REVERSE), COLS - 1));
	curs_set(top->is_typing);
}

void top_draw(struct top *top)
{
	struct canvas canvas = { .top = top };

	erase();
	draw_title(&canvas);
	draw_totals(&canvas);
	draw_warnings(&canvas);
	if (top_shows_table(top))
		draw_brief_findings(&canvas);
	canvas.y += LINES >= 20;
	draw_tabs(&canvas);
	if (top_shows_table(top))
		draw_table(&canvas);
	else if (top->view == VIEW_FINDINGS)
		draw_findings(&canvas);
	else if (top->view == VIEW_TRANSACTIONS)
		draw_transactions(&canvas);
	else
		draw_lines(&canvas, help, nullptr);
	draw_footer(&canvas);
	refresh();
	buffer_free(&canvas.text);
}
