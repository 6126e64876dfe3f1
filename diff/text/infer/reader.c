/* Opens each file in turn, and takes the frame and the table out of each record. */
#include "diff/text/infer/reader.h"

#include "diff/text/infer/sorter.h"

enum { RECORDS_PER_REPORT = 1 << 16 };

void rtk_text_reader_init(rtk_text_reader *reader, const rtk_dump *dump, rtk_sorter *sorter)
{
    *reader = (rtk_text_reader){.dump = dump, .sorter = sorter};
    if (sorter != NULL) {
        rtk_sorter_rewind(sorter);
    }
}

/* Each file of a folder has the first one's form, and a header and titles of its own. */
static bool open_file(rtk_text_reader *reader, rtk_error *error)
{
    const rtk_dump *dump = reader->dump;
    rtk_source source;
    reader->file = reader->next_file++;
    reader->layout = dump->layout;
    reader->is_open = true;
    if (dump->framing == RTK_FRAMED_BY_FILE) {
        reader->stamp = rtk_stamp_of(dump->files[reader->file].number);
    }
    if (dump->is_folder && dump->layout.form == &rtk_form_table) {
        if (!rtk_dump_source(dump, reader->file, &source, error)) {
            return false;
        }
        if (!rtk_layout_refresh(&reader->layout, source, error)) {
            return rtk_dump_blame(dump, reader->file, error);
        }
    }
    return rtk_dump_source(dump, reader->file, &source, error) &&
           (rtk_parser_open(&reader->parser, &reader->layout, source, error) ||
            rtk_dump_blame(dump, reader->file, error));
}

/* Once the header has been read. */
static bool resume(rtk_text_reader *reader, rtk_error *error)
{
    reader->has_resumed = true;
    rtk_found found = RTK_FOUND;
    while (found == RTK_FOUND && reader->parser.lines.number < reader->layout.data_line) {
        found = rtk_parser_read(&reader->parser, error);
    }
    return found != RTK_FAILED &&
           rtk_lines_jump(&reader->parser.lines, reader->dump->resume, error);
}

static rtk_found next_record(rtk_text_reader *reader, rtk_record *record, rtk_error *error)
{
    rtk_parser *parser = &reader->parser;
    while (reader->next_record >= parser->batch.record_count) {
        reader->next_record = 0;
        if (!reader->is_open) {
            if (reader->next_file == reader->dump->file_count) {
                return RTK_NONE;
            }
            if (!open_file(reader, error)) {
                return RTK_FAILED;
            }
            if (reader->dump->framing == RTK_FRAMED_BY_FILE && reader->dump->is_folder) {
                /* An empty file is still a frame. */
                *record = (rtk_record){.kind = RTK_RECORD_CHILD, .table = rtk_span_of("")};
                return RTK_FOUND;
            }
        }
        const bool resumed =
            reader->has_resumed || reader->dump->resume.offset == 0 || resume(reader, error);
        const rtk_found found = resumed ? rtk_parser_read(parser, error) : RTK_FAILED;
        if (found == RTK_FAILED) {
            rtk_dump_blame(reader->dump, reader->file, error);
            return RTK_FAILED;
        }
        if (found == RTK_NONE) {
            rtk_parser_close(parser);
            reader->is_open = false;
        }
    }
    *record = parser->batch.records[reader->next_record++];
    return RTK_FOUND;
}

static void remove_cell(rtk_record *record, const rtk_text_cell *cell)
{
    const size_t index = (size_t)(cell - record->cells);
    memmove(record->cells + 1, record->cells, index * sizeof *cell);
    record->cells++;
    record->cell_count--;
}

/* A row whose frame is no number becomes a line that was not understood. */
static void reject(rtk_batch *batch, rtk_record *record)
{
    size_t size = 0;
    for (size_t i = 0; i < record->cell_count; i++) {
        size += record->cells[i].name.size + record->cells[i].value.size + 2;
    }
    uint8_t *room = rtk_batch_room(batch, size);
    for (size_t i = 0, at = 0; room != NULL && i < record->cell_count; i++) {
        const rtk_text_cell *cell = &record->cells[i];
        memcpy(room + at, cell->name.data, cell->name.size);
        at += cell->name.size;
        room[at++] = '=';
        memcpy(room + at, cell->value.data, cell->value.size);
        at += cell->value.size;
        room[at++] = ' ';
    }
    record->kind = RTK_RECORD_UNREAD;
    record->table = rtk_span_of(RTK_TEXT_UNREAD);
    record->cell_count = 1;
    record->cells[0] = (rtk_text_cell){rtk_span_of(RTK_TEXT_WORDS),
                                       room != NULL ? (rtk_span){room, size - 1} : rtk_span_of(""),
                                       record->line, true};
}

static void take_frame(rtk_text_reader *reader, rtk_record *record)
{
    const rtk_dump *dump = reader->dump;
    if (dump->framing == RTK_FRAMED_BY_RECORD) {
        reader->stamp = rtk_stamp_of(reader->stamp.known ? reader->stamp.integer + 1 : 0);
    }
    const rtk_text_cell *cell = dump->framing == RTK_FRAMED_BY_COLUMN
                                    ? rtk_record_find(record, rtk_span_of(dump->frame_column))
                                    : NULL;
    if (cell == NULL && dump->is_export && record->cell_count > 1) {
        reject(&reader->parser.batch, record);
        return;
    }
    if (cell != NULL) {
        const rtk_stamp stamp = rtk_stamp_parse(cell->value);
        const bool is_setup =
            dump->is_export && (cell->value.size == 0 || rtk_span_is(cell->value, "null"));
        if (!stamp.known && !is_setup) {
            reject(&reader->parser.batch, record);
            return;
        }
        reader->stamp = stamp;
        remove_cell(record, cell);
    }
    cell =
        dump->kind_column[0] != 0 ? rtk_record_find(record, rtk_span_of(dump->kind_column)) : NULL;
    if (cell != NULL && cell->value.size > 0) {
        record->table = cell->value;
        remove_cell(record, cell);
    }
}

rtk_found rtk_text_reader_next(rtk_text_reader *reader, rtk_entry *entry, rtk_error *error)
{
    const rtk_dump *dump = reader->dump;
    if (++reader->given % RECORDS_PER_REPORT == 0 &&
        !rtk_progress_step(&dump->progress, "reading rows", reader->given, 0, error)) {
        return RTK_FAILED;
    }
    if (reader->sorter != NULL) {
        return rtk_sorter_next(reader->sorter, entry, error);
    }
    const rtk_found found = next_record(reader, &entry->record, error);
    if (found != RTK_FOUND) {
        return found;
    }
    if (entry->record.kind == RTK_RECORD_ROW && !reader->raw) {
        take_frame(reader, &entry->record);
    }
    if (reader->parser.batch.failed &&
        !rtk_batch_check(&reader->parser.batch, entry->record.line, error)) {
        rtk_dump_blame(dump, reader->file, error);
        return RTK_FAILED;
    }
    entry->stamp = reader->stamp;
    entry->file = reader->file;
    const bool is_past =
        dump->last.known && entry->stamp.known && rtk_stamp_compare(&entry->stamp, &dump->last) > 0;
    return is_past ? RTK_NONE : RTK_FOUND;
}

void rtk_text_reader_free(rtk_text_reader *reader)
{
    rtk_parser_close(&reader->parser);
}
