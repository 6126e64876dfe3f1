/* Names are looked up by hash: as one side spells them, then as any side does, then in any case. */
#include "diff/text/infer/catalog.h"

#include "record/base/hash.h"

#include <inttypes.h>

enum { ANY_SIDE = RTK_SIDES, ANY_CASE, NAME_ROOM = RTK_MAX_NAME - 24 };

/* A name, and which of a directory's name spaces it lies in. */
typedef struct query {
    rtk_span name;
    uint64_t space;
    size_t side;
} query;

static uint64_t name_hash(const query *asked, uint64_t variety)
{
    uint64_t hash = 0;
    if (variety != ANY_CASE) {
        hash = rtk_hash_bytes(asked->name.data, asked->name.size);
    }
    for (size_t i = 0; variety == ANY_CASE && i < asked->name.size; i++) {
        hash = rtk_hash_pair(hash, rtk_lower(asked->name.data[i]));
    }
    return rtk_hash_pair(hash, asked->space * (ANY_CASE + 1) + variety);
}

static void *get(const rtk_directory *directory, const query *asked, uint64_t variety)
{
    const uint64_t place = rtk_hash_index_get(&directory->index, name_hash(asked, variety));
    return place > 0 ? directory->items[place - 1] : NULL;
}

static bool enter(rtk_directory *directory, const query *asked, uint64_t variety, uint64_t place)
{
    uint64_t *kept = rtk_hash_index_edit(&directory->index, name_hash(asked, variety));
    if (kept != NULL && *kept == 0) {
        *kept = place;
    }
    return kept != NULL;
}

/* A log's names are short and hold no NUL; the end of a long one gives way to its hash. */
static bool keep_name(rtk_catalog *catalog, rtk_span name, rtk_span *kept)
{
    char text[RTK_MAX_NAME + 1] = "_";
    size_t size = name.size < NAME_ROOM ? name.size : NAME_ROOM;
    while (size < name.size && size > 0 && (name.data[size] & 0xc0) == 0x80) {
        size--;
    }
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(name.data[i] != 0 ? name.data[i] : '?');
    }
    if (size < name.size) {
        snprintf(text + size, sizeof text - size, "~%016" PRIx64,
                 rtk_hash_bytes(name.data, name.size));
    }
    *kept = rtk_span_of(text);
    kept->data = (const uint8_t *)rtk_arena_copy(&catalog->arena, text, kept->size);
    return kept->data != NULL;
}

/* An item that the other side named and this side has not, or else a new zeroed one. `claims` is
 * the offset of the item's flags, and its name comes first. */
static void *claim(rtk_catalog *catalog, rtk_directory *directory, const query *asked, size_t size,
                   size_t claims)
{
    uint64_t place = 0;
    for (uint64_t variety = ANY_SIDE; variety <= ANY_CASE && place == 0; variety++) {
        place = rtk_hash_index_get(&directory->index, name_hash(asked, variety));
        if (place > 0 && ((bool *)((char *)directory->items[place - 1] + claims))[asked->side]) {
            place = 0;
        }
    }
    if (place == 0) {
        void *item = rtk_arena_allocate(&catalog->arena, size);
        if (item == NULL || !keep_name(catalog, asked->name, item) ||
            !rtk_reserve(NULL, &directory->items, &directory->capacity, directory->count + 1,
                         sizeof item)) {
            return NULL;
        }
        directory->items[directory->count++] = item;
        place = directory->count;
    }
    ((bool *)((char *)directory->items[place - 1] + claims))[asked->side] = true;
    const bool entered = enter(directory, asked, asked->side, place) &&
                         enter(directory, asked, ANY_SIDE, place) &&
                         enter(directory, asked, ANY_CASE, place);
    return entered ? directory->items[place - 1] : NULL;
}

static bool find_sheet(rtk_catalog *catalog, size_t side, const rtk_entry *entry, rtk_error *error)
{
    const rtk_record *record = &entry->record;
    const bool is_setup = !entry->stamp.known && record->kind != RTK_RECORD_UNREAD;
    query asked = {record->table, is_setup, side};
    if (is_setup &&
        (rtk_span_is(asked.name, RTK_TEXT_ROWS) || rtk_span_is(asked.name, RTK_TEXT_STATE))) {
        asked.name = rtk_span_of(RTK_TEXT_HEADER);
    }
    rtk_sheet *sheet = get(&catalog->sheets, &asked, side);
    if (sheet == NULL) {
        sheet =
            claim(catalog, &catalog->sheets, &asked, sizeof *sheet, offsetof(rtk_sheet, claimed));
    }
    if (sheet == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    sheet->is_setup = is_setup;
    catalog->sheet = sheet;
    return catalog->sheets.count <= RTK_MAX_TABLES ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT, "line %" PRIu64 ": more than %d tables",
                    record->line, RTK_MAX_TABLES);
}

static rtk_column *find_column(rtk_catalog *catalog, size_t side, rtk_span name)
{
    rtk_directory *columns = &catalog->sheet->columns;
    const query asked = {name, 0, side};
    rtk_column *column = get(columns, &asked, side);
    if (column == NULL) {
        catalog->column_count -= columns->count;
        column = claim(catalog, columns, &asked, sizeof *column, offsetof(rtk_column, claimed));
        catalog->column_count += columns->count;
    }
    return column;
}

static rtk_column *place_cell(rtk_catalog *catalog, size_t side, rtk_span name, size_t position)
{
    const rtk_sheet *sheet = catalog->sheet;
    rtk_column *first = position < sheet->columns.count ? rtk_sheet_column(sheet, position) : NULL;
    if (first == NULL || !first->claimed[side] || !rtk_span_equal(first->name, name)) {
        first = find_column(catalog, side, name);
    }
    rtk_column *column = first;
    while (column != NULL && column->last_record == catalog->record_serial) {
        catalog->scratch.size = 0;
        rtk_put_format(&catalog->scratch, "%s[%" PRIu64 "]", (const char *)first->name.data,
                       (uint64_t)++first->repeats);
        column = catalog->scratch.failed
                     ? NULL
                     : find_column(catalog, side, rtk_buffer_span(&catalog->scratch));
    }
    if (column != NULL) {
        column->last_record = catalog->record_serial;
        column->repeats = 0;
    }
    return column;
}

bool rtk_catalog_look_up(rtk_catalog *catalog, size_t side, const rtk_entry *entry,
                         rtk_error *error)
{
    const rtk_record *record = &entry->record;
    if (!find_sheet(catalog, side, entry, error)) {
        return false;
    }
    if (!rtk_reserve(NULL, &catalog->columns, &catalog->column_capacity, record->cell_count,
                     sizeof *catalog->columns)) {
        return RTK_FAIL_MEMORY(error);
    }
    catalog->record_serial++;
    for (size_t i = 0; i < record->cell_count; i++) {
        catalog->columns[i] = place_cell(catalog, side, record->cells[i].name, i);
        if (catalog->columns[i] == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
        if (catalog->sheet->columns.count > RTK_MAX_FIELDS ||
            catalog->column_count > RTK_MAX_TOTAL_FIELDS) {
            return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                            "line %" PRIu64 ": more than %d fields in table %s, or %d in all",
                            record->cells[i].line, RTK_MAX_FIELDS,
                            (const char *)catalog->sheet->name.data, RTK_MAX_TOTAL_FIELDS);
        }
    }
    return true;
}

rtk_column *rtk_sheet_find(const rtk_sheet *sheet, rtk_span name)
{
    const query asked = {name, 0, 0};
    rtk_column *column = get(&sheet->columns, &asked, ANY_SIDE);
    return column != NULL ? column : get(&sheet->columns, &asked, ANY_CASE);
}

static void free_directory(rtk_directory *directory)
{
    rtk_hash_index_free(&directory->index);
    rtk_release(NULL, directory->items);
}

void rtk_catalog_free(rtk_catalog *catalog)
{
    for (size_t i = 0; i < catalog->sheets.count; i++) {
        rtk_sheet *sheet = rtk_catalog_sheet(catalog, i);
        for (size_t side = 0; side < RTK_SIDES; side++) {
            for (size_t j = 0; j < sheet->columns.count; j++) {
                rtk_hash_index_free(&rtk_sheet_column(sheet, j)->key[side].now);
                rtk_hash_index_free(&rtk_sheet_column(sheet, j)->key[side].before);
            }
            rtk_hash_index_free(&sheet->keys[side]);
        }
        free_directory(&sheet->columns);
    }
    free_directory(&catalog->sheets);
    rtk_buffer_free(&catalog->scratch);
    rtk_release(NULL, catalog->columns);
    rtk_arena_free(&catalog->arena);
    *catalog = (rtk_catalog){0};
}
