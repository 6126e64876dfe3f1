/* A record for each line that matches the user's regular expression, and a field for each named
 * group. */
#include "diff/text/forms/form.h"

#include <stdlib.h>

enum { NUMBER_BYTES = 2 };

typedef struct pattern_state {
    rtk_regex regex;
    const char **names; /* by group; null where a group has none */
} pattern_state;

static bool compile(pattern_state *pattern, const char *text, rtk_error *error)
{
    uint32_t count = 0;
    uint32_t entry_size = 0;
    PCRE2_SPTR entries = NULL;
    if (!rtk_regex_compile(&pattern->regex, text, error)) {
        rtk_error_prefix(error, "--pattern");
        return false;
    }
    pcre2_pattern_info(pattern->regex.code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(pattern->regex.code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(pattern->regex.code, PCRE2_INFO_NAMETABLE, &entries);
    if (count == 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "--pattern has no named group; write one as (?<frame>\\d+)");
    }
    pattern->names = calloc(pattern->regex.group_count + 1, sizeof *pattern->names);
    if (pattern->names == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < count; i++, entries += entry_size) {
        pattern->names[entries[0] << 8 | entries[1]] = (const char *)entries + NUMBER_BYTES;
    }
    return true;
}

static void add_groups(rtk_parser *parser)
{
    const pattern_state *pattern = parser->state;
    rtk_batch *batch = &parser->batch;
    rtk_batch_begin(batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_ROWS), parser->lines.number);
    for (size_t group = 1; group <= pattern->regex.group_count; group++) {
        const rtk_span value = rtk_regex_group(&pattern->regex, group);
        if (pattern->names[group] != NULL && value.data != NULL) {
            rtk_batch_add(batch, rtk_span_of(pattern->names[group]), rtk_span_trim(value));
        }
    }
}

static rtk_found read_pattern(rtk_parser *parser, rtk_error *error)
{
    pattern_state *pattern = parser->state;
    rtk_span line;
    if (pattern->names == NULL && !compile(pattern, parser->layout->options->pattern, error)) {
        return RTK_FAILED;
    }
    rtk_found found = rtk_parser_line(parser, &line, error);
    if (found != RTK_FOUND) {
        return found;
    }
    found = rtk_regex_find(&pattern->regex, NULL, line, 0, error);
    if (found == RTK_FOUND) {
        add_groups(parser);
    } else if (found == RTK_NONE) {
        rtk_batch_add_line(&parser->batch, RTK_RECORD_UNREAD, line, parser->lines.number);
    }
    return found == RTK_FAILED ? RTK_FAILED : RTK_FOUND;
}

static void free_pattern(void *state)
{
    pattern_state *pattern = state;
    rtk_regex_free(&pattern->regex);
    free((void *)pattern->names);
}

const rtk_form rtk_form_pattern = {"pattern", sizeof(pattern_state), false,
                                   NULL,      read_pattern,          free_pattern};
