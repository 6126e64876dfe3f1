/* The one table of keys, for the dispatch, the key bar, the help and docs/debugging.md. */
#ifndef TUI_KEYS_H
#define TUI_KEYS_H

#include "record/base/bytes.h"
#include "tui/screen/event.h"

typedef enum tui_view_id {
    TUI_STATE,
    TUI_TIMELINE,
    TUI_HISTORY,
    TUI_MAP,
    TUI_EVENTS,
    TUI_WHY,
    TUI_HELP, /* it has no tab */
    TUI_VIEWS,
    TUI_TABS = TUI_HELP
} tui_view_id;

typedef enum tui_request {
    TUI_DIVERGENCE,
    TUI_FRAME,
    TUI_JUMP,
    TUI_INPUT_FRAME,
    TUI_FIRST_DIVERGENCE,
    TUI_GO_TO,
    TUI_PLAY,
    TUI_SPEED,
    TUI_LINE,
    TUI_PAGE,
    TUI_END,
    TUI_DIFFERENCE,
    TUI_TABLE,
    TUI_OPEN,
    TUI_SEARCH,
    TUI_MATCH,
    TUI_FILTER,
    TUI_SCOPE,
    TUI_NOTATION,
    TUI_ZOOM,
    TUI_AXIS_ACROSS,
    TUI_AXIS_UP,
    TUI_NAME_AXES,
    TUI_IGNORE,
    TUI_IGNORE_PATTERN,
    TUI_UNIGNORE,
    TUI_EDIT,
    TUI_WRITE,
    TUI_COPY,
    TUI_ASK_WHY,
    TUI_DEBUG,
    TUI_HUNT,
    TUI_MINIMIZE,
    TUI_RUN_AGAIN,
    TUI_BUILD,
    TUI_RETRY,
    TUI_CANCEL,
    TUI_NEXT_VIEW,
    TUI_PICK_VIEW,
    TUI_TOGGLE_HELP,
    TUI_REDRAW,
    TUI_QUIT
} tui_request;

enum { TUI_MOST_KEYS = 6 };

typedef struct tui_key_binding {
    const char *group; /* on the first binding of each */
    tui_request request;
    int ways;                     /* 1; 2 for back and forth; or one for each tab */
    uint32_t keys[TUI_MOST_KEYS]; /* one for each way, and then the same for other keys */
    uint32_t views;               /* a bit for each in which it works */
    uint32_t bar_views;           /* and for each whose key bar shows it */
    const char *label;            /* on the bar; null for the view's own word */
    const char *help;
} tui_key_binding;

extern const tui_key_binding tui_bindings[];
extern const size_t tui_binding_count;

/* Null if the key does nothing there. `*step` is -1 or 1 for back and forth, and else the way. */
const tui_key_binding *tui_binding_find(uint32_t key, tui_view_id view, int *step);

/* Each appends to `out`: "PgUp"; and "h l, Left Right", each key between `quote`s. */
void tui_put_key(rtk_buffer *out, uint32_t key);
void tui_put_binding_keys(rtk_buffer *out, const tui_key_binding *binding, const char *quote);

/* The table as it stands in docs/debugging.md. */
void tui_put_keys_markdown(rtk_buffer *out);

#endif
