/* The first full pass: every record's names and values, the order of the frames, and a tally of all
 * that will not be compared as a row. */
#include "diff/text/infer/import_job.h"

#include "support/text/number.h"

#include <math.h>
#include <stdlib.h>

typedef struct surveyor {
    rtk_import_job *job;
    size_t side;
    rtk_survey *survey;
    rtk_clock_finder clocks;
    const rtk_text_table *last_table; /* in this frame */
    rtk_hash_index keys;
} surveyor;

bool rtk_survey_row(rtk_import_job *job, size_t side, const rtk_record *record, rtk_error *error)
{
    rtk_catalog *catalog = &job->catalog;
    if (!rtk_catalog_look_up(catalog, side, record, error)) {
        return false;
    }
    rtk_text_table *table = catalog->table;
    table->rows[side]++;
    table->has_loose_rows[side] |= (record->traits & RTK_HAS_COLUMNS) == 0;
    for (size_t i = 0; i < record->cell_count; i++) {
        rtk_values_add(&catalog->columns[i]->values[side], &record->cells[i]);
        catalog->columns[i]->is_label |= record->cells[i].is_label;
        table->spans_lines |= record->cells[i].line > record->line;
    }
    return true;
}

static void note_clock(rtk_survey *survey, rtk_span name)
{
    survey->clocks++;
    for (size_t i = 0; i < RTK_SHOWN_CLOCKS; i++) {
        char *shown = survey->clock_names[i];
        if (shown[0] == 0) {
            snprintf(shown, RTK_SHOWN_LINE_SIZE, "%.*s", RTK_QUOTED(name));
        }
        if (rtk_span_starts(name, shown)) {
            break;
        }
    }
}

/* Of the words alone: without dates and times, blanks, or what a spreadsheet adds. */
static uint64_t hash_words(surveyor *self, rtk_span text, uint64_t hash)
{
    for (size_t at = 0; at < text.size;) {
        const rtk_span clock = rtk_clock_find(&self->clocks, text, at);
        const size_t end = clock.size > 0 ? (size_t)(clock.data - text.data) : text.size;
        for (size_t start = at; at <= end; at++) {
            if (at == end || rtk_is_one_of(text.data[at], " \t\r\n,;\"")) {
                hash = at > start
                           ? rtk_hash_pair(hash, rtk_name_hash(rtk_span_part(text, start, at)))
                           : hash;
                start = at + 1;
            }
        }
        at = end + clock.size;
        if (clock.size > 0) {
            note_clock(self->survey, rtk_span_of("titles and comments"));
        }
    }
    return hash;
}

static uint64_t hash_in_any_case(rtk_span text)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < text.size; i++) {
        hash = hash * 131 + rtk_lower(text.data[i]);
    }
    return hash;
}

static void tally(surveyor *self, rtk_line_tally *lines, const rtk_entry *entry,
                  const rtk_text_cell *cells, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        const rtk_number number = rtk_number_parse(cells[i].value);
        const bool is_exact =
            number.kind == RTK_NUMBER_REAL ||
            (number.kind == RTK_NUMBER_WHOLE && number.magnitude <= RTK_EXACT_IN_DOUBLE);
        const uint64_t name = hash_in_any_case(cells[i].name);
        if (is_exact && !cells[i].is_string && (entry->record.traits & RTK_IS_LINE) == 0) {
            hash += rtk_hash_pair(name, rtk_hash_bytes(&number.real, sizeof number.real));
        } else if (cells[i].value.size > 0) {
            hash += hash_words(self, cells[i].value,
                               name + ((entry->record.traits & RTK_IS_LINE) != 0 ? i : 0));
        }
    }
    if (lines->count == 0) {
        const bool is_text = rtk_span_is(cells[0].name, RTK_TEXT_WORDS);
        lines->first_file = entry->file;
        snprintf(lines->first_text, sizeof lines->first_text, "%.*s%s%.*s",
                 RTK_QUOTED(is_text ? rtk_span_of("") : cells[0].name), is_text ? "" : " ",
                 RTK_QUOTED(cells[0].value));
    }
    if (lines->count < RTK_LISTED_LINES) {
        lines->lines[lines->count].number = cells[0].line;
        lines->lines[lines->count].hash = hash;
    }
    /* The members of a document may come in any order. */
    const bool has_order = entry->record.kind != RTK_RECORD_SETUP ||
                           !self->job->dumps[self->side]->layout.form->is_document;
    lines->hash = has_order ? rtk_hash_pair(lines->hash, hash) : lines->hash + hash;
    lines->count++;
}

/* Who wrote the file, and prose before the first frame, are not the game's set-up. Were they
 * compared as such, two players' dumps would always differ there first. */
static void take_out_titles(surveyor *self, rtk_entry *entry)
{
    rtk_record *record = &entry->record;
    const size_t count = record->cell_count;
    if ((record->traits & RTK_IS_PROSE) != 0) {
        tally(self, &self->survey->comments, entry, record->cells, count);
        record->cell_count = 0;
        return;
    }
    record->cell_count = 0;
    for (size_t i = 0, end = 0; i < count; i = end) {
        const bool is_title = rtk_name_is_provenance(record->cells[i].name);
        end = i + 1;
        while (is_title && (record->traits & RTK_IS_LINE) != 0 && end < count &&
               record->cells[end].line == record->cells[i].line &&
               !rtk_name_is_setup(record->cells[end].name)) {
            end++;
        }
        if (is_title) {
            tally(self, &self->survey->comments, entry, record->cells + i, end - i);
        } else {
            record->cells[record->cell_count++] = record->cells[i];
        }
    }
}

static void note_frame(surveyor *self, const rtk_frame_id *frame)
{
    rtk_survey *survey = self->survey;
    const int order = rtk_frame_id_compare(frame, &survey->last);
    if (order == 0) {
        return;
    }
    /* The step to where reading resumes is none of the dump's. */
    if (survey->frames > (self->job->dumps[self->side]->resume.ordinal > 1 ? 1U : 0U)) {
        survey->shortest_step = fmin(survey->shortest_step, frame->real - survey->last.real);
        survey->longest_step = fmax(survey->longest_step, frame->real - survey->last.real);
    }
    self->job->has_times |= !frame->is_integer;
    self->last_table = NULL;
    rtk_hash_index_clear(&self->keys);
    survey->out_of_order |= order < 0;
    survey->frames++;
    survey->last = *frame;
}

/* Sees whether a frame has a key twice. Equal numbers are one key, however they are written. */
static bool note_key(surveyor *self, const rtk_record *record, rtk_error *error)
{
    const rtk_catalog *catalog = &self->job->catalog;
    uint64_t hash = (uint64_t)(uintptr_t)catalog->table;
    for (size_t i = 0; i < record->cell_count && !catalog->table->repeats_key; i++) {
        if (catalog->columns[i]->is_key) {
            const rtk_span text = record->cells[i].value;
            const rtk_number number = rtk_number_parse(text);
            const uint64_t value = number.kind == RTK_NOT_A_NUMBER ? hash_in_any_case(text) : 0;
            hash += rtk_hash_pair(record->cells[i].name_hash + value,
                                  rtk_hash_bytes(&number.real, sizeof number.real));
        }
    }
    uint64_t *count = rtk_hash_index_edit(&self->keys, rtk_hash_pair(hash, 0));
    catalog->table->repeats_key |= count != NULL && (*count)++ > 0;
    return count != NULL || RTK_FAIL_MEMORY(error);
}

static bool note_row(surveyor *self, rtk_entry *entry, rtk_error *error)
{
    rtk_survey *survey = self->survey;
    rtk_record *record = &entry->record;
    if (record->kind == RTK_RECORD_UNREAD) {
        tally(self, &survey->unread, entry, record->cells, 1);
    }
    if (!entry->frame.known && record->kind < RTK_RECORD_SETUP) {
        const bool has_name = !rtk_span_is(record->table, RTK_TEXT_ROWS) &&
                              !rtk_span_is(record->table, RTK_TEXT_STATE) &&
                              !rtk_span_is(record->table, RTK_TEXT_LINES);
        record->table = has_name ? record->table : rtk_span_of(RTK_TEXT_HEADER);
        record->kind = RTK_RECORD_SETUP;
    }
    if (record->kind == RTK_RECORD_SETUP) {
        take_out_titles(self, entry);
    }
    if (record->cell_count == 0) {
        return true;
    }
    if (record->kind >= RTK_RECORD_SETUP) {
        rtk_batch_add_copy(&survey->kept, record);
    }
    survey->rows++;
    survey->rows_with_values +=
        record->kind != RTK_RECORD_UNREAD && (record->cell_count > 1 || !record->cells[0].is_label);
    if (!rtk_survey_row(self->job, self->side, record, error)) {
        return false;
    }
    if (!self->job->catalog.table->has_key_choice) {
        rtk_guess_key(self->job, self->job->catalog.table);
    }
    if (record->kind == RTK_RECORD_ROW) {
        self->job->mixes_tables |=
            self->last_table != NULL && self->last_table != self->job->catalog.table;
        self->last_table = self->job->catalog.table;
    }
    return note_key(self, record, error);
}

static bool note_entry(surveyor *self, rtk_entry *entry, rtk_error *error)
{
    rtk_survey *survey = self->survey;
    const rtk_record *record = &entry->record;
    for (size_t i = 0; i < entry->clock_count; i++) {
        note_clock(survey, entry->clocks[i].name);
    }
    if (record->kind == RTK_RECORD_CLOCK) {
        note_clock(survey, rtk_span_of("the starts of lines"));
    } else if (record->kind >= RTK_RECORD_TITLE) {
        tally(self, record->kind == RTK_RECORD_TITLE ? &survey->titles : &survey->comments, entry,
              record->cells, record->cell_count);
    }
    if (rtk_entry_is_in_frame(entry)) {
        note_frame(self, &entry->frame);
    }
    return !rtk_entry_is_row(entry) || note_row(self, entry, error);
}

/* Stops at the first frame that is out of order. */
static bool survey_side(rtk_import_job *job, size_t side, rtk_error *error)
{
    surveyor self = {.job = job, .side = side, .survey = &job->surveys[side]};
    rtk_text_reader reader;
    rtk_entry entry = {0};
    rtk_found found = RTK_FOUND;
    rtk_batch_free(&self.survey->kept);
    memset(self.survey, 0, sizeof *self.survey);
    self.survey->shortest_step = INFINITY;
    rtk_text_reader_init(&reader, job->dumps[side], job->sorters[side]);
    while (found == RTK_FOUND && !self.survey->out_of_order &&
           (found = rtk_text_reader_next(&reader, &entry, error)) == RTK_FOUND) {
        found = note_entry(&self, &entry, error) ? RTK_FOUND : RTK_FAILED;
    }
    rtk_text_reader_free(&reader);
    rtk_regex_free(&self.clocks.regex);
    rtk_hash_index_free(&self.keys);
    self.survey->kept.failed |= self.clocks.failed;
    return found != RTK_FAILED && (rtk_batch_check(&self.survey->kept, entry.record.line, error) ||
                                   rtk_dump_blame(job->dumps[side], entry.file, error));
}

/* A table or a document may list its rows in any order. A log's order is its history, so frames
 * that fall there are a new match, a rollback or a counter that wrapped. */
static bool put_in_order(rtk_import_job *job, size_t side, rtk_error *error)
{
    rtk_dump *dump = job->dumps[side];
    const rtk_form *form = job->dumps[job->count - 1 - side]->layout.form;
    if (job->sorters[side] != NULL || dump->restarts) {
        return RTK_FAIL(
            error, RETICK_ERROR_DAMAGED,
            "%s: its times are too close together to put in order; add --frame-column each",
            dump->name);
    }
    if (dump->layout.form == form && (form == &rtk_form_lines || form == &rtk_form_blocks) &&
        !dump->is_folder && job->like == NULL) {
        job->dumps[0]->restarts = job->dumps[job->count - 1]->restarts = true;
        return true;
    }
    job->sorters[side] = rtk_sorter_open(dump, error);
    return job->sorters[side] != NULL;
}

static bool survey(rtk_import_job *job, rtk_error *error)
{
    rtk_catalog_reset(&job->catalog);
    job->has_times = job->dumps[0]->has_times || job->dumps[job->count - 1]->has_times;
    for (size_t side = 0; side < job->count; side++) {
        if (!survey_side(job, side, error)) {
            return false;
        }
        if (job->surveys[side].out_of_order) {
            return put_in_order(job, side, error) && survey(job, error);
        }
    }
    return true;
}

bool rtk_import_job_prepare(rtk_import_job *job, rtk_error *error)
{
    job->surveys = calloc(RTK_SIDES, sizeof *job->surveys);
    job->catalog.ignores_case =
        job->count == RTK_SIDES && (job->dumps[0]->layout.form == &rtk_form_table ||
                                    job->dumps[1]->layout.form == &rtk_form_table);
    return (job->surveys != NULL || RTK_FAIL_MEMORY(error)) && rtk_guess_keys(job, error) &&
           survey(job, error) && rtk_import_job_plan(job, error);
}

void rtk_import_job_free(rtk_import_job *job)
{
    for (size_t side = 0; side < RTK_SIDES; side++) {
        if (job->schemas[side] != NULL) {
            rtk_schema_free(job->schemas[side]);
        }
        if (job->surveys != NULL) {
            rtk_batch_free(&job->surveys[side].kept);
        }
        free(job->schemas[side]);
        rtk_sorter_close(job->sorters[side]);
    }
    free(job->surveys);
    rtk_catalog_free(&job->catalog);
}
