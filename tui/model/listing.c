/* Lists, filters and searches the lines of a frame. */
#include "tui/model/listing.h"

#include "diff/log/path.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { PROGRESS_STEPS = 1024 };

typedef struct lister {
    rtk_listing *listing;
    const rtk_listing_options *options;
    rtk_buffer text;
    bool failed;
} lister;

static uint8_t lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

static bool holds(rtk_span text, const char *word, size_t size)
{
    for (size_t at = 0; at + size <= text.size; at++) {
        size_t same = 0;
        while (same < size && lower(text.data[at + same]) == lower((uint8_t)word[same])) {
            same++;
        }
        if (same == size) {
            return true;
        }
    }
    return false;
}

bool rtk_query_matches(const char *query, rtk_span text)
{
    for (query += strspn(query, " "); *query != '\0'; query += strspn(query, " ")) {
        const size_t size = strcspn(query, " ");
        if (!holds(text, query, size)) {
            return false;
        }
        query += size;
    }
    return true;
}

static rtk_cell_ref cell_ref_of(const rtk_inspection *inspection, const rtk_listing_item *item)
{
    const rtk_inspected_table *table = &inspection->tables[item->table];
    switch (item->kind) {
    case RTK_ITEM_TABLE:
    case RTK_ITEM_INPUT_ROW:
        return rtk_cell_ref_at(table, item->side, item->row, NULL);
    case RTK_ITEM_FIELD:
    case RTK_ITEM_CELL:
        return rtk_cell_ref_at(table, item->side, item->row, &table->pair->fields[item->field]);
    case RTK_ITEM_SETUP_ROW:
        return rtk_cell_ref_at(&inspection->setup[item->table], item->side, item->row, NULL);
    default:
        return (rtk_cell_ref){NULL, NULL, {RTK_NO_ROW, RTK_NO_ROW}};
    }
}

rtk_cell_ref rtk_listing_cell_ref(const rtk_listing *listing, size_t line)
{
    return cell_ref_of(listing->inspection, &listing->items[line]);
}

static const rtk_trace *trace_of(const rtk_inspection *inspection, const rtk_listing_item *item,
                                 int side)
{
    const int32_t index =
        item->kind == RTK_ITEM_TRACE ? inspection->traces.pairs[item->row].index[side] : -1;
    return index >= 0 ? &inspection->traces.traces[side][index] : NULL;
}

const rtk_trace *rtk_listing_trace(const rtk_listing *listing, size_t line, int side)
{
    return trace_of(listing->inspection, &listing->items[line], side);
}

static bool matches(const rtk_inspection *inspection, const rtk_listing_item *item,
                    const char *query, rtk_notation notation, rtk_buffer *text)
{
    const rtk_cell_ref cell_ref = cell_ref_of(inspection, item);
    text->size = 0;
    if (cell_ref.table != NULL) {
        rtk_put_string(text, cell_ref.table->pair->name);
        rtk_put_string(text, item->row != RTK_NO_ROW ? "[" : "");
        rtk_put_cell_ref_key(text, &cell_ref);
        rtk_put_string(text, item->row != RTK_NO_ROW ? "]" : "");
        rtk_put_string(text, cell_ref.field != NULL ? "." : "");
        rtk_put_string(text, cell_ref.field != NULL ? cell_ref.field->name : "");
        if (rtk_query_matches(query, rtk_buffer_span(text))) {
            return true;
        }
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_trace *trace = trace_of(inspection, item, side);
        rtk_put_u8(text, ' ');
        if (cell_ref.table != NULL) {
            rtk_put_cell_ref_value(text, &cell_ref, side, notation);
        } else if (trace != NULL) {
            rtk_put_format(text, "%s %" PRId64 " %s:%" PRId32 " %s", trace->label, trace->value,
                           trace->file, trace->line, trace->phase);
        }
    }
    return rtk_query_matches(query, rtk_buffer_span(text));
}

static void add(lister *out, rtk_listing_item item, bool differs)
{
    rtk_listing *listing = out->listing;
    const bool is_filtered =
        out->options != NULL && out->options->filter[0] != '\0' && item.kind != RTK_ITEM_TABLE;
    listing->is_cut |= listing->count == RTK_LISTING_MAX_LINES;
    if (listing->is_cut || out->failed ||
        (is_filtered && !matches(listing->inspection, &item, out->options->filter,
                                 out->options->notation, &out->text))) {
        return;
    }
    out->failed = !rtk_reserve(NULL, (void *)&listing->items, &listing->capacity,
                               listing->count + 1, sizeof item);
    if (!out->failed) {
        if (differs && listing->first_difference == 0) {
            listing->first_difference = listing->count;
        }
        item.differs = differs;
        listing->items[listing->count++] = item;
    }
}

static bool row_changed(rtk_cell_ref cell_ref)
{
    const rtk_table_pair *pair = cell_ref.table->pair;
    for (uint32_t i = 0; i < (pair->is_tree ? 1 : pair->field_count); i++) {
        cell_ref.field = &cell_ref.table->pair->fields[i];
        if (rtk_cell_ref_changed(&cell_ref, RTK_LEFT)) {
            return true;
        }
    }
    return false;
}

static void add_cells(lister *out, rtk_listing_item item)
{
    const rtk_inspection *inspection = out->listing->inspection;
    const rtk_inspected_table *table = &inspection->tables[item.table];
    rtk_cell_ref cell_ref = rtk_cell_ref_at(table, item.side, item.row, NULL);
    const bool is_one_sided = rtk_cell_ref_is_one_sided(&cell_ref);
    const bool row_differs = rtk_cell_ref_differs(&cell_ref);
    const rtk_listing_scope scope = out->options->scope;
    const bool shows_changes = inspection->side_count == 1;
    const bool shows_all =
        scope == RTK_SCOPE_ALL || is_one_sided ||
        (scope == RTK_SCOPE_ROWS && (row_differs || (shows_changes && row_changed(cell_ref))));
    if (!shows_all && !row_differs && !shows_changes) {
        return;
    }
    /* Of nested state, only values are listed, and not what holds them or how they are stored. */
    const bool is_tree = table->pair->is_tree;
    if (is_tree && !row_differs &&
        rtk_tree_read(table->rows[item.side], item.row).first < item.row) {
        return;
    }
    for (uint32_t i = 0; i < (is_tree ? 1 : table->pair->field_count); i++) {
        cell_ref.field = &table->pair->fields[i];
        item.field = (uint16_t)i;
        const bool differs = is_one_sided || (row_differs && rtk_cell_ref_differs(&cell_ref));
        if (shows_all || differs || (shows_changes && rtk_cell_ref_changed(&cell_ref, RTK_LEFT))) {
            add(out, item, differs);
        }
    }
}

static bool add_table(lister *out, uint16_t index, const rtk_progress *progress, rtk_error *error)
{
    const rtk_inspection *inspection = out->listing->inspection;
    const rtk_inspected_table *table = &inspection->tables[index];
    add(out, (rtk_listing_item){RTK_NO_ROW, index, 0, RTK_ITEM_TABLE, RTK_LEFT, false}, false);
    if (rtk_listing_folds(out->options, index)) {
        return true;
    }
    const bool has_values = table->is_known[RTK_LEFT] || table->is_known[RTK_RIGHT];
    const bool lists_fields = !has_values && out->options->scope == RTK_SCOPE_ALL &&
                              inspection->side_count == RTK_SIDES &&
                              inspection->has_checksum[RTK_LEFT] &&
                              inspection->has_checksum[RTK_RIGHT];
    for (uint32_t i = 0; i < table->pair->field_count; i++) {
        if (lists_fields || table->hash_differs[i]) {
            add(out,
                (rtk_listing_item){RTK_NO_ROW, index, (uint16_t)i, RTK_ITEM_FIELD, RTK_LEFT, false},
                table->hash_differs[i]);
        }
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        const uint32_t count = table->rows[side]->count;
        for (uint32_t row = 0; row < count && !out->listing->is_cut; row++) {
            if (row % PROGRESS_STEPS == 0 &&
                !rtk_progress_step(progress, "listing", row, count, error)) {
                return false;
            }
            if (side == RTK_LEFT || table->match.partner[RTK_RIGHT][row] == RTK_NO_ROW) {
                add_cells(out,
                          (rtk_listing_item){row, index, 0, RTK_ITEM_CELL, (uint8_t)side, false});
            }
        }
    }
    return true;
}

bool rtk_listing_init_state(rtk_listing *listing, const rtk_inspection *inspection,
                            const rtk_listing_options *options, const rtk_progress *progress,
                            rtk_error *error)
{
    *listing = (rtk_listing){.inspection = inspection};
    lister out = {.listing = listing, .options = options};
    bool ok = true;
    for (uint32_t i = 0; ok && i < inspection->table_count; i++) {
        ok = inspection->tables[i].pair->is_input || add_table(&out, (uint16_t)i, progress, error);
    }
    out.failed |= out.text.failed;
    rtk_buffer_free(&out.text);
    return ok && (!out.failed || RTK_FAIL_MEMORY(error));
}

static void add_rows(lister *out, const rtk_inspected_table *tables, rtk_item_kind kind)
{
    for (uint32_t i = 0; i < out->listing->inspection->table_count; i++) {
        const rtk_inspected_table *table = &tables[i];
        for (int side = 0; side < RTK_SIDES && table->pair != NULL && table->pair->is_input;
             side++) {
            for (uint32_t row = 0; row < table->rows[side]->count; row++) {
                const rtk_cell_ref cell_ref = rtk_cell_ref_at(table, side, row, NULL);
                if ((int)rtk_cell_ref_side(&cell_ref) == side) {
                    add(out,
                        (rtk_listing_item){row, (uint16_t)i, 0, (uint8_t)kind, (uint8_t)side,
                                           false},
                        rtk_cell_ref_is_one_sided(&cell_ref) || rtk_cell_ref_differs(&cell_ref));
                }
            }
        }
    }
}

bool rtk_listing_init_events(rtk_listing *listing, const rtk_inspection *inspection,
                             rtk_error *error)
{
    *listing = (rtk_listing){.inspection = inspection};
    lister out = {.listing = listing};
    const bool compares_traces = inspection->has_dump[RTK_LEFT] && inspection->has_dump[RTK_RIGHT];
    add(&out, (rtk_listing_item){.kind = RTK_ITEM_INPUTS}, false);
    add_rows(&out, inspection->tables, RTK_ITEM_INPUT_ROW);
    add(&out, (rtk_listing_item){.kind = RTK_ITEM_TRACES}, false);
    for (size_t i = 0; i < inspection->traces.pair_count; i++) {
        add(&out, (rtk_listing_item){.row = (uint32_t)i, .kind = RTK_ITEM_TRACE},
            compares_traces && inspection->traces.pairs[i].differs);
    }
    add(&out, (rtk_listing_item){.kind = RTK_ITEM_SETUP}, false);
    add_rows(&out, inspection->setup, RTK_ITEM_SETUP_ROW);
    return !out.failed || RTK_FAIL_MEMORY(error);
}

void rtk_listing_free(rtk_listing *listing)
{
    rtk_release(NULL, listing->items);
    *listing = (rtk_listing){0};
}

/* Rises through a listing of state. */
static uint64_t rank(const rtk_listing_item *item)
{
    const uint64_t row = item->row == RTK_NO_ROW ? 0 : item->row;
    return (uint64_t)item->table << 48 | (uint64_t)item->kind << 44 | (uint64_t)item->side << 43 |
           row << 16 | item->field;
}

size_t rtk_listing_seek(const rtk_listing *listing, const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    rtk_listing_item wanted = {.row = cell_ref->row[side],
                               .table = (uint16_t)(cell_ref->table - listing->inspection->tables),
                               .side = (uint8_t)side,
                               false};
    if (cell_ref->field != NULL) {
        wanted.field = (uint16_t)(cell_ref->field - cell_ref->table->pair->fields);
        wanted.kind = RTK_ITEM_FIELD;
    }
    wanted.kind = wanted.row != RTK_NO_ROW ? RTK_ITEM_CELL : wanted.kind;
    size_t low = 0;
    size_t high = listing->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (rank(&listing->items[middle]) < rank(&wanted)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

rtk_found rtk_listing_search(const rtk_listing *listing, const char *query, rtk_notation notation,
                             bool forward, size_t *line, const rtk_progress *progress,
                             rtk_error *error)
{
    const size_t count = listing->count;
    rtk_buffer text = {0};
    rtk_found found = RTK_NONE;
    for (size_t step = 1; step <= count && found == RTK_NONE; step++) {
        const size_t at = (*line + (forward ? step : count - step)) % count;
        if (step % PROGRESS_STEPS == 0 &&
            !rtk_progress_step(progress, "searching", step, count, error)) {
            found = RTK_FAILED;
        } else if (query[0] == '\0' ? listing->items[at].differs
                                    : matches(listing->inspection, &listing->items[at], query,
                                              notation, &text)) {
            *line = at;
            found = RTK_FOUND;
        }
    }
    rtk_buffer_free(&text);
    return found;
}
