/* Reads and writes conditions as words: "heap=90", "heap-order=reversed", "time-zone=+09:00". */
#include "replay/hunt/conditions.h"

#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_WORDS = 4, LAST_SEED = 1000000, HOUR = 60, DAY = 24 * HOUR };

/* A value is one of the words, or a number from `least` to `most`. */
typedef struct variation_syntax {
    const char *name;
    int64_t least;
    int64_t most;
    const char *words[MAX_WORDS];
} variation_syntax;

static const variation_syntax syntaxes[RTK_VARY_COUNT] = {
    [RTK_VARY_NOTHING] = {"pinned", 1, 0, {NULL}},
    [RTK_VARY_HEAP] = {"heap", 0, UINT8_MAX, {NULL}},
    [RTK_VARY_STACK] = {"stack", 0, UINT8_MAX, {NULL}},
    [RTK_VARY_FREED] = {"use-after-free", 0, UINT8_MAX, {NULL}},
    [RTK_VARY_HEAP_ORDER] = {"heap-order", 1, LAST_SEED, {"reversed"}},
    [RTK_VARY_ADDRESSES] = {"addresses", 1, 0, {"random"}},
    [RTK_VARY_SCHEDULING] = {"scheduling", 1, LAST_SEED, {NULL}},
    [RTK_VARY_CPUS] = {"cpus", 1, 0, {"all"}},
    [RTK_VARY_CPU_COUNT] = {"cpu-count", 1, RTK_MAX_CPU_COUNT, {NULL}},
    [RTK_VARY_CLOCK_HOURS] = {"clock-hours", 0, 10000, {NULL}},
    [RTK_VARY_CLOCK_YEARS] = {"clock-years", 0, 100, {NULL}},
    [RTK_VARY_CLOCK_SPEED] = {"clock-speed", 1, 1000, {NULL}},
    [RTK_VARY_TIME_ZONE] = {"time-zone", 1, 0, {NULL}},
    [RTK_VARY_RANDOM_DEVICE] = {"random-device", 1, LAST_SEED, {NULL}},
    [RTK_VARY_DIRECTORY_ORDER] = {"directory-order", 1, LAST_SEED, {"reversed"}},
    [RTK_VARY_CPU_FEATURES] = {"cpu-features", 1, 0, {"no-fma", "no-avx2", "no-avx"}},
    [RTK_VARY_FP_MODE] = {"fp-mode", 1, 0, {"flush-to-zero", "toward-zero", "upward", "downward"}},
    [RTK_VARY_LOCALE] = {"locale", 1, 0, {NULL}},
    [RTK_VARY_SAVE_LOAD] = {"save-load", 1, 0, {"always"}},
    [RTK_VARY_REJOIN] = {"rejoin", -RTK_MAX_FRAME, RTK_MAX_FRAME, {NULL}},
    [RTK_VARY_ROLLBACK] = {"rollback", 1, LAST_SEED, {"always"}}};

const char *rtk_variation_name(rtk_variation variation)
{
    return syntaxes[variation].name;
}

/* "+05:30" is 330. */
static bool read_zone(const char *text, int64_t *minutes)
{
    char *colon = NULL;
    char *end = NULL;
    const long hours = labs(strtol(text, &colon, 10));
    if ((*text != '+' && *text != '-') || *colon != ':' || hours >= DAY / HOUR) {
        return false;
    }
    const long rest = strtol(colon + 1, &end, 10);
    if (end == colon + 1 || *end != '\0' || rest < 0 || rest >= HOUR) {
        return false;
    }
    *minutes = (*text == '-' ? -1 : 1) * (hours * HOUR + rest);
    return true;
}

/* The name may come from a log, and is given to localedef. */
static bool read_locale(const char *text, rtk_locale *locale)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789_.@-";
    const size_t size = strspn(text, letters);
    *locale = (rtk_locale){0};
    snprintf(locale->name, sizeof locale->name, "%s", text);
    return size > 0 && size < sizeof locale->name && text[size] == '\0' && *text != '-' &&
           *text != '.';
}

static bool read_value(const variation_syntax *syntax, const char *text, int64_t *value)
{
    for (size_t i = 0; i < MAX_WORDS && syntax->words[i] != NULL; i++) {
        if (strcmp(syntax->words[i], text) == 0) {
            *value = RTK_SETTING_WORD + (int64_t)i;
            return true;
        }
    }
    char *end = NULL;
    *value = strtoll(text, &end, 10);
    return end != text && *end == '\0' && *value >= syntax->least && *value <= syntax->most;
}

static bool refuse_value(rtk_variation variation, const char *value, rtk_error *error)
{
    const variation_syntax *syntax = &syntaxes[variation];
    rtk_buffer wanted = {0};
    if (variation == RTK_VARY_TIME_ZONE) {
        rtk_put_string(&wanted, "an offset such as +05:30");
    } else if (variation == RTK_VARY_LOCALE) {
        rtk_put_string(&wanted, "a name such as de_DE.UTF-8");
    } else if (syntax->least <= syntax->most) {
        rtk_put_format(&wanted, "a number from %" PRId64 " to %" PRId64, syntax->least,
                       syntax->most);
    }
    for (size_t i = 0; i < MAX_WORDS && syntax->words[i] != NULL; i++) {
        rtk_put_format(&wanted, "%s%s", wanted.size > 0 ? " or " : "", syntax->words[i]);
    }
    rtk_error_set(error, RETICK_ERROR_MISUSE, "%s takes %s, not '%s'", syntax->name,
                  rtk_buffer_string(&wanted), value);
    rtk_buffer_free(&wanted);
    return false;
}

bool rtk_conditions_set(rtk_conditions *conditions, rtk_variation variation, const char *value,
                        rtk_error *error)
{
    bool *is_read = &conditions->is_varied[variation];
    if (variation == RTK_VARY_TIME_ZONE) {
        *is_read = read_zone(value, &conditions->values[variation]);
    } else if (variation == RTK_VARY_LOCALE) {
        *is_read = read_locale(value, &conditions->locale);
    } else {
        *is_read = read_value(&syntaxes[variation], value, &conditions->values[variation]);
    }
    return *is_read || refuse_value(variation, value, error);
}

bool rtk_conditions_parse(rtk_conditions *conditions, const char *word, rtk_error *error)
{
    const size_t size = strcspn(word, "=");
    rtk_buffer names = {0};
    for (rtk_variation each = RTK_VARY_NOTHING + 1; each < RTK_VARY_COUNT; each++) {
        const char *name = syntaxes[each].name;
        if (strncmp(name, word, size) == 0 && name[size] == '\0') {
            rtk_buffer_free(&names);
            return rtk_conditions_set(conditions, each, word + size + (word[size] == '='), error);
        }
        rtk_put_format(&names, "%s%s", names.size > 0 ? ", " : "", name);
    }
    rtk_error_set(error, RETICK_ERROR_MISUSE, "there is no condition \"%.*s\"; there are %s",
                  (int)size, word, rtk_buffer_string(&names));
    rtk_buffer_free(&names);
    return false;
}

void rtk_conditions_copy(rtk_conditions *conditions, const rtk_conditions *from,
                         rtk_variation variation)
{
    conditions->is_varied[variation] = from->is_varied[variation];
    conditions->values[variation] = from->values[variation];
    if (variation == RTK_VARY_LOCALE) {
        conditions->locale = from->locale;
    }
}

void rtk_put_condition(rtk_buffer *out, const rtk_conditions *conditions, rtk_variation variation)
{
    const variation_syntax *syntax = &syntaxes[variation];
    const int64_t value = conditions->values[variation];
    rtk_put_format(out, "%s=", syntax->name);
    if (variation == RTK_VARY_TIME_ZONE) {
        rtk_put_format(out, "%c%02d:%02d", value < 0 ? '-' : '+', abs((int)value) / HOUR,
                       abs((int)value) % HOUR);
    } else if (variation == RTK_VARY_LOCALE) {
        rtk_put_string(out, conditions->locale.name);
    } else if (value >= RTK_SETTING_WORD && syntax->words[0] != NULL) {
        rtk_put_string(out, syntax->words[value - RTK_SETTING_WORD]);
    } else {
        rtk_put_format(out, "%" PRId64, value);
    }
}

static void put_word(rtk_buffer *out, const char *word)
{
    rtk_put_string(out, " ");
    rtk_put_escaped(out, rtk_span_of(word), RTK_ESCAPE_SHELL);
}

void rtk_put_pinned_command(rtk_buffer *out, const rtk_pins *pins, const rtk_conditions *conditions)
{
    rtk_put_format(out, "retick pinned%s", pins->library.text[0] != '\0' ? "" : " --no-library");
    for (rtk_variation each = RTK_VARY_NOTHING + 1; each < RTK_VARY_COUNT; each++) {
        if (conditions->is_varied[each]) {
            rtk_put_string(out, " ");
            rtk_put_condition(out, conditions, each);
        }
    }
    rtk_put_string(out, " --");
    if (conditions->variables[0] != NULL) {
        put_word(out, "env");
        put_word(out, conditions->variables[0]);
    }
    if (pins->program.command != NULL) {
        rtk_put_string(out, " sh -c");
        put_word(out, pins->program.command);
    }
    for (const char *const *word = pins->program.arguments; word != NULL && *word != NULL; word++) {
        put_word(out, *word);
    }
}
