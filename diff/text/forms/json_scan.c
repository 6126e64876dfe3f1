/* A recursive scanner over the line reader. */
#include "diff/text/forms/json_scan.h"

#include "diff/text/limits.h"
#include "support/text/number.h"

#include <inttypes.h>

enum { ESCAPE_DIGITS = 4 };

bool rtk_json_expected(rtk_json_scanner *scanner, const char *what)
{
    if (!scanner->failed) {
        scanner->failed = true;
        scanner->broken = true;
        rtk_error_set(scanner->error, RETICK_ERROR_DAMAGED,
                      "line %" PRIu64 ": the JSON needs %s %s%.*s", scanner->parser->lines.number,
                      what, scanner->rest.size > 0 ? "before: " : "but ends there",
                      RTK_QUOTED(scanner->rest));
    }
    return false;
}

static bool exceed(rtk_json_scanner *scanner, const char *what, int limit)
{
    scanner->failed = true;
    return RTK_FAIL(scanner->error, RETICK_ERROR_LIMIT,
                    "line %" PRIu64 ": the JSON has more than %d %s", scanner->parser->lines.number,
                    limit, what);
}

/* Makes `rest` hold something. A token can cross from piece to piece, but not from line to line. */
static bool refill(rtk_json_scanner *scanner, bool within_token)
{
    rtk_lines *lines = &scanner->parser->lines;
    while (scanner->rest.size == 0) {
        if (scanner->failed || scanner->one_line || (within_token && !lines->is_piece)) {
            return false;
        }
        const rtk_found found = rtk_lines_next(lines, &scanner->rest, scanner->error);
        scanner->failed = found == RTK_FAILED;
        if (found != RTK_FOUND) {
            scanner->rest = rtk_span_of("");
            return false;
        }
    }
    return !scanner->failed;
}

static uint8_t take(rtk_json_scanner *scanner, size_t size)
{
    const uint8_t first = scanner->rest.data[0];
    scanner->rest = rtk_span_from(scanner->rest, size);
    return first;
}

uint8_t rtk_json_peek(rtk_json_scanner *scanner)
{
    while (refill(scanner, false)) {
        const uint8_t byte = scanner->rest.data[0];
        if (rtk_is_blank(byte)) {
            take(scanner, 1);
        } else if ((byte == '/' || byte == '#' || byte == '`') &&
                   rtk_line_is_comment(scanner->rest)) {
            take(scanner, scanner->rest.size);
        } else {
            return byte != 0 ? byte : 1;
        }
    }
    return 0;
}

bool rtk_json_accept(rtk_json_scanner *scanner, uint8_t byte)
{
    return rtk_json_peek(scanner) == byte && take(scanner, 1) == byte;
}

static bool scan_escape(rtk_json_scanner *scanner, uint32_t *high)
{
    static const char letters[] = "'\"\\/bfnrt";
    static const char meanings[] = "'\"\\/\b\f\n\r\t";
    const uint8_t letter = refill(scanner, true) ? take(scanner, 1) : 0;
    uint32_t unit = 0;
    if (rtk_is_one_of(letter, letters)) {
        unit = (uint8_t)meanings[strchr(letters, letter) - letters];
    } else if (letter != 'u') {
        return rtk_json_expected(scanner, "a known escape");
    }
    for (int i = 0; letter == 'u' && i < ESCAPE_DIGITS; i++) {
        if (!refill(scanner, true) || !rtk_is_hex(scanner->rest.data[0])) {
            return rtk_json_expected(scanner, "four hex digits");
        }
        unit = unit * 16 + rtk_hex_value(take(scanner, 1));
    }
    rtk_utf8_put_unit(&scanner->string, high, unit);
    return true;
}

static bool is_string_byte(uint8_t byte)
{
    return byte != '"' && byte != '\'' && byte != '\\';
}

static bool is_word_byte(uint8_t byte)
{
    return rtk_is_digit(byte) || rtk_is_letter(byte) || byte == '.' || byte == '-' || byte == '+';
}

/* Moves a run of bytes into `string`. */
static bool gather(rtk_json_scanner *scanner, bool (*within)(uint8_t))
{
    while (refill(scanner, true) && within(scanner->rest.data[0])) {
        const size_t size = rtk_span_skip(scanner->rest, 0, within);
        rtk_put_bytes(&scanner->string, scanner->rest.data, size);
        take(scanner, size);
        if (scanner->string.size > RTK_TEXT_MAX_LINE) {
            break;
        }
    }
    if (scanner->string.size > RTK_TEXT_MAX_LINE) {
        return exceed(scanner, "bytes in one string", RTK_TEXT_MAX_LINE);
    }
    return !scanner->failed;
}

static rtk_span keep_string(rtk_json_scanner *scanner)
{
    scanner->parser->batch.failed |= scanner->string.failed;
    return rtk_batch_keep(&scanner->parser->batch, rtk_buffer_span(&scanner->string));
}

/* Python prints its dictionaries with single quotes. */
static bool is_quote(uint8_t byte)
{
    return byte == '"' || byte == '\'';
}

/* From the opening quote. */
static bool scan_string(rtk_json_scanner *scanner, rtk_span *text)
{
    const uint8_t quote = take(scanner, 1);
    uint32_t high = 0;
    scanner->string.size = 0;
    for (;;) {
        if (high != 0 && !(refill(scanner, true) && scanner->rest.data[0] == '\\')) {
            rtk_utf8_put(&scanner->string, high);
            high = 0;
        }
        if (!gather(scanner, is_string_byte) || scanner->rest.size == 0) {
            return rtk_json_expected(scanner, "a closing quote");
        }
        const uint8_t byte = take(scanner, 1);
        if (byte == quote) {
            *text = keep_string(scanner);
            return true;
        }
        if (is_quote(byte)) {
            rtk_put_u8(&scanner->string, byte);
        } else if (!scan_escape(scanner, &high)) {
            return false;
        }
    }
}

static bool scan_word(rtk_json_scanner *scanner, rtk_span *text)
{
    scanner->string.size = 0;
    if (!gather(scanner, is_word_byte)) {
        return false;
    }
    *text = keep_string(scanner);
    *text = rtk_span_is(*text, "None") ? rtk_span_of("null") : *text;
    const bool numeric = text->size > 0 && (rtk_is_digit(text->data[0]) || text->data[0] == '-');
    return numeric || rtk_span_alike(*text, rtk_span_of("true")) ||
           rtk_span_alike(*text, rtk_span_of("false")) || rtk_span_is(*text, "null") ||
           rtk_is_number(*text) || scanner->parser->batch.failed ||
           rtk_json_expected(scanner, "a value");
}

bool rtk_json_scan_key(rtk_json_scanner *scanner, rtk_span *key)
{
    return (is_quote(rtk_json_peek(scanner)) || rtk_json_expected(scanner, "a name in quotes")) &&
           scan_string(scanner, key) &&
           (rtk_json_accept(scanner, ':') || rtk_json_expected(scanner, "a colon"));
}

bool rtk_json_scan_separator(rtk_json_scanner *scanner, uint8_t close)
{
    return rtk_json_accept(scanner, ',') || rtk_json_peek(scanner) == close ||
           rtk_json_expected(scanner, "a comma or a closing bracket");
}

rtk_json_node *rtk_json_add_node(rtk_json_scanner *scanner, rtk_json_kind kind, rtk_span key)
{
    if (scanner->node_count >= RTK_TEXT_MAX_RECORD_VALUES) {
        exceed(scanner, "values in one record", RTK_TEXT_MAX_RECORD_VALUES);
        return NULL;
    }
    rtk_batch *batch = &scanner->parser->batch;
    batch->failed |= !rtk_reserve(NULL, &scanner->nodes, &scanner->node_capacity,
                                  scanner->node_count + 1, sizeof *scanner->nodes);
    if (batch->failed) {
        scanner->failed = !rtk_batch_check(batch, scanner->parser->lines.number, scanner->error);
        return NULL;
    }
    rtk_json_node *node = &scanner->nodes[scanner->node_count++];
    *node = (rtk_json_node){kind, (uint32_t)scanner->node_count, scanner->parser->lines.number, key,
                            rtk_span_of("")};
    return node;
}

static bool scan_container(rtk_json_scanner *scanner, rtk_span key, bool is_object, size_t depth)
{
    const size_t index = scanner->node_count;
    const uint8_t close = is_object ? '}' : ']';
    if (depth >= RTK_TEXT_MAX_DEPTH) {
        return exceed(scanner, "levels of nesting", RTK_TEXT_MAX_DEPTH);
    }
    if (rtk_json_add_node(scanner, is_object ? RTK_JSON_OBJECT : RTK_JSON_ARRAY, key) == NULL) {
        return false;
    }
    while (!rtk_json_accept(scanner, close)) {
        rtk_span member = rtk_span_of("");
        if ((is_object && !rtk_json_scan_key(scanner, &member)) ||
            !rtk_json_scan_value(scanner, member, depth + 1) ||
            !rtk_json_scan_separator(scanner, close)) {
            return false;
        }
    }
    scanner->nodes[index].end = (uint32_t)scanner->node_count;
    return true;
}

/* An export's manifest is handed on whole, as text. It lies on one line. */
static bool scan_manifest(rtk_json_scanner *scanner, rtk_span key, size_t depth)
{
    const size_t index = scanner->node_count;
    const rtk_span start = scanner->rest;
    take(scanner, 1);
    if (!scan_container(scanner, key, true, depth)) {
        return false;
    }
    scanner->node_count = index;
    rtk_json_node *node = rtk_json_add_node(scanner, RTK_JSON_STRING, key);
    if (node != NULL) {
        node->text = rtk_batch_keep(&scanner->parser->batch,
                                    rtk_span_part(start, 0, start.size - scanner->rest.size));
    }
    return node != NULL;
}

bool rtk_json_scan_value(rtk_json_scanner *scanner, rtk_span key, size_t depth)
{
    const uint8_t first = rtk_json_peek(scanner);
    if (first == '{' && scanner->one_line && rtk_span_is(key, RTK_TEXT_MANIFEST)) {
        return scan_manifest(scanner, key, depth);
    }
    if (first == '{' || first == '[') {
        take(scanner, 1);
        return scan_container(scanner, key, first == '{', depth);
    }
    const bool is_string = is_quote(first);
    rtk_json_node *node =
        rtk_json_add_node(scanner, is_string ? RTK_JSON_STRING : RTK_JSON_WORD, key);
    return node != NULL && (is_string ? scan_string : scan_word)(scanner, &node->text);
}
