#include "diff/text/regex.h"

#include "support/text/span.h"

#include <inttypes.h>

enum { REASON_SIZE = 256, HEAP_LIMIT_KIB = 64 << 10 };

bool rtk_regex_compile(rtk_regex *regex, const char *pattern, rtk_error *error)
{
    int code = 0;
    PCRE2_SIZE offset = 0;
    if (regex->code == NULL) {
        regex->code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_DUPNAMES,
                                    &code, &offset, NULL);
        if (regex->code == NULL && code != PCRE2_ERROR_HEAP_FAILED) {
            PCRE2_UCHAR reason[REASON_SIZE];
            pcre2_get_error_message(code, reason, sizeof reason);
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "at character %" PRIu64 ": %s",
                            (uint64_t)offset, (const char *)reason);
        }
    }
    if (regex->code != NULL && regex->match == NULL && regex->context == NULL) {
        regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
        regex->context = pcre2_match_context_create(NULL);
        pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->group_count);
    }
    if (regex->match == NULL || regex->context == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    pcre2_set_heap_limit(regex->context, HEAP_LIMIT_KIB);
    return true;
}

rtk_found rtk_regex_find(rtk_regex *regex, const char *pattern, rtk_span text, size_t from,
                         rtk_error *error)
{
    if (!rtk_regex_compile(regex, pattern, error)) {
        return RTK_FAILED;
    }
    regex->subject = text;
    const int status =
        pcre2_match(regex->code, text.data, text.size, from, 0, regex->match, regex->context);
    if (status > 0 || status == PCRE2_ERROR_NOMATCH) {
        return status > 0 ? RTK_FOUND : RTK_NONE;
    }
    if (status == PCRE2_ERROR_NOMEMORY) {
        (void)RTK_FAIL_MEMORY(error);
    } else {
        rtk_error_set(error, RETICK_ERROR_LIMIT, "a pattern takes too long to match: %.*s",
                      RTK_QUOTED(text));
    }
    return RTK_FAILED;
}

rtk_span rtk_regex_group(const rtk_regex *regex, size_t group)
{
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(regex->match) + group * 2;
    if (group > regex->group_count || bounds[0] == PCRE2_UNSET || bounds[0] > bounds[1]) {
        return (rtk_span){NULL, 0};
    }
    return rtk_span_part(regex->subject, bounds[0], bounds[1]);
}

void rtk_regex_free(rtk_regex *regex)
{
    pcre2_match_context_free(regex->context);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    *regex = (rtk_regex){0};
}
