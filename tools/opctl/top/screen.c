// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <locale.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/terminal.h"
#include "opctl/top/screen.h"

#define ESCAPE_KEY 0x1b
#define DELETE_KEY 0x7f
#define ESCAPE_DELAY_MS 50

static const char *const key_help[] = {
	"Up, Down, PgUp, PgDn, Home, End   move; also k and j",
	"Enter, Right    step into a function: its callers and hot instructions",
	"Esc, Left       step back, or clear the filter",
	"/               show only the rows that hold some text",
	"s               a row for each symbol, image, comm, pid, tid or cpu",
	"o               order by own samples, by total with callees, or by name",
	"e               the next event",
	"p, Space        pause; the samples taken meanwhile are not kept",
	"a               add up the samples from now on, or show each interval alone",
	"q               quit",
};

static int real_stderr = -1;

/* A message would be drawn over, and vanish with the screen. */
static void hold_messages(void)
{
	int held = memfd_create("messages", MFD_CLOEXEC);

	real_stderr = dup(STDERR_FILENO);
	if (held < 0 || real_stderr < 0 || dup2(held, STDERR_FILENO) < 0)
		die_errno("cannot hold messages back");
	close(held);
}

static void restore_terminal(void)
{
	char text[BUFSIZ];
	ssize_t length;

	if (real_stderr < 0)
		return;
	endwin();
	lseek(STDERR_FILENO, 0, SEEK_SET);
	do
		length = read(STDERR_FILENO, text, sizeof(text));
	while (length > 0 && write(real_stderr, text, length) == length);
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	real_stderr = -1;
}

bool screen_open(void)
{
	if (!isatty(STDIN_FILENO) || !is_capable_terminal(STDOUT_FILENO))
		return false;
	setlocale(LC_CTYPE, "");
	if (!newterm(NULL, stdout, stdin)) {
		warnx("terminfo does not know the terminal '%s', so the output is plain",
		      escape(getenv("TERM")));
		return false;
	}
	hold_messages();
	atexit(restore_terminal);

	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	if (colour_wanted() && start_color() == OK) {
		use_default_colors();
		init_pair(COLOUR_RED, COLOR_RED, -1);
		init_pair(COLOUR_YELLOW, COLOR_YELLOW, -1);
	}
	return true;
}

void screen_close(struct screen *screen)
{
	restore_terminal();
	page_free(&screen->page);
	free(screen->chosen);
}

/* No character is wider than its bytes, so this cannot wrap. */
static void draw_line(int row, const char *text, attr_t style)
{
	attrset(style);
	mvhline(row, 0, ' ' | style, COLS);
	mvaddnstr(row, 0, text, COLS);
	attrset(A_NORMAL);
}

static attr_t style_of(const struct screen *screen, size_t index)
{
	const struct page_line *line = &screen->page.lines[index];

	if (line->heading)
		return A_BOLD;
	if (line->label && index == screen->cursor)
		return A_REVERSE;
	return colour_wanted() ? COLOR_PAIR(colour_of_share(line->percent)) :
				 A_NORMAL;
}

static size_t scrolling_rows(const struct screen *screen)
{
	return MAX(LINES - 1 - (int)screen->page.nr_fixed, 1);
}

static void draw_page(struct screen *screen)
{
	const struct page *page = &screen->page;
	size_t rows = scrolling_rows(screen), index = 0;

	if (screen->cursor >= screen->first_shown + rows)
		screen->first_shown = screen->cursor - rows + 1;
	if (screen->cursor < screen->first_shown)
		screen->first_shown = screen->cursor;
	if (screen->cursor < page->nr_fixed + rows / 2)
		screen->first_shown = page->nr_fixed;

	for (int row = 0; row < LINES - 1; row++, index++) {
		if (index == page->nr_fixed)
			index = screen->first_shown;
		if (index < page->nr_lines)
			draw_line(row, page->lines[index].text,
				  style_of(screen, index));
	}
}

static char *status_line(const struct screen *screen)
{
	const struct top_view *view = screen->view;
	const char *state = screen->accumulate ? "ADDING  " : "";

	if (screen->editing)
		return xasprintf("Filter: %s_", escape(view->filter));
	if (screen->helping)
		return xstrdup("Press any key");
	if (screen->paused)
		state = "PAUSED  ";
	if (!screen->live)
		state = "FINISHED  ";
	if (view->nr_subjects)
		return xasprintf(
			"%sEnter step in  Esc back  p pause  ? help  q quit",
			state);
	return xasprintf(
		"%ss %s  o %s  / %s  Enter step in  p pause  ? help  q quit",
		state, grouping_names[view->grouping], order_names[view->order],
		*view->filter ? escape(view->filter) : "filter");
}

static void draw(struct screen *screen)
{
	char *status = status_line(screen);

	erase();
	if (screen->helping)
		for (size_t i = 0; i < ARRAY_SIZE(key_help); i++)
			draw_line(i, key_help[i], A_NORMAL);
	else
		draw_page(screen);
	draw_line(LINES - 1, status, A_REVERSE);
	refresh();
	free(status);
}

/* Moves by @steps rows, over the lines that are not rows. */
static void move_cursor(struct screen *screen, long steps)
{
	const struct page *page = &screen->page;
	long direction = steps < 0 ? -1 : 1;

	for (size_t i = screen->cursor + direction; steps && i < page->nr_lines;
	     i += direction) {
		if (!page->lines[i].label)
			continue;
		screen->cursor = i;
		steps -= direction;
	}
}

/* Rows change places at each refresh; the cursor stays with its own. */
static void choose(struct screen *screen, const char *label)
{
	free(screen->chosen);
	screen->chosen = label ? xstrdup(label) : NULL;
}

static void render(struct screen *screen)
{
	const struct page *page = &screen->page;

	view_render(screen->view, &screen->page);
	screen->cursor = page->nr_fixed - 1;
	move_cursor(screen, 1);
	for (size_t i = 0; screen->chosen && i < page->nr_lines; i++)
		if (page->lines[i].label &&
		    !strcmp(page->lines[i].label, screen->chosen))
			screen->cursor = i;
}

void screen_update(struct screen *screen)
{
	render(screen);
	draw(screen);
}

static void edit_filter(struct screen *screen, int key)
{
	char *filter = screen->view->filter;
	size_t length = strlen(filter);

	if (key == '\n' || key == KEY_ENTER) {
		screen->editing = false;
	} else if (key == ESCAPE_KEY) {
		screen->editing = false;
		filter[0] = '\0';
	} else if (key == KEY_BACKSPACE || key == DELETE_KEY || key == '\b') {
		filter[length ? length - 1 : 0] = '\0';
	} else if (key >= ' ' && key <= UINT8_MAX &&
		   length + 1 < sizeof(screen->view->filter)) {
		filter[length] = (char)key;
		filter[length + 1] = '\0';
	}
}

/* 0 if @key is not one that moves. */
static long steps_for(const struct screen *screen, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -(long)scrolling_rows(screen);
	case KEY_NPAGE:
		return (long)scrolling_rows(screen);
	case KEY_HOME:
		return -(long)screen->page.nr_lines;
	case KEY_END:
		return (long)screen->page.nr_lines;
	default:
		return 0;
	}
}

static void step_in(struct screen *screen)
{
	const struct page_line *line = &screen->page.lines[screen->cursor];

	if (!line->target.name)
		return;
	view_step_in(screen->view, &line->target);
	choose(screen, NULL);
	/* A vmlinux takes a few seconds. */
	draw_line(LINES - 1, "Reading the code...", A_REVERSE);
	refresh();
}

static void take_command(struct screen *screen, int key)
{
	struct top_view *view = screen->view;

	switch (key) {
	case '\n':
	case KEY_ENTER:
	case KEY_RIGHT:
		step_in(screen);
		break;
	case ESCAPE_KEY:
	case KEY_LEFT:
	case KEY_BACKSPACE:
		if (!view->nr_subjects)
			view->filter[0] = '\0';
		view_step_out(view);
		choose(screen, NULL);
		break;
	case '/':
		screen->editing = !view->nr_subjects;
		break;
	case 's':
		view->grouping = (view->grouping + 1) % NR_GROUPINGS;
		choose(screen, NULL);
		break;
	case 'o':
		view->order = (view->order + 1) % NR_ORDERS;
		choose(screen, NULL);
		break;
	case 'e':
		view->event =
			(view->event + 1) % (view->profile->nr_events ?: 1);
		break;
	case 'p':
	case ' ':
		screen->paused = !screen->paused;
		break;
	case 'a':
		screen->accumulate = !screen->accumulate;
		break;
	case '?':
	case 'h':
		screen->helping = true;
		break;
	case 'q':
		screen->quit = true;
		break;
	case 'L' & 0x1f:
		clearok(curscr, true);
		break;
	}
}

static void take_key(struct screen *screen, int key)
{
	long steps = steps_for(screen, key);

	if (screen->helping) {
		screen->helping = false;
		return;
	}
	if (steps && !screen->editing) {
		move_cursor(screen, steps);
		choose(screen, screen->page.lines[screen->cursor].label);
		return;
	}

	if (screen->editing)
		edit_filter(screen, key);
	else
		take_command(screen, key);
	render(screen);
}

void screen_read_keys(struct screen *screen)
{
	int key;

	while (!screen->quit && (key = getch()) != ERR)
		if (key != KEY_RESIZE)
			take_key(screen, key);
	draw(screen);
}
