/* Turns the catalog into a schema for each dump. */
#include "diff/text/infer/import_job.h"

#include "support/text/number.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    OWN_FIELDS = 5,
    ROWS_PER_VALUE = 32,  /* a name that is rarer than this is sparse... */
    FREE_CELLS = 1 << 18, /* ...unless the table is small anyway */
    FEWEST_ROUNDED_DIGITS = 6,
    FEWEST_UNPADDED_DECIMALS = 3,
    SINGLE_EVIDENCE_DIGITS = 8,
    MOST_DIGITS = 17,
    MOST_DECIMALS = 30
};

/* The log's table with this name; for an unnamed table, the one with most of its columns. */
const rtk_table *rtk_table_like(const rtk_import_job *job, const rtk_text_table *text)
{
    const rtk_table *best = NULL;
    size_t most = 0;
    for (uint32_t i = 0; job->like != NULL && !text->is_setup && i < job->like->table_count; i++) {
        const rtk_table *table = job->like->tables[i];
        size_t shared = 0;
        if ((table->flags & RETICK_STATE) == 0) {
            continue;
        }
        if (rtk_span_alike(text->name, rtk_span_of(table->name))) {
            return table;
        }
        for (uint32_t j = 0; j < table->field_count && rtk_span_is(text->name, RTK_TEXT_ROWS);
             j++) {
            shared += rtk_text_table_find(text, rtk_span_of(table->fields[j].name)) != NULL;
        }
        best = shared > most ? table : best;
        most = shared > most ? shared : most;
    }
    return best;
}

static uint64_t count_of(const rtk_column *column)
{
    return column->values[0].count + column->values[1].count;
}

/* A column that only the other dump has is left out, and the comparison says so. Where records have
 * no fixed columns, a missing name is a value like any other. */
static bool omits(const rtk_import_job *job, const rtk_text_table *table, const rtk_column *column,
                  size_t side)
{
    const size_t other = 1 - side;
    const bool has_header = job->count == RTK_SIDES &&
                            job->dumps[side]->layout.form != &rtk_form_lines &&
                            job->dumps[other]->layout.form != &rtk_form_lines;
    return job->count == RTK_SIDES && !column->is_key && table->rows[side] > 0 &&
           column->values[side].count == 0 && column->values[other].count == table->rows[other] &&
           (has_header || table->rows[other] > 1) &&
           !(table->has_loose_rows[side] && table->has_loose_rows[other]);
}

/* Fails if one table has plain numbers where the other has a spreadsheet's way of showing them. */
static bool check_formats(const rtk_import_job *job, const rtk_text_table *table,
                          const rtk_column *column, rtk_error *error)
{
    const uint32_t words = RTK_SAW_WORD | RTK_SAW_DISPLAYED;
    for (size_t side = 0; job->count == RTK_SIDES && side < RTK_SIDES; side++) {
        const uint32_t other = column->values[1 - side].seen;
        if (job->dumps[side]->layout.form == &rtk_form_table &&
            (column->values[side].seen & words) == RTK_SAW_DISPLAYED && (other & words) == 0 &&
            (other & (RTK_SAW_WHOLE | RTK_SAW_REAL)) != 0) {
            return RTK_FAIL(
                error, RETICK_ERROR_MISUSE,
                "%s: line %" PRIu64
                ": %s.%s has thousands separators, brackets or signs that %s lacks, so its "
                "numbers are ambiguous; save it with plain numbers",
                job->dumps[side]->name, column->values[side].first_word_line,
                (const char *)table->name.data, (const char *)column->name.data,
                job->dumps[1 - side]->name);
        }
    }
    return true;
}

static void choose_type(const rtk_import_job *job, const rtk_text_table *table, rtk_column *column,
                        const rtk_field *like)
{
    rtk_values all = column->values[0];
    uint64_t rows = 0;
    rtk_values_merge(&all, &column->values[1]);
    for (size_t side = 0; side < job->count; side++) {
        rows += omits(job, table, column, side) ? 0 : table->rows[side];
    }
    const bool is_single = job->dumps[0]->options->counts_ulps &&
                           (all.seen & RTK_SAW_NOT_SINGLE) == 0 &&
                           all.most_digits >= SINGLE_EVIDENCE_DIGITS;
    const retick_type wanted = is_single ? RETICK_F32 : RETICK_I64;
    column->type = rtk_values_type(column->values, all.count < rows,
                                   like != NULL ? like->type : wanted, job->has_precision);
}

static bool plan_columns(rtk_import_job *job, rtk_text_table *table, const rtk_table *like,
                         rtk_error *error)
{
    const uint64_t frames = table->is_setup ? 0 : job->surveys[0].frames + job->surveys[1].frames;
    const uint64_t cost = table->rows[0] + table->rows[1] + frames;
    rtk_values sparse[RTK_SIDES] = {table->unlisted.values[0], table->unlisted.values[1]};
    table->dense =
        rtk_arena_allocate(&job->catalog.arena, (table->column_count + 1) * sizeof *table->dense);
    if (table->dense == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; like != NULL && i < like->field_count; i++) {
        rtk_column *column = rtk_text_table_find(table, rtk_span_of(like->fields[i].name));
        if (column != NULL && rtk_table_find(like, (const char *)column->name.data) == NULL) {
            column->name = rtk_span_of(like->fields[i].name);
        }
    }
    for (size_t i = 0; i < table->column_count; i++) {
        rtk_column *column = table->columns[i];
        const rtk_field *twin =
            like != NULL ? rtk_table_find(like, (const char *)column->name.data) : NULL;
        column->is_sparse = !column->is_key && twin == NULL &&
                            count_of(column) * ROWS_PER_VALUE < cost &&
                            table->dense_count * cost > FREE_CELLS;
        table->dense[table->dense_count] = column;
        table->dense_count += !column->is_sparse;
        for (size_t side = 0; column->is_sparse && side < RTK_SIDES; side++) {
            rtk_values_merge(&sparse[side], &column->values[side]);
        }
        choose_type(job, table, column, twin);
        if (!check_formats(job, table, column, error)) {
            return false;
        }
    }
    memcpy(table->unlisted.values, sparse, sizeof sparse);
    table->sparse_type = rtk_values_type(sparse, false, RETICK_I64, job->has_precision);
    return true;
}

static const rtk_table *add_table(rtk_import_job *job, size_t side, const char *name,
                                  uint32_t flags, const rtk_field *fields, size_t count,
                                  rtk_error *error)
{
    const rtk_table *table = rtk_schema_add(job->schemas[side], name, flags, fields, count, error);
    if (table == NULL) {
        rtk_error_prefix(error, "%s", job->dumps[side]->name);
    }
    return table;
}

static bool is_ordered(const rtk_text_table *text)
{
    bool ordered = true;
    for (size_t i = 0; i < text->column_count; i++) {
        ordered &= !text->columns[i]->is_key || text->columns[i]->is_label;
    }
    return ordered;
}

static size_t list_fields(const rtk_import_job *job, const rtk_text_table *text, size_t side,
                          rtk_field *fields)
{
    const rtk_dump *dump = job->dumps[side];
    const bool is_alone = job->count == 1 && job->like == NULL;
    size_t count = 0;
    bool has_key = false;
    for (size_t i = 0; i < text->column_count; i++) {
        const rtk_column *column = text->columns[i];
        if (!column->is_sparse && count_of(column) > 0 && !omits(job, text, column, side)) {
            const uint32_t random =
                !text->is_setup && rtk_name_is_random(column->name) ? RETICK_RNG : 0;
            /* An export of an imported dump holds the places of the rows in that dump. */
            const bool is_old_place =
                rtk_span_is(column->name, RTK_LINE_FIELD "_before") && job->like != NULL;
            fields[count++] = (rtk_field){
                .name = (const char *)column->name.data,
                .type = column->type.type,
                .flags =
                    column->is_key ? RETICK_KEY : random | (is_old_place ? RETICK_COSMETIC : 0)};
            has_key |= column->is_key;
        }
    }
    if (has_key && text->repeats_key) {
        fields[count++] =
            (rtk_field){.name = RTK_TEXT_REPEAT, .type = RETICK_U32, .flags = RETICK_KEY};
    }
    if (text->spans_lines && job->wants_value_lines) {
        fields[count++] = (rtk_field){
            .name = RTK_TEXT_VALUE_LINES, .type = RETICK_BLOB, .flags = RETICK_COSMETIC};
    }
    if ((job->has_times || dump->restarts) && !text->is_setup &&
        dump->framing == RTK_FRAMED_BY_COLUMN) {
        const bool is_named =
            is_alone && rtk_text_table_find(text, rtk_span_of(dump->frame_column)) == NULL;
        fields[count++] = (rtk_field){.name = is_named ? dump->frame_column : RTK_TEXT_TIME,
                                      .type = RETICK_F64,
                                      .flags = is_named ? 0 : RETICK_COSMETIC};
    }
    if (dump->is_folder) {
        fields[count++] =
            (rtk_field){.name = RTK_TEXT_FILE, .type = RETICK_STRING, .flags = RETICK_COSMETIC};
    }
    fields[count++] =
        (rtk_field){.name = RTK_LINE_FIELD, .type = RETICK_I64, .flags = RETICK_COSMETIC};
    return count;
}

static bool define_table(rtk_import_job *job, rtk_text_table *text, size_t side, rtk_field *fields,
                         rtk_error *error)
{
    const char *name = (const char *)text->name.data;
    const uint32_t kind = text->is_setup ? RETICK_INPUT : RETICK_STATE;
    const size_t count = list_fields(job, text, side, fields);
    const rtk_table *table = add_table(
        job, side, name, kind | (is_ordered(text) ? 0 : RETICK_UNORDERED), fields, count, error);
    if (table == NULL) {
        return false;
    }
    for (size_t i = 0; i < text->column_count; i++) {
        text->columns[i]->field[side] =
            text->columns[i]->is_sparse
                ? NULL
                : rtk_table_find(table, (const char *)text->columns[i]->name.data);
    }
    const rtk_field *time = rtk_table_find(table, RTK_TEXT_TIME);
    const bool has_named_time =
        time == NULL &&
        rtk_text_table_find(text, rtk_span_of(job->dumps[side]->frame_column)) == NULL;
    text->table[side] = table;
    text->own[side].repeat = rtk_table_find(table, RTK_TEXT_REPEAT);
    text->own[side].value_lines = rtk_table_find(table, RTK_TEXT_VALUE_LINES);
    text->own[side].time =
        has_named_time ? rtk_table_find(table, job->dumps[side]->frame_column) : time;
    text->own[side].file = rtk_table_find(table, RTK_TEXT_FILE);
    text->own[side].line = rtk_table_find(table, RTK_LINE_FIELD);
    if (count_of(&text->unlisted) == 0) {
        return true;
    }
    const uint32_t key = text->is_setup ? 0 : RETICK_KEY;
    const rtk_field sparse[] = {
        [RTK_SPARSE_ROW] = {.name = "_1_row", .type = RETICK_STRING, .flags = key},
        [RTK_SPARSE_NAME] = {.name = "_2_name", .type = RETICK_STRING, .flags = key},
        [RTK_SPARSE_REPEAT] = {.name = RTK_TEXT_REPEAT, .type = RETICK_U32, .flags = key},
        [RTK_SPARSE_VALUE] = {.name = RTK_TEXT_VALUE, .type = text->sparse_type.type},
        [RTK_SPARSE_LINE] = {.name = RTK_LINE_FIELD, .type = RETICK_I64, .flags = RETICK_COSMETIC}};
    text->sparse[side] = add_table(
        job, side, rtk_finding_format(job->remarks, "%s" RTK_TEXT_SPARSE, name),
        kind | (text->is_setup ? 0 : RETICK_UNORDERED), sparse, RETICK_COUNT(sparse), error);
    return text->sparse[side] != NULL;
}

static bool plan_table(rtk_import_job *job, rtk_text_table *table, rtk_error *error)
{
    const rtk_table *like = rtk_table_like(job, table);
    const char *name = like != NULL ? like->name : (const char *)table->name.data;
    while (rtk_schema_find(job->schemas[0], name) != NULL && !job->remarks->out_of_memory) {
        name = rtk_finding_format(job->remarks, "%s_", name);
    }
    table->name = rtk_span_of(name);
    rtk_field *fields = calloc(table->column_count + OWN_FIELDS, sizeof *fields);
    bool ok = (fields != NULL || RTK_FAIL_MEMORY(error)) && plan_columns(job, table, like, error);
    for (size_t side = 0; ok && side < job->count; side++) {
        ok = define_table(job, table, side, fields, error);
    }
    free(fields);
    return ok;
}

static bool parse_precision(rtk_import_job *job, rtk_error *error)
{
    const char *given = job->dumps[0]->options->precision;
    if (given == NULL || strcmp(given, "exact") == 0) {
        return true;
    }
    const bool after_point = given[0] == '.';
    const rtk_number number = rtk_number_parse(rtk_span_of(given + after_point));
    if (number.kind != RTK_NUMBER_WHOLE || number.negative || number.magnitude < !after_point ||
        number.magnitude > (after_point ? MOST_DECIMALS : MOST_DIGITS)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "--precision takes 1 to %d digits, .0 to .%d decimals, or exact; not '%s'",
                        MOST_DIGITS, MOST_DECIMALS, given);
    }
    job->has_precision = true;
    job->precision =
        (rtk_precision){.digits = (int32_t)number.magnitude, .after_point = after_point};
    return true;
}

/* Whether one dump prints a column with a fixed, shorter format. That never makes a pass: it only
 * lets the result say that the numbers agree when rounded. `digits` are each whole dump's most. */
static bool is_rounded(const rtk_column *column, const int32_t digits[RTK_SIDES],
                       rtk_precision *precision)
{
    for (size_t side = 0; side < RTK_SIDES; side++) {
        const rtk_values *own = &column->values[side];
        const bool has_fixed_decimals =
            (own->seen & (RTK_SAW_REAL | RTK_SAW_WHOLE)) == RTK_SAW_REAL && !own->decimals_vary &&
            own->count > 1 && own->most_decimals > 0 && own->most_decimals <= MOST_DECIMALS &&
            ((own->seen & RTK_SAW_LAST_ZERO) != 0 ||
             own->most_decimals >= FEWEST_UNPADDED_DECIMALS);
        if (has_fixed_decimals && column->values[1 - side].most_decimals > own->most_decimals) {
            *precision = (rtk_precision){.digits = own->most_decimals, .after_point = true};
            return true;
        }
        if (digits[side] >= FEWEST_ROUNDED_DIGITS && digits[side] + 1 < digits[1 - side] &&
            column->values[1 - side].most_digits > digits[side]) {
            *precision = (rtk_precision){.digits = digits[side]};
            return true;
        }
    }
    return false;
}

static void list_precisions(rtk_import_job *job)
{
    const rtk_catalog *catalog = &job->catalog;
    int32_t digits[RTK_SIDES] = {0, 0};
    rtk_precision coarsest = {.digits = INT32_MAX};
    job->precisions = rtk_finding_allocate(
        job->remarks, catalog->column_count + catalog->table_count + 1, sizeof *job->precisions);
    for (int listing = 0; listing <= 1 && job->precisions != NULL; listing++) {
        for (size_t i = 0; i < catalog->table_count; i++) {
            const rtk_text_table *table = catalog->tables[i];
            for (size_t j = 0; j <= table->column_count && table->table[0] != NULL; j++) {
                const rtk_column *column =
                    j < table->column_count ? table->columns[j] : &table->unlisted;
                const rtk_table *holder =
                    j < table->column_count ? table->table[0] : table->sparse[0];
                rtk_precision precision = job->precision;
                for (size_t side = 0; side < RTK_SIDES; side++) {
                    digits[side] = column->values[side].most_digits > digits[side]
                                       ? column->values[side].most_digits
                                       : digits[side];
                }
                if (!listing || holder == NULL ||
                    !(job->has_precision || is_rounded(column, digits, &precision))) {
                    continue;
                }
                precision.table = rtk_finding_copy(job->remarks, holder->name);
                precision.field = rtk_finding_copy(
                    job->remarks,
                    j < table->column_count ? (const char *)column->name.data : RTK_TEXT_VALUE);
                job->precisions[job->precision_count++] = precision;
                const bool is_coarser = precision.after_point == coarsest.after_point
                                            ? precision.digits < coarsest.digits
                                            : precision.after_point;
                coarsest = is_coarser ? precision : coarsest;
            }
        }
    }
    if (!job->has_precision && job->precision_count > 0) {
        job->suggested_precision = rtk_finding_format(
            job->remarks, "%s%" PRId32, coarsest.after_point ? "." : "", coarsest.digits);
    }
}

static bool check_contents(const rtk_import_job *job, size_t side, rtk_error *error)
{
    const rtk_dump *dump = job->dumps[side];
    const rtk_survey *survey = &job->surveys[side];
    if (survey->rows > 0 && survey->rows == survey->unread.count) {
        return RTK_FAIL(error, RETICK_ERROR_FOREIGN,
                        "%s: none of it was understood as %s; line %" PRIu64 " is: %s", dump->name,
                        dump->layout.description, survey->unread.lines[0].number,
                        survey->unread.first_text);
    }
    /* Any two texts can be compared, but prose alone is no dump to import or to take for a peer. */
    const bool is_prose =
        job->count == 1 && !dump->has_frames && survey->rows_with_values * 2 < survey->rows;
    return (survey->frames > 0 && (survey->rows > 0 || survey->frames > 1) && !is_prose) ||
           RTK_FAIL(error, RETICK_ERROR_FOREIGN, "%s: it holds no rows with values (read as %s)",
                    dump->name, dump->layout.description);
}

bool rtk_import_job_plan(rtk_import_job *job, rtk_error *error)
{
    static const rtk_field order = {.name = "tables", .type = RETICK_STRING};
    const char *precision = job->dumps[0]->options->precision;
    bool ok = parse_precision(job, error);
    for (size_t side = 0; ok && side < job->count; side++) {
        job->schemas[side] = calloc(1, sizeof *job->schemas[side]);
        ok = (job->schemas[side] != NULL || RTK_FAIL_MEMORY(error)) &&
             check_contents(job, side, error);
    }
    ok = ok && rtk_check_key_option(job, error);
    for (size_t i = 0; ok && i < job->catalog.table_count; i++) {
        rtk_text_table *table = job->catalog.tables[i];
        ok = table->rows[0] + table->rows[1] == 0 || plan_table(job, table, error);
    }
    job->mixes_tables &= job->count == RTK_SIDES && (!job->dumps[0]->layout.form->is_document ||
                                                     job->dumps[0]->layout.root_is_record);
    for (size_t side = 0; ok && job->mixes_tables && side < RTK_SIDES; side++) {
        ok = add_table(job, side, RTK_TEXT_ORDER, RETICK_STATE, &order, 1, error) != NULL;
    }
    if (ok && (job->has_precision || (precision == NULL && job->count == RTK_SIDES))) {
        list_precisions(job);
    }
    return ok && rtk_import_job_describe(job, error) && rtk_finding_check(job->remarks, error);
}
