/* Ordered events, a line each: "[function] text" between BEGIN and END lines, or "frame:counter
 * text". They become traces, which the comparison aligns. A line that describes a unit also
 * becomes a row, so that a finding can name the field. */
#include "diff/text/forms/form.h"

#include "diff/text/forms/split.h"
#include "diff/text/names.h"
#include "support/text/number.h"

enum { COUNTER_DIGITS = 5 };

/* The length of "[function]" at the start of a line, or zero. */
static size_t tag_size(rtk_span line)
{
    const size_t close = rtk_span_find(line, 0, ']');
    return line.data[0] == '[' && close > 1 && close < line.size && rtk_is_letter(line.data[1])
               ? close + 1
               : 0;
}

/* The length of "12:00034" at the start of a line, or zero. */
static size_t counter_size(rtk_span line)
{
    const size_t colon = rtk_span_skip(line, 0, rtk_is_digit);
    const size_t end = rtk_span_skip(line, colon + 1, rtk_is_digit);
    return colon > 0 && colon < line.size && line.data[colon] == ':' &&
                   end - colon > COUNTER_DIGITS &&
                   (end == line.size || rtk_is_blank(line.data[end]))
               ? end
               : 0;
}

static bool is_banner(rtk_span line, const char *word)
{
    return line.data[0] == '=' && rtk_span_starts(rtk_span_strip(line, "= "), word);
}

static bool recognise_events(const rtk_head *head, rtk_layout *layout)
{
    size_t events = 0;
    size_t records = 0;
    for (size_t i = 0; i < head->count; i++) {
        const rtk_span line = rtk_span_trim(head->lines[i]);
        rtk_marker marker;
        if (is_banner(line, "BEGIN ") && i + 1 < head->count &&
            tag_size(rtk_span_trim(head->lines[i + 1])) > 0) {
            return true;
        }
        const bool marks = rtk_marker_parse(line, layout->options->frame_column, &marker);
        events += counter_size(line) > 0 || (tag_size(line) > 0 && !marks);
        records += tag_size(line) > 0 && rtk_pair_count(line) == 2;
    }
    return events * 2 > head->count && records * 2 < events;
}

static void add_frame(rtk_parser *parser, rtk_span value)
{
    const char *chosen = parser->layout->options->frame_column;
    rtk_batch_begin(&parser->batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_STATE),
                    parser->lines.number);
    rtk_batch_add(&parser->batch, rtk_span_of(chosen != NULL ? chosen : "frame"), value, false);
}

/* The next item of "p0;pos(1,2,3),body7": up to a comma or semicolon outside brackets. */
static rtk_span next_item(rtk_span *rest)
{
    size_t end = 0;
    for (int depth = 0; end < rest->size && (depth > 0 || !rtk_is_one_of(rest->data[end], ",;"));
         end++) {
        depth += (rest->data[end] == '(') - (rest->data[end] == ')');
    }
    const rtk_span item = rtk_span_trim(rtk_span_part(*rest, 0, end));
    *rest = rtk_span_from(*rest, end < rest->size ? end + 1 : end);
    return item;
}

static bool is_small_letter(uint8_t byte)
{
    return byte >= 'a' && byte <= 'z';
}

/* Name and value are glued together. Capitals at a name's end belong to a hex value. */
static void add_item(rtk_batch *batch, rtk_span item, uint64_t number)
{
    size_t end = rtk_span_skip(item, 0, rtk_is_letter);
    const bool is_tuple = end < item.size && item.data[end] == '(';
    while (!is_tuple && end > 1 && rtk_is_hex(item.data[end - 1]) &&
           !is_small_letter(item.data[end - 1])) {
        end--;
    }
    const rtk_span name = end > 0 ? rtk_span_part(item, 0, end) : rtk_span_of(RTK_TEXT_WORDS);
    rtk_value_add(batch, name, rtk_span_trim(rtk_span_from(item, end)), number);
}

/* For "[fn] < droid12 = p0;pos(1,2,3),body7": adds the row, and gives the length of the label. */
static size_t add_unit(rtk_batch *batch, rtk_span line, uint64_t number)
{
    const size_t sign = rtk_span_find(line, tag_size(line), '=');
    const rtk_span label = rtk_span_trim(rtk_span_part(line, 0, sign));
    size_t id = label.size;
    while (id > 0 && rtk_is_digit(label.data[id - 1])) {
        id--;
    }
    size_t kind = id;
    while (kind > 0 && rtk_is_letter(label.data[kind - 1])) {
        kind--;
    }
    if (id == label.size || kind == id || rtk_span_find(line, sign, ';') == line.size) {
        return 0;
    }
    rtk_batch_begin(batch, RTK_RECORD_CHILD, rtk_span_part(label, kind, id), number);
    rtk_batch_add(batch, rtk_span_of("id"), rtk_span_from(label, id), false);
    rtk_batch_add(batch, rtk_span_of(RTK_TEXT_PARENT), rtk_span_trim(rtk_span_part(label, 0, kind)),
                  true);
    for (rtk_span rest = rtk_span_from(line, sign + 1); rest.size > 0 && !batch->failed;) {
        const rtk_span item = next_item(&rest);
        if (item.size > 0) {
            add_item(batch, item, number);
        }
    }
    return label.size;
}

static void add_event(rtk_batch *batch, rtk_span line, uint64_t number)
{
    rtk_span label = line;
    rtk_span value = rtk_span_of("");
    size_t sign = line.size;
    while (sign > 0 && line.data[sign - 1] != '=') {
        sign--;
    }
    const size_t unit_label = add_unit(batch, line, number);
    const rtk_span last = rtk_span_trim(rtk_span_from(line, sign));
    const rtk_number whole = rtk_number_parse(last);
    int64_t integer = 0;
    if (unit_label > 0) {
        label.size = unit_label;
    } else if (sign > 1 && whole.kind == RTK_NUMBER_WHOLE &&
               rtk_number_to_integer(&whole, &integer)) {
        label = rtk_span_trim(rtk_span_part(line, 0, sign - 1));
        value = last;
    }
    rtk_batch_begin(batch, RTK_RECORD_EVENT, rtk_span_of(""), number);
    rtk_batch_add(batch, label, value, false);
}

/* The count and the CRC of a BEGIN line. */
static void add_checksum(rtk_batch *batch, rtk_span text, uint64_t number)
{
    rtk_batch_begin(batch, RTK_RECORD_CHECKSUM, rtk_span_of(""), number);
    rtk_batch_add(batch, rtk_span_of(RTK_TEXT_WORDS), rtk_span_strip(text, "=, "), true);
}

static rtk_found read_events(rtk_parser *parser, rtk_error *error)
{
    rtk_span line;
    rtk_marker marker;
    const rtk_found found = rtk_parser_line(parser, &line, error);
    if (found != RTK_FOUND) {
        return found;
    }
    const uint64_t number = parser->lines.number;
    line = rtk_span_trim(line);
    const size_t counter = counter_size(line);
    if (counter > 0) {
        add_frame(parser, rtk_span_part(line, 0, rtk_span_find(line, 0, ':')));
        add_event(&parser->batch, rtk_span_trim(rtk_span_from(line, counter)), number);
    } else if (is_banner(line, "BEGIN ") && rtk_marker_parse(line, "gameTime", &marker)) {
        add_frame(parser, marker.value);
        add_checksum(&parser->batch, marker.rest, number);
    } else if (tag_size(line) == 0 && !is_banner(line, "END ") && rtk_parser_marker(parser, line)) {
        return RTK_FOUND;
    } else if (is_banner(line, "END ") || rtk_span_starts(line, "[BT]") ||
               rtk_line_is_comment(line)) {
        rtk_batch_add_line(&parser->batch, RTK_RECORD_ASIDE, line, number);
    } else {
        add_event(&parser->batch, line, number);
    }
    return RTK_FOUND;
}

const rtk_form rtk_form_events = {"events", 0, recognise_events, read_events, NULL};
