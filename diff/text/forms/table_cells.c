/* Cells between separators, quoted as RFC 4180 has it. */
#include "diff/text/forms/table.h"

#include "support/text/number.h"

static size_t cell_end(const rtk_splitter *splitter, size_t at)
{
    const rtk_span line = splitter->line;
    const uint8_t other = splitter->separator == ' ' ? '\t' : splitter->separator;
    while (at < line.size && line.data[at] != splitter->separator && line.data[at] != other) {
        at++;
    }
    return at;
}

/* The place of the closing quote, or the line's size. */
static size_t closing_quote(rtk_splitter *splitter, size_t at)
{
    const rtk_span line = splitter->line;
    for (at = rtk_span_find(line, at, '"'); at + 1 < line.size && line.data[at + 1] == '"';) {
        splitter->has_escape = true;
        at = rtk_span_find(line, at + 2, '"');
    }
    return at;
}

bool rtk_split_cell(rtk_splitter *splitter, rtk_span *cell)
{
    const rtk_span line = splitter->line;
    size_t start = splitter->at;
    if (splitter->done) {
        return false;
    }
    while (start < line.size && rtk_is_blank(line.data[start]) &&
           (line.data[start] != splitter->separator || splitter->separator == ' ')) {
        start++;
    }
    size_t quote = start;
    splitter->has_escape = false;
    splitter->was_quoted = start < line.size && line.data[start] == '"';
    if (splitter->was_quoted) {
        quote = closing_quote(splitter, start + 1);
        splitter->open_quote = quote == line.size;
    }
    const size_t end = cell_end(splitter, quote);
    *cell = rtk_span_trim(rtk_span_part(line, start, end));
    /* Text after the closing quote makes the quotes part of the value. */
    if (splitter->was_quoted && start + cell->size == quote + 1) {
        *cell = rtk_span_part(line, start + 1, quote);
    } else {
        splitter->was_quoted = false;
        splitter->has_escape = false;
    }
    splitter->done = end == line.size;
    splitter->at = end + 1;
    return true;
}

rtk_span rtk_cell_unescape(rtk_batch *batch, rtk_span cell)
{
    uint8_t *room = rtk_batch_room(batch, cell.size);
    size_t size = 0;
    if (room == NULL) {
        return cell;
    }
    for (size_t i = 0; i < cell.size; i++) {
        room[size++] = cell.data[i];
        i += cell.data[i] == '"';
    }
    return (rtk_span){room, size};
}

bool rtk_cell_has_decimal_comma(rtk_span cell)
{
    uint8_t text[RTK_NUMBER_SIZE];
    const size_t comma = rtk_span_find(cell, 0, ',');
    if (comma == 0 || comma + 1 >= cell.size || cell.size > sizeof text) {
        return false;
    }
    memcpy(text, cell.data, cell.size);
    text[comma] = '.';
    return rtk_is_number((rtk_span){text, cell.size});
}
