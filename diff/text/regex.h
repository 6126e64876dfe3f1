/* A PCRE2 expression over bytes, compiled when it is first used. */
#ifndef RTK_TEXT_REGEX_H
#define RTK_TEXT_REGEX_H

#include "record/base/bytes.h"
#include "record/base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct rtk_regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    uint32_t group_count;
    rtk_span subject;
} rtk_regex;

/* Does nothing the second time. Free the regex whatever the result. */
bool rtk_regex_compile(rtk_regex *regex, const char *pattern, rtk_error *error);

/* Compiles `pattern` if need be, and looks for its first match at or after `from`. */
rtk_found rtk_regex_find(rtk_regex *regex, const char *pattern, rtk_span text, size_t from,
                         rtk_error *error);

/* A group of the last match, where zero is all of it; null and empty if it took no part. */
rtk_span rtk_regex_group(const rtk_regex *regex, size_t group);

/* Accepts a zeroed struct. */
void rtk_regex_free(rtk_regex *regex);

#endif
