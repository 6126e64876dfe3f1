/* Keys and values within a line, and the tuples among those values. */
#include "diff/text/forms/split.h"

#include "diff/text/names.h"
#include "support/text/number.h"

#include <math.h>
#include <stdio.h>

enum { LONGEST_KEY = 200, LONGEST_TUPLE = 64 };

static bool is_key_byte(uint8_t byte)
{
    return rtk_is_letter(byte) || rtk_is_digit(byte) || rtk_is_one_of(byte, ".[]-'");
}

/* The place after the string that opens at `at`, or the line's end. */
static size_t skip_string(rtk_span line, size_t at)
{
    for (size_t i = at + 1; i < line.size; i++) {
        if (line.data[i] == '"') {
            return i + 1;
        }
        i += line.data[i] == '\\';
    }
    return line.size;
}

static bool is_sign(rtk_span line, size_t at)
{
    if (at >= line.size || (line.data[at] != ':' && line.data[at] != '=')) {
        return false;
    }
    /* Not a scope, a comparison, an arrow, a URL or a Windows path. */
    const uint8_t next = at + 1 < line.size ? line.data[at + 1] : 0;
    return next != line.data[at] &&
           (line.data[at] == ':' ? next != '/' && next != '\\' : next != '>');
}

bool rtk_pair_find(rtk_span line, size_t from, bool loose, rtk_pair *pair)
{
    for (size_t at = from; at < line.size;) {
        const bool starts_word = at == 0 || rtk_is_one_of(line.data[at - 1], " \t,;|([{");
        if (line.data[at] == '"') {
            at = skip_string(line, at);
        } else if (starts_word && rtk_is_letter(line.data[at])) {
            const size_t end = rtk_span_skip(line, at, is_key_byte);
            const size_t sign = loose ? rtk_span_skip(line, end, rtk_is_blank) : end;
            if (is_sign(line, sign) && end - at <= LONGEST_KEY) {
                *pair = (rtk_pair){rtk_span_part(line, at, end), line.data[sign], at, sign + 1};
                return true;
            }
            at = end;
        } else {
            at++;
        }
    }
    return false;
}

/* Lines with "A:00" in them may also hold "LDA FF = 00", which is no pair. */
static bool is_loose(rtk_span line)
{
    rtk_pair pair;
    return !rtk_pair_find(line, 0, false, &pair) || pair.value == line.size ||
           rtk_is_blank(line.data[pair.value]) || pair.sign == '=';
}

bool rtk_pair_first(rtk_span line, rtk_pair *pair)
{
    return rtk_pair_find(line, 0, is_loose(line), pair);
}

size_t rtk_pair_count(rtk_span line)
{
    const bool loose = is_loose(line);
    rtk_pair pair = {0};
    size_t count = 0;
    while (count < 2 && rtk_pair_find(line, pair.value, loose, &pair)) {
        count++;
    }
    return count;
}

static bool is_tuple(rtk_span text)
{
    rtk_splitter splitter = rtk_split(text, ',');
    size_t count = 0;
    for (rtk_span part; rtk_split_cell(&splitter, &part); count++) {
        const rtk_number number = rtk_number_parse(part);
        if (number.kind == RTK_NOT_A_NUMBER || number.padded || count == LONGEST_TUPLE) {
            return false;
        }
    }
    return count > 1;
}

static void add_tuple(rtk_batch *batch, rtk_span name, rtk_span text, uint64_t number)
{
    rtk_splitter splitter = rtk_split(text, ',');
    size_t index = 0;
    for (rtk_span part; rtk_split_cell(&splitter, &part); index++) {
        rtk_batch_add_cell(
            batch, (rtk_text_cell){rtk_batch_indexed(batch, name, index), part, number, false});
    }
}

/* "1069547520 <1.5>": a float's bits, which say more than the digits after them. */
static bool float_from_bits(rtk_batch *batch, rtk_span bits, rtk_span shown, rtk_span *value)
{
    const rtk_number whole = rtk_number_parse(bits);
    const rtk_number rounded = rtk_number_parse(shown);
    const uint32_t pattern = (uint32_t)whole.magnitude;
    float single = 0;
    memcpy(&single, &pattern, sizeof single);
    if (whole.magnitude > UINT32_MAX || whole.negative || rounded.kind == RTK_NOT_A_NUMBER ||
        !(fabs(single - rounded.real) <= rtk_decimal_value(1, -rounded.decimals))) {
        return false;
    }
    char text[RTK_NUMBER_SIZE];
    *value = rtk_batch_keep(batch, rtk_number_print(single, true, text));
    return true;
}

/* A whole number with more in brackets: a hash and a vector, a float, or a count of draws. */
static bool add_annotated(rtk_batch *batch, rtk_span name, rtk_span value, uint64_t number)
{
    rtk_span rest = value;
    rtk_span first = rtk_span_word(&rest);
    rest = rtk_span_trim(rest);
    if (rest.size < 3 || rtk_number_parse(first).kind != RTK_NUMBER_WHOLE) {
        return false;
    }
    const rtk_span inside = rtk_span_part(rest, 1, rest.size - 1);
    const bool angled = rest.data[0] == '<' && rtk_span_ends(rest, '>');
    const bool counted = rtk_span_starts(rest, "(#") && rtk_span_ends(rest, ')');
    if (!counted &&
        !(angled && (is_tuple(inside) || float_from_bits(batch, first, inside, &first)))) {
        return false;
    }
    rtk_batch_add_cell(batch, (rtk_text_cell){name, first, number, false});
    if (counted) {
        const rtk_span count = rtk_batch_join(batch, name, ".", rtk_span_of("count"));
        rtk_batch_add_cell(batch, (rtk_text_cell){count, rtk_span_from(inside, 1), number, false});
    } else if (is_tuple(inside)) {
        add_tuple(batch, name, inside, number);
    }
    return true;
}

void rtk_value_add(rtk_batch *batch, rtk_span name, rtk_span value, uint64_t number)
{
    if (value.size >= 2 && value.data[0] == '"' && skip_string(value, 0) == value.size &&
        rtk_span_ends(value, '"')) {
        const rtk_span inside = rtk_span_part(value, 1, value.size - 1);
        rtk_batch_add_cell(batch, (rtk_text_cell){name, inside, number, true});
        return;
    }
    if (value.size >= 2 && rtk_span_ends(value, '.') && rtk_is_digit(value.data[value.size - 2])) {
        value.size--;
    }
    const rtk_span bare = rtk_span_strip(value, "()[]<>{} ");
    if (rtk_span_find(bare, 0, ',') < bare.size && is_tuple(bare)) {
        add_tuple(batch, name, bare, number);
    } else if (!add_annotated(batch, name, value, number)) {
        rtk_batch_add_cell(batch, (rtk_text_cell){name, value, number, false});
    }
}

/* Cuts the punctuation that leads to the next key, and a bracket that an earlier value opened. */
static rtk_span tidy_value(rtk_span value, bool has_next)
{
    value = rtk_span_trim(value);
    while (value.size > 0 &&
           rtk_is_one_of(value.data[value.size - 1], has_next ? " \t,;|(" : " \t,;")) {
        value.size--;
    }
    if (rtk_span_ends(value, ')') && rtk_span_find(value, 0, '(') == value.size) {
        value.size--;
    }
    return value;
}

/* In "active: 1, inBuildStance 0" the second key has no sign. */
static void add_pair(rtk_batch *batch, rtk_span prefix, rtk_span key, rtk_span value,
                     uint64_t number)
{
    const size_t comma = rtk_span_find(value, 0, ',');
    rtk_span after = rtk_span_from(value, comma < value.size ? comma + 1 : comma);
    const rtk_span word = rtk_span_word(&after);
    const bool hides_pair = word.size > 0 && rtk_span_skip(word, 0, rtk_is_letter) == word.size &&
                            rtk_is_number(rtk_span_trim(after)) && value.data[0] != '"';
    rtk_value_add(batch, prefix.size > 0 ? rtk_batch_join(batch, prefix, ".", key) : key,
                  hides_pair ? rtk_span_part(value, 0, comma) : value, number);
    if (hides_pair) {
        rtk_value_add(batch, rtk_batch_join(batch, prefix, ".", word), rtk_span_trim(after),
                      number);
    }
}

/* In "tick=5 spawned id=7" the word is no part of the frame's number; nor would it be of an id. */
static bool add_number_and_words(rtk_batch *batch, rtk_span key, rtk_span value, uint64_t number)
{
    const rtk_span first = rtk_span_word(&value);
    value = rtk_span_trim(value);
    if (value.size == 0 || !rtk_is_number(first) ||
        (rtk_name_frame_rank(key) == RTK_NOT_A_FRAME &&
         rtk_name_key_rank(key) != RTK_KEY_BY_NAME)) {
        return false;
    }
    const rtk_span words = rtk_batch_join(batch, key, ".", rtk_span_of(RTK_TEXT_WORDS));
    rtk_batch_add_cell(batch, (rtk_text_cell){key, first, number, false});
    rtk_batch_add_cell(batch, (rtk_text_cell){words, value, number, true});
    return true;
}

void rtk_pairs_add(rtk_batch *batch, rtk_span prefix, rtk_span line, uint64_t number)
{
    const bool loose = is_loose(line);
    rtk_pair pair;
    for (bool more = rtk_pair_find(line, 0, loose, &pair); more && !batch->failed;) {
        rtk_pair next = {.start = line.size};
        more = rtk_pair_find(line, pair.value, loose, &next);
        const rtk_span value = tidy_value(rtk_span_part(line, pair.value, next.start), more);
        if (prefix.size == 0 && add_number_and_words(batch, pair.key, value, number)) {
            pair = next;
            continue;
        }
        if (loose || prefix.size > 0 || !(value.size > 0 && rtk_is_hex(value.data[0]))) {
            add_pair(batch, prefix, pair.key, value, number);
        } else {
            /* Hex bytes between commas would be a tuple on some lines only. */
            rtk_batch_add_cell(batch, (rtk_text_cell){pair.key, value, number, false});
        }
        pair = next;
    }
}
