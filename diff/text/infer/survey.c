/* The first pass: reads each dump to learn its frames, columns and values. */
#include "diff/text/infer/import_job.h"

#include "record/base/hash.h"

#include <stdlib.h>

/* A key that is not named like one is looked for among a table's first columns. */
enum { UNNAMED_KEY_COLUMNS = 4 };

typedef struct surveyor {
    rtk_study *study;
    size_t side;
    rtk_survey *survey;
    uint64_t frame_serial; /* never repeats, over both sides */
} surveyor;

static void tally(rtk_line_tally *lines, const rtk_entry *entry)
{
    const rtk_span text = entry->record.cells[0].value;
    lines->hash = rtk_hash_pair(lines->hash, rtk_hash_bytes(text.data, text.size));
    if (lines->count++ == 0) {
        lines->first_line = entry->record.line;
        lines->first_file = entry->file;
        snprintf(lines->first_text, sizeof lines->first_text, "%.*s", RTK_QUOTED(text));
    }
}

static void note_frame(surveyor *self, const rtk_stamp *stamp)
{
    rtk_survey *survey = self->survey;
    const int order = survey->frames > 0 ? rtk_stamp_compare(stamp, &survey->last) : 1;
    survey->out_of_order |= order < 0;
    if (order <= 0) {
        return;
    }
    const double step = stamp->real - survey->last.real;
    if (survey->frames == 0) {
        survey->first = *stamp;
    } else {
        survey->shortest_step =
            survey->frames == 1 || step < survey->shortest_step ? step : survey->shortest_step;
        survey->longest_step = step > survey->longest_step ? step : survey->longest_step;
    }
    survey->fractional |= !stamp->is_integer;
    survey->last = *stamp;
    survey->frames++;
    self->frame_serial++;
}

static void start_sheet_frame(surveyor *self, rtk_sheet *sheet)
{
    sheet->last_frame = self->frame_serial;
    sheet->frames[self->side]++;
    for (size_t i = 0; i < sheet->tracked_count[self->side]; i++) {
        rtk_key_evidence *key = &sheet->tracked[self->side][i]->key[self->side];
        const rtk_hash_index spare = key->before;
        key->before = key->now;
        key->now = spare;
        rtk_hash_index_clear(&key->now);
    }
}

static bool note_key(rtk_key_evidence *key, const rtk_entry *entry, const rtk_text_cell *cell,
                     const rtk_number *number, uint64_t parent)
{
    int64_t integer = 0;
    const bool is_integer = rtk_number_to_integer(number, &integer);
    key->unfit |=
        cell->value.size == 0 || (!is_integer && number->kind == RTK_NUMBER_REAL &&
                                  rtk_span_skip(cell->value, 0, rtk_is_hex) < cell->value.size);
    if (key->unfit || key->repeated_line != 0) {
        return true;
    }
    const uint64_t hash =
        rtk_hash_pair(parent, is_integer ? (uint64_t)integer
                                         : rtk_hash_bytes(cell->value.data, cell->value.size));
    uint64_t *line = rtk_hash_index_edit(&key->now, hash);
    if (line == NULL) {
        return false;
    }
    if (*line != 0) {
        key->earlier_line = *line;
        key->repeated_line = entry->record.line;
        key->repeated_file = entry->file;
    }
    *line = entry->record.line;
    key->later_rows += key->before.count > 0;
    key->returning += rtk_hash_index_get(&key->before, hash) != 0;
    return true;
}

static void start_tracking(rtk_sheet *sheet, size_t side, rtk_column *column, size_t position)
{
    const bool may_be_key =
        position < UNNAMED_KEY_COLUMNS || rtk_name_key_rank(column->name) != RTK_NOT_A_KEY;
    if (may_be_key && sheet->tracked_count[side] < RTK_TRACKED_KEYS &&
        !rtk_span_is(column->name, RTK_TEXT_PARENT)) {
        column->key[side].tracked = true;
        sheet->tracked[side][sheet->tracked_count[side]++] = column;
    }
}

static bool note_row(surveyor *self, const rtk_entry *entry, rtk_error *error)
{
    rtk_catalog *catalog = &self->study->catalog;
    const rtk_record *record = &entry->record;
    if (!rtk_catalog_look_up(catalog, self->side, entry, error)) {
        return false;
    }
    rtk_sheet *sheet = catalog->sheet;
    if (sheet->last_frame != self->frame_serial) {
        start_sheet_frame(self, sheet);
    } else {
        sheet->has_crowded_frame = true;
    }
    const rtk_text_cell *parent = record->kind == RTK_RECORD_CHILD
                                      ? rtk_record_find(record, rtk_span_of(RTK_TEXT_PARENT))
                                      : NULL;
    const uint64_t parent_hash =
        parent != NULL ? rtk_hash_bytes(parent->value.data, parent->value.size) : 0;
    for (size_t i = 0; i < record->cell_count; i++) {
        rtk_column *column = catalog->columns[i];
        const rtk_text_cell *cell = &record->cells[i];
        const rtk_number number = rtk_cell_number(cell);
        sheet->spans_lines |= cell->line != record->line;
        if (sheet->rows[self->side] == 0) {
            start_tracking(sheet, self->side, column, i);
        }
        rtk_key_evidence *key = &column->key[self->side];
        if (!rtk_values_add(&column->values[self->side], cell, &number, &catalog->arena) ||
            (key->tracked && !note_key(key, entry, cell, &number, parent_hash))) {
            return RTK_FAIL_MEMORY(error);
        }
    }
    sheet->rows[self->side]++;
    return true;
}

static bool note_entry(surveyor *self, const rtk_entry *entry, rtk_error *error)
{
    const rtk_record_kind kind = entry->record.kind;
    if (entry->stamp.known) {
        note_frame(self, &entry->stamp);
    }
    self->survey->events += kind == RTK_RECORD_EVENT;
    if (kind == RTK_RECORD_UNREAD || kind == RTK_RECORD_ASIDE) {
        tally(kind == RTK_RECORD_UNREAD ? &self->survey->unread : &self->survey->asides, entry);
    }
    return !rtk_entry_is_row(entry) || note_row(self, entry, error) ||
           rtk_dump_blame(self->study->dumps[self->side], entry->file, error);
}

/* Stops at the first frame that is out of order. */
static bool survey_side(surveyor *self, rtk_error *error)
{
    rtk_text_reader reader;
    rtk_entry entry;
    rtk_found found = RTK_FOUND;
    const bool is_sorted = self->study->sorters[self->side] != NULL;
    *self->survey = (rtk_survey){0};
    self->frame_serial++;
    rtk_text_reader_init(&reader, self->study->dumps[self->side], self->study->sorters[self->side]);
    while (found == RTK_FOUND && (is_sorted || !self->survey->out_of_order)) {
        found = rtk_text_reader_next(&reader, &entry, error);
        if (found == RTK_FOUND && !note_entry(self, &entry, error)) {
            found = RTK_FAILED;
        }
    }
    rtk_text_reader_free(&reader);
    return found != RTK_FAILED;
}

bool rtk_study_survey(rtk_study *study, rtk_error *error)
{
    surveyor self = {.study = study};
    while (self.side < study->count) {
        self.survey = &study->surveys[self.side];
        if (!survey_side(&self, error)) {
            return false;
        }
        if (self.survey->out_of_order && study->sorters[self.side] == NULL) {
            study->sorters[self.side] = rtk_sorter_open(study->dumps[self.side], error);
            if (study->sorters[self.side] == NULL) {
                return false;
            }
            rtk_catalog_free(&study->catalog);
            self.side = 0;
        } else {
            study->fractional |= self.survey->fractional;
            self.side++;
        }
    }
    return true;
}

void rtk_study_free(rtk_study *study)
{
    for (size_t side = 0; side < RTK_SIDES; side++) {
        if (study->schemas[side] != NULL) {
            rtk_schema_free(study->schemas[side]);
        }
        free(study->schemas[side]);
        rtk_sorter_close(study->sorters[side]);
    }
    rtk_catalog_free(&study->catalog);
    *study = (rtk_study){0};
}
