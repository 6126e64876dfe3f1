/* Chooses what gives each record its frame. A name decides where there is one; otherwise only a
 * table's first column can, by rising evenly. Failing that there are no frames, only records. */
#include "diff/text/infer/import_job.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_CANDIDATES = 512, MAX_KINDS = 200, LISTED_NAMES = 24, RISES_PER_FALL = 2 };

typedef struct frame_candidate {
    rtk_span name;
    rtk_frame_rank rank;
    rtk_key_rank key_rank;
    uint64_t last_record; /* that had it; a repeat within one is another value */
    uint64_t present;
    uint64_t numbers;
    uint64_t rises;
    uint64_t falls;
    bool fractional;
    bool is_hex;
    bool is_uneven;
    double step;
    rtk_frame_id last;

    /* Of a column whose name suggests a record's kind. */
    bool is_kind;
    bool shapes_differ; /* between records of different kinds */
    uint64_t first_shape;
    rtk_hash_index values;
} frame_candidate;

typedef struct sample {
    rtk_arena names;
    rtk_hash_index index;
    frame_candidate candidates[MAX_CANDIDATES];
    size_t count;
    uint64_t records;
    uint64_t children;
    bool records_are_frames;
} sample;

static bool find_candidate(sample *seen, const rtk_text_cell *cell, frame_candidate **found)
{
    const uint64_t known = rtk_hash_index_get(&seen->index, cell->name_hash);
    rtk_span name = cell->name;
    *found = known > 0 ? &seen->candidates[known - 1] : NULL;
    if (known > 0 || seen->count == MAX_CANDIDATES || name.size >= RTK_TEXT_NAME_SIZE ||
        (seen->count > MAX_CANDIDATES / 2 && rtk_name_frame_rank(name) == RTK_NOT_A_FRAME)) {
        return true;
    }
    uint64_t *place = rtk_hash_index_edit(&seen->index, cell->name_hash);
    name.data = (const uint8_t *)rtk_arena_copy(&seen->names, name.data, name.size);
    if (place == NULL || name.data == NULL) {
        return false;
    }
    *found = &seen->candidates[seen->count++];
    **found = (frame_candidate){.name = name,
                                .rank = rtk_name_frame_rank(name),
                                .key_rank = rtk_name_key_rank(name),
                                .is_kind = rtk_name_is_kind(name),
                                .is_hex = rtk_span_starts(cell->value, "0x")};
    *place = seen->count;
    return true;
}

static bool note_kind(frame_candidate *column, const rtk_record *record, rtk_span value)
{
    uint64_t shape = 0;
    for (size_t i = 0; i < record->cell_count; i++) {
        shape += record->cells[i].name_hash;
    }
    uint64_t *count = rtk_hash_index_edit(&column->values, rtk_name_hash(value));
    if (count != NULL && (*count)++ == 0) {
        column->first_shape = column->values.count == 1 ? shape : column->first_shape;
        column->shapes_differ |= shape != column->first_shape;
    }
    return count != NULL;
}

static void note_number(frame_candidate *column, rtk_frame_id number)
{
    const int order = column->numbers++ > 0 ? rtk_frame_id_compare(&number, &column->last) : 0;
    const double step = number.real - column->last.real;
    column->is_uneven |= order > 0 && column->rises > 0 && fabs(step - column->step) > step / 100;
    column->step = order > 0 ? step : column->step;
    column->rises += order > 0;
    column->falls += order < 0;
    column->fractional |= !number.is_integer;
    column->last = number;
}

static bool note_record(sample *seen, const rtk_record *record)
{
    seen->records++;
    seen->records_are_frames |= (record->traits & RTK_IS_FRAME) != 0;
    for (size_t i = 0; i < record->cell_count; i++) {
        const rtk_text_cell *cell = &record->cells[i];
        frame_candidate *column = NULL;
        if (!find_candidate(seen, cell, &column)) {
            return false;
        }
        if (column == NULL || column->last_record == seen->records ||
            ((record->traits & RTK_IS_LINE) != 0 && cell->line != record->line)) {
            continue;
        }
        const rtk_frame_id number = rtk_frame_id_parse(cell->value);
        column->last_record = seen->records;
        column->present++;
        if (number.known) {
            note_number(column, number);
        } else if (column->is_kind && !note_kind(column, record, cell->value)) {
            return false;
        }
    }
    return true;
}

static bool take_sample(sample *seen, rtk_dump *dump, rtk_error *error)
{
    rtk_text_reader reader;
    rtk_entry entry;
    rtk_found found = RTK_FOUND;
    rtk_text_reader_init(&reader, dump, NULL);
    reader.raw = true;
    for (size_t cells = 0; (cells < RTK_SAMPLED_CELLS || seen->records < 3) &&
                           (found = rtk_text_reader_next(&reader, &entry, error)) == RTK_FOUND;) {
        cells += entry.record.cell_count;
        seen->children += entry.record.kind == RTK_RECORD_CHILD && entry.record.cell_count > 0;
        if (entry.record.kind == RTK_RECORD_ROW && !note_record(seen, &entry.record)) {
            found = RTK_FAIL_MEMORY(error) ? RTK_FOUND : RTK_FAILED;
            break;
        }
    }
    rtk_text_reader_free(&reader);
    return found != RTK_FAILED;
}

static bool has_ids(const rtk_dump *dump, const sample *seen)
{
    bool found =
        dump->options->key_column != NULL && strcmp(dump->options->key_column, "none") != 0;
    for (size_t i = 0; i < seen->count; i++) {
        found |= seen->candidates[i].key_rank >= RTK_KEY_BY_NOUN &&
                 seen->candidates[i].present * 2 > seen->records;
    }
    return found;
}

/* Zero for a column that cannot be the frame. A counter that stands still or has fractions, such
 * as a `step` of 0.01, gives way to a time that moves. */
static int frame_score(const frame_candidate *column, const sample *seen, const rtk_dump *dump)
{
    const bool moves = column->rises + column->falls > 0;
    const bool rises = column->rises > 0 && column->falls == 0;
    const bool is_common = column->present * 2 > seen->records;
    const bool is_counter = column->rank != RTK_FRAME_BY_TIME && column->rank != RTK_FRAME_NESTED;
    const bool is_weak = column->rank < RTK_FRAME_NESTED;
    if (column->numbers * 2 <= column->present ||
        (dump->is_folder && is_weak && dump->twins[0] == NULL)) {
        return 0;
    }
    if (column->rank == RTK_NOT_A_FRAME) {
        /* In a list of entities, a column may rise by chance; a frame's rows share their value. */
        const bool is_shared = column->rises + 1 < column->numbers;
        return dump->layout.form == &rtk_form_table && column == seen->candidates && rises &&
               !column->is_hex && column->key_rank == RTK_NOT_A_KEY && !column->is_uneven &&
               (is_shared || !has_ids(dump, seen));
    }
    /* Free text has many a `turn` or `t` that is only a value. */
    const bool is_text = dump->layout.form == &rtk_form_lines;
    if ((is_text && column->falls * RISES_PER_FALL > column->rises) ||
        (is_text && column->rank == RTK_FRAME_BY_NAME && column->fractional) ||
        (!moves && (is_weak || column->fractional) &&
         (is_text || seen->records_are_frames || !is_common))) {
        return 0;
    }
    const int rank = is_counter && column->fractional ? 0 : (int)column->rank;
    return 2 + (int)moves * 32 + rank * 4 + (int)is_common * 2 + (int)rises;
}

static void use_column(rtk_dump *dump, const frame_candidate *column)
{
    dump->framing = RTK_FRAMED_BY_COLUMN;
    dump->has_frames = true;
    dump->has_hex_frames = column->is_hex;
    snprintf(dump->frame_column, sizeof dump->frame_column, "%s", (const char *)column->name.data);
}

static const frame_candidate *find_named(const sample *seen, const char *name)
{
    const frame_candidate *alike = NULL;
    for (size_t i = 0; i < seen->count; i++) {
        const frame_candidate *column = &seen->candidates[i];
        if (rtk_span_is(column->name, name)) {
            return column;
        }
        alike = alike == NULL && rtk_span_alike(column->name, rtk_span_of(name)) ? column : alike;
    }
    return alike;
}

static bool obey(rtk_dump *dump, const sample *seen, const char *chosen, rtk_error *error)
{
    const frame_candidate *column = find_named(seen, chosen);
    if (column == NULL && (strcmp(chosen, "none") == 0 || strcmp(chosen, "each") == 0)) {
        dump->framing = chosen[0] == 'n' ? RTK_FRAMED_BY_FILE : RTK_FRAMED_BY_RECORD;
        dump->has_frames = true;
        return true;
    }
    if (column != NULL ? column->numbers > 0 : seen->count > MAX_CANDIDATES / 2) {
        use_column(dump, column != NULL ? column : &(frame_candidate){.name = rtk_span_of(chosen)});
        return true;
    }
    if (dump->options->frame_pattern != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s: --frame-pattern finds no number on any of its first lines",
                        dump->name);
    }
    if (column != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s: --frame-column %s holds no numbers",
                        dump->name, chosen);
    }
    rtk_buffer names = {0};
    for (size_t i = 0; i < seen->count && i < LISTED_NAMES; i++) {
        rtk_put_format(&names, "%s%.*s", i > 0 ? ", " : "", RTK_QUOTED(seen->candidates[i].name));
    }
    rtk_error_set(error, RETICK_ERROR_MISUSE,
                  "%s: there is no column '%s', only %s; choose with --frame-column NAME, or "
                  "`each` for a frame a record",
                  dump->name, chosen, rtk_buffer_string(&names));
    rtk_buffer_free(&names);
    return false;
}

/* Of two that are equally good, the one that changes more often. The other is compared as a value.
 */
static int choose(rtk_dump *dump, const sample *seen)
{
    const frame_candidate *best = NULL;
    int best_score = 0;
    for (size_t i = 0; i < seen->count; i++) {
        const frame_candidate *column = &seen->candidates[i];
        const int score = frame_score(column, seen, dump);
        if (score > best_score ||
            (best != NULL && score == best_score && column->rises > best->rises)) {
            best = column;
            best_score = score;
        }
    }
    const bool is_tree = dump->layout.form == &rtk_form_lines && seen->children > seen->records;
    const bool is_list = has_ids(dump, seen) && !seen->records_are_frames &&
                         (seen->children == 0 || !dump->layout.root_is_record);
    dump->has_frames = dump->is_folder || seen->records_are_frames;
    dump->framing =
        dump->is_folder || is_tree || is_list ? RTK_FRAMED_BY_FILE : RTK_FRAMED_BY_RECORD;
    if (best != NULL) {
        use_column(dump, best);
    }
    return best_score;
}

static void choose_kind(rtk_dump *dump, const sample *seen)
{
    const bool may_mix = dump->layout.form != &rtk_form_table;
    for (size_t i = 0; i < seen->count; i++) {
        const frame_candidate *column = &seen->candidates[i];
        const bool fits =
            column->values.count > 0 && column->values.count <= MAX_KINDS &&
            (rtk_span_is(column->name, "table") ||
             (may_mix && column->shapes_differ && column->present * 2 > seen->records));
        /* Of several, the choice must not depend on the order of keys. */
        if (fits && strcmp((const char *)column->name.data, dump->kind_column) > 0) {
            snprintf(dump->kind_column, sizeof dump->kind_column, "%s",
                     (const char *)column->name.data);
        }
    }
}

/* The dump with the weaker evidence, such as one cut short, is read as the other is. */
static void follow(rtk_dump *dump, const sample *seen, const rtk_dump *other)
{
    const frame_candidate *column =
        other->framing == RTK_FRAMED_BY_COLUMN ? find_named(seen, other->frame_column) : NULL;
    if (column != NULL && column->numbers > 0 && !dump->is_folder) {
        use_column(dump, column);
    } else if (!dump->has_frames && other->framing != RTK_FRAMED_BY_COLUMN && !other->is_folder) {
        dump->framing = other->framing;
    }
}

static bool guess(rtk_import_job *job, sample *samples, rtk_error *error)
{
    const rtk_text_options *options = job->dumps[0]->options;
    const char *chosen =
        options->frame_pattern != NULL ? RTK_TEXT_MATCHED_FRAME : options->frame_column;
    int scores[RTK_SIDES] = {0, 0};
    for (size_t side = 0; side < job->count; side++) {
        rtk_dump *dump = job->dumps[side];
        dump->kind_column[0] = 0;
        dump->restarts = false;
        if (!take_sample(&samples[side], dump, error) ||
            (chosen != NULL && !obey(dump, &samples[side], chosen, error))) {
            return false;
        }
        scores[side] = chosen == NULL ? choose(dump, &samples[side]) : 0;
        choose_kind(dump, &samples[side]);
        if (dump->framing == RTK_FRAMED_BY_FILE && dump->twins[0] != NULL) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "%s and %s would be the same frame; give each run a folder of its own",
                            dump->twins[0], dump->twins[1]);
        }
    }
    if (job->count == RTK_SIDES) {
        rtk_dump **dumps = job->dumps;
        const size_t weaker = scores[0] != scores[1] ? scores[1] < scores[0]
                                                     : samples[1].records <= samples[0].records;
        const size_t unsplit = strcmp(dumps[0]->kind_column, dumps[1]->kind_column) > 0;
        if (chosen == NULL) {
            follow(dumps[weaker], &samples[weaker], dumps[1 - weaker]);
        }
        memcpy(dumps[unsplit]->kind_column, dumps[1 - unsplit]->kind_column, RTK_TEXT_NAME_SIZE);
    }
    return true;
}

bool rtk_guess_frames(rtk_import_job *job, rtk_error *error)
{
    rtk_layout *left = &job->dumps[0]->layout;
    rtk_layout *right = &job->dumps[job->count - 1]->layout;
    if (left != right && left->form->is_document && right->form->is_document) {
        /* XML has no kinds of value. */
        left->is_strict = right->is_strict =
            left->form == right->form ||
            (left->form != &rtk_form_xml && right->form != &rtk_form_xml);
    }
    if (left->form == &rtk_form_lines && right->form == &rtk_form_lines) {
        left->prefix = right->prefix = left->prefix != NULL ? left->prefix : right->prefix;
        left->is_cpu_trace = right->is_cpu_trace = left->is_cpu_trace || right->is_cpu_trace;
    }
    sample *samples = calloc(RTK_SIDES, sizeof *samples);
    const bool ok = (samples != NULL || RTK_FAIL_MEMORY(error)) && guess(job, samples, error);
    for (size_t side = 0; samples != NULL && side < RTK_SIDES; side++) {
        for (size_t i = 0; i < samples[side].count; i++) {
            rtk_hash_index_free(&samples[side].candidates[i].values);
        }
        rtk_hash_index_free(&samples[side].index);
        rtk_arena_free(&samples[side].names);
    }
    free(samples);
    return ok;
}
