/* Lists, filters and searches the lines of a frame. */
#include "tui/model/listing.h"

#include "diff/log/path.h"
#include "record/base/hash.h"
#include "support/list.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { PROGRESS_STEPS = 1024 };

typedef struct lister {
    rtk_listing *listing;
    const rtk_listing_options *options;
    rtk_buffer text;
    RTK_LIST(uint32_t) children; /* of the objects that are being listed; the last is next */
    RTK_LIST(uint32_t) differing_before; /* each row of a tree */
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

static rtk_listing_item item_of(rtk_item_kind kind, uint16_t table, int side, uint32_t row)
{
    return (rtk_listing_item){
        .row = row, .table = table, .kind = (uint8_t)kind, .side = (uint8_t)side};
}

/* ---- Nested state as a tree ---- */

static uint64_t toggle_hash(const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    const char *name = cell_ref->table->pair->name;
    return (rtk_tree_path_hash(cell_ref->table->rows[side], cell_ref->row[side]) ^
            rtk_hash_bytes(name, strlen(name))) |
           1;
}

/* Its place among those that are toggled, or that of the first zero, or of the last. */
static size_t find_toggled(const rtk_listing_options *options, uint64_t hash)
{
    size_t at = 0;
    while (at + 1 < RTK_MOST_TOGGLED && options->toggled[at] != 0 && options->toggled[at] != hash) {
        at++;
    }
    return at;
}

void rtk_listing_toggle(rtk_listing_options *options, const rtk_cell_ref *cell_ref)
{
    uint64_t *toggled = options->toggled;
    const uint64_t hash = toggle_hash(cell_ref);
    const size_t at = find_toggled(options, hash);
    if (toggled[at] == hash) {
        memmove(toggled + at, toggled + at + 1, (RTK_MOST_TOGGLED - at - 1) * sizeof *toggled);
        toggled[RTK_MOST_TOGGLED - 1] = 0;
    } else {
        memmove(toggled + 1, toggled, at * sizeof *toggled);
        toggled[0] = hash;
    }
}

/* The root on the left, and on the right the outermost of what only that side has. */
static bool is_top(const rtk_inspected_table *table, int side, uint32_t row)
{
    const uint32_t parent = rtk_tree_read(table->rows[side], row).parent;
    return parent == RTK_NO_PARENT ||
           (side == RTK_RIGHT && table->match.partner[RTK_RIGHT][parent] != RTK_NO_ROW);
}

/* Fills `differing_before` for one side of a table. */
static void count_differences(lister *out, const rtk_inspected_table *table, int side)
{
    uint32_t count = 0;
    out->differing_before.count = 0;
    for (uint32_t row = 0; row <= table->rows[side]->count && !out->failed; row++) {
        out->failed = !RTK_LIST_ADD(&out->differing_before, count);
        if (row < table->rows[side]->count && out->options->scope != RTK_SCOPE_ALL) {
            const rtk_cell_ref cell_ref = rtk_cell_ref_at(table, side, row, NULL);
            count += rtk_cell_ref_is_one_sided(&cell_ref) || rtk_cell_ref_differs(&cell_ref);
        }
    }
}

static bool holds_difference(const lister *out, uint32_t first, uint32_t last)
{
    return !out->failed &&
           out->differing_before.items[last + 1] > out->differing_before.items[first];
}

/* An object is open if it holds a difference, and then shows all its members. A collection that
 * holds one shows only those elements. Rows before `least` belong to others, whatever a log says.
 */
static void add_tree(lister *out, rtk_listing_item item, uint32_t least)
{
    const rtk_inspected_table *table = &out->listing->inspection->tables[item.table];
    const rtk_cell_ref cell_ref = rtk_cell_ref_at(table, item.side, item.row, table->pair->fields);
    const rtk_tree_row node = rtk_tree_read(table->rows[item.side], item.row);
    const bool lists_all = out->options->scope == RTK_SCOPE_ALL;
    const bool has_difference = holds_difference(out, node.first, item.row);
    const uint64_t hash =
        out->options->toggled[0] != 0 && node.first < item.row ? toggle_hash(&cell_ref) : 1;
    const bool is_toggled = out->options->toggled[find_toggled(out->options, hash)] == hash;
    item.depth++;
    item.is_folded =
        node.first < item.row &&
        ((lists_all || has_difference || item.depth == 1) == is_toggled || item.depth == UINT8_MAX);
    add(out, item, rtk_cell_ref_is_one_sided(&cell_ref) || rtk_cell_ref_differs(&cell_ref));
    least = node.first > least ? node.first : least;
    const size_t base = out->children.count;
    for (uint32_t end = item.row; !item.is_folded && end > least && !out->failed;) {
        const uint32_t child = end - 1;
        end = rtk_tree_read(table->rows[item.side], child).first;
        if (!has_difference || node.type == RETICK_STRUCT || holds_difference(out, end, child)) {
            out->failed |= !RTK_LIST_ADD(&out->children, child);
        }
    }
    while (out->children.count > base) {
        item.row = out->children.items[--out->children.count];
        add_tree(out, item, least);
    }
}

static bool add_table(lister *out, uint16_t index, const rtk_progress *progress, rtk_error *error)
{
    const rtk_inspection *inspection = out->listing->inspection;
    const rtk_inspected_table *table = &inspection->tables[index];
    add(out, item_of(RTK_ITEM_TABLE, index, RTK_LEFT, RTK_NO_ROW), false);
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
            rtk_listing_item item = item_of(RTK_ITEM_FIELD, index, RTK_LEFT, RTK_NO_ROW);
            item.field = (uint16_t)i;
            add(out, item, table->hash_differs[i]);
        }
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        const uint32_t count = table->rows[side]->count;
        const bool is_tree = table->pair->is_tree && out->listing->has_trees;
        if (is_tree) {
            count_differences(out, table, side);
        }
        for (uint32_t row = 0; row < count && !out->listing->is_cut; row++) {
            if (row % PROGRESS_STEPS == 0 &&
                !rtk_progress_step(progress, "listing", row, count, error)) {
                return false;
            }
            if (side == RTK_RIGHT && table->match.partner[RTK_RIGHT][row] != RTK_NO_ROW) {
                continue;
            }
            const rtk_listing_item item = item_of(RTK_ITEM_CELL, index, side, row);
            if (!is_tree) {
                add_cells(out, item);
            } else if (is_top(table, side, row)) {
                add_tree(out, item, 0);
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
    listing->has_trees = options->filter[0] == '\0' && options->scope != RTK_SCOPE_CELLS &&
                         (options->scope == RTK_SCOPE_ALL || inspection->side_count == RTK_SIDES);
    lister out = {.listing = listing, .options = options};
    bool ok = true;
    for (uint32_t i = 0; ok && i < inspection->table_count; i++) {
        ok = inspection->tables[i].pair->is_input || add_table(&out, (uint16_t)i, progress, error);
    }
    out.failed |= out.text.failed;
    rtk_release(NULL, out.children.items);
    rtk_release(NULL, out.differing_before.items);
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
                    add(out, item_of(kind, (uint16_t)i, side, row),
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

/* Never falls through a listing of state. In a tree, an object ranks with its first value. */
static uint64_t rank(const rtk_listing *listing, const rtk_listing_item *item)
{
    const rtk_inspected_table *table = &listing->inspection->tables[item->table];
    const uint64_t row = item->row == RTK_NO_ROW ? 0
                         : listing->has_trees && table->pair->is_tree
                             ? rtk_tree_read(table->rows[item->side], item->row).first
                             : item->row;
    return (uint64_t)item->table << 48 | (uint64_t)item->kind << 44 | (uint64_t)item->side << 43 |
           row << 16 | item->field;
}

size_t rtk_listing_seek(const rtk_listing *listing, const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    rtk_listing_item wanted = {.row = cell_ref->row[side],
                               .table = (uint16_t)(cell_ref->table - listing->inspection->tables),
                               .side = (uint8_t)side};
    if (cell_ref->field != NULL) {
        wanted.field = (uint16_t)(cell_ref->field - cell_ref->table->pair->fields);
        wanted.kind = RTK_ITEM_FIELD;
    }
    wanted.kind = wanted.row != RTK_NO_ROW ? RTK_ITEM_CELL : wanted.kind;
    size_t low = 0;
    size_t high = listing->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (rank(listing, &listing->items[middle]) < rank(listing, &wanted)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (low + 1 < listing->count && listing->items[low].row != wanted.row &&
           rank(listing, &listing->items[low + 1]) == rank(listing, &wanted)) {
        low++;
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
