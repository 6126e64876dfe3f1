/* A line of input on the status line. */
#include "tui/app.h"

#include "support/text/utf8.h"

#include <stdio.h>

void tui_ask(tui_app *app, const char *label, const char *suggestion,
             void (*accept)(tui_app *app, const char *text))
{
    app->prompt.label = label;
    app->prompt.accept = accept;
    app->prompt.is_suggestion = suggestion[0] != '\0';
    snprintf(app->prompt.text, sizeof app->prompt.text, "%s", suggestion);
}

static void erase_character(char *text, size_t size)
{
    while (size > 0 && rtk_utf8_continues((uint8_t)text[--size])) {
    }
    text[size] = '\0';
}

static void erase_word(char *text, size_t size)
{
    while (size > 0 && text[size - 1] == ' ') {
        size--;
    }
    while (size > 0 && text[size - 1] != ' ') {
        size--;
    }
    text[size] = '\0';
}

static void type(tui_prompt *prompt, uint32_t key)
{
    rtk_buffer bytes = {0};
    rtk_utf8_put(&bytes, key);
    const size_t used = prompt->is_suggestion ? 0 : strlen(prompt->text);
    if (!bytes.failed && used + bytes.size < sizeof prompt->text) {
        memcpy(prompt->text + used, bytes.data, bytes.size);
        prompt->text[used + bytes.size] = '\0';
    }
    rtk_buffer_free(&bytes);
}

void tui_prompt_handle(tui_app *app, uint32_t key)
{
    tui_prompt *prompt = &app->prompt;
    const size_t size = strlen(prompt->text);
    if (key == TUI_KEY_ENTER) {
        /* A copy, since the answer may open another prompt. */
        const tui_prompt answered = *prompt;
        prompt->accept = NULL;
        answered.accept(app, answered.text);
        return;
    }
    if (key == TUI_KEY_ESCAPE || (key == TUI_KEY_BACKSPACE && size == 0)) {
        prompt->accept = NULL;
    } else if (key == TUI_KEY_BACKSPACE) {
        erase_character(prompt->text, size);
    } else if (key == TUI_CONTROL('w')) {
        erase_word(prompt->text, size);
    } else if (key == TUI_CONTROL('u')) {
        prompt->text[0] = '\0';
    } else if (key >= ' ' && key < TUI_KEY_UP) {
        type(prompt, key);
    }
    prompt->is_suggestion = false;
}
