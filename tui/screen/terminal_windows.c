/* The terminal on Windows, through the console's own calls, which every console and Windows
 * Terminal have. The UI draws in a screen buffer of its own, so the user's comes back untouched
 * however the process ends. */
#include "tui/screen/terminal.h"

#ifdef _WIN32

#include "support/os/temporary.h"

#include <stdlib.h>
#include <utf8proc.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum {
    /* Colours, as the low four bits of an attribute. */
    BLACK = 0,
    BLUE = FOREGROUND_BLUE,
    GREEN = FOREGROUND_GREEN,
    CYAN = FOREGROUND_GREEN | FOREGROUND_BLUE,
    RED = FOREGROUND_RED,
    MAGENTA = FOREGROUND_RED | FOREGROUND_BLUE,
    YELLOW = FOREGROUND_RED | FOREGROUND_GREEN,
    WHITE = FOREGROUND_RED | FOREGROUND_GREEN | FOREGROUND_BLUE,
    BRIGHT = FOREGROUND_INTENSITY,
    USERS = -1, /* the colour that the console had */
    COLOUR_BITS = 4,
    COLOUR_MASK = 0xf,
    UNDERLINE = COMMON_LVB_UNDERSCORE,
    LAST_CELL_CHARACTER = 0xffff,
    SURROGATE_BITS = 10
};

static const struct {
    int foreground;
    int background;
    WORD with_colour;
    WORD without_colour;
} markers[TUI_STYLES] = {
    [TUI_PLAIN] = {USERS, USERS, 0, 0},
    [TUI_DIM] = {BLACK, USERS, BRIGHT, 0},
    [TUI_BOLD] = {USERS, USERS, BRIGHT, BRIGHT},
    [TUI_LABEL] = {CYAN, USERS, 0, BRIGHT},
    [TUI_GOOD] = {GREEN, USERS, 0, 0},
    [TUI_BAD] = {RED, USERS, BRIGHT, BRIGHT},
    [TUI_WARNING] = {YELLOW, USERS, 0, 0},
    [TUI_LEFT] = {CYAN, USERS, 0, 0},
    [TUI_RIGHT] = {MAGENTA, USERS, BRIGHT, 0},
    [TUI_DIGITS] = {RED, USERS, BRIGHT | UNDERLINE, BRIGHT | UNDERLINE},
    [TUI_CURSOR_DIGITS] = {WHITE, RED, BRIGHT, BRIGHT | UNDERLINE},
    [TUI_CURSOR] = {BLACK, CYAN, 0, COMMON_LVB_REVERSE_VIDEO},
    [TUI_BAR] = {WHITE, BLUE, 0, 0},
    [TUI_HEADING] = {USERS, USERS, UNDERLINE, UNDERLINE},
};

static const struct {
    WORD code;
    uint32_t key;
    uint32_t shifted;
} special_keys[] = {
    {VK_UP, TUI_KEY_UP, TUI_KEY_UP},
    {VK_DOWN, TUI_KEY_DOWN, TUI_KEY_DOWN},
    {VK_LEFT, TUI_KEY_LEFT, TUI_KEY_SHIFT_LEFT},
    {VK_RIGHT, TUI_KEY_RIGHT, TUI_KEY_SHIFT_RIGHT},
    {VK_PRIOR, TUI_KEY_PAGE_UP, TUI_KEY_PAGE_UP},
    {VK_NEXT, TUI_KEY_PAGE_DOWN, TUI_KEY_PAGE_DOWN},
    {VK_HOME, TUI_KEY_HOME, TUI_KEY_HOME},
    {VK_END, TUI_KEY_END, TUI_KEY_END},
    {VK_TAB, TUI_KEY_TAB, TUI_KEY_SHIFT_TAB},
    {VK_F1, TUI_KEY_F1, TUI_KEY_F1},
    {VK_RETURN, TUI_KEY_ENTER, TUI_KEY_ENTER},
    {VK_BACK, TUI_KEY_BACKSPACE, TUI_KEY_BACKSPACE},
};

/* The handler of Ctrl-C must be able to reach it. */
static struct {
    HANDLE keyboard;
    HANDLE users_screen;
    HANDLE screen;
    DWORD users_mode;
    volatile bool is_ours;
    WORD attributes[TUI_STYLES];
    SMALL_RECT window;
    WCHAR high_surrogate; /* the first half of a character that is being typed */
} terminal;

static HANDLE open_console(const wchar_t *name)
{
    HANDLE handle = CreateFileW(name, GENERIC_READ | GENERIC_WRITE,
                                FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    return handle != INVALID_HANDLE_VALUE ? handle : NULL;
}

static void close_console(HANDLE *handle)
{
    if (*handle != NULL) {
        CloseHandle(*handle);
    }
    *handle = NULL;
}

bool tui_terminal_check(rtk_error *error)
{
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) ||
           tui_terminal_refuse(error, "standard output is not a console");
}

static WORD pick_colour(int wanted, int users)
{
    return (WORD)(wanted == USERS ? users & COLOUR_MASK : wanted);
}

static void choose_attributes(WORD users)
{
    const char *unwanted = getenv("NO_COLOR");
    const bool in_colour = unwanted == NULL || *unwanted == '\0';
    for (int style = 0; style < TUI_STYLES; style++) {
        const WORD foreground = pick_colour(in_colour ? markers[style].foreground : USERS, users);
        const WORD background =
            pick_colour(in_colour ? markers[style].background : USERS, users >> COLOUR_BITS);
        terminal.attributes[style] =
            (WORD)(foreground | background << COLOUR_BITS |
                   (in_colour ? markers[style].with_colour : markers[style].without_colour));
    }
}

/* Standard input may be a text dump, so the keys come from the console by name. */
bool tui_terminal_open(rtk_error *error)
{
    if (!tui_terminal_check(error)) {
        return false;
    }
    CONSOLE_SCREEN_BUFFER_INFO users;
    HANDLE screen =
        CreateConsoleScreenBuffer(GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                  NULL, CONSOLE_TEXTMODE_BUFFER, NULL);
    terminal.screen = screen != INVALID_HANDLE_VALUE ? screen : NULL;
    terminal.keyboard = open_console(L"CONIN$");
    terminal.users_screen = open_console(L"CONOUT$");
    if (terminal.screen == NULL || !GetConsoleMode(terminal.keyboard, &terminal.users_mode) ||
        !GetConsoleScreenBufferInfo(terminal.users_screen, &users)) {
        tui_terminal_close();
        return tui_terminal_refuse(error, "the console gives it no screen or no keys");
    }
    choose_attributes(users.wAttributes);
    rtk_interrupt_hook(tui_terminal_leave);
    tui_terminal_resume();
    return true;
}

void tui_terminal_close(void)
{
    tui_terminal_leave();
    close_console(&terminal.screen);
    close_console(&terminal.users_screen);
    close_console(&terminal.keyboard);
}

/* A cell holds one UTF-16 unit. */
int tui_terminal_character_width(uint32_t character)
{
    return character <= LAST_CELL_CHARACTER ? utf8proc_charwidth((int32_t)character) : 0;
}

void tui_terminal_fit(tui_canvas *canvas)
{
    CONSOLE_SCREEN_BUFFER_INFO info;
    if (GetConsoleScreenBufferInfo(terminal.screen, &info)) {
        terminal.window = info.srWindow;
    }
    const int width = terminal.window.Right - terminal.window.Left + 1;
    const int height = terminal.window.Bottom - terminal.window.Top + 1;
    canvas->has_unicode = true;
    if (canvas->width != width || canvas->height != height) {
        tui_canvas_resize(canvas, width, height);
    }
}

/* The console wants a wide character in both of its cells. */
static void convert_row(CHAR_INFO *shown, const tui_cell *cells, int width)
{
    for (int x = 0; x < width; x++) {
        shown[x].Char.UnicodeChar = (WCHAR)cells[x].character;
        shown[x].Attributes = terminal.attributes[cells[x].style];
        if (cells[x].character == 0 && x > 0) {
            shown[x] = shown[x - 1];
            shown[x - 1].Attributes |= COMMON_LVB_LEADING_BYTE;
            shown[x].Attributes |= COMMON_LVB_TRAILING_BYTE;
        }
    }
}

void tui_terminal_show(const tui_canvas *canvas)
{
    const size_t width = (size_t)canvas->width;
    CHAR_INFO *shown = calloc(width * (size_t)canvas->height + 1, sizeof *shown);
    if (shown == NULL) {
        return;
    }
    for (size_t y = 0; y < (size_t)canvas->height; y++) {
        convert_row(shown + y * width, canvas->cells + y * width, canvas->width);
    }
    SMALL_RECT region = terminal.window;
    WriteConsoleOutputW(terminal.screen, shown,
                        (COORD){(SHORT)canvas->width, (SHORT)canvas->height}, (COORD){0, 0},
                        &region);
    free(shown);
}

/* Zero for a key that is released, types nothing, or is half a character. */
static uint32_t key_of(const KEY_EVENT_RECORD *key)
{
    const WCHAR unit = key->uChar.UnicodeChar;
    if (!key->bKeyDown) {
        return 0;
    }
    for (size_t i = 0; i < RETICK_COUNT(special_keys); i++) {
        if (special_keys[i].code == key->wVirtualKeyCode) {
            const bool is_shifted = (key->dwControlKeyState & SHIFT_PRESSED) != 0;
            return is_shifted ? special_keys[i].shifted : special_keys[i].key;
        }
    }
    if (IS_HIGH_SURROGATE(unit)) {
        terminal.high_surrogate = unit;
        return 0;
    }
    if (IS_SURROGATE_PAIR(terminal.high_surrogate, unit)) {
        const uint32_t high = (uint32_t)terminal.high_surrogate - HIGH_SURROGATE_START;
        return LAST_CELL_CHARACTER + 1 + (high << SURROGATE_BITS) + (unit - LOW_SURROGATE_START);
    }
    return unit;
}

static uint32_t key_of_mouse(const MOUSE_EVENT_RECORD *mouse)
{
    if (mouse->dwEventFlags == MOUSE_WHEELED) {
        return (SHORT)HIWORD(mouse->dwButtonState) > 0 ? TUI_WHEEL_UP : TUI_WHEEL_DOWN;
    }
    const bool is_press = mouse->dwEventFlags == 0 || mouse->dwEventFlags == DOUBLE_CLICK;
    return is_press && (mouse->dwButtonState & FROM_LEFT_1ST_BUTTON_PRESSED) != 0 ? TUI_CLICK : 0;
}

bool tui_terminal_read(tui_event *event)
{
    INPUT_RECORD input;
    DWORD count = 0;
    *event = (tui_event){0};
    while (event->key == 0 && GetNumberOfConsoleInputEvents(terminal.keyboard, &count) &&
           count > 0 && ReadConsoleInputW(terminal.keyboard, &input, 1, &count)) {
        if (input.EventType == KEY_EVENT) {
            *event = (tui_event){.key = key_of(&input.Event.KeyEvent)};
        } else if (input.EventType == MOUSE_EVENT) {
            const COORD at = input.Event.MouseEvent.dwMousePosition;
            *event = (tui_event){key_of_mouse(&input.Event.MouseEvent), at.X - terminal.window.Left,
                                 at.Y - terminal.window.Top};
        }
    }
    return event->key != 0;
}

bool tui_terminal_wait(const rtk_wake_pipe *wake_pipe, int milliseconds)
{
    const HANDLE waited[] = {terminal.keyboard, (HANDLE)wake_pipe->read_end};
    DWORD count = 0;
    WaitForMultipleObjects(RETICK_COUNT(waited), waited, FALSE, (DWORD)milliseconds);
    return GetNumberOfConsoleInputEvents(terminal.keyboard, &count);
}

void tui_terminal_leave(void)
{
    if (terminal.is_ours) {
        terminal.is_ours = false;
        SetConsoleActiveScreenBuffer(terminal.users_screen);
        SetConsoleMode(terminal.keyboard, terminal.users_mode | ENABLE_EXTENDED_FLAGS);
    }
}

/* The extended flags turn off quick editing, which would keep the mouse's clicks. */
void tui_terminal_resume(void)
{
    const CONSOLE_CURSOR_INFO hidden = {.dwSize = 1, .bVisible = FALSE};
    terminal.is_ours = true;
    SetConsoleMode(terminal.keyboard, ENABLE_PROCESSED_INPUT | ENABLE_WINDOW_INPUT |
                                          ENABLE_MOUSE_INPUT | ENABLE_EXTENDED_FLAGS);
    SetConsoleActiveScreenBuffer(terminal.screen);
    SetConsoleCursorInfo(terminal.screen, &hidden);
}

#endif
