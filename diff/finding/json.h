/* JSON through jansson. Running out of memory is noticed when the result is written, so callers
 * build values without checking them. */
#ifndef RTK_JSON_H
#define RTK_JSON_H

#include "diff/finding/finding.h"

#include <jansson.h>

/* Call it before any other use of jansson. */
void rtk_json_install(void);

/* Any bytes, as valid UTF-8; null gives JSON's null. */
json_t *rtk_json_text(const char *text);
json_t *rtk_json_span(rtk_span text);
/* A number; or beyond 2^53, where most readers of JSON would round it, a string of digits. */
json_t *rtk_json_unsigned(uint64_t value);
json_t *rtk_json_signed(int64_t value);
/* Null for RTK_NO_FRAME; and for RTK_UNKNOWN. */
json_t *rtk_json_frame(int64_t frame);
json_t *rtk_json_count(int64_t count);
json_t *rtk_json_sentences(const rtk_sentences *sentences);

/* Each takes `value`. The key may be a stranger's text. */
void rtk_json_set(json_t *object, const char *key, json_t *value);
void rtk_json_add(json_t *array, json_t *value);

/* docs/findings.md describes each key. */
json_t *rtk_stack_json(rtk_stack stack);
json_t *rtk_source_json(const rtk_excerpt *source, rtk_stack stack);
json_t *rtk_finding_json(const rtk_finding *finding);
/* Of a finding that has a question. */
json_t *rtk_answer_json(const rtk_finding *answer);

/* Appends and releases `value`. With no indent it is one line. */
void rtk_put_json(rtk_buffer *out, json_t *value, size_t indent);

#endif
