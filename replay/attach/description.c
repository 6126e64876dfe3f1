#include "replay/attach/description.h"

#include "diff/log/value.h"
#include "record/log/reader.h"
#include "record/model/inputs.h"
#include "replay/minimize/rewrite.h"
#include "support/text/escape.h"
#include "support/text/ini_file.h"
#include "support/text/span.h"
#include "support/text/suggest.h"

#include <stdarg.h>

const char *rtk_setting_name(rtk_setting_key key)
{
    static const char *const names[] = {[RTK_SETTING_TICK] = "tick",
                                        [RTK_SETTING_STATE] = "state",
                                        [RTK_SETTING_INPUT] = "input",
                                        [RTK_SETTING_EXIT_STATUS] = "exit-status",
                                        [RTK_SETTING_FRAME_COUNTER] = "frame-counter",
                                        [RTK_SETTING_CHOSEN] = "chosen",
                                        [RTK_SETTING_ZERO_HEAP] = "zero-heap",
                                        [RTK_SETTING_SURVEY] = "survey",
                                        [RTK_SETTING_COSMETIC] = "cosmetic",
                                        [RTK_SETTING_KEY] = "key",
                                        [RTK_SETTING_FIXED] = "fixed",
                                        [RTK_SETTING_LENGTH] = "length",
                                        [RTK_SETTING_TYPE] = "type",
                                        [RTK_SETTING_ACTIVE] = "active",
                                        [RTK_SETTING_WROTE] = "wrote",
                                        [RTK_SETTING_COMMENT] = ";"};
    return names[key];
}

void rtk_description_add(rtk_description *description, rtk_setting_key key, const char *format, ...)
{
    rtk_buffer text = {0};
    va_list values;
    va_start(values, format);
    rtk_put_format_list(&text, format, values);
    va_end(values);
    const char *value = rtk_arena_copy(&description->arena, rtk_buffer_string(&text), text.size);
    description->failed |= text.failed || value == NULL ||
                           !RTK_LIST_ADD(&description->settings, (rtk_setting){key, value});
    rtk_buffer_free(&text);
}

const char *rtk_description_get(const rtk_description *description, rtk_setting_key key)
{
    for (size_t i = description->settings.count; i > 0; i--) {
        if (description->settings.items[i - 1].key == key) {
            return description->settings.items[i - 1].value;
        }
    }
    return NULL;
}

bool rtk_description_says_yes(const rtk_description *description, rtk_setting_key key)
{
    const char *value = rtk_description_get(description, key);
    return value != NULL && strcmp(value, "yes") == 0;
}

bool rtk_description_has_state(const rtk_description *description)
{
    return rtk_description_get(description, RTK_SETTING_STATE) != NULL ||
           rtk_description_says_yes(description, RTK_SETTING_SURVEY);
}

void rtk_put_description(rtk_buffer *out, const rtk_description *description)
{
    for (size_t i = 0; i < description->settings.count; i++) {
        const rtk_setting *setting = &description->settings.items[i];
        if (setting->key != RTK_SETTING_COMMENT) {
            rtk_put_format(out, "%s = %s\n", rtk_setting_name(setting->key), setting->value);
        } else if (setting->value[0] != '\0') {
            rtk_put_format(out, "; %.*s\n", RTK_MAX_SETTING, setting->value);
        } else {
            rtk_put_string(out, "\n");
        }
    }
}

void rtk_description_free(rtk_description *description)
{
    rtk_release(NULL, description->settings.items);
    rtk_arena_free(&description->arena);
    *description = (rtk_description){0};
}

static bool find_key(const rtk_ini_setting *setting, rtk_setting_key *key, rtk_error *error)
{
    rtk_suggestion suggestion = {.typed = setting->name};
    for (*key = RTK_SETTING_TICK; *key < RTK_SETTING_COMMENT; (*key)++) {
        if (strcmp(setting->name, rtk_setting_name(*key)) == 0) {
            return true;
        }
        rtk_suggestion_offer(&suggestion, rtk_setting_name(*key));
    }
    if (suggestion.best != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "there is no setting '%s'; did you mean %s?",
                        setting->name, suggestion.best);
    }
    return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "there is no setting '%s'; docs/attach.md lists them", setting->name);
}

static bool check_value(const rtk_ini_setting *setting, rtk_setting_key key, rtk_error *error)
{
    const rtk_span value = rtk_ini_unquoted(setting->value);
    const bool is_switch = key >= RTK_SETTING_CHOSEN && key <= RTK_SETTING_SURVEY;
    if (is_switch && !rtk_span_is(value, "yes") && !rtk_span_is(value, "no")) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "'%s' needs yes or no", setting->name);
    }
    return (value.size > 0 && value.size <= RTK_MAX_SETTING) ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE, "'%s' needs a value of 1 to %d bytes",
                    setting->name, RTK_MAX_SETTING);
}

static bool take_setting(void *user, const rtk_ini_setting *setting, rtk_error *error)
{
    rtk_description *description = user;
    rtk_setting_key key = RTK_SETTING_COMMENT;
    if (!find_key(setting, &key, error) || !check_value(setting, key, error)) {
        return false;
    }
    const rtk_span value = rtk_ini_unquoted(setting->value);
    rtk_description_add(description, key, "%.*s", (int)value.size, (const char *)value.data);
    return !description->failed || RTK_FAIL_MEMORY(error);
}

static bool take_logged_setting(void *user, const rtk_ini_setting *setting, rtk_error *error)
{
    rtk_setting_key key = RTK_SETTING_COMMENT;
    if (!find_key(setting, &key, error)) {
        return false;
    }
    const bool is_about_state =
        key == RTK_SETTING_STATE || (key >= RTK_SETTING_CHOSEN && key != RTK_SETTING_SURVEY);
    return !is_about_state || take_setting(user, setting, error);
}

bool rtk_description_read(rtk_description *description, const char *path, rtk_error *error)
{
    return rtk_ini_read(path, take_setting, description, error);
}

bool rtk_description_read_log(rtk_description *description, const char *path, rtk_error *error)
{
    rtk_log *log = rtk_log_open(path, error);
    rtk_inputs setup = {0};
    rtk_buffer text = {0};
    bool is_read =
        log != NULL && rtk_inputs_decode(&setup, rtk_log_schema(log), rtk_log_setup(log), error);
    const rtk_table *table =
        is_read ? rtk_schema_find(rtk_log_schema(log), RTK_DESCRIPTION_INPUT) : NULL;
    const rtk_rows *rows = table != NULL && rtk_is_logged_description(table)
                               ? rtk_tables_get(&setup.tables, table)
                               : NULL;
    if (rows != NULL) {
        rtk_put_logged_description(&text, rows);
    }
    is_read = is_read && rtk_ini_parse(rtk_buffer_span(&text), "the log's description",
                                       take_logged_setting, description, error);
    rtk_buffer_free(&text);
    rtk_inputs_free(&setup);
    rtk_log_close(log);
    return is_read;
}

typedef struct new_setup {
    rtk_span text;
    rtk_buffer encoded;
} new_setup;

/* The description is the agent's only set-up. */
static rtk_found replace_setup(const rtk_schema *schema, rtk_frame *frame, void *user,
                               rtk_error *error)
{
    new_setup *setup = user;
    const rtk_table *table =
        frame->number == RTK_NO_FRAME ? rtk_schema_find(schema, RTK_DESCRIPTION_INPUT) : NULL;
    if (table == NULL || !rtk_is_logged_description(table)) {
        return RTK_FOUND;
    }
    rtk_inputs inputs = {0};
    rtk_rows *rows = rtk_inputs_add(&inputs, table, 0, setup->text.size, error);
    for (uint32_t i = 0; rows != NULL && i < rows->count; i++) {
        rtk_rows_set_bits(rows, i, table->fields, setup->text.data[i]);
    }
    rtk_inputs_encode(&inputs, &setup->encoded);
    frame->inputs = rtk_buffer_span(&setup->encoded);
    const bool is_replaced = rows != NULL && (!setup->encoded.failed || RTK_FAIL_MEMORY(error));
    rtk_inputs_free(&inputs);
    return is_replaced ? RTK_FOUND : RTK_FAILED;
}

bool rtk_copy_log_with_choice(const rtk_description *description, const char *from, const char *to,
                              rtk_error *error)
{
    rtk_buffer text = {0};
    for (size_t i = 0; i < description->settings.count; i++) {
        const rtk_setting *setting = &description->settings.items[i];
        if (setting->key != RTK_SETTING_COMMENT && setting->key != RTK_SETTING_CHOSEN) {
            const bool is_state = setting->key == RTK_SETTING_STATE;
            rtk_put_format(&text, "%s = %s\n",
                           rtk_setting_name(is_state ? RTK_SETTING_WROTE : setting->key),
                           setting->value);
        }
    }
    new_setup setup = {.text = rtk_buffer_span(&text)};
    const rtk_rewriting how = {.last_frame = INT64_MAX, .edit = replace_setup, .user = &setup};
    const bool is_copied = (!text.failed || RTK_FAIL_MEMORY(error)) &&
                           rtk_rewrite_log((rtk_named_log){from, NULL}, to, &how, error);
    rtk_buffer_free(&setup.encoded);
    rtk_buffer_free(&text);
    return is_copied;
}
