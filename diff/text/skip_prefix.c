/* Three stages, each as cheap as it can be. While the files have the same bytes, one of them is
 * read for its frames alone. Then both are read record by record, and compared by a hash that the
 * order of columns does not change. After the first difference, both are read for their frames
 * alone again, since a later row of an earlier frame would change the answer. */
#include "diff/text/skip_prefix.h"

#include "diff/text/infer/reader.h"

enum { FRAMES_BEFORE = 4, FRAMES_AFTER = 12, BLOCK = 64 << 10 };

typedef struct scan {
    rtk_text_reader reader;
    rtk_entry entry;
    bool has_entry;
    bool in_order;
    bool has_times;
    rtk_frame_id frame;
    rtk_frame_place recent[FRAMES_BEFORE]; /* by ordinal */
    int64_t newest;
} scan;

/* Moves to the next entry at or after the first frame. */
static bool advance(scan *self, rtk_error *error)
{
    const rtk_text_reader *reader = &self->reader;
    rtk_found found = RTK_FOUND;
    do {
        found = rtk_text_reader_next(&self->reader, &self->entry, error);
    } while (found == RTK_FOUND && !self->entry.frame.known);
    self->has_entry = found == RTK_FOUND;
    if (self->has_entry && rtk_frame_id_compare(&self->entry.frame, &self->frame) != 0) {
        self->has_times |= !self->entry.frame.is_integer;
        self->in_order &= rtk_frame_id_compare(&self->entry.frame, &self->frame) > 0;
        self->frame = self->entry.frame;
    }
    self->in_order &= !reader->parser.header_changed;
    return found != RTK_FAILED;
}

static void remember_frame(scan *self)
{
    self->newest = self->reader.frame_start.ordinal;
    self->recent[self->newest % FRAMES_BEFORE] = self->reader.frame_start;
}

static void restart(scan *self, rtk_dump *dump, bool only_frames)
{
    rtk_text_reader_free(&self->reader);
    rtk_text_reader_init(&self->reader, dump, NULL);
    self->reader.only_frames = only_frames;
    self->frame = (rtk_frame_id){0};
}

static bool count_shared_bytes(const rtk_dump *dumps, uint64_t *shared, rtk_error *error)
{
    rtk_lines lines[RTK_SIDES] = {{0}, {0}};
    const rtk_text_file files[] = {rtk_dump_file_at(&dumps[0], 0), rtk_dump_file_at(&dumps[1], 0)};
    bool ok =
        rtk_lines_open(&lines[0], &files[0], error) && rtk_lines_open(&lines[1], &files[1], error);
    for (size_t size = 1; ok && size > 0; *shared += size) {
        rtk_span left = {0};
        rtk_span right = {0};
        ok = rtk_lines_peek(&lines[0], 1, &left, error) &&
             rtk_lines_peek(&lines[1], 1, &right, error);
        size = left.size < right.size ? left.size : right.size;
        size = size < BLOCK ? size : BLOCK;
        size = size > 0 && memcmp(left.data, right.data, size) == 0 ? size : 0;
        rtk_lines_pass(&lines[0], size, 0);
        rtk_lines_pass(&lines[1], size, 0);
    }
    rtk_lines_close(&lines[0]);
    rtk_lines_close(&lines[1]);
    return ok;
}

static bool pass_shared_bytes(scan *scans, rtk_dump *dumps, rtk_error *error)
{
    uint64_t shared = 0;
    scan *left = &scans[0];
    rtk_error ignored;
    /* The readers will name the file that cannot be read. */
    (void)count_shared_bytes(dumps, &shared, &ignored);
    restart(left, &dumps[0], true);
    bool ok = advance(left, error);
    while (ok && left->has_entry && left->in_order &&
           rtk_lines_place(&left->reader.parser.lines).offset < shared) {
        remember_frame(left);
        ok = advance(left, error);
    }
    memcpy(scans[1].recent, left->recent, sizeof left->recent);
    scans[1].newest = left->newest;
    return ok;
}

static uint64_t hash_of(const rtk_entry *entry)
{
    const rtk_record *record = &entry->record;
    uint64_t hash = rtk_name_hash(record->table) + record->kind;
    for (size_t i = 0; i < record->cell_count; i++) {
        const rtk_text_cell *cell = &record->cells[i];
        hash += XXH3_64bits_withSeed(cell->value.data, cell->value.size,
                                     cell->name_hash + cell->is_string);
    }
    return hash;
}

static bool pass_equal_records(scan *scans, rtk_dump *dumps, rtk_error *error)
{
    for (size_t side = 0; side < RTK_SIDES; side++) {
        dumps[side].resume = scans[side].recent[scans[side].newest % FRAMES_BEFORE];
        restart(&scans[side], &dumps[side], false);
    }
    while (scans[0].in_order && scans[1].in_order) {
        if (!advance(&scans[0], error) || !advance(&scans[1], error)) {
            return false;
        }
        if (!scans[0].has_entry || !scans[1].has_entry ||
            rtk_frame_id_compare(&scans[0].frame, &scans[1].frame) != 0 ||
            hash_of(&scans[0].entry) != hash_of(&scans[1].entry)) {
            break;
        }
        for (size_t side = 0;
             side < RTK_SIDES && scans[0].reader.frame_start.ordinal > scans[0].newest; side++) {
            remember_frame(&scans[1 - side]);
        }
    }
    return true;
}

/* `last` stays unknown if the dump ends first. */
static bool check_rest(scan *self, rtk_dump *dump, rtk_frame_id *last, rtk_error *error)
{
    dump->resume = self->recent[self->newest % FRAMES_BEFORE];
    restart(self, dump, true);
    bool ok = advance(self, error);
    while (ok && self->has_entry && self->in_order) {
        if (self->reader.frame_start.ordinal == self->newest + 1 + FRAMES_AFTER) {
            *last = self->frame;
        }
        ok = advance(self, error);
    }
    return ok;
}

static bool can_resume(const rtk_dump *dump)
{
    return dump->layout.by_line && !dump->is_folder && dump->framing != RTK_FRAMED_BY_FILE;
}

bool rtk_skip_prefix(rtk_dump dumps[RTK_SIDES], rtk_error *error)
{
    scan scans[RTK_SIDES] = {{.in_order = true}, {.in_order = true}};
    rtk_frame_id lasts[RTK_SIDES] = {{0}, {0}};
    if (!can_resume(&dumps[0]) || !can_resume(&dumps[1])) {
        return true;
    }
    const bool ok = pass_shared_bytes(scans, dumps, error) &&
                    pass_equal_records(scans, dumps, error) &&
                    check_rest(&scans[0], &dumps[0], &lasts[0], error) &&
                    check_rest(&scans[1], &dumps[1], &lasts[1], error);
    const bool in_order = scans[0].in_order && scans[1].in_order;
    const size_t later = rtk_frame_id_compare(&lasts[1], &lasts[0]) > 0;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        const rtk_frame_place oldest = scans[side].recent[(scans[side].newest + 1) % FRAMES_BEFORE];
        dumps[side].resume = in_order ? oldest : (rtk_frame_place){0};
        dumps[side].last = in_order && lasts[1 - later].known ? lasts[later] : (rtk_frame_id){0};
        dumps[side].has_times = scans[side].has_times;
        rtk_text_reader_free(&scans[side].reader);
    }
    return ok;
}
