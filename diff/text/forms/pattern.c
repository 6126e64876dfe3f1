/* A record for each line that matches the user's regular expression, a field for each named group.
 */
#include "diff/text/forms/form.h"

#include <inttypes.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { NUMBER_BYTES = 2, REASON_SIZE = 256, HEAP_LIMIT_KIB = 64 << 10 };

typedef struct pattern_state {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    rtk_arena arena;
    const char **names; /* by group; null where a group has none */
    uint32_t group_count;
} pattern_state;

static bool list_names(pattern_state *pattern, rtk_error *error)
{
    uint32_t count = 0;
    uint32_t entry_size = 0;
    PCRE2_SPTR entries = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &pattern->group_count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, &entries);
    if (count == 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "--pattern has no named group; write one as (?<frame>\\d+)");
    }
    pattern->names =
        rtk_arena_allocate(&pattern->arena, (pattern->group_count + 1) * sizeof(char *));
    if (pattern->names == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < count; i++, entries += entry_size) {
        pattern->names[entries[0] << 8 | entries[1]] = (const char *)entries + NUMBER_BYTES;
    }
    return true;
}

static bool compile(pattern_state *pattern, const char *text, rtk_error *error)
{
    int code = 0;
    PCRE2_SIZE offset = 0;
    pattern->code = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, PCRE2_DUPNAMES, &code,
                                  &offset, NULL);
    if (pattern->code == NULL) {
        PCRE2_UCHAR reason[REASON_SIZE];
        pcre2_get_error_message(code, reason, sizeof reason);
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--pattern, at character %" PRIu64 ": %s",
                        (uint64_t)offset, (const char *)reason);
    }
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    pattern->context = pcre2_match_context_create(NULL);
    if (pattern->match == NULL || pattern->context == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    pcre2_set_heap_limit(pattern->context, HEAP_LIMIT_KIB);
    return list_names(pattern, error);
}

static void add_groups(rtk_parser *parser, rtk_span line)
{
    const pattern_state *pattern = parser->state;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match);
    rtk_batch_begin(&parser->batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_ROWS),
                    parser->lines.number);
    for (size_t group = 1; group <= pattern->group_count; group++) {
        if (pattern->names[group] != NULL && bounds[group * 2] != PCRE2_UNSET) {
            const rtk_span value = rtk_span_part(line, bounds[group * 2], bounds[group * 2 + 1]);
            rtk_batch_add(&parser->batch, rtk_span_of(pattern->names[group]), rtk_span_trim(value),
                          false);
        }
    }
}

static rtk_found read_pattern(rtk_parser *parser, rtk_error *error)
{
    pattern_state *pattern = parser->state;
    rtk_span line;
    if (pattern->code == NULL && !compile(pattern, parser->layout->options->pattern, error)) {
        return RTK_FAILED;
    }
    const rtk_found found = rtk_parser_line(parser, &line, error);
    if (found != RTK_FOUND) {
        return found;
    }
    const int status =
        pcre2_match(pattern->code, line.data, line.size, 0, 0, pattern->match, pattern->context);
    if (status > 0) {
        add_groups(parser, line);
    } else if (status == PCRE2_ERROR_NOMEMORY) {
        (void)RTK_FAIL_MEMORY(error);
        return RTK_FAILED;
    } else if (status != PCRE2_ERROR_NOMATCH) {
        rtk_error_set(error, RETICK_ERROR_LIMIT,
                      "line %" PRIu64 " takes --pattern too long to match; simplify the pattern",
                      parser->lines.number);
        return RTK_FAILED;
    } else {
        rtk_batch_add_line(&parser->batch, RTK_RECORD_UNREAD, line, parser->lines.number);
    }
    return RTK_FOUND;
}

static void free_pattern(void *state)
{
    pattern_state *pattern = state;
    pcre2_match_context_free(pattern->context);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    rtk_arena_free(&pattern->arena);
}

const rtk_form rtk_form_pattern = {"pattern", sizeof(pattern_state), NULL, read_pattern,
                                   free_pattern};
