/* Two places are watched at a time: where the row last was, and where it is expected next. The
 * second is a hint from an earlier run, or else the row's final index in the array as it lies now.
 * Marks say where the row really was, so a tool can tell a wrong expectation and run again. */
#include "record/probe/watch.h"

#include "record/nested/stored.h"

static rtk_region hinted(const rtk_watch *watch, rtk_hint hint)
{
    return (rtk_region){watch->anchors[hint.anchor] + (uint64_t)hint.offset, hint.size};
}

static void expect_hints(rtk_watch *watch)
{
    watch->next.slots[rtk_cell_slot(1)] = hinted(watch, watch->request.cell);
    watch->next.slots[rtk_key_slot(1)] = hinted(watch, watch->request.key_cell);
}

void rtk_watch_init(rtk_watch *watch, const rtk_probe_host *host, const rtk_watch_request *request,
                    rtk_watchpoints *watchpoints)
{
    *watch = (rtk_watch){.host = host, .request = *request, .watchpoints = watchpoints};
    watch->marks.allocator = host->allocator;
    rtk_machine_anchors(watch->anchors, watch);
    if (request->from_open) {
        watch->next.sighting = RTK_ROW_UNSEEN;
        watch->sighted = true;
        expect_hints(watch);
        rtk_watch_mark(watch, "");
    }
}

void rtk_watch_free(rtk_watch *watch)
{
    rtk_release(watch->host->allocator, watch->ranges);
    rtk_buffer_free(&watch->marks);
}

static bool find_table(rtk_watch *watch)
{
    if (!watch->table) {
        watch->table = rtk_schema_find(watch->host->schema, watch->request.table);
        watch->field = watch->table ? rtk_table_find(watch->table, watch->request.field) : NULL;
        watch->key = watch->table ? rtk_table_find(watch->table, watch->request.key) : NULL;
    }
    return watch->field != NULL;
}

/* Of a string or blob, only one byte is watched. */
static rtk_strip strip_of(const rtk_handover *handover, const rtk_field *field, uint32_t byte)
{
    const rtk_member *member = field ? &handover->members[field - handover->table->fields] : NULL;
    if (!member || member->size == 0) {
        return (rtk_strip){0};
    }
    rtk_strip strip = {(uintptr_t)handover->rows + member->offset, handover->stride, member->size};
    if (handover->columns) {
        strip.address = (uintptr_t)handover->columns[member->column] + member->column_offset;
        strip.stride = member->column_stride;
    }
    if (rtk_type_is_text(field->type)) {
        strip.address += byte;
        strip.size = byte < member->size ? 1 : 0;
    }
    return strip.size <= sizeof(uint64_t) ? strip : (rtk_strip){0};
}

static rtk_region region_in(rtk_strip strip, uint32_t index)
{
    return (rtk_region){strip.address + index * strip.stride, strip.size};
}

/* A row that is not there yet is expected after the last one. */
static void find_witnesses(rtk_watch *watch, const rtk_handover *handover)
{
    for (uint32_t i = 0; i < watch->request.witness_count; i++) {
        const rtk_witness *witness = &watch->request.witnesses[i];
        if (witness->row >= handover->first_row &&
            strcmp(witness->table, handover->table->name) == 0) {
            const rtk_field *field = rtk_table_find(handover->table, witness->field);
            watch->witnesses[i] =
                region_in(strip_of(handover, field, 0), witness->row - handover->first_row);
        }
    }
}

void rtk_watch_rows(rtk_watch *watch, const rtk_handover *handover)
{
    find_witnesses(watch, handover);
    if (!watch->watchpoints || !find_table(watch) || handover->table != watch->table) {
        return;
    }
    if (!rtk_reserve(watch->host->allocator, &watch->ranges, &watch->range_capacity,
                     watch->range_count + 1, sizeof *watch->ranges)) {
        watch->ranges_lost = true;
        return;
    }
    const rtk_row_range range = {handover->first_row, handover->count,
                                 strip_of(handover, watch->field, watch->request.byte),
                                 strip_of(handover, watch->key, 0)};
    watch->ranges[watch->range_count++] = range;
    watch->deepest_stack = (uintptr_t)&range;
}

/* The range that holds a row, or else the last. */
static const rtk_row_range *range_of(const rtk_watch *watch, uint32_t row)
{
    size_t index = 0;
    while (index + 1 < watch->range_count &&
           row >= watch->ranges[index].first_row + watch->ranges[index].count) {
        index++;
    }
    return &watch->ranges[index];
}

static rtk_region region_of(const rtk_row_range *range, rtk_strip strip, uint32_t row)
{
    return region_in(strip, row - range->first_row);
}

/* How many rows of the capture have their cell at this address. */
static uint32_t rows_at(const rtk_watch *watch, uint64_t address)
{
    uint32_t count = 0;
    for (size_t i = 0; i < watch->range_count; i++) {
        const rtk_row_range *range = &watch->ranges[i];
        const uint64_t distance = address - range->cells.address;
        if (range->cells.stride == 0) {
            count += distance == 0 && range->count > 0;
        } else {
            count += distance % range->cells.stride == 0 &&
                     distance / range->cells.stride < range->count;
        }
    }
    return count;
}

static uint32_t find_row(const rtk_watch *watch, const rtk_rows *rows)
{
    if (watch->request.by_index) {
        return watch->request.row;
    }
    uint64_t (*const key_hash)(const rtk_rows *, uint32_t) =
        rtk_table_is_tree(rows->table) ? rtk_tree_path_hash : rtk_rows_key_hash;
    uint32_t row = 0;
    while (row < rows->count && key_hash(rows, row) != watch->request.key_hash) {
        row++;
    }
    return row;
}

static bool is_nan(uint64_t bits, retick_type type)
{
    return type == RETICK_F32 ? (bits & 0x7fffffff) > 0x7f800000
                              : type == RETICK_F64 && (bits << 1) > (UINT64_C(0x7ff) << 53);
}

/* Whether the game's memory still holds what the capture read. */
static bool holds_dumped_value(const rtk_watch *watch, const rtk_rows *rows, uint32_t row)
{
    const rtk_mark *mark = &watch->next;
    if (rtk_type_is_text(watch->field->type)) {
        const rtk_span text = rtk_rows_text(rows, row, watch->field);
        return watch->request.byte >= text.size ||
               text.data[watch->request.byte] == mark->cell_value;
    }
    uint64_t bits = rtk_rows_bits(rows, row, watch->field);
    retick_type type = watch->field->type;
    if (rtk_table_is_tree(rows->table)) {
        bits = rtk_tree_read(rows, row).bits;
        type = (retick_type)rtk_tree_read(rows, row).type;
    }
    if (type == RETICK_BOOL) {
        return (bits != 0) == (mark->cell_value != 0);
    }
    if (is_nan(bits, type)) {
        return is_nan(mark->cell_value, type);
    }
    return (bits ^ mark->cell_value) << (64 - 8 * mark->cell.size) == 0;
}

static void sight_row(rtk_watch *watch, const rtk_rows *rows, uint32_t row)
{
    rtk_mark *mark = &watch->next;
    const rtk_row_range *range = range_of(watch, row);
    mark->cell = region_of(range, range->cells, row);
    mark->key = region_of(range, range->keys, row);
    mark->cell_value = rtk_watchpoints_read(watch->watchpoints, mark->cell);
    mark->key_value = rtk_watchpoints_read(watch->watchpoints, mark->key);
    /* What lies between the handover's stack and ours belonged to the `capture` callback. */
    const bool in_capture =
        mark->cell.address > watch->deepest_stack && mark->cell.address < (uintptr_t)&range;
    if (mark->cell.size == 0) {
        mark->sighting = RTK_ROW_COMPUTED;
    } else if (in_capture || rows_at(watch, mark->cell.address) > 1 ||
               !holds_dumped_value(watch, rows, row)) {
        mark->sighting = RTK_ROW_COPY;
    } else {
        mark->sighting = RTK_ROW_LIVE;
        mark->slots[rtk_cell_slot(0)] = mark->cell;
        mark->slots[rtk_key_slot(0)] = mark->key;
    }
}

static void expect_row(rtk_watch *watch)
{
    rtk_mark *mark = &watch->next;
    rtk_region *cell = &mark->slots[rtk_cell_slot(1)];
    rtk_region *key = &mark->slots[rtk_key_slot(1)];
    if (watch->request.cell.size > 0) {
        expect_hints(watch);
    } else if (watch->range_count > 0) {
        const rtk_row_range *range = range_of(watch, watch->request.row);
        *cell = region_of(range, range->cells, watch->request.row);
        *key = region_of(range, range->keys, watch->request.row);
    }
    if (mark->sighting == RTK_ROW_COPY || cell->address == mark->cell.address) {
        *cell = (rtk_region){0, 0};
        *key = (rtk_region){0, 0};
    }
    mark->other_row = cell->size > 0 && rows_at(watch, cell->address) > 0;
}

/* The witnesses in a row that is yet to be born lie where its cell is expected. */
static void expect_witnesses(rtk_watch *watch)
{
    const rtk_watch_request *request = &watch->request;
    const rtk_row_range *range = range_of(watch, request->row);
    const uint64_t shift =
        hinted(watch, request->cell).address - region_of(range, range->cells, request->row).address;
    for (uint32_t i = 0; request->cell.size > 0 && i < request->witness_count; i++) {
        if (request->witnesses[i].row == request->row &&
            strcmp(request->witnesses[i].table, request->table) == 0) {
            watch->witnesses[i].address += shift;
        }
    }
}

/* A row is often born at the end of its array, and moved from there within the phase. */
static void expect_birth(rtk_watch *watch)
{
    rtk_mark *mark = &watch->next;
    const rtk_row_range *last = &watch->ranges[watch->range_count - 1];
    const uint32_t row = last->first_row + last->count;
    const rtk_region cell = region_of(last, last->cells, row);
    if (last->cells.stride > 0 && last->keys.size > 0 &&
        cell.address != mark->slots[rtk_cell_slot(1)].address) {
        mark->slots[rtk_cell_slot(0)] = cell;
        mark->slots[rtk_key_slot(0)] = region_of(last, last->keys, row);
    }
}

void rtk_watch_captured(rtk_watch *watch, const rtk_tables *tables)
{
    if (tables && watch->watchpoints && !watch->ranges_lost) {
        watch->next = (rtk_mark){.sighting = RTK_ROW_ABSENT};
        watch->sighted = true;
        if (find_table(watch) && watch->range_count > 0) {
            const rtk_rows *rows = rtk_tables_get(tables, watch->table);
            const uint32_t row = find_row(watch, rows);
            if (row < rows->count) {
                sight_row(watch, rows, row);
            }
        }
        expect_row(watch);
        if (watch->next.sighting == RTK_ROW_ABSENT && watch->range_count > 0) {
            expect_birth(watch);
            expect_witnesses(watch);
        }
    }
    watch->range_count = 0;
    watch->ranges_lost = false;
}

static void put_mark(rtk_watch *watch, const char *phase)
{
    const rtk_hit *hits = NULL;
    watch->next.phase = phase;
    watch->next.hit_count = rtk_watchpoints_hits(watch->watchpoints, &hits);
    if (watch->mark_count < RTK_MAX_MARKS) {
        rtk_mark_encode(&watch->next, &watch->marks);
        watch->mark_count++;
    }
}

void rtk_watch_mark(rtk_watch *watch, const char *phase)
{
    if (!watch->sighted || !watch->watchpoints) {
        return;
    }
    watch->sighted = false;
    for (uint32_t slot = 0; slot < RTK_SLOTS; slot++) {
        watch->next.values[slot] =
            rtk_watchpoints_read(watch->watchpoints, watch->next.slots[slot]);
    }
    for (uint32_t i = 0; i < watch->request.witness_count; i++) {
        watch->next.witnesses[i] = rtk_watchpoints_read(watch->watchpoints, watch->witnesses[i]);
    }
    put_mark(watch, phase);
    rtk_watchpoints_set(watch->watchpoints, watch->next.slots, watch->request.byte,
                        watch->witnesses);
}

static void write_note(const rtk_watch *watch)
{
    rtk_buffer note = {.allocator = watch->host->allocator};
    const rtk_hit *hits = NULL;
    uint32_t hit_count = 0;
    int system_error = 0;
    rtk_watch_status status = RTK_WATCH_UNSUPPORTED;
    if (watch->watchpoints) {
        hit_count = rtk_watchpoints_hits(watch->watchpoints, &hits);
        status = rtk_watchpoints_status(watch->watchpoints, &system_error);
    }
    rtk_put_varint(&note, status);
    rtk_put_varint(&note, (uint64_t)system_error);
    for (uint32_t anchor = 0; anchor < RTK_ANCHORS; anchor++) {
        rtk_put_varint(&note, watch->anchors[anchor]);
    }
    rtk_put_varint(&note, watch->mark_count);
    rtk_put_bytes(&note, watch->marks.data, watch->marks.size);
    rtk_put_varint(&note, hit_count);
    for (uint32_t i = 0; i < hit_count; i++) {
        rtk_hit_encode(&hits[i], &note);
    }
    if (!note.failed && !watch->marks.failed) {
        watch->host->note(watch->host->recorder, RTK_NOTE_WATCH, rtk_buffer_span(&note));
    }
    rtk_buffer_free(&note);
}

void rtk_watch_end(rtk_watch *watch, const char *phase, bool report)
{
    const bool sighted = watch->sighted && watch->watchpoints;
    rtk_watch_mark(watch, phase);
    if (report) {
        write_note(watch);
    }
    watch->marks.size = 0;
    watch->mark_count = 0;
    if (watch->watchpoints) {
        rtk_watchpoints_clear(watch->watchpoints);
    }
    /* The next frame starts where this one ends. */
    if (sighted) {
        put_mark(watch, "");
    }
}
