/* A record for each line of key=value or KEY:hex pairs. */
#include "diff/text/forms/form.h"

#include "diff/text/forms/split.h"
#include "diff/text/names.h"

/* Most lines have several pairs, and they are not a tree's: those are indented unevenly. */
static bool recognise_pairs(const rtk_head *head, rtk_layout *layout)
{
    size_t several = 0;
    size_t single = 0;
    size_t others = 0;
    size_t indent = SIZE_MAX;
    for (size_t i = 0; i < head->count; i++) {
        const rtk_span line = head->lines[i];
        const size_t count = rtk_pair_count(line);
        rtk_marker marker;
        if (count < 2 && rtk_line_is_comment(line)) {
            continue;
        }
        if (count < 2 && rtk_marker_parse(line, layout->options->frame_column, &marker)) {
            several += marker.rest.size > 0;
            continue;
        }
        const size_t own_indent = rtk_span_skip(line, 0, rtk_is_blank);
        if (count == 2 && indent != SIZE_MAX && own_indent != indent &&
            rtk_is_letter(line.data[own_indent])) {
            return false;
        }
        indent = count == 2 ? own_indent : indent;
        several += count == 2;
        single += count == 1;
        others += count == 0;
    }
    return several > single && several * 3 > others;
}

/* In "spawn id=3 x=1" the word names the table; anything else before the first key is a field. */
static void add_line(rtk_batch *batch, rtk_span line, const rtk_pair *first, uint64_t number)
{
    const rtk_span lead = rtk_span_strip(rtk_span_part(line, 0, first->start), " \t,;|");
    const rtk_span word = rtk_span_strip(lead, "[]");
    const bool names_table = first->sign == '=' && word.size > 0 &&
                             rtk_span_skip(word, 0, rtk_is_letter) == word.size &&
                             rtk_span_skip(word, 0, rtk_is_hex) < word.size;
    rtk_marker marker;
    rtk_batch_begin(batch, RTK_RECORD_ROW, names_table ? word : rtk_span_of(RTK_TEXT_ROWS), number);
    if (!names_table && rtk_marker_parse(lead, NULL, &marker) && marker.name.data == word.data) {
        rtk_marker_add(batch, &marker, number);
    } else if (!names_table && lead.size > 0) {
        rtk_batch_add(batch, rtk_span_of(RTK_TEXT_WORDS), lead, false);
    }
    rtk_pairs_add(batch, rtk_span_of(""), rtk_span_from(line, first->start), number);
}

static rtk_found read_pairs(rtk_parser *parser, rtk_error *error)
{
    rtk_batch *batch = &parser->batch;
    rtk_span line;
    rtk_pair first;
    const rtk_found found = rtk_parser_line(parser, &line, error);
    if (found != RTK_FOUND) {
        return found;
    }
    const uint64_t number = parser->lines.number;
    const bool is_comment = rtk_line_is_comment(line);
    if ((is_comment || rtk_pair_count(line) < 2) && rtk_parser_marker(parser, line)) {
        return RTK_FOUND;
    }
    if (is_comment) {
        rtk_batch_add_line(batch, RTK_RECORD_ASIDE, line, number);
    } else if (rtk_pair_first(line, &first)) {
        add_line(batch, line, &first, number);
    } else {
        rtk_batch_add_line(batch, RTK_RECORD_UNREAD, line, number);
    }
    return RTK_FOUND;
}

const rtk_form rtk_form_pairs = {"pairs", 0, recognise_pairs, read_pairs, NULL};
