/* What the user does, in no terminal library's terms. */
#ifndef TUI_EVENT_H
#define TUI_EVENT_H

#include <stdint.h>

#define TUI_CONTROL(letter) ((letter)&0x1f)

/* Any other key is its character. */
enum {
    TUI_KEY_TAB = '\t',
    TUI_KEY_ENTER = '\n',
    TUI_KEY_ESCAPE = 0x1b,
    TUI_KEY_BACKSPACE = 0x7f,
    TUI_KEY_UP = 0x110000,
    TUI_KEY_DOWN,
    TUI_KEY_LEFT,
    TUI_KEY_RIGHT,
    TUI_KEY_SHIFT_LEFT,
    TUI_KEY_SHIFT_RIGHT,
    TUI_KEY_PAGE_UP,
    TUI_KEY_PAGE_DOWN,
    TUI_KEY_HOME,
    TUI_KEY_END,
    TUI_KEY_SHIFT_TAB,
    TUI_KEY_F1,
    TUI_CLICK,
    TUI_WHEEL_UP,
    TUI_WHEEL_DOWN
};

typedef struct tui_event {
    uint32_t key;
    int x; /* of the mouse */
    int y;
} tui_event;

#endif
