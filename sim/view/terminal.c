/* The only file that calls ncurses. */
#include "sim/view/terminal.h"

#include <curses.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/view/view.h"

enum { PALETTE_SIZE = 256, CUBE_START = 16, GREYS_START = 232, BASIC_COLOURS = 8, ESCAPE_MS = 50 };

static SCREEN *screen;
static bool coloured;
static volatile sig_atomic_t asked_to_end;

static void note_signal(int number)
{
    (void)number;
    asked_to_end = 1;
}

bool sim_terminal_open(sim_error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        return sim_fail(error, "--play needs a terminal; without it, the bot plays");
    }
    /* Set first, or ncurses installs handlers that exit with the log unfinished. */
    const struct sigaction action = {.sa_handler = note_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);

    screen = newterm(NULL, stdout, stdin);
    if (screen == NULL || tigetstr("cup") == NULL) {
        sim_terminal_close();
        return sim_fail(error, "--play cannot draw on this terminal; try TERM=xterm-256color");
    }
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_MS);
    curs_set(0);
    const char *no_colour = getenv("NO_COLOR");
    coloured = (no_colour == NULL || no_colour[0] == '\0') && has_colors() && start_color() == OK;
    return true;
}

void sim_terminal_close(void)
{
    if (screen != NULL) {
        endwin();
        delscreen(screen);
        screen = NULL;
    }
}

bool sim_terminal_fit(sim_canvas *canvas)
{
    return sim_canvas_reset(canvas, COLS, LINES);
}

/* The nearest of the eight basic colours: a part counts if it reaches `threshold` out of 5. */
static int basic_colour(int colour, int threshold)
{
    if (colour < CUBE_START) {
        return colour % BASIC_COLOURS;
    }
    if (colour >= GREYS_START) {
        return (colour - GREYS_START) / 4 >= threshold ? COLOR_WHITE : COLOR_BLACK;
    }
    const int cube = colour - CUBE_START;
    return (cube / 36 >= threshold ? COLOR_RED : 0) |
           (cube / 6 % 6 >= threshold ? COLOR_GREEN : 0) | (cube % 6 >= threshold ? COLOR_BLUE : 0);
}

static void use_colours(sim_cell cell)
{
    int ink = cell.ink;
    int paper = cell.paper;
    if (COLORS != PALETTE_SIZE) {
        ink = basic_colour(ink, 2);
        paper = basic_colour(paper, 3);
        ink = ink == paper ? COLOR_WHITE - paper : ink;
    }
    int pair = sim_max(alloc_pair(ink, paper), 0);
    attr_set(A_NORMAL, 0, &pair);
}

void sim_terminal_show(const sim_canvas *canvas)
{
    const sim_cell *cell = canvas->cells;
    for (int32_t y = 0; y < canvas->height; y++) {
        move(y, 0);
        for (int32_t x = 0; x < canvas->width; x++, cell++) {
            if (coloured &&
                (x == 0 || cell->ink != cell[-1].ink || cell->paper != cell[-1].paper)) {
                use_colours(*cell);
            }
            addch((unsigned char)cell->character);
        }
    }
    refresh();
}

static bool has_hung_up(void)
{
    struct pollfd input = {.fd = STDIN_FILENO};
    return asked_to_end || (poll(&input, 1, 0) > 0 && (input.revents & (POLLHUP | POLLERR)) != 0);
}

int32_t sim_terminal_key(int32_t milliseconds)
{
    timeout(milliseconds);
    const int key = asked_to_end ? ERR : getch();
    switch (key) {
    case KEY_UP:
        return SIM_KEY_UP;
    case KEY_DOWN:
        return SIM_KEY_DOWN;
    case KEY_LEFT:
        return SIM_KEY_LEFT;
    case KEY_RIGHT:
        return SIM_KEY_RIGHT;
    case KEY_ENTER:
    case '\r':
        return SIM_KEY_ENTER;
    case ERR:
        return has_hung_up() ? SIM_HANG_UP : SIM_NO_KEY;
    default:
        return key <= '~' ? key : SIM_NO_KEY;
    }
}
