/* Chooses a file's form, and drives its reader. */
#include "diff/text/forms/form.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HEAD_BYTES = 256 << 10, FEWEST_LINES = 8, BINARY_WITHIN = 1024 };

/* In the order in which they are tried. */
static const rtk_form *const forms[] = {&rtk_form_json, &rtk_form_xml,   &rtk_form_blocks,
                                        &rtk_form_yaml, &rtk_form_table, &rtk_form_lines};

bool rtk_line_is_comment(rtk_span line)
{
    line = rtk_span_trim(line);
    return rtk_span_starts(line, "#") || rtk_span_starts(line, "//") ||
           rtk_span_starts(line, "```");
}

/* Unless the text is the whole file, its last line is left out if there is another. */
static void split_head(rtk_head *head, rtk_span text, bool is_whole)
{
    head->count = 0;
    for (size_t at = 0, number = 1; at < text.size && head->count < RTK_HEAD_LINES; number++) {
        size_t end = at;
        while (end < text.size && text.data[end] != '\n' && text.data[end] != '\r') {
            end++;
        }
        const rtk_span line = rtk_span_part(text, at, end);
        if (rtk_span_trim(line).size > 0 && (end < text.size || is_whole || head->count == 0)) {
            head->lines[head->count] = line;
            head->numbers[head->count++] = number;
        }
        at = end + (rtk_span_starts(rtk_span_from(text, end), "\r\n") ? 2 : 1);
    }
}

static bool read_head(rtk_head *head, rtk_lines *lines, rtk_error *error)
{
    rtk_span text;
    for (size_t wanted = HEAD_BYTES;; wanted *= 4) {
        if (!rtk_lines_peek(lines, wanted, &text, error)) {
            return false;
        }
        split_head(head, text, lines->ended);
        if (lines->ended || head->count >= FEWEST_LINES || wanted >= RTK_TEXT_MAX_LINE) {
            break;
        }
    }
    text.size = text.size < BINARY_WITHIN ? text.size : BINARY_WITHIN;
    if (rtk_span_find(text, 0, 0) < text.size) {
        return RTK_FAIL(error, RETICK_ERROR_FOREIGN,
                        "it is neither a retick log nor text; if it is UTF-16 without a mark, add "
                        "--encoding UTF-16LE");
    }
    return head->count > 0 || RTK_FAIL(error, RETICK_ERROR_FOREIGN, "it is empty");
}

static void choose_form(rtk_layout *layout, rtk_head *head, const char *name)
{
    const rtk_layout blank = *layout;
    if (blank.options->pattern != NULL) {
        layout->form = &rtk_form_pattern;
        layout->description = "lines that match --pattern";
        return;
    }
    for (size_t i = 0; i < RETICK_COUNT(forms); i++) {
        /* "pairs", "tree" and "events" are all lines. */
        const bool is_named =
            name != NULL && (strcmp(name, forms[i]->name) == 0 || forms[i] == &rtk_form_lines);
        *layout = blank;
        layout->form = forms[i];
        if (name != NULL && !is_named) {
            continue;
        }
        const bool fits = forms[i]->recognise(head, layout);
        const bool has_lines = !forms[i]->is_document || layout->by_line;
        if (is_named || (fits && (has_lines || blank.options->frame_pattern == NULL))) {
            return;
        }
    }
}

bool rtk_layout_detect(rtk_layout *layout, const rtk_text_file *file,
                       const rtk_text_options *options, const char *form, rtk_error *error)
{
    rtk_head head = {.file = file};
    rtk_lines lines;
    const bool ok = rtk_lines_open(&lines, file, error) && read_head(&head, &lines, error);
    if (ok) {
        *layout = (rtk_layout){.options = options};
        choose_form(layout, &head, form);
    }
    rtk_lines_close(&lines);
    return ok && (!head.out_of_memory || RTK_FAIL_MEMORY(error));
}

bool rtk_parser_open(rtk_parser *parser, const rtk_layout *layout, const rtk_text_file *file,
                     rtk_error *error)
{
    const char *pattern = layout->options->frame_pattern;
    *parser = (rtk_parser){.layout = layout, .state = calloc(1, layout->form->state_size)};
    if (pattern != NULL && !rtk_regex_compile(&parser->frame_pattern, pattern, error)) {
        rtk_error_prefix(error, "--frame-pattern");
        return false;
    }
    if (pattern != NULL && parser->frame_pattern.group_count == 0) {
        return RTK_FAIL(
            error, RETICK_ERROR_MISUSE,
            "--frame-pattern has no group; put the frame in brackets, as in 'tick (\\d+)'");
    }
    return (parser->state != NULL || RTK_FAIL_MEMORY(error)) &&
           rtk_lines_open(&parser->lines, file, error);
}

rtk_found rtk_parser_read(rtk_parser *parser, rtk_error *error)
{
    rtk_batch *batch = &parser->batch;
    rtk_batch *comments = &parser->comments;
    rtk_found found = RTK_FOUND;
    do {
        rtk_batch_clear(batch);
        rtk_batch_clear(comments);
        found = parser->layout->form->read(parser, error);
        batch->failed |= parser->clocks.failed;
        if ((found != RTK_FAILED || batch->failed) &&
            !(rtk_batch_check(batch, parser->lines.number, error) &&
              rtk_batch_check(comments, parser->lines.number, error))) {
            parser->has_bad_syntax = false;
            return RTK_FAILED;
        }
    } while (found == RTK_FOUND && batch->record_count + comments->record_count == 0);
    return found == RTK_NONE && batch->record_count + comments->record_count > 0 ? RTK_FOUND
                                                                                 : found;
}

void rtk_parser_close(rtk_parser *parser)
{
    if (parser->state != NULL) {
        parser->layout->form->free(parser->state);
    }
    free(parser->state);
    rtk_lines_close(&parser->lines);
    rtk_batch_free(&parser->batch);
    rtk_batch_free(&parser->comments);
    rtk_regex_free(&parser->clocks.regex);
    rtk_regex_free(&parser->frame_pattern);
    *parser = (rtk_parser){0};
}

static rtk_found match_frame(rtk_parser *parser, rtk_span line, rtk_error *error)
{
    rtk_regex *regex = &parser->frame_pattern;
    const rtk_found found = rtk_regex_find(regex, NULL, line, 0, error);
    if (found == RTK_FOUND && rtk_regex_group(regex, 1).size > 0) {
        rtk_batch_begin(&parser->batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_STATE),
                        parser->lines.number);
        rtk_batch_add(&parser->batch, rtk_span_of(RTK_TEXT_MATCHED_FRAME),
                      rtk_batch_keep(&parser->batch, rtk_span_trim(rtk_regex_group(regex, 1))));
    }
    return found == RTK_FAILED ? RTK_FAILED : RTK_FOUND;
}

rtk_found rtk_parser_line(rtk_parser *parser, rtk_span *line, rtk_error *error)
{
    rtk_found found = RTK_FOUND;
    do {
        parser->place = rtk_lines_place(&parser->lines);
        found = rtk_lines_next(&parser->lines, line, error);
    } while (found == RTK_FOUND && rtk_span_skip(*line, 0, rtk_is_blank) == line->size);
    return found == RTK_FOUND && parser->frame_pattern.code != NULL
               ? match_frame(parser, *line, error)
               : found;
}

void rtk_parser_set_aside(rtk_parser *parser, rtk_text_record_kind kind, rtk_span text)
{
    rtk_batch_add_line(&parser->comments, kind, text, parser->lines.number);
}

rtk_found rtk_parser_reject(rtk_parser *parser, uint64_t line, const char *cause, rtk_error *error)
{
    parser->has_bad_syntax = true;
    rtk_error_set(error, RETICK_ERROR_DAMAGED, "line %" PRIu64 " is not valid %s: %s", line,
                  parser->layout->description, cause);
    return RTK_FAILED;
}
