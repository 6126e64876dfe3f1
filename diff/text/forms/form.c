/* Chooses a file's form from its first lines, and runs that form's reader. */
#include "diff/text/forms/form.h"

#include "diff/text/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HEAD_LINES = 400, HEAD_BYTES = 4 << 20 };

/* The first to recognise a file has it. */
static const rtk_form *const forms[] = {&rtk_form_blocks, &rtk_form_json,  &rtk_form_events,
                                        &rtk_form_table,  &rtk_form_pairs, &rtk_form_tree};

bool rtk_line_is_comment(rtk_span line)
{
    line = rtk_span_trim(line);
    return rtk_span_starts(line, "#") || rtk_span_starts(line, "//") ||
           rtk_span_starts(line, "```");
}

static bool read_head(rtk_head *head, rtk_lines *lines, rtk_error *error)
{
    head->lines = rtk_arena_allocate(&head->text, HEAD_LINES * sizeof *head->lines);
    head->numbers = rtk_arena_allocate(&head->text, HEAD_LINES * sizeof *head->numbers);
    if (head->lines == NULL || head->numbers == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    lines->give_pieces = true;
    for (size_t bytes = 0; head->count < HEAD_LINES && bytes < HEAD_BYTES && !lines->is_piece;) {
        rtk_span line;
        const rtk_found found = rtk_lines_next(lines, &line, error);
        if (found != RTK_FOUND) {
            return found == RTK_NONE;
        }
        if (rtk_span_trim(line).size == 0) {
            continue;
        }
        if (head->count < 2 && rtk_span_find(line, 0, 0) < line.size) {
            return RTK_FAIL(
                error, RETICK_ERROR_FOREIGN,
                "it is neither a retick log nor text: line %" PRIu64 " holds a NUL byte%s",
                lines->number, rtk_span_starts(line, "PK") ? "; save a spreadsheet as CSV" : "");
        }
        line.data = (const uint8_t *)rtk_arena_copy(&head->text, line.data, line.size);
        if (line.data == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
        head->lines[head->count] = line;
        head->numbers[head->count++] = lines->number;
        bytes += line.size;
    }
    return true;
}

static bool choose_form(rtk_layout *layout, const rtk_head *head, rtk_error *error)
{
    const rtk_text_options *options = layout->options;
    if (head->count == 0) {
        return RTK_FAIL(error, RETICK_ERROR_FOREIGN, "it is empty");
    }
    if (options->pattern != NULL) {
        layout->form = &rtk_form_pattern;
        return true;
    }
    for (size_t i = 0; i < RETICK_COUNT(forms); i++) {
        const bool named = options->form != NULL && strcmp(options->form, forms[i]->name) == 0;
        if ((named || options->form == NULL) && (forms[i]->recognise(head, layout) || named)) {
            layout->form = forms[i];
            return true;
        }
    }
    if (options->form != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "--form takes table, blocks, json, pairs, tree or events, not '%s'",
                        options->form);
    }
    return RTK_FAIL(error, RETICK_ERROR_FOREIGN,
                    "it is not a retick log, nor text with rows in a known form (line %" PRIu64
                    " is \"%.*s\"); describe its lines with --pattern",
                    head->numbers[0], RTK_QUOTED(head->lines[0]));
}

bool rtk_layout_detect(rtk_layout *layout, rtk_source source, const rtk_text_options *options,
                       rtk_error *error)
{
    rtk_lines lines;
    rtk_head head = {0};
    *layout = (rtk_layout){.options = options};
    const bool ok = rtk_lines_open(&lines, source, error) && read_head(&head, &lines, error) &&
                    choose_form(layout, &head, error);
    rtk_lines_close(&lines);
    rtk_arena_free(&head.text);
    return ok;
}

bool rtk_layout_refresh(rtk_layout *layout, rtk_source source, rtk_error *error)
{
    rtk_lines lines;
    rtk_head head = {0};
    rtk_layout own = *layout;
    const bool ok = rtk_lines_open(&lines, source, error) && read_head(&head, &lines, error);
    if (ok && head.count > 0 && layout->form->recognise(&head, &own) &&
        own.separator == layout->separator) {
        *layout = own;
    }
    rtk_lines_close(&lines);
    rtk_arena_free(&head.text);
    return ok;
}

const char *rtk_layout_describe(const rtk_layout *layout)
{
    if (layout->form == &rtk_form_table) {
        if (layout->decimal_comma) {
            return "a table with decimal commas";
        }
        return layout->separator == ',' ? "CSV" : layout->separator == '\t' ? "TSV" : "a table";
    }
    if (layout->form == &rtk_form_json) {
        return layout->by_line ? "JSON Lines" : "JSON";
    }
    if (layout->form == &rtk_form_blocks) {
        return "ITEM blocks";
    }
    if (layout->form == &rtk_form_pairs) {
        return "lines of keys and values";
    }
    if (layout->form == &rtk_form_tree) {
        return "an indented tree";
    }
    return layout->form == &rtk_form_events ? "an event trace" : "lines that match the pattern";
}

bool rtk_parser_open(rtk_parser *parser, const rtk_layout *layout, rtk_source source,
                     rtk_error *error)
{
    *parser = (rtk_parser){.layout = layout};
    if (!rtk_lines_open(&parser->lines, source, error)) {
        return false;
    }
    parser->state = calloc(1, layout->form->state_size + 1);
    return parser->state != NULL || RTK_FAIL_MEMORY(error);
}

rtk_found rtk_parser_read(rtk_parser *parser, rtk_error *error)
{
    rtk_found found = RTK_FOUND;
    do {
        rtk_batch_clear(&parser->batch);
        found = parser->layout->form->read(parser, error);
        if (found == RTK_FAILED || !rtk_batch_check(&parser->batch, parser->lines.number, error)) {
            return RTK_FAILED;
        }
    } while (found == RTK_FOUND && parser->batch.record_count == 0);
    return parser->batch.record_count > 0 ? RTK_FOUND : RTK_NONE;
}

rtk_found rtk_parser_line(rtk_parser *parser, rtk_span *line, rtk_error *error)
{
    rtk_found found = RTK_FOUND;
    do {
        found = rtk_lines_next(&parser->lines, line, error);
    } while (found == RTK_FOUND && rtk_span_trim(*line).size == 0);
    return found;
}

/* Whether the words are names and values in turn, as in "x 1.5 state idle". */
static bool alternates(rtk_span words)
{
    for (rtk_span name = rtk_span_word(&words); name.size > 0; name = rtk_span_word(&words)) {
        if (rtk_span_skip(name, 0, rtk_is_letter) < name.size || rtk_span_word(&words).size == 0) {
            return false;
        }
    }
    return true;
}

void rtk_marker_add(rtk_batch *batch, const rtk_marker *marker, uint64_t line)
{
    rtk_span rest = rtk_batch_keep(batch, marker->rest);
    rtk_batch_add_cell(batch, (rtk_text_cell){rtk_batch_keep(batch, marker->name),
                                              rtk_batch_keep(batch, marker->value), line, false});
    if (marker->lead.size > 0) {
        rtk_batch_add_cell(batch, (rtk_text_cell){rtk_span_of("title"),
                                                  rtk_batch_keep(batch, marker->lead), line, true});
    }
    if (!alternates(rest)) {
        rtk_batch_add_cell(batch, (rtk_text_cell){rtk_span_of(RTK_TEXT_WORDS), rest, line, true});
        return;
    }
    for (rtk_span name = rtk_span_word(&rest); name.size > 0; name = rtk_span_word(&rest)) {
        rtk_batch_add_cell(batch, (rtk_text_cell){name, rtk_span_word(&rest), line, false});
    }
}

bool rtk_parser_marker(rtk_parser *parser, rtk_span line)
{
    rtk_batch *batch = &parser->batch;
    rtk_marker marker;
    if (!rtk_marker_parse(line, parser->layout->options->frame_column, &marker)) {
        return false;
    }
    rtk_batch_begin(batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_STATE), parser->lines.number);
    rtk_marker_add(batch, &marker, parser->lines.number);
    return true;
}

void rtk_parser_close(rtk_parser *parser)
{
    if (parser->state != NULL && parser->layout->form->free != NULL) {
        parser->layout->form->free(parser->state);
    }
    free(parser->state);
    rtk_lines_close(&parser->lines);
    rtk_batch_free(&parser->batch);
    *parser = (rtk_parser){0};
}
