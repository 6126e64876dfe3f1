/* Safe JSON values, and their text. */
#include "diff/finding/json.h"

#include "support/text/escape.h"
#include "support/text/json_memory.h"
#include "support/text/number.h"

#include <inttypes.h>

enum { DELETE_CODE = 0x7f };

static bool out_of_memory;
static uint64_t refusals_at_start;

void rtk_json_install(void)
{
    out_of_memory = false;
    rtk_json_count_refusals();
    refusals_at_start = rtk_json_refusals();
}

json_t *rtk_json_span(rtk_span text)
{
    rtk_buffer valid = {0};
    rtk_put_escaped(&valid, text, RTK_ESCAPE_UTF8);
    json_t *value = json_string(rtk_buffer_string(&valid));
    out_of_memory |= valid.failed;
    rtk_buffer_free(&valid);
    return value;
}

json_t *rtk_json_text(const char *text)
{
    return text == NULL ? json_null() : rtk_json_span(rtk_span_of(text));
}

json_t *rtk_json_unsigned(uint64_t value)
{
    return value <= RTK_EXACT_IN_DOUBLE ? json_integer((json_int_t)value)
                                        : json_sprintf("%" PRIu64, value);
}

json_t *rtk_json_signed(int64_t value)
{
    const int64_t most = (int64_t)RTK_EXACT_IN_DOUBLE;
    return value >= -most && value <= most ? json_integer(value) : json_sprintf("%" PRId64, value);
}

json_t *rtk_json_frame(int64_t frame)
{
    return frame == RTK_NO_FRAME ? json_null() : rtk_json_signed(frame);
}

json_t *rtk_json_count(int64_t count)
{
    return count == RTK_UNKNOWN ? json_null() : rtk_json_signed(count);
}

json_t *rtk_json_sentences(const rtk_sentences *sentences)
{
    json_t *array = json_array();
    for (size_t i = 0; i < sentences->count; i++) {
        rtk_json_add(array, rtk_json_text(sentences->items[i]));
    }
    return array;
}

void rtk_json_set(json_t *object, const char *key, json_t *value)
{
    rtk_buffer valid = {0};
    rtk_put_escaped(&valid, rtk_span_of(key), RTK_ESCAPE_UTF8);
    out_of_memory |= json_object_set_new(object, rtk_buffer_string(&valid), value) != 0;
    out_of_memory |= valid.failed;
    rtk_buffer_free(&valid);
}

void rtk_json_add(json_t *array, json_t *value)
{
    out_of_memory |= json_array_append_new(array, value) != 0;
}

/* DEL is the one control code that jansson leaves as it is, and CI runners obey ##[ anywhere in a
 * line. Either can only be inside a string. */
static int collect(const char *text, size_t size, void *user)
{
    rtk_buffer *out = user;
    size_t copied = 0;
    for (size_t at = 0; at < size; at++) {
        if (text[at] == DELETE_CODE ||
            (text[at] == '[' && at >= 2 && memcmp(text + at - 2, "##", 2) == 0)) {
            rtk_put_bytes(out, text + copied, at - copied);
            rtk_put_format(out, "\\u%04X", (unsigned)text[at]);
            copied = at + 1;
        }
    }
    rtk_put_bytes(out, text + copied, size - copied);
    return out->failed ? -1 : 0;
}

void rtk_put_json(rtk_buffer *out, json_t *value, size_t indent)
{
    const size_t flags = JSON_INDENT(indent) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII;
    const bool dumped = json_dump_callback(value, collect, out, flags) == 0;
    out->failed |= !dumped || out_of_memory || rtk_json_refusals() != refusals_at_start;
    json_decref(value);
}
