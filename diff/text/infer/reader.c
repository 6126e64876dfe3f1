/* Opens each file in turn, and takes the frame, the table and the wall clocks out of each record.
 */
#include "diff/text/infer/reader.h"

#include "diff/text/infer/sorter.h"

enum { RECORDS_PER_REPORT = 1 << 16, MOST_ROLES = 1 << 16 };

typedef enum key_role {
    ROLE_UNKNOWN,
    ROLE_VALUE,
    ROLE_CLOCK,
    ROLE_CLOCK_BY_NAME,
    ROLE_FRACTION
} key_role;

void rtk_text_reader_init(rtk_text_reader *reader, rtk_dump *dump, rtk_sorter *sorter)
{
    *reader = (rtk_text_reader){.dump = dump,
                                .sorter = sorter,
                                .frame_start.ordinal = -1,
                                .frame_hash = rtk_name_hash(rtk_span_of(dump->frame_column)),
                                .kind_hash = rtk_name_hash(rtk_span_of(dump->kind_column))};
    if (sorter != NULL) {
        rtk_sorter_rewind(sorter);
    }
}

/* Each file of a folder has the first one's form, and a header and titles of its own. */
static bool open_file(rtk_text_reader *reader, rtk_error *error)
{
    const rtk_dump *dump = reader->dump;
    const rtk_text_file file = rtk_dump_file_at(dump, reader->next_file++);
    reader->layout = dump->layout;
    reader->is_open = true;
    if (dump->framing == RTK_FRAMED_BY_FILE) {
        reader->frame = rtk_frame_id_of(dump->files[reader->next_file - 1].number);
    }
    if (dump->is_folder && dump->layout.form == &rtk_form_table &&
        !rtk_layout_detect(&reader->layout, &file, dump->options, rtk_form_table.name, error) &&
        error->code != RETICK_ERROR_FOREIGN) {
        return false;
    }
    const bool ok = rtk_parser_open(&reader->parser, &reader->layout, &file, error);
    reader->parser.only_frames =
        reader->only_frames && dump->framing == RTK_FRAMED_BY_COLUMN ? dump->frame_column : NULL;
    return ok;
}

static rtk_found next_record(rtk_text_reader *reader, rtk_record *record, rtk_error *error)
{
    rtk_parser *parser = &reader->parser;
    while (reader->next_record >= parser->comments.record_count + parser->batch.record_count) {
        reader->next_record = 0;
        if (!reader->is_open) {
            if (reader->next_file == reader->dump->file_count) {
                return RTK_NONE;
            }
            /* An empty file is still a frame. */
            *record = (rtk_record){.kind = RTK_RECORD_CHILD, .table = rtk_span_of("")};
            return open_file(reader, error) ? RTK_FOUND : RTK_FAILED;
        }
        const rtk_found found = rtk_parser_read(parser, error);
        if (found == RTK_FAILED) {
            reader->dump->has_bad_syntax = parser->has_bad_syntax;
            return RTK_FAILED;
        }
        if (found == RTK_NONE) {
            rtk_parser_close(parser);
            reader->is_open = false;
        }
    }
    const size_t index = reader->next_record++;
    const size_t comments = parser->comments.record_count;
    *record = index < comments ? parser->comments.records[index]
                               : parser->batch.records[index - comments];
    return RTK_FOUND;
}

/* A name's first value settles its role, so a count of nanoseconds that starts at zero never turns
 * into a wall clock. */
static key_role first_role(rtk_text_reader *reader, const rtk_text_cell *cell)
{
    const char *chosen = reader->dump->options->frame_column;
    const rtk_clock_rank rank = rtk_name_clock_rank(cell->name);
    if (chosen != NULL && rtk_span_alike(cell->name, rtk_span_of(chosen))) {
        return ROLE_VALUE;
    }
    if (rank == RTK_CLOCK_BY_NAME || rank == RTK_CLOCK_FRACTION) {
        return rank == RTK_CLOCK_BY_NAME ? ROLE_CLOCK_BY_NAME : ROLE_FRACTION;
    }
    const bool starts_at_zero =
        rtk_span_starts(cell->value, "00:00") || rtk_span_starts(cell->value, "0:00");
    const bool is_time = (rank == RTK_CLOCK_BY_VALUE || rtk_span_is(cell->name, "column1")) &&
                         !starts_at_zero && rtk_is_time_of_day(&reader->parser.clocks, cell->value);
    return is_time || (rank == RTK_CLOCK_BY_VALUE && rtk_is_unix_time(cell->value)) ? ROLE_CLOCK
                                                                                    : ROLE_VALUE;
}

static key_role role_of(rtk_text_reader *reader, const rtk_text_cell *cell)
{
    key_role found = (key_role)rtk_hash_index_get(&reader->roles, cell->name_hash);
    if (found == ROLE_UNKNOWN) {
        found = first_role(reader, cell);
        uint64_t *kept = reader->roles.count < MOST_ROLES
                             ? rtk_hash_index_edit(&reader->roles, cell->name_hash)
                             : &(uint64_t){0};
        reader->parser.batch.failed |= kept == NULL || reader->parser.clocks.failed;
        if (kept != NULL) {
            *kept = found;
        }
    }
    if (found == ROLE_CLOCK && !rtk_is_unix_time(cell->value) &&
        !rtk_is_time_of_day(&reader->parser.clocks, cell->value)) {
        return ROLE_VALUE;
    }
    return found;
}

/* Moves the record's cells to the reader's own, where there is room for one more before them. */
static void take_clocks(rtk_text_reader *reader, rtk_entry *entry)
{
    rtk_record *record = &entry->record;
    const rtk_text_cell *given = record->cells;
    const size_t count = record->cell_count;
    const bool looks = record->kind < RTK_RECORD_TITLE && !reader->dump->is_export;
    rtk_text_cell *clocks = reader->cells + 1 + count;
    bool has_fraction = false;
    record->cells = reader->cells + 1;
    record->cell_count = 0;
    entry->clocks = clocks;
    for (size_t i = 0; i < count; i++) {
        rtk_text_cell cell = given[i];
        cell.name_hash = rtk_name_hash(cell.name);
        const key_role found = looks ? role_of(reader, &cell) : ROLE_VALUE;
        has_fraction |= found == ROLE_FRACTION;
        if (found == ROLE_CLOCK || found == ROLE_CLOCK_BY_NAME) {
            clocks[entry->clock_count++] = cell;
        } else {
            record->cells[record->cell_count++] = cell;
        }
    }
    if (has_fraction && entry->clock_count > 0) {
        const size_t values = record->cell_count;
        record->cell_count = 0;
        for (size_t i = 0; i < values; i++) {
            const bool is_fraction = role_of(reader, &record->cells[i]) == ROLE_FRACTION;
            *(is_fraction ? &clocks[entry->clock_count++] : &record->cells[record->cell_count++]) =
                record->cells[i];
        }
    }
}

static rtk_text_cell *find_cell(const rtk_record *record, uint64_t name_hash)
{
    for (size_t i = 0; i < record->cell_count; i++) {
        if (record->cells[i].name_hash == name_hash) {
            return &record->cells[i];
        }
    }
    return NULL;
}

static void remove_cell(rtk_record *record, const rtk_text_cell *cell)
{
    memmove(record->cells + 1, record->cells, (size_t)(cell - record->cells) * sizeof *cell);
    record->cells++;
    record->cell_count--;
}

/* The frame that a record names, or else the one in force. */
static rtk_frame_id take_frame(rtk_text_reader *reader, rtk_record *record)
{
    const rtk_dump *dump = reader->dump;
    if (dump->framing == RTK_FRAMED_BY_RECORD) {
        return rtk_frame_id_of(reader->frame_start.ordinal + 1);
    }
    const rtk_text_cell *cell =
        dump->framing == RTK_FRAMED_BY_COLUMN ? find_cell(record, reader->frame_hash) : NULL;
    if (cell != NULL && (record->traits & RTK_IS_LINE) != 0 && cell->line != record->line) {
        cell = NULL;
    }
    const rtk_frame_id frame = cell != NULL ? rtk_frame_id_parse(cell->value) : (rtk_frame_id){0};
    const bool is_setup = dump->is_export && cell != NULL &&
                          (cell->value.size == 0 || rtk_span_is(cell->value, "null"));
    if (frame.known || is_setup) {
        if (!dump->restarts) {
            remove_cell(record, cell);
        }
        return frame;
    }
    if (dump->is_export && record->cell_count > 1) {
        record->kind = RTK_RECORD_UNREAD;
    }
    return reader->frame;
}

/* False if the record is passed over, along with all up to the place to resume at. */
static bool place_record(rtk_text_reader *reader, rtk_record *record)
{
    const rtk_dump *dump = reader->dump;
    const rtk_frame_id frame = take_frame(reader, record);
    if (rtk_frame_id_compare(&frame, &reader->frame) != 0) {
        reader->frame_start =
            (rtk_frame_place){reader->parser.place, reader->frame_start.ordinal + 1};
        reader->frame = frame;
        reader->siblings = 0;
        if (reader->frame_start.ordinal == 1 && dump->resume.ordinal > 1) {
            return false;
        }
    }
    reader->siblings += record->cell_count > 0;
    const rtk_text_cell *kind =
        dump->kind_column[0] != 0 ? find_cell(record, reader->kind_hash) : NULL;
    if (kind != NULL && kind->value.size > 0) {
        record->table = kind->value;
        remove_cell(record, kind);
    }
    return true;
}

static bool resume(rtk_text_reader *reader, rtk_error *error)
{
    reader->next_record = SIZE_MAX;
    reader->frame = (rtk_frame_id){0};
    reader->frame_start.ordinal = reader->dump->resume.ordinal - 1;
    return rtk_lines_jump(&reader->parser.lines, reader->dump->resume.place, error);
}

/* Rows within a record that has no id say which of the frame's records it was. */
static void name_parent(rtk_text_reader *reader, rtk_record *record)
{
    const rtk_span name = rtk_span_of(RTK_TEXT_PARENT);
    if (reader->siblings > 1 && reader->layout.form->is_document && !reader->dump->is_export &&
        record->cell_count > 0 && find_cell(record, rtk_name_hash(name)) == NULL) {
        *--record->cells =
            (rtk_text_cell){.name = name,
                            .name_hash = rtk_name_hash(name),
                            .line = record->line,
                            .value = rtk_batch_indexed(&reader->parser.batch, rtk_span_of(""),
                                                       reader->siblings - 1)};
        record->cell_count++;
    }
}

static rtk_found next_entry(rtk_text_reader *reader, rtk_entry *entry, rtk_error *error)
{
    rtk_record *record = &entry->record;
    const rtk_found found = next_record(reader, record, error);
    if (found != RTK_FOUND) {
        return found;
    }
    const size_t room = record->cell_count * 2 + 1;
    entry->clock_count = 0;
    if (room > reader->cell_capacity &&
        !rtk_reserve(NULL, &reader->cells, &reader->cell_capacity, room, sizeof *reader->cells)) {
        return RTK_FAIL_MEMORY(error) ? RTK_FOUND : RTK_FAILED;
    }
    take_clocks(reader, entry);
    if (record->kind == RTK_RECORD_ROW && !reader->raw && !place_record(reader, record)) {
        return resume(reader, error) ? next_entry(reader, entry, error) : RTK_FAILED;
    }
    if (record->kind == RTK_RECORD_CHILD) {
        name_parent(reader, record);
    }
    return !reader->parser.batch.failed ||
                   rtk_batch_check(&reader->parser.batch, record->line, error)
               ? RTK_FOUND
               : RTK_FAILED;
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
    const rtk_found found = next_entry(reader, entry, error);
    entry->file = reader->next_file - 1;
    if (found == RTK_FAILED) {
        rtk_dump_blame(dump, entry->file, error);
    }
    entry->frame = dump->restarts && reader->frame.known
                       ? rtk_frame_id_of(reader->frame_start.ordinal)
                       : reader->frame;
    entry->own_frame = reader->frame.real;
    const bool is_past = dump->last.known && rtk_frame_id_compare(&entry->frame, &dump->last) > 0;
    return found == RTK_FOUND && is_past ? RTK_NONE : found;
}

void rtk_text_reader_free(rtk_text_reader *reader)
{
    rtk_parser_close(&reader->parser);
    rtk_hash_index_free(&reader->roles);
    rtk_release(NULL, reader->cells);
    *reader = (rtk_text_reader){0};
}
