/* The keys and their names. */
#include "tui/keys.h"

#include "support/text/escape.h"

enum {
    STATE = 1 << TUI_STATE,
    TIMELINE = 1 << TUI_TIMELINE,
    HISTORY = 1 << TUI_HISTORY,
    MAP = 1 << TUI_MAP,
    EVENTS = 1 << TUI_EVENTS,
    WHY = 1 << TUI_WHY,
    HELP = 1 << TUI_HELP,
    PLOTS = TIMELINE | HISTORY | MAP,
    TABS = STATE | PLOTS | EVENTS | WHY,
    ALL = TABS | HELP
};

/* A key bar shows as many as fit, in this order. */
/* clang-format off */
const tui_key_binding tui_bindings[] = {
    {"Frames", TUI_FRAME, 2, {'h', 'l', TUI_KEY_LEFT, TUI_KEY_RIGHT}, TABS, TABS & ~WHY, "frame",
     "a frame back or on; in Timeline, a column"},
    {NULL, TUI_JUMP, 2, {'H', 'L', TUI_KEY_SHIFT_LEFT, TUI_KEY_SHIFT_RIGHT}, TABS, 0, NULL,
     "ten frames back or on; in Timeline, ten columns"},
    {NULL, TUI_DIVERGENCE, 2, {'[', ']'}, TABS, STATE | TIMELINE, "divergence",
     "the previous or next divergence"},
    {NULL, TUI_INPUT_FRAME, 2, {'{', '}'}, TABS, EVENTS, "input",
     "the previous or next frame that has inputs"},
    {NULL, TUI_FIRST_DIVERGENCE, 1, {'0'}, TABS, 0, NULL, "back to the first divergence"},
    {NULL, TUI_GO_TO, 1, {':'}, TABS, TIMELINE, "go to", "go to a frame, such as 400, or +10 or -10 from here"},
    {NULL, TUI_PLAY, 1, {' '}, TABS, MAP, "play", "play or pause"},
    {NULL, TUI_SPEED, 2, {'<', '>'}, TABS, 0, NULL, "play slower or faster"},

    {"Lines", TUI_LINE, 2, {'k', 'j', TUI_KEY_UP, TUI_KEY_DOWN}, ALL, HISTORY | MAP | HELP, NULL,
     "a line; a field in History, a row in Map; in Timeline, zoom"},
    {NULL, TUI_PAGE, 2, {TUI_KEY_PAGE_UP, TUI_KEY_PAGE_DOWN, TUI_CONTROL('b'), TUI_CONTROL('f')},
     ALL, 0, NULL, "a page of lines, or of frames in a plot"},
    {NULL, TUI_END, 2, {'g', 'G', TUI_KEY_HOME, TUI_KEY_END}, ALL, 0, NULL,
     "the first or last line, or frame in a plot"},
    {NULL, TUI_DIFFERENCE, 2, {'K', 'J'}, STATE | HISTORY | EVENTS | WHY, WHY, "step",
     "the previous or next line that differs; in Why, step of the chain"},
    {NULL, TUI_OPEN, 1, {TUI_KEY_ENTER}, TABS, 0, NULL,
     "fold a table or an object, plot a field, or go from a plot to State"},

    {"State", TUI_SCOPE, 1, {'d'}, STATE | HISTORY | MAP, STATE, "show",
     "list the rows that differ, everything, or only differences"},
    {NULL, TUI_ASK_WHY, 1, {'W'}, STATE | HISTORY | MAP, STATE, "why",
     "ask why this cell is as it is: its chain, or its last write"},
    {NULL, TUI_IGNORE, 1, {'i'}, STATE | HISTORY, STATE, "ignore",
     "ignore this field or table, and find the divergence again"},
    {NULL, TUI_IGNORE_PATTERN, 1, {'I'}, TABS, 0, NULL, "ignore a pattern, such as units.debug_*"},
    {NULL, TUI_UNIGNORE, 1, {'u'}, TABS, 0, NULL, "take back the last thing ignored"},
    {NULL, TUI_SEARCH, 1, {'/'}, ALL, STATE | EVENTS | HELP, "search",
     "search names, keys and values, such as [17] heat"},
    {NULL, TUI_MATCH, 2, {'N', 'n'}, ALL, 0, NULL, "the previous or next match"},
    {NULL, TUI_FILTER, 1, {'f'}, STATE | HISTORY | MAP, STATE, "filter",
     "list only the lines that match; Esc lists all again"},
    {NULL, TUI_NOTATION, 1, {'b'}, TABS, STATE | EVENTS, "base", "decimal, hex or bits"},
    {NULL, TUI_TABLE, 2, {'T', 't'}, STATE | MAP, 0, NULL, "the previous or next table"},

    {"Plots", TUI_ZOOM, 2, {'-', '+', '_', '='}, PLOTS, PLOTS, "zoom", "zoom out or in"},
    {NULL, TUI_AXIS_ACROSS, 2, {'X', 'x'}, MAP, 0, NULL, "in Map, another field across"},
    {NULL, TUI_AXIS_UP, 2, {'Y', 'y'}, MAP, 0, NULL, "in Map, another field upwards"},
    {NULL, TUI_NAME_AXES, 1, {'a'}, MAP, MAP, "axes", "in Map, name both fields"},

    {"The finding", TUI_EDIT, 1, {'e'}, TABS, WHY, "edit",
     "open $EDITOR at the line, or at the call under the cursor"},
    {NULL, TUI_DEBUG, 1, {'D'}, TABS, WHY, "gdb", "stop gdb at the step under the cursor, on either side"},
    {NULL, TUI_RUN_AGAIN, 1, {'R'}, TABS, WHY, "again", "after a rebuild, see whether the desync is gone"},
    {NULL, TUI_BUILD, 1, {'!'}, TABS, 0, NULL, "run a command, such as make, and then do the same"},
    {NULL, TUI_HUNT, 1, {'U'}, TABS, 0, NULL, "hunt with one side, and open the first hit"},
    {NULL, TUI_MINIMIZE, 1, {'M'}, TABS, 0, NULL, "minimise the log, and open the result"},
    {NULL, TUI_WRITE, 1, {'w'}, TABS, WHY | STATE, "write",
     "write the finding as Markdown, or to a name in .html as a page"},
    {NULL, TUI_COPY, 2, {'c', 'C'}, TABS, 0, NULL, "copy the finding, or the last action's command"},
    {NULL, TUI_RETRY, 1, {'r'}, TABS, 0, NULL,
     "try again, or re-run for dumps of all that Timeline shows"},
    {NULL, TUI_CANCEL, 1, {TUI_KEY_ESCAPE}, ALL, 0, NULL, "cancel a run, a search or a filter; in Why, leave an answer"},

    {"Views", TUI_NEXT_VIEW, 2, {TUI_KEY_SHIFT_TAB, TUI_KEY_TAB}, ALL, 0, NULL,
     "the previous or next view"},
    {NULL, TUI_PICK_VIEW, TUI_TABS, {'1', '2', '3', '4', '5', '6'}, ALL, TABS, "view",
     "State, Timeline, History, Map, Inputs, Why"},
    {NULL, TUI_REDRAW, 1, {TUI_CONTROL('l')}, ALL, 0, NULL, "draw the screen afresh"},
    {NULL, TUI_TOGGLE_HELP, 1, {'?', TUI_KEY_F1}, ALL, TABS, "help", "show or hide the help"},
    {NULL, TUI_QUIT, 1, {'q'}, ALL, ALL, "quit", "close the help, or quit"},
};
/* clang-format on */

const size_t tui_binding_count = RETICK_COUNT(tui_bindings);

const tui_key_binding *tui_binding_find(uint32_t key, tui_view_id view, int *step)
{
    for (size_t i = 0; i < tui_binding_count; i++) {
        const tui_key_binding *binding = &tui_bindings[i];
        for (int at = 0; at < TUI_MOST_KEYS && binding->keys[at] != 0; at++) {
            if (binding->keys[at] == key && (binding->views >> view & 1) != 0) {
                const int way = at % binding->ways;
                *step = binding->ways == 2 ? 2 * way - 1 : way;
                return binding;
            }
        }
    }
    return NULL;
}

void tui_put_key(rtk_buffer *out, uint32_t key)
{
    static const struct {
        uint32_t key;
        const char *name;
    } names[] = {{' ', "Space"},
                 {TUI_KEY_TAB, "Tab"},
                 {TUI_KEY_ENTER, "Enter"},
                 {TUI_KEY_ESCAPE, "Esc"},
                 {TUI_KEY_UP, "Up"},
                 {TUI_KEY_DOWN, "Down"},
                 {TUI_KEY_LEFT, "Left"},
                 {TUI_KEY_RIGHT, "Right"},
                 {TUI_KEY_SHIFT_LEFT, "S-Left"},
                 {TUI_KEY_SHIFT_RIGHT, "S-Right"},
                 {TUI_KEY_PAGE_UP, "PgUp"},
                 {TUI_KEY_PAGE_DOWN, "PgDn"},
                 {TUI_KEY_HOME, "Home"},
                 {TUI_KEY_END, "End"},
                 {TUI_KEY_SHIFT_TAB, "S-Tab"},
                 {TUI_KEY_F1, "F1"}};
    for (size_t i = 0; i < RETICK_COUNT(names); i++) {
        if (names[i].key == key) {
            rtk_put_string(out, names[i].name);
            return;
        }
    }
    rtk_put_string(out, key < ' ' ? "^" : "");
    rtk_put_u8(out, (uint8_t)(key < ' ' ? key + '@' : key));
}

void tui_put_binding_keys(rtk_buffer *out, const tui_key_binding *binding, const char *quote)
{
    for (int at = 0; at < TUI_MOST_KEYS && binding->keys[at] != 0; at++) {
        rtk_put_string(out, at == 0 ? "" : at % binding->ways == 0 ? ", " : " ");
        rtk_put_string(out, quote);
        tui_put_key(out, binding->keys[at]);
        rtk_put_string(out, quote);
    }
}

void tui_put_keys_markdown(rtk_buffer *out)
{
    rtk_put_string(out, "| | Keys | Action |\n|---|---|---|\n");
    for (size_t i = 0; i < tui_binding_count; i++) {
        const tui_key_binding *binding = &tui_bindings[i];
        rtk_put_format(out, "| %s | ", binding->group != NULL ? binding->group : "");
        tui_put_binding_keys(out, binding, "`");
        rtk_put_format(out, " | %s |\n", binding->help);
    }
}
