/* Says what was guessed, and which lines did not become rows. */
#include "diff/text/infer/import_job.h"

#include <inttypes.h>

enum { MAX_KEY_NOTES = 6 };

static void put_keys(rtk_buffer *out, const rtk_study *study, size_t side)
{
    for (size_t i = 0, shown = 0; i < study->catalog.sheets.count && shown < MAX_KEY_NOTES; i++) {
        const rtk_sheet *sheet = rtk_catalog_sheet(&study->catalog, i);
        const rtk_table *table = sheet->table[side];
        if (sheet->is_setup || rtk_span_is(sheet->name, RTK_TEXT_UNREAD) ||
            (table->key_count == 0 && !sheet->has_crowded_frame)) {
            continue;
        }
        shown++;
        rtk_put_string(out, table->key_count > 0 ? "; key column " : "; no key column");
        for (uint32_t j = 0, listed = 0; j < table->field_count; j++) {
            if ((table->fields[j].flags & RETICK_KEY) != 0) {
                rtk_put_format(out, "%s%s", listed++ > 0 ? "," : "", table->fields[j].name);
            }
        }
        if (!rtk_span_is(sheet->name, RTK_TEXT_ROWS)) {
            rtk_put_format(out, " in %s", table->name);
        }
        rtk_put_string(out, table->key_count > 0 ? "" : ", so rows match by their order");
    }
}

static void put_guess(rtk_buffer *out, const rtk_study *study, size_t side)
{
    const rtk_dump *dump = study->dumps[side];
    rtk_put_format(out, "as %s: ", rtk_layout_describe(&dump->layout));
    if (dump->framing == RTK_FRAMED_BY_COLUMN) {
        rtk_put_format(out, "frame column %s%s", dump->frame_column,
                       study->fractional ? ", whose values are numbered from 0" : "");
    } else if (dump->framing == RTK_FRAMED_BY_RECORD) {
        rtk_put_string(out, "no frame column, so each record is a frame");
    } else {
        rtk_put_string(out, dump->is_folder ? "each file is the frame that its name gives"
                                            : "no frame column, so all of it is frame 0");
    }
    if (dump->kind_column[0] != 0) {
        rtk_put_format(out, "; a table for each %s", dump->kind_column);
    }
    put_keys(out, study, side);
    rtk_put_string(out, study->sorters[side] != NULL ? "; rows sorted by frame" : "");
}

static void describe_guesses(rtk_study *study)
{
    rtk_buffer guesses[RTK_SIDES] = {{0}, {0}};
    for (size_t side = 0; side < study->count; side++) {
        put_guess(&guesses[side], study, side);
    }
    const bool same = rtk_span_equal(rtk_buffer_span(&guesses[0]), rtk_buffer_span(&guesses[1]));
    for (size_t side = 0; side < study->count; side++) {
        rtk_finding_note(study->remarks, "read %s %s", same ? "both" : study->dumps[side]->name,
                         rtk_buffer_string(&guesses[side]));
        study->remarks->out_of_memory |= guesses[side].failed;
        rtk_buffer_free(&guesses[side]);
    }
}

static const char *file_name(const rtk_dump *dump, size_t file)
{
    return dump->is_folder ? dump->files[file].path : dump->name;
}

static void describe_lines(rtk_study *study, size_t side)
{
    const rtk_dump *dump = study->dumps[side];
    const rtk_line_tally *unread = &study->surveys[side].unread;
    const rtk_line_tally *asides = &study->surveys[side].asides;
    if (unread->count > 0) {
        rtk_finding_warn(
            study->remarks,
            "%s: %" PRIu64 " line%s not understood, and kept as text in table " RTK_TEXT_UNREAD
            "; the first is line %" PRIu64 ": %s",
            file_name(dump, unread->first_file), unread->count,
            unread->count == 1 ? " was" : "s were", unread->first_line, unread->first_text);
    }
    if (asides->count > 0) {
        rtk_finding_note(study->remarks,
                         "%s: left out %" PRIu64
                         " line%s of titles, units or comments; the first is line %" PRIu64 ": %s",
                         file_name(dump, asides->first_file), asides->count,
                         rtk_plural(asides->count), asides->first_line, asides->first_text);
    }
    if (side == RTK_RIGHT && asides->count > 0 && study->surveys[0].asides.count > 0 &&
        asides->hash != study->surveys[0].asides.hash) {
        rtk_finding_warn(
            study->remarks,
            "the titles, units or comments that were left out are not the same on both sides");
    }
}

void rtk_study_describe(rtk_study *study)
{
    describe_guesses(study);
    for (size_t side = 0; side < study->count; side++) {
        describe_lines(study, side);
    }
}
