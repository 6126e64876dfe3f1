/* Says what was guessed and what was set aside; with --explain, also what the first lines became.
 */
#include "diff/text/infer/import_job.h"

#include <inttypes.h>

enum { MAX_KEY_NOTES = 6, EXPLAINED_RECORDS = 16, EXPLAINED_CELLS = 12 };

static void put_keys(rtk_buffer *out, const rtk_import_job *job)
{
    for (size_t i = 0, shown = 0; i < job->catalog.table_count && shown < MAX_KEY_NOTES; i++) {
        const rtk_text_table *table = job->catalog.tables[i];
        size_t keys = 0;
        for (size_t j = 0; j < table->column_count && table->table[0] != NULL; j++) {
            if (table->columns[j]->is_key && !table->columns[j]->is_label) {
                rtk_put_format(out, "%s%s", keys++ > 0 ? "," : "; key column ",
                               (const char *)table->columns[j]->name.data);
            }
        }
        const bool is_rows = rtk_span_is(table->name, RTK_TEXT_ROWS);
        if (keys > 0 && !is_rows) {
            rtk_put_format(out, " in %s", (const char *)table->name.data);
        }
        if (keys > 0 && table->repeats_key && !table->has_loose_rows[0]) {
            rtk_put_string(
                out, ", which repeats, so equal keys match by their order (see --key-column)");
        } else if (keys == 0 && is_rows && table->has_crowded_frame) {
            rtk_put_string(out, "; no key column, so rows match by their order");
        }
        shown += keys > 0;
    }
}

static void put_frame(rtk_buffer *out, const rtk_import_job *job, const rtk_dump *dump)
{
    if (!dump->has_frames) {
        rtk_put_format(out, "no frame was found, so %s; --frame-%s can name one",
                       dump->framing == RTK_FRAMED_BY_FILE ? "all of it is record 0"
                                                           : "records are counted from 0",
                       dump->layout.form == &rtk_form_lines ? "pattern"
                                                            : "column or --frame-pattern");
    } else if (dump->framing != RTK_FRAMED_BY_COLUMN) {
        const char *by_file =
            dump->is_folder ? "each file is the frame that its name gives" : "all of it is frame 0";
        rtk_put_string(out, dump->framing == RTK_FRAMED_BY_FILE
                                ? by_file
                                : "its frames have no numbers, and are counted from 0");
    } else if (strcmp(dump->frame_column, RTK_TEXT_PREFIX_FRAME) == 0) {
        rtk_put_string(out, "the frame is the counter at the start of each line");
    } else if (strcmp(dump->frame_column, RTK_TEXT_MATCHED_FRAME) == 0) {
        rtk_put_string(out, "the frame is what --frame-pattern finds");
    } else {
        rtk_put_format(out, "frame column %s", dump->frame_column);
    }
    if (dump->restarts) {
        rtk_put_string(out,
                       ", which falls back, so each run of one number is a record, counted from 0");
    } else if (job->has_times) {
        rtk_put_string(out, ", whose values are numbered from 0");
    }
}

static void put_guess(rtk_buffer *out, const rtk_import_job *job, size_t side)
{
    const rtk_dump *dump = job->dumps[side];
    rtk_put_format(out, "as %s: ", dump->layout.description);
    put_frame(out, job, dump);
    if (dump->kind_column[0] != 0) {
        rtk_put_format(out, "; a table for each %s", dump->kind_column);
    }
    put_keys(out, job);
    rtk_put_string(out, job->sorters[side] != NULL ? "; rows sorted by frame" : "");
    rtk_put_string(out, dump->layout.form == &rtk_form_pattern
                            ? "; text outside its named groups is set aside"
                            : "");
    for (size_t i = 0; i < RTK_SHOWN_CLOCKS && job->surveys[side].clock_names[i][0] != 0; i++) {
        rtk_put_format(out, "%s%s", i > 0 ? ", " : "; wall clocks are set aside, in ",
                       job->surveys[side].clock_names[i]);
    }
}

static void describe_guesses(rtk_import_job *job)
{
    rtk_buffer guesses[RTK_SIDES] = {{0}, {0}};
    for (size_t side = 0; side < job->count; side++) {
        put_guess(&guesses[side], job, side);
    }
    const bool same = rtk_span_equal(rtk_buffer_span(&guesses[0]), rtk_buffer_span(&guesses[1]));
    for (size_t side = 0; side < job->count; side++) {
        rtk_finding_note(job->remarks, "read %s %s", same ? "both" : job->dumps[side]->name,
                         rtk_buffer_string(&guesses[side]));
        job->remarks->out_of_memory |= guesses[side].failed;
        rtk_buffer_free(&guesses[side]);
    }
}

/* Adds a gap if the lines differ. */
static void compare_lines(rtk_import_job *job, const rtk_line_tally *left,
                          const rtk_line_tally *right, const char *what)
{
    const rtk_line_tally *const sides[] = {left, right};
    rtk_buffer where = {0};
    size_t at = 0;
    while (at < RTK_LISTED_LINES && at < left->count && at < right->count &&
           left->lines[at].hash == right->lines[at].hash) {
        at++;
    }
    for (size_t side = 0; side < RTK_SIDES && at < RTK_LISTED_LINES; side++) {
        if (at < sides[side]->count) {
            rtk_put_format(&where, "%s line %" PRIu64 " of %s",
                           where.size > 0 ? " and" : ", first at", sides[side]->lines[at].number,
                           job->dumps[side]->name);
        }
    }
    if (left->hash != right->hash) {
        rtk_finding_add_gap(job->remarks, RTK_GAP_COMMENTS,
                            "add --ignore " RTK_IGNORE_COMMENTS " if they hold no state",
                            "%s differ%s", what, rtk_buffer_string(&where));
    }
    rtk_buffer_free(&where);
}

static void describe_lines(rtk_import_job *job, size_t side)
{
    const rtk_dump *dump = job->dumps[side];
    const rtk_survey *survey = &job->surveys[side];
    const rtk_line_tally *first = survey->titles.count > 0 ? &survey->titles : &survey->comments;
    const uint64_t count = survey->titles.count + survey->comments.count;
    if (survey->unread.count > 0) {
        rtk_finding_warn(job->remarks,
                         "%s: %" PRIu64
                         " line%s not understood, and kept as text in table " RTK_TEXT_UNREAD
                         "; the first is line %" PRIu64 ": %s",
                         rtk_dump_file_name(dump, survey->unread.first_file), survey->unread.count,
                         survey->unread.count == 1 ? " was" : "s were",
                         survey->unread.lines[0].number, survey->unread.first_text);
    }
    if (count > 0) {
        rtk_finding_note(job->remarks,
                         "%s: set aside %" PRIu64
                         " line%s of titles, units or comments; the first is line %" PRIu64 ": %s",
                         rtk_dump_file_name(dump, first->first_file), count, rtk_plural(count),
                         first->lines[0].number, first->first_text);
    }
}

static void put_entry(rtk_buffer *out, const rtk_import_job *job, const rtk_entry *entry)
{
    static const char *const kinds[] = {[RTK_RECORD_SETUP] = "set-up",
                                        [RTK_RECORD_FOOTER] = "footer",
                                        [RTK_RECORD_TITLE] = "title",
                                        [RTK_RECORD_COMMENT] = "comment",
                                        [RTK_RECORD_CLOCK] = "wall clock"};
    const rtk_record *record = &entry->record;
    if (rtk_entry_is_in_frame(entry)) {
        rtk_put_format(out, "%s %.15g", job->dumps[0]->has_frames ? "frame" : "record",
                       entry->own_frame);
    } else {
        rtk_put_string(out,
                       kinds[record->kind < RTK_RECORD_SETUP ? RTK_RECORD_SETUP : record->kind]);
    }
    if (record->kind >= RTK_RECORD_TITLE) {
        rtk_put_format(out, " %.*s", RTK_QUOTED(record->cells[0].value));
        return;
    }
    if (record->cell_count > 0) {
        rtk_put_format(out, ", table %.*s", RTK_QUOTED(record->table));
    }
    for (size_t i = 0; i < record->cell_count && i < EXPLAINED_CELLS; i++) {
        rtk_put_format(out, "%s%.*s=%.*s", i > 0 ? ", " : ": ", RTK_QUOTED(record->cells[i].name),
                       RTK_QUOTED(record->cells[i].value));
    }
    rtk_put_string(out, record->cell_count > EXPLAINED_CELLS ? ", ..." : "");
    for (size_t i = 0; i < entry->clock_count && i < EXPLAINED_CELLS; i++) {
        rtk_put_format(out, "; wall clock %.*s", RTK_QUOTED(entry->clocks[i].name));
    }
}

static bool explain_lines(rtk_import_job *job, size_t side, rtk_error *error)
{
    rtk_dump *dump = job->dumps[side];
    rtk_buffer text = {0};
    rtk_text_reader reader;
    rtk_entry entry;
    rtk_found found = RTK_FOUND;
    size_t shown[2] = {0, 0}; /* rows, and the rest */
    rtk_text_reader_init(&reader, dump, NULL);
    while (shown[0] < EXPLAINED_RECORDS &&
           (found = rtk_text_reader_next(&reader, &entry, error)) == RTK_FOUND) {
        const bool is_row = entry.record.kind < RTK_RECORD_TITLE;
        if (entry.record.line > 0 &&
            shown[!is_row]++ < (is_row ? EXPLAINED_RECORDS : EXPLAINED_RECORDS / 4)) {
            text.size = 0;
            put_entry(&text, job, &entry);
            rtk_finding_note(job->remarks, "line %" PRIu64 " of %s: %s", entry.record.line,
                             rtk_dump_file_name(dump, entry.file), rtk_buffer_string(&text));
        }
    }
    rtk_text_reader_free(&reader);
    for (uint32_t i = 0; i < job->schemas[side]->table_count && side + 1 == job->count; i++) {
        const rtk_table *table = job->schemas[side]->tables[i];
        text.size = 0;
        for (uint32_t j = 0; j < table->field_count && text.size < RTK_MESSAGE_SIZE / 4; j++) {
            const rtk_field *field = &table->fields[j];
            if ((field->flags & RETICK_COSMETIC) == 0) {
                rtk_put_format(&text, "%s%s %s%s", text.size > 0 ? ", " : "", field->name,
                               rtk_type_name(field->type),
                               (field->flags & RETICK_KEY) != 0 ? " (key)" : "");
            }
        }
        rtk_finding_note(job->remarks, "table %s has %s", table->name, rtk_buffer_string(&text));
    }
    rtk_buffer_free(&text);
    return found != RTK_FAILED;
}

bool rtk_import_job_describe(rtk_import_job *job, rtk_error *error)
{
    const rtk_text_options *options = job->dumps[0]->options;
    const rtk_survey *surveys = job->surveys;
    rtk_dump *const *dumps = job->dumps;
    bool compares_comments = job->count == RTK_SIDES;
    for (size_t i = 0; i < options->ignore_count; i++) {
        compares_comments &= strcmp(options->ignore[i], RTK_IGNORE_COMMENTS) != 0;
    }
    describe_guesses(job);
    if (job->has_precision) {
        rtk_finding_note(job->remarks, "floats are compared at %" PRId32 " %s",
                         job->precision.digits,
                         job->precision.after_point ? "decimals" : "significant digits");
    }
    if (compares_comments && surveys[0].titles.count > 0 && surveys[1].titles.count > 0) {
        compare_lines(job, &surveys[0].titles, &surveys[1].titles, "the titles");
    }
    if (compares_comments && dumps[0]->layout.form == dumps[1]->layout.form &&
        !rtk_span_alike(rtk_span_of(dumps[0]->frame_column), rtk_span_of(dumps[1]->frame_column))) {
        rtk_finding_add_gap(job->remarks, RTK_GAP_COMMENTS,
                            "add --ignore " RTK_IGNORE_COMMENTS " if they mean the same",
                            "the frame is called '%s' on the left and '%s' on the right",
                            dumps[0]->frame_column, dumps[1]->frame_column);
    }
    if (compares_comments) {
        compare_lines(job, &surveys[0].comments, &surveys[1].comments,
                      "the comments, units or headers");
    }
    for (size_t side = 0; side < job->count; side++) {
        describe_lines(job, side);
        if (options->explain && !explain_lines(job, side, error)) {
            return false;
        }
    }
    return true;
}
