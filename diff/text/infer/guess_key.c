/* Chooses the columns that name a table's rows. A wrong choice can make a false difference, but
 * never hide a value: rows with one key are told apart by their order. */
#include "diff/text/infer/import_job.h"

enum { SCORE_OF_ID = 8 };

/* How often it has been seen before, or UINT64_MAX if memory ran out. */
static uint64_t count_in(rtk_hash_index *seen, const void *thing, uint64_t hash)
{
    uint64_t *count = rtk_hash_index_edit(seen, rtk_hash_pair((uint64_t)(uintptr_t)thing, hash));
    return count != NULL ? (*count)++ : UINT64_MAX;
}

static bool watch_row(const rtk_catalog *catalog, size_t side, const rtk_entry *entry,
                      rtk_hash_index *seen)
{
    const rtk_record *record = &entry->record;
    const rtk_text_cell *parent = rtk_record_find(record, rtk_span_of(RTK_TEXT_PARENT));
    uint64_t frame = 0;
    memcpy(&frame, &entry->frame.real, sizeof frame);
    frame = rtk_hash_pair(frame + side, parent != NULL ? rtk_name_hash(parent->value) : 0);
    uint64_t before = count_in(seen, catalog->table, frame);
    catalog->table->has_crowded_frame |= before > 0;
    for (size_t i = 0; i < record->cell_count && before != UINT64_MAX; i++) {
        rtk_column *column = catalog->columns[i];
        const uint64_t value = rtk_name_hash(record->cells[i].value);
        const uint64_t in_frame = count_in(seen, column, rtk_hash_pair(frame, value));
        before = in_frame != UINT64_MAX ? count_in(seen, column, value + side) : in_frame;
        column->repeats_in_frame |= in_frame > 0;
        column->distinct += before == 0;
    }
    return before != UINT64_MAX;
}

static bool watch(rtk_import_job *job, size_t side, rtk_error *error)
{
    rtk_dump whole = *job->dumps[side];
    rtk_hash_index seen = {0};
    rtk_text_reader reader;
    rtk_entry entry;
    rtk_found found = RTK_FOUND;
    whole.resume = (rtk_frame_place){0};
    whole.last = (rtk_frame_id){0};
    rtk_text_reader_init(&reader, &whole, NULL);
    for (size_t cells = 0; cells < RTK_SAMPLED_CELLS &&
                           (found = rtk_text_reader_next(&reader, &entry, error)) == RTK_FOUND;) {
        cells += entry.record.cell_count;
        if (rtk_entry_is_row(&entry) && rtk_entry_is_in_frame(&entry) &&
            !(rtk_survey_row(job, side, &entry.record, error) &&
              (watch_row(&job->catalog, side, &entry, &seen) || RTK_FAIL_MEMORY(error)))) {
            found = RTK_FAILED;
            break;
        }
    }
    job->dumps[side]->has_bad_syntax = whole.has_bad_syntax;
    rtk_text_reader_free(&reader);
    rtk_hash_index_free(&seen);
    return found != RTK_FAILED;
}

/* Zero for a column that is not the key. */
static int key_score(const rtk_import_job *job, const rtk_text_table *table, size_t index)
{
    const rtk_column *column = table->columns[index];
    const uint64_t rows = table->rows[0] + table->rows[1];
    const uint32_t seen = column->values[0].seen | column->values[1].seen;
    const rtk_key_rank rank = rtk_name_key_rank(column->name);
    const bool is_unique = column->distinct > 0 && !column->repeats_in_frame;
    const bool returns = column->distinct * 3 <= rows * 2;
    const bool has_fractions =
        (seen & RTK_SAW_REAL) != 0 && (seen & RTK_SAW_WORD) == 0 && rank == RTK_NOT_A_KEY;
    if (column->values[0].count + column->values[1].count < rows || has_fractions ||
        rtk_span_is(column->name, RTK_TEXT_PARENT)) {
        return 0;
    }
    if (rank == RTK_KEY_BY_NAME) {
        return SCORE_OF_ID + is_unique;
    }
    if (!is_unique || (!table->has_crowded_frame && (rank < RTK_KEY_BY_NOUN || !returns))) {
        return 0;
    }
    /* Of unnamed columns, only a table's first says enough by its place. */
    return rank == RTK_NOT_A_KEY
               ? index == 0 && returns && job->dumps[0]->layout.form == &rtk_form_table
               : (int)rank * 2 + returns;
}

static void guess(const rtk_import_job *job, rtk_text_table *table)
{
    rtk_column *best = NULL;
    int best_score = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        rtk_column *column = table->columns[i];
        const bool labels_rows =
            column->is_label &&
            (job->dumps[0]->framing != RTK_FRAMED_BY_RECORD || table->has_crowded_frame);
        const int score = labels_rows ? INT32_MAX : key_score(job, table, i);
        if (score > best_score) {
            best = column;
            best_score = score;
        }
    }
    if (best != NULL) {
        best->is_key = true;
    }
}

/* If the table has all the names in the list, they become its key. */
static bool use_names(const rtk_text_table *table, rtk_span list, bool only_look)
{
    for (int marks = 0; marks <= !only_look; marks++) {
        for (size_t i = 0; marks && i < table->column_count; i++) {
            table->columns[i]->is_key = rtk_span_is(table->columns[i]->name, RTK_TEXT_PARENT);
        }
        for (size_t at = 0, end = 0; at < list.size; at = end + 1) {
            end = rtk_span_find(list, at, ',');
            rtk_column *column =
                rtk_text_table_find(table, rtk_span_trim(rtk_span_part(list, at, end)));
            if (column == NULL) {
                return false;
            }
            column->is_key |= marks;
        }
    }
    return true;
}

void rtk_guess_key(const rtk_import_job *job, rtk_text_table *table)
{
    const rtk_table *like = rtk_table_like(job, table);
    const char *chosen = job->dumps[0]->options->key_column;
    rtk_buffer names = {0};
    table->has_key_choice = true;
    if (table->is_setup) {
        return;
    }
    for (uint32_t i = 0; like != NULL && i < like->key_count; i++) {
        rtk_put_format(&names, "%s,", like->fields[like->keys[i]].name);
    }
    const bool is_named =
        chosen != NULL &&
        (use_names(table, rtk_span_of(chosen), false) ||
         (strcmp(chosen, "none") == 0 && use_names(table, rtk_span_of(""), false)));
    if (!is_named && (like == NULL || !use_names(table, rtk_buffer_span(&names), false))) {
        guess(job, table);
    }
    job->remarks->out_of_memory |= names.failed;
    rtk_buffer_free(&names);
}

bool rtk_guess_keys(rtk_import_job *job, rtk_error *error)
{
    for (size_t side = 0; side < job->count; side++) {
        if (!watch(job, side, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < job->catalog.table_count; i++) {
        rtk_guess_key(job, job->catalog.tables[i]);
    }
    return true;
}

bool rtk_check_key_option(const rtk_import_job *job, rtk_error *error)
{
    const char *chosen = job->dumps[0]->options->key_column;
    rtk_buffer names = {0};
    bool found = chosen == NULL || strcmp(chosen, "none") == 0;
    for (size_t i = 0; i < job->catalog.table_count && !found; i++) {
        const rtk_text_table *table = job->catalog.tables[i];
        found = !table->is_setup && use_names(table, rtk_span_of(chosen), true);
        for (size_t j = 0;
             j < table->column_count && !table->is_setup && names.size < RTK_MESSAGE_SIZE / 4;
             j++) {
            rtk_put_format(&names, "%s%s", names.size > 0 ? ", " : "",
                           (const char *)table->columns[j]->name.data);
        }
    }
    if (!found) {
        rtk_error_set(error, RETICK_ERROR_MISUSE,
                      "%s: no table has the --key-column '%s'; the columns are %s",
                      job->dumps[0]->name, chosen, rtk_buffer_string(&names));
    }
    rtk_buffer_free(&names);
    return found;
}
