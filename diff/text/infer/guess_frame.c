/* Names decide where they can; otherwise the one column that never falls. */
#include "diff/text/infer/guess_frame.h"

#include "diff/text/index.h"
#include "diff/text/infer/reader.h"
#include "record/base/hash.h"

#include <stdlib.h>

enum { SAMPLED_CELLS = 200000, MAX_CANDIDATES = 512, MAX_KINDS = 256, LISTED_NAMES = 24 };

typedef struct candidate {
    rtk_span name;
    rtk_frame_rank rank;
    rtk_key_rank key_rank;
    uint64_t present;
    uint64_t numbers;
    uint64_t rises;
    uint64_t falls;
    bool fractional;
    rtk_stamp last;

    /* Of a column whose name suggests a record's kind. */
    bool is_kind;
    bool shapes_differ; /* between records of different kinds */
    uint64_t first_shape;
    rtk_hash_index values;
} candidate;

typedef struct sample {
    rtk_arena names;
    rtk_hash_index index;
    candidate candidates[MAX_CANDIDATES];
    size_t count;
    uint64_t records;
    bool has_children;
    bool has_ids;
} sample;

static bool find_candidate(sample *seen, rtk_span name, candidate **found)
{
    const uint64_t hash = rtk_hash_bytes(name.data, name.size);
    const uint64_t known = rtk_hash_index_get(&seen->index, hash);
    *found = known > 0 ? &seen->candidates[known - 1] : NULL;
    if (known > 0 || seen->count == MAX_CANDIDATES ||
        (seen->count > MAX_CANDIDATES / 2 && rtk_name_frame_rank(name) == RTK_NOT_A_FRAME)) {
        return true;
    }
    uint64_t *place = rtk_hash_index_edit(&seen->index, hash);
    name.data = (const uint8_t *)rtk_arena_copy(&seen->names, name.data, name.size);
    if (place == NULL || name.data == NULL) {
        return false;
    }
    *found = &seen->candidates[seen->count++];
    **found = (candidate){.name = name,
                          .rank = rtk_name_frame_rank(name),
                          .key_rank = rtk_name_key_rank(name),
                          .is_kind = rtk_name_is_kind(name)};
    *place = seen->count;
    seen->has_ids |= (*found)->key_rank != RTK_NOT_A_KEY;
    return true;
}

static bool note_kind(candidate *column, const rtk_record *record, rtk_span value)
{
    uint64_t shape = 0;
    for (size_t i = 0; i < record->cell_count; i++) {
        shape += rtk_hash_bytes(record->cells[i].name.data, record->cells[i].name.size);
    }
    uint64_t *count = rtk_hash_index_edit(&column->values, rtk_hash_bytes(value.data, value.size));
    if (count != NULL && (*count)++ == 0) {
        column->first_shape = column->values.count == 1 ? shape : column->first_shape;
        column->shapes_differ |= shape != column->first_shape;
    }
    return count != NULL;
}

static bool note_record(sample *seen, const rtk_record *record)
{
    seen->records++;
    for (size_t i = 0; i < record->cell_count; i++) {
        candidate *column = NULL;
        if (!find_candidate(seen, record->cells[i].name, &column)) {
            return false;
        }
        if (column == NULL) {
            continue;
        }
        const rtk_stamp stamp = rtk_stamp_parse(record->cells[i].value);
        column->present++;
        if (stamp.known) {
            const int order = column->numbers++ > 0 ? rtk_stamp_compare(&stamp, &column->last) : 0;
            column->rises += order > 0;
            column->falls += order < 0;
            column->fractional |= !stamp.is_integer;
            column->last = stamp;
        } else if (column->is_kind && !note_kind(column, record, record->cells[i].value)) {
            return false;
        }
    }
    return true;
}

static bool take_sample(sample *seen, const rtk_dump *dump, rtk_error *error)
{
    rtk_text_reader reader;
    rtk_entry entry;
    rtk_found found = RTK_FOUND;
    rtk_text_reader_init(&reader, dump, NULL);
    reader.raw = true;
    for (size_t cells = 0; cells < SAMPLED_CELLS || seen->records < 3;) {
        found = rtk_text_reader_next(&reader, &entry, error);
        if (found != RTK_FOUND) {
            break;
        }
        cells += entry.record.cell_count;
        seen->has_children |= entry.record.kind == RTK_RECORD_CHILD;
        if (entry.record.kind == RTK_RECORD_ROW && !note_record(seen, &entry.record)) {
            found = RTK_FAIL_MEMORY(error) ? RTK_FOUND : RTK_FAILED;
            break;
        }
    }
    rtk_text_reader_free(&reader);
    return found != RTK_FAILED;
}

static bool is_numeric(const candidate *column)
{
    return column->numbers * 2 > column->present;
}

/* Zero for a column that cannot be the frame. A counter that stands still or has fractions, such
 * as a `step` of 0.01, gives way to a time that moves. */
static int frame_score(const candidate *column, const sample *seen, const rtk_dump *dump)
{
    const bool moves = column->rises + column->falls > 0;
    const bool rises = column->rises > 0 && column->falls == 0;
    const bool is_common = column->present * 2 > seen->records;
    const bool is_table = dump->layout.form == &rtk_form_table;
    if (!is_numeric(column) ||
        (dump->is_folder && column->rank < RTK_FRAME_NESTED && dump->twins[0] == NULL)) {
        return 0;
    }
    if (column->rank == RTK_NOT_A_FRAME) {
        return is_table && rises && is_common && column->key_rank == RTK_NOT_A_KEY;
    }
    /* In a processor's trace the cycles are a value to compare, and T may be a flag. */
    if (dump->layout.form == &rtk_form_pairs &&
        (column->rank == RTK_FRAME_BY_CYCLE ||
         (column->rank == RTK_FRAME_BY_TIME && !rises && !seen->has_ids))) {
        return 0;
    }
    const bool is_counter = column->rank != RTK_FRAME_BY_TIME;
    const int rank = is_counter && column->fractional ? 0 : (int)column->rank;
    return 2 + (int)moves * 32 + rank * 4 + (int)is_common * 2 + (int)rises;
}

static bool fail_with_names(const sample *seen, const rtk_dump *dump, int score, const char *before,
                            rtk_error *error)
{
    rtk_buffer names = {0};
    for (size_t i = 0, listed = 0; i < seen->count && listed < LISTED_NAMES; i++) {
        if (score == 0 || frame_score(&seen->candidates[i], seen, dump) == score) {
            rtk_put_format(&names, "%s%.*s", listed++ > 0 ? ", " : "",
                           RTK_QUOTED(seen->candidates[i].name));
        }
    }
    rtk_error_set(error, RETICK_ERROR_MISUSE,
                  "%s: %s %s; choose with --frame-column NAME, or `each` for a frame a record",
                  dump->name, before, rtk_buffer_string(&names));
    rtk_buffer_free(&names);
    return false;
}

static bool use_column(rtk_dump *dump, rtk_span name)
{
    dump->framing = RTK_FRAMED_BY_COLUMN;
    snprintf(dump->frame_column, sizeof dump->frame_column, "%s", (const char *)name.data);
    return true;
}

static bool obey(rtk_dump *dump, const sample *seen, const char *chosen, rtk_error *error)
{
    for (int exact = 1; exact >= 0; exact--) {
        for (size_t i = 0; i < seen->count; i++) {
            const candidate *column = &seen->candidates[i];
            if ((exact ? rtk_span_equal : rtk_span_alike)(column->name, rtk_span_of(chosen))) {
                return column->numbers > 0
                           ? use_column(dump, column->name)
                           : RTK_FAIL(error, RETICK_ERROR_MISUSE,
                                      "%s: --frame-column %s holds no numbers", dump->name, chosen);
            }
        }
    }
    if (strcmp(chosen, "none") == 0 || strcmp(chosen, "each") == 0) {
        dump->framing = chosen[0] == 'n' ? RTK_FRAMED_BY_FILE : RTK_FRAMED_BY_RECORD;
        return true;
    }
    if (seen->count > MAX_CANDIDATES / 2 || seen->records == 0) {
        return use_column(dump, rtk_span_of(chosen));
    }
    char before[RTK_MESSAGE_SIZE / 4];
    snprintf(before, sizeof before, "there is no column '%s', only", chosen);
    return fail_with_names(seen, dump, 0, before, error);
}

/* Without a frame column, rows that have ids are one state, and other records are a frame each. */
static bool is_one_state(const rtk_dump *dump, const sample *seen)
{
    bool has_ids =
        dump->options->key_column != NULL && strcmp(dump->options->key_column, "none") != 0;
    for (size_t i = 0; i < seen->count; i++) {
        const candidate *column = &seen->candidates[i];
        has_ids |= column->key_rank >= RTK_KEY_BY_NOUN && column->present * 2 > seen->records;
    }
    return dump->is_folder || (has_ids && !seen->has_children) || seen->records < 2;
}

static bool choose(rtk_dump *dump, const sample *seen, rtk_error *error)
{
    const candidate *best = NULL;
    int best_score = 0;
    size_t ties = 0;
    for (size_t i = 0; i < seen->count; i++) {
        const int score = frame_score(&seen->candidates[i], seen, dump);
        if (score > best_score) {
            best = &seen->candidates[i];
            best_score = score;
            ties = 0;
        } else if (best != NULL && score == best_score &&
                   !rtk_span_alike(best->name, seen->candidates[i].name)) {
            ties++;
        }
    }
    /* In a list of entities, a column may rise by chance; a frame's rows share their value. */
    const bool is_weak =
        best != NULL && best->rank == RTK_NOT_A_FRAME && best->rises + 1 == best->numbers;
    if (best == NULL || (is_weak && is_one_state(dump, seen))) {
        dump->framing = is_one_state(dump, seen) ? RTK_FRAMED_BY_FILE : RTK_FRAMED_BY_RECORD;
        return true;
    }
    return ties == 0 ? use_column(dump, best->name)
                     : fail_with_names(seen, dump, best_score, "the frame could be any of", error);
}

static void choose_kind(rtk_dump *dump, const sample *seen)
{
    for (size_t i = 0; i < seen->count && dump->kind_column[0] == 0; i++) {
        const candidate *column = &seen->candidates[i];
        const bool is_named = rtk_span_is(column->name, "table");
        const bool may_mix =
            dump->layout.form == &rtk_form_json || dump->layout.form == &rtk_form_pairs;
        if (column->values.count > 0 && column->values.count <= MAX_KINDS &&
            (is_named ||
             (may_mix && column->shapes_differ && column->present * 2 > seen->records))) {
            snprintf(dump->kind_column, sizeof dump->kind_column, "%s",
                     (const char *)column->name.data);
        }
    }
}

bool rtk_guess_frame(rtk_dump *dump, rtk_error *error)
{
    const char *chosen = dump->options->frame_column;
    sample *seen = calloc(1, sizeof *seen);
    if (seen == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    bool ok = take_sample(seen, dump, error) &&
              (chosen != NULL ? obey(dump, seen, chosen, error) : choose(dump, seen, error));
    if (ok && dump->framing == RTK_FRAMED_BY_FILE && dump->twins[0] != NULL) {
        ok = RTK_FAIL(error, RETICK_ERROR_MISUSE,
                      "%s and %s would be the same frame; give each run a folder of its own",
                      dump->twins[0], dump->twins[1]);
    }
    choose_kind(dump, seen);
    for (size_t i = 0; i < seen->count; i++) {
        rtk_hash_index_free(&seen->candidates[i].values);
    }
    rtk_hash_index_free(&seen->index);
    rtk_arena_free(&seen->names);
    free(seen);
    return ok;
}
