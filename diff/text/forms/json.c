/* JSON Lines and JSON documents. Unlike a JSON library, this keeps numbers as they were printed and
 * each value's line, and it also takes NaN, a comma after the last item, comments and Python's
 * dictionaries. */
#include "diff/text/forms/document.h"

#include "support/text/number.h"
#include "support/text/utf8.h"

enum {
    BLOCK = 64 << 10,
    UNIT_DIGITS = 4,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATES = 0x400
};

typedef struct scanner {
    rtk_document *document;
    rtk_parser *parser; /* has more text after `rest`; or null */
    rtk_span rest;
    size_t seen; /* of what the parser's lines showed, with `rest` at its end */
    uint64_t line;
    const char *fault; /* in the syntax */
    bool read_failed;
    rtk_error *error;
    rtk_buffer string;
} scanner;

typedef struct json_state {
    rtk_document document;
    scanner scan;
} json_state;

/* Makes `rest` longer, if there is more. */
static bool extend(scanner *scan)
{
    const size_t size = scan->rest.size;
    if (scan->parser == NULL || scan->read_failed) {
        return false;
    }
    rtk_lines *lines = &scan->parser->lines;
    rtk_lines_pass(lines, scan->seen - size, scan->line - lines->number);
    scan->seen = size;
    if (size > RTK_TEXT_MAX_LINE) {
        rtk_error_set(scan->error, RETICK_ERROR_LIMIT, "a JSON string is longer than %d MiB",
                      RTK_TEXT_MAX_LINE >> 20);
        scan->read_failed = true;
    } else {
        scan->read_failed = !rtk_lines_peek(lines, size + BLOCK, &scan->rest, scan->error);
        scan->seen = scan->rest.size;
    }
    return !scan->read_failed && scan->rest.size > size;
}

static inline bool has_byte(scanner *scan, size_t at)
{
    return at < scan->rest.size || (extend(scan) && at < scan->rest.size);
}

static rtk_span take(scanner *scan, size_t size)
{
    const rtk_span taken = rtk_span_part(scan->rest, 0, size);
    scan->rest = rtk_span_from(scan->rest, size);
    return taken;
}

static uint8_t skip_layout(scanner *scan)
{
    while (has_byte(scan, 0)) {
        const uint8_t byte = scan->rest.data[0];
        size_t size = 1;
        if (scan->parser != NULL &&
            (byte == '#' || byte == '`' ||
             (byte == '/' && has_byte(scan, 1) && scan->rest.data[1] == '/'))) {
            while (has_byte(scan, size) && !rtk_is_one_of(scan->rest.data[size], "\r\n")) {
                size++;
            }
            rtk_batch_add_line(&scan->parser->comments, RTK_RECORD_COMMENT,
                               rtk_span_part(scan->rest, 0, size), scan->line);
        } else if (!rtk_is_one_of(byte, " \t\r\n")) {
            return byte != 0 ? byte : 1;
        }
        scan->line += byte == '\n';
        take(scan, size);
    }
    return 0;
}

/* The next byte that is not white space or a comment, left in place; zero at the end. */
static inline uint8_t peek(scanner *scan)
{
    const uint8_t byte = scan->rest.size > 0 ? scan->rest.data[0] : 0;
    return (byte > '/' && byte != '`') || byte == '"' || byte == ',' ? byte : skip_layout(scan);
}

static bool fail(scanner *scan, const char *fault)
{
    scan->fault = fault;
    return false;
}

/* UINT32_MAX unless `text` starts with \uXXXX. */
static uint32_t code_unit(rtk_span text)
{
    uint32_t unit = 0;
    if (!rtk_span_starts(text, "\\u") || rtk_span_skip(text, 2, rtk_is_hex) < 2 + UNIT_DIGITS) {
        return UINT32_MAX;
    }
    for (size_t i = 0; i < UNIT_DIGITS; i++) {
        unit = unit * 16 + rtk_hex_value(text.data[2 + i]);
    }
    return unit;
}

/* An escape that JSON lacks stays as it was written. */
static rtk_span unescape(scanner *scan, rtk_span text)
{
    static const char letters[] = "\"'\\/bfnrt";
    static const char meanings[] = "\"'\\/\b\f\n\r\t";
    rtk_buffer *out = &scan->string;
    out->size = 0;
    for (size_t at = 0; at < text.size; at++) {
        uint32_t point = code_unit(rtk_span_from(text, at));
        if (point != UINT32_MAX) {
            at += 1 + UNIT_DIGITS;
            const uint32_t low = code_unit(rtk_span_from(text, at + 1)) - LOW_SURROGATE;
            if (point - HIGH_SURROGATE < SURROGATES && low < SURROGATES) {
                point = 0x10000 + (point - HIGH_SURROGATE) * SURROGATES + low;
                at += 2 + UNIT_DIGITS;
            }
            rtk_utf8_put(out, point);
        } else if (text.data[at] == '\\' && rtk_is_one_of(text.data[at + 1], letters)) {
            rtk_put_u8(out, (uint8_t)meanings[strchr(letters, text.data[++at]) - letters]);
        } else {
            rtk_put_u8(out, text.data[at]);
        }
    }
    scan->document->batch->failed |= out->failed;
    return out->failed ? text : rtk_buffer_span(out);
}

static bool scan_string(scanner *scan, rtk_span *text)
{
    const uint8_t quote = scan->rest.data[0];
    bool has_escape = false;
    size_t end = 1;
    do {
        const rtk_span rest = scan->rest;
        for (; end < rest.size && rest.data[end] != quote && rest.data[end] != '\n'; end++) {
            if (rest.data[end] == '\\') {
                has_escape = true;
                end++;
            }
        }
    } while (end >= scan->rest.size && extend(scan));
    if (end >= scan->rest.size || scan->rest.data[end] != quote) {
        return fail(scan, "a string is never closed");
    }
    *text = rtk_span_part(take(scan, end + 1), 1, end);
    *text = has_escape ? unescape(scan, *text) : *text;
    return true;
}

static bool is_word_byte(uint8_t byte)
{
    return rtk_is_digit(byte) || byte == '.' || byte == '-' || byte == '+' || rtk_is_letter(byte);
}

static bool scan_word(scanner *scan, rtk_span *text)
{
    static const char *const words[] = {"true", "false", "null", "none"};
    size_t end = 0;
    do {
        end = rtk_span_skip(scan->rest, end, is_word_byte);
    } while (end == scan->rest.size && extend(scan));
    *text = take(scan, end);
    bool is_known =
        end > 0 && (rtk_is_digit(text->data[0]) || text->data[0] == '-' || rtk_is_number(*text));
    for (size_t i = 0; i < RETICK_COUNT(words) && !is_known; i++) {
        is_known = rtk_span_alike(*text, rtk_span_of(words[i]));
    }
    *text = rtk_span_is(*text, "None") ? rtk_span_of("null") : *text;
    return is_known || fail(scan, "a value is missing");
}

static bool is_quote(uint8_t byte)
{
    return byte == '"' || byte == '\'';
}

/* An export's manifest is one value, which a JSON library reads later. */
static bool scan_manifest(scanner *scan)
{
    const rtk_span start = scan->rest;
    for (size_t depth = 0; peek(scan) != 0;) {
        rtk_span ignored;
        if (scan->rest.data[0] == '"') {
            if (!scan_string(scan, &ignored)) {
                return false;
            }
            continue;
        }
        const uint8_t byte = take(scan, 1).data[0];
        depth = depth + (byte == '{') - (byte == '}');
        if (depth == 0) {
            break;
        }
    }
    rtk_document_scalar(scan->document, RTK_NODE_STRING,
                        rtk_span_part(start, 0, start.size - scan->rest.size), scan->line);
    return true;
}

static bool scan_key(scanner *scan, bool *is_manifest)
{
    rtk_span key;
    if (!(is_quote(peek(scan)) ? scan_string : scan_word)(scan, &key)) {
        return fail(scan, "a name in quotes is missing");
    }
    *is_manifest = scan->parser == NULL && rtk_span_is(key, RTK_TEXT_MANIFEST);
    rtk_document_key(scan->document, key);
    if (peek(scan) != ':') {
        return fail(scan, "a colon is missing");
    }
    take(scan, 1);
    return true;
}

static uint8_t closer(const rtk_document *document)
{
    return rtk_document_within(document) == RTK_NODE_LIST ? ']' : '}';
}

/* Reads a bracket, or a value with its key; and the comma after. */
static bool step(scanner *scan)
{
    rtk_document *document = scan->document;
    bool is_manifest = false;
    rtk_span text;
    if (document->depth > 0 && peek(scan) == closer(document)) {
        take(scan, 1);
        rtk_document_close(document);
    } else if (document->depth > 0 && closer(document) == '}' && !scan_key(scan, &is_manifest)) {
        return false;
    } else if (peek(scan) == '{' && is_manifest) {
        if (!scan_manifest(scan)) {
            return false;
        }
    } else if (peek(scan) == '{' || peek(scan) == '[') {
        rtk_document_open(document, take(scan, 1).data[0] == '[' ? RTK_NODE_LIST : RTK_NODE_OBJECT,
                          scan->line);
        return !document->batch->failed;
    } else {
        const bool is_string = is_quote(peek(scan));
        if (document->depth == 0 || !(is_string ? scan_string : scan_word)(scan, &text)) {
            return fail(scan, scan->fault != NULL ? scan->fault : "an object or a list is missing");
        }
        rtk_document_scalar(document, is_string ? RTK_NODE_STRING : RTK_NODE_WORD, text,
                            scan->line);
    }
    if (document->batch->failed || (document->depth == 0 && scan->parser == NULL)) {
        return !document->batch->failed;
    }
    const uint8_t next = peek(scan);
    take(scan, next == ',');
    return next == ',' || document->depth == 0 || next == closer(document) ||
           fail(scan, "a comma is missing");
}

size_t rtk_json_read_value(rtk_document *document, rtk_span text, uint64_t line)
{
    scanner scan = {.document = document, .rest = text, .line = line};
    bool ok = step(&scan);
    while (ok && document->depth > 0) {
        ok = step(&scan);
    }
    rtk_document_clear(document);
    rtk_buffer_free(&scan.string);
    return ok ? text.size - scan.rest.size : 0;
}

/* Gives what follows the line's values; all of it if it starts with none. */
static rtk_span read_values(rtk_document *document, rtk_span line, uint64_t number)
{
    line = rtk_span_trim(line);
    for (size_t size = 1; size > 0 && line.size > 0;) {
        size = rtk_json_read_value(document, line, number);
        line = rtk_span_trim(
            rtk_span_from(line, size + (size > 0 && size < line.size && line.data[size] == ',')));
    }
    return line;
}

static rtk_found read_json(rtk_parser *parser, rtk_error *error)
{
    json_state *json = parser->state;
    scanner *scan = &json->scan;
    json->document.batch = &parser->batch;
    json->document.layout = parser->layout;
    if (parser->layout->by_line) {
        rtk_span line;
        const rtk_found found = rtk_parser_line(parser, &line, error);
        line = found == RTK_FOUND ? read_values(&json->document, line, parser->lines.number)
                                  : rtk_span_of("");
        if (rtk_line_is_comment(line)) {
            rtk_parser_set_aside(parser, RTK_RECORD_COMMENT, line);
        } else if (line.size > 0) {
            rtk_batch_add_line(&parser->batch, RTK_RECORD_UNREAD, line, parser->lines.number);
        }
        return found;
    }
    if (scan->parser == NULL) {
        *scan = (scanner){
            .document = &json->document, .parser = parser, .rest = rtk_span_of(""), .line = 1};
    }
    scan->error = error;
    const bool is_over = peek(scan) == 0 && json->document.depth == 0;
    if (!is_over && !step(scan) && !scan->read_failed && !parser->batch.failed) {
        return rtk_parser_reject(parser, scan->line,
                                 peek(scan) == 0 ? "it ends too early" : scan->fault, error);
    }
    if (scan->read_failed) {
        return RTK_FAILED;
    }
    return is_over ? RTK_NONE : RTK_FOUND;
}

/* JSON Lines, if most lines are a value each. */
static bool has_value_lines(rtk_head *head)
{
    rtk_batch batch = {0};
    rtk_document document = {.batch = &batch, .prefix = rtk_span_of("")};
    size_t values = 0;
    size_t others = 0;
    for (size_t i = 0; i < head->count; i++) {
        rtk_batch_clear(&batch);
        rtk_batch_begin(&batch, RTK_RECORD_ROW, rtk_span_of(""), 0);
        const rtk_span line = rtk_span_trim(head->lines[i]);
        const bool is_value = read_values(&document, line, 0).size == 0;
        values += is_value;
        others += !is_value && !rtk_line_is_comment(line);
    }
    head->out_of_memory |= batch.failed && !batch.too_large && !batch.too_deep;
    rtk_document_free(&document);
    rtk_batch_free(&batch);
    return values > others;
}

static bool recognise_json(rtk_head *head, rtk_layout *layout)
{
    size_t first = 0;
    while (first + 1 < head->count && rtk_line_is_comment(head->lines[first])) {
        first++;
    }
    const rtk_span line = rtk_span_trim(head->lines[first]);
    const bool starts_well = rtk_is_one_of(line.data[0], "{[");
    const bool goes_on = rtk_is_one_of(line.data[line.size - 1], "{[,");
    layout->description = "JSON";
    layout->root_is_record = true;
    layout->by_line = !(starts_well && goes_on) && has_value_lines(head);
    const bool is_alone = first + 1 == head->count ||
                          (first + 2 == head->count && rtk_line_is_comment(head->lines[first + 1]));
    if (layout->by_line &&
        (!is_alone || (rtk_document_probe(head, layout) && layout->root_is_record))) {
        layout->description = "JSON Lines";
        return true;
    }
    layout->by_line = false;
    return starts_well && rtk_document_probe(head, layout);
}

static void free_json(void *state)
{
    json_state *json = state;
    rtk_document_free(&json->document);
    rtk_buffer_free(&json->scan.string);
}

const rtk_form rtk_form_json = {"json",         sizeof(json_state), true,
                                recognise_json, read_json,          free_json};
