/* All use of ncurses. */
#include "tui/screen/terminal.h"

#ifndef _WIN32

#include "support/os/temporary.h"

#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/select.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>

/* Apple's curses knows four buttons, so there the wheel only turns one way. */
#ifndef BUTTON5_PRESSED
#define BUTTON5_PRESSED 0
#endif

enum { ESCAPE_MILLISECONDS = 25, RESTORE_CODES_SIZE = 256, DEFAULT_COLOUR = -1 };

static const struct {
    short foreground;
    short background;
    attr_t with_colour;
    attr_t without_colour;
} markers[TUI_STYLES] = {
    [TUI_PLAIN] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [TUI_DIM] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_DIM, A_DIM},
    [TUI_BOLD] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [TUI_LABEL] = {COLOR_CYAN, DEFAULT_COLOUR, A_NORMAL, A_BOLD},
    [TUI_GOOD] = {COLOR_GREEN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [TUI_BAD] = {COLOR_RED, DEFAULT_COLOUR, A_BOLD, A_BOLD},
    [TUI_WARNING] = {COLOR_YELLOW, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [TUI_LEFT] = {COLOR_CYAN, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [TUI_RIGHT] = {COLOR_MAGENTA, DEFAULT_COLOUR, A_NORMAL, A_NORMAL},
    [TUI_DIGITS] = {COLOR_RED, DEFAULT_COLOUR, A_BOLD | A_UNDERLINE, A_BOLD | A_UNDERLINE},
    [TUI_CURSOR_DIGITS] = {COLOR_WHITE, COLOR_RED, A_BOLD, A_BOLD | A_UNDERLINE},
    [TUI_CURSOR] = {COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE},
    [TUI_BAR] = {COLOR_WHITE, COLOR_BLUE, A_NORMAL, A_NORMAL},
    [TUI_HEADING] = {DEFAULT_COLOUR, DEFAULT_COLOUR, A_UNDERLINE, A_UNDERLINE},
};

static const struct {
    int code;
    uint32_t key;
} special_keys[] = {
    {KEY_UP, TUI_KEY_UP},
    {KEY_DOWN, TUI_KEY_DOWN},
    {KEY_LEFT, TUI_KEY_LEFT},
    {KEY_RIGHT, TUI_KEY_RIGHT},
    {KEY_SLEFT, TUI_KEY_SHIFT_LEFT},
    {KEY_SRIGHT, TUI_KEY_SHIFT_RIGHT},
    {KEY_PPAGE, TUI_KEY_PAGE_UP},
    {KEY_NPAGE, TUI_KEY_PAGE_DOWN},
    {KEY_HOME, TUI_KEY_HOME},
    {KEY_END, TUI_KEY_END},
    {KEY_BTAB, TUI_KEY_SHIFT_TAB},
    {KEY_F(1), TUI_KEY_F1},
    {KEY_ENTER, TUI_KEY_ENTER},
    {KEY_BACKSPACE, TUI_KEY_BACKSPACE},
};

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/* A signal handler must be able to reach it. */
static struct {
    SCREEN *screen;
    FILE *keyboard;
    int keyboard_file;
    bool has_colour;
    bool has_unicode;
    volatile sig_atomic_t is_ours;
    struct termios modes;
    char restore_codes[RESTORE_CODES_SIZE]; /* what endwin would send, which is not safe in a
                                               handler */
    size_t restore_codes_size;
    struct sigaction stop_action;
    struct sigaction fault_actions[RETICK_COUNT(faults)];
} terminal;

static void restore_in_handler(void)
{
    /* After Ctrl-Z the terminal is the shell's, and ncurses has restored it. */
    if (terminal.is_ours && tcgetpgrp(terminal.keyboard_file) == getpgrp()) {
        terminal.is_ours = false;
        (void)!write(STDOUT_FILENO, terminal.restore_codes, terminal.restore_codes_size);
        tcsetattr(terminal.keyboard_file, TCSAFLUSH, &terminal.modes);
    }
}

static void release_faults(void)
{
    for (size_t i = 0; i < RETICK_COUNT(faults); i++) {
        sigaction(faults[i], &terminal.fault_actions[i], NULL);
    }
}

static void on_fault(int number)
{
    restore_in_handler();
    release_faults();
    raise(number);
}

static void add_restore_codes(const char *text)
{
    /* Terminfo's delays, such as $<2>, are not for sending. */
    for (bool is_delay = false; text != NULL && *text != '\0'; text++) {
        is_delay |= text[0] == '$' && text[1] == '<';
        if (!is_delay && terminal.restore_codes_size < sizeof terminal.restore_codes) {
            terminal.restore_codes[terminal.restore_codes_size++] = *text;
        }
        is_delay &= *text != '>';
    }
}

static void guard(void)
{
    static const char *const capabilities[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    terminal.restore_codes_size = 0;
    add_restore_codes(has_mouse() ? "\033[?1006;1000l" : "");
    for (size_t i = 0; i < RETICK_COUNT(capabilities); i++) {
        add_restore_codes(tigetstr(capabilities[i]));
    }
    const struct sigaction action = {.sa_handler = on_fault};
    for (size_t i = 0; i < RETICK_COUNT(faults); i++) {
        sigaction(faults[i], &action, &terminal.fault_actions[i]);
    }
    rtk_interrupt_hook(restore_in_handler);
    terminal.is_ours = true;
}

/* Standard input may be a text dump, so the keys can come from the terminal by name. */
static FILE *open_keyboard(void)
{
    return isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
}

static void close_keyboard(FILE *keyboard)
{
    if (keyboard != NULL && keyboard != stdin) {
        fclose(keyboard);
    }
}

bool tui_terminal_check(rtk_error *error)
{
    if (!isatty(STDOUT_FILENO)) {
        return tui_terminal_refuse(error, "standard output is not one");
    }
    FILE *keyboard = open_keyboard();
    const bool has_keyboard = keyboard != NULL;
    close_keyboard(keyboard);
    return has_keyboard || tui_terminal_refuse(error, "there is none to read keys from");
}

static void start_colour(void)
{
    const char *unwanted = getenv("NO_COLOR");
    terminal.has_colour = (unwanted == NULL || *unwanted == '\0') && has_colors() &&
                          start_color() == OK && use_default_colors() == OK;
    for (int style = 0; terminal.has_colour && style < TUI_STYLES; style++) {
        init_pair((short)(style + 1), markers[style].foreground, markers[style].background);
    }
}

bool tui_terminal_open(rtk_error *error)
{
    if (!tui_terminal_check(error)) {
        return false;
    }
    setlocale(LC_CTYPE, "");
    terminal.has_unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    terminal.keyboard = open_keyboard();
    if (terminal.keyboard != NULL) {
        terminal.keyboard_file = fileno(terminal.keyboard);
        tcgetattr(terminal.keyboard_file, &terminal.modes);
        terminal.screen = newterm(NULL, stdout, terminal.keyboard);
    }
    if (terminal.screen == NULL || tigetstr("cup") == NULL) {
        tui_terminal_close();
        return tui_terminal_refuse(error, "TERM names none that can move its cursor");
    }
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    curs_set(0);
    if (getenv("ESCDELAY") == NULL) {
        set_escdelay(ESCAPE_MILLISECONDS);
    }
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    start_colour();
    guard();
    return true;
}

void tui_terminal_close(void)
{
    if (terminal.screen != NULL) {
        endwin();
        delscreen(terminal.screen);
        terminal.screen = NULL;
    }
    if (terminal.is_ours) {
        terminal.is_ours = false;
        release_faults();
    }
    close_keyboard(terminal.keyboard);
    terminal.keyboard = NULL;
}

/* ncurses lays the line out by wcwidth, so no other measure will do. */
int tui_terminal_character_width(uint32_t character)
{
    return wcwidth((wchar_t)character);
}

void tui_terminal_fit(tui_canvas *canvas)
{
    canvas->has_unicode = terminal.has_unicode;
    if (canvas->width != COLS || canvas->height != LINES) {
        tui_canvas_resize(canvas, COLS, LINES);
    }
}

void tui_terminal_show(const tui_canvas *canvas)
{
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const tui_cell *cell = &canvas->cells[y * canvas->width + x];
            const wchar_t text[] = {(wchar_t)cell->character, 0};
            const bool in_colour = terminal.has_colour;
            cchar_t shown;
            if (cell->character != 0 &&
                setcchar(&shown, text,
                         in_colour ? markers[cell->style].with_colour
                                   : markers[cell->style].without_colour,
                         (short)(in_colour ? cell->style + 1 : 0), NULL) == OK) {
                mvadd_wch(y, x, &shown);
            }
        }
    }
    refresh();
}

static bool read_mouse(tui_event *event)
{
    MEVENT mouse;
    if (getmouse(&mouse) != OK) {
        return false;
    }
    uint32_t key = 0;
    if ((mouse.bstate & BUTTON1_PRESSED) != 0) {
        key = TUI_CLICK;
    } else if ((mouse.bstate & BUTTON4_PRESSED) != 0) {
        key = TUI_WHEEL_UP;
    } else if ((mouse.bstate & BUTTON5_PRESSED) != 0) {
        key = TUI_WHEEL_DOWN;
    }
    *event = (tui_event){key, mouse.x, mouse.y};
    return key != 0;
}

/* After an escape: drops the rest of a key that terminfo does not know, which would otherwise be
 * taken for several. False if none follows. */
static bool skip_sequence(void)
{
    const int first = getch();
    if (first != '[' && first != 'O') {
        if (first != ERR) {
            ungetch(first);
        }
        return false;
    }
    for (int next = getch(); next != ERR && next < '@';) {
        next = getch();
    }
    return true;
}

bool tui_terminal_read(tui_event *event)
{
    wint_t code = 0;
    for (int kind = get_wch(&code); kind != ERR; kind = get_wch(&code)) {
        if (kind == OK && code == TUI_KEY_ESCAPE && skip_sequence()) {
            continue;
        }
        if (kind == OK) {
            *event = (tui_event){.key = code == '\b' ? TUI_KEY_BACKSPACE : (uint32_t)code};
            return true;
        }
        if (code == KEY_MOUSE && read_mouse(event)) {
            return true;
        }
        for (size_t i = 0; i < RETICK_COUNT(special_keys); i++) {
            if ((wint_t)special_keys[i].code == code) {
                *event = (tui_event){.key = special_keys[i].key};
                return true;
            }
        }
    }
    return false;
}

/* macOS cannot poll /dev/tty. A terminal that has hung up is always ready, and has no modes. */
bool tui_terminal_wait(const rtk_wake_pipe *wake_pipe, int milliseconds)
{
    const int other = (int)wake_pipe->read_end;
    const int highest = tui_most(terminal.keyboard_file, other);
    struct timeval time = {milliseconds / 1000, milliseconds % 1000 * 1000};
    struct termios modes;
    fd_set waited;
    if (highest >= FD_SETSIZE) {
        return false;
    }
    FD_ZERO(&waited);
    FD_SET(terminal.keyboard_file, &waited);
    FD_SET(other, &waited);
    select(highest + 1, &waited, NULL, NULL, &time);
    return tcgetattr(terminal.keyboard_file, &modes) == 0;
}

void tui_terminal_leave(void)
{
    endwin();
    terminal.is_ours = false;
    /* After Ctrl-Z in the other program, ncurses would draw over it. */
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &terminal.stop_action);
}

void tui_terminal_resume(void)
{
    if (!terminal.is_ours) {
        sigaction(SIGTSTP, &terminal.stop_action, NULL);
    }
    terminal.is_ours = true;
    clearok(curscr, TRUE);
    refresh();
}

#endif
