#include "diff/text/infer/catalog.h"

#include <inttypes.h>

enum {
    MOST_TABLES = 256,
    MOST_COLUMNS = 40000,
    OWN_FIELDS = 5,
    LONGEST_NAME = 231,
    CUT_NAME = 200
};

#define OTHER_TABLES "_other"

/* A copy that a log can hold: where the name is long or has a NUL, a hash stands for all of it. */
static rtk_span keep_name(rtk_catalog *catalog, rtk_span name)
{
    static const char *const own[] = {RTK_LINE_FIELD,
                                      RTK_TEXT_REPEAT,
                                      RTK_TEXT_FILE,
                                      RTK_TEXT_TIME,
                                      RTK_TEXT_VALUE_LINES,
                                      RTK_TEXT_ORDER,
                                      ""};
    char text[RTK_MAX_NAME + 1];
    const size_t whole = rtk_span_find(name, 0, 0);
    bool is_own = false;
    for (size_t i = 0; i < RETICK_COUNT(own); i++) {
        is_own |= rtk_span_is(name, own[i]);
    }
    if (whole == name.size && whole <= LONGEST_NAME) {
        snprintf(text, sizeof text, "%.*s%s", (int)whole, (const char *)name.data,
                 is_own ? "_before" : "");
    } else {
        snprintf(text, sizeof text, "%.*s~%016" PRIx64, (int)(whole < CUT_NAME ? whole : CUT_NAME),
                 (const char *)name.data, rtk_name_hash(name));
    }
    return (rtk_span){(const uint8_t *)rtk_arena_copy(&catalog->arena, text, strlen(text)),
                      strlen(text)};
}

static bool add_to_index(rtk_catalog *catalog, uint64_t hash, size_t index)
{
    uint64_t *place = rtk_hash_index_edit(&catalog->index, hash);
    if (place != NULL) {
        *place = index + 1;
    }
    return place != NULL;
}

static rtk_text_table *find_table(rtk_catalog *catalog, rtk_span name, bool is_setup)
{
    const uint64_t hash = rtk_name_hash(name) + is_setup;
    const uint64_t known = rtk_hash_index_get(&catalog->index, hash);
    if (known > 0) {
        return catalog->tables[known - 1];
    }
    rtk_text_table *table = rtk_arena_allocate(&catalog->arena, sizeof *table);
    const rtk_span kept = keep_name(catalog, name);
    if (table == NULL || kept.data == NULL ||
        !rtk_reserve(NULL, (void *)&catalog->tables, &catalog->table_capacity,
                     catalog->table_count + 1, sizeof table) ||
        !add_to_index(catalog, hash, catalog->table_count)) {
        return NULL;
    }
    *table = (rtk_text_table){.name = kept, .is_setup = is_setup, .unlisted.is_sparse = true};
    return catalog->tables[catalog->table_count++] = table;
}

/* A column of the left dump that differs only in letter case, and that the right has not used. */
static size_t twin_in_other_case(const rtk_text_table *table, rtk_span name)
{
    size_t index = 0;
    while (index < table->column_count && !(table->columns[index]->values[RTK_RIGHT].count == 0 &&
                                            rtk_span_alike(table->columns[index]->name, name))) {
        index++;
    }
    return index;
}

static rtk_column *find_column(rtk_catalog *catalog, size_t side, rtk_span name, uint64_t name_hash)
{
    enum { MOST_TWINS = 1024 };
    rtk_text_table *table = catalog->table;
    const uint64_t hash = name_hash ^ (uint64_t)(uintptr_t)table * 0x9e3779b97f4a7c15U;
    const uint64_t known = rtk_hash_index_get(&catalog->index, hash);
    if (known > 0) {
        return table->columns[known - 1];
    }
    if (catalog->column_count == MOST_COLUMNS ||
        table->column_count == RTK_MAX_FIELDS - OWN_FIELDS) {
        return &table->unlisted;
    }
    const bool may_have_twin =
        catalog->ignores_case && side == RTK_RIGHT && table->column_count <= MOST_TWINS;
    const size_t index = may_have_twin ? twin_in_other_case(table, name) : table->column_count;
    if (index == table->column_count) {
        rtk_column *column = rtk_arena_allocate(&catalog->arena, sizeof *column);
        name = keep_name(catalog, name);
        if (column == NULL || name.data == NULL ||
            !rtk_reserve(NULL, (void *)&table->columns, &table->column_capacity, index + 1,
                         sizeof column)) {
            return NULL;
        }
        column->name = name;
        column->is_key = !table->is_setup && rtk_span_is(name, RTK_TEXT_PARENT);
        table->columns[table->column_count++] = column;
        catalog->column_count++;
    }
    return add_to_index(catalog, hash, index) ? table->columns[index] : NULL;
}

static rtk_column *column_for(rtk_catalog *catalog, size_t side, const rtk_text_cell *cell,
                              rtk_span prefix)
{
    rtk_buffer *name = &catalog->scratch;
    rtk_column *first = NULL;
    for (rtk_column *column = NULL;;) {
        if (first == NULL && prefix.size == 0) {
            column = find_column(catalog, side, cell->name, cell->name_hash);
        } else {
            name->size = 0;
            rtk_put_bytes(name, prefix.data, prefix.size);
            rtk_put_string(name, prefix.size > 0 ? "." : "");
            rtk_put_bytes(name, cell->name.data, cell->name.size);
            if (first != NULL) {
                rtk_put_format(name, "[%" PRIu64 "]", (uint64_t)++first->repeats);
            }
            column = name->failed ? NULL
                                  : find_column(catalog, side, rtk_buffer_span(name),
                                                rtk_name_hash(rtk_buffer_span(name)));
        }
        if (column == NULL || column == &catalog->table->unlisted) {
            return column;
        }
        if (column->last_record != catalog->record_serial) {
            column->last_record = catalog->record_serial;
            column->repeats = 0;
            return column;
        }
        first = first != NULL ? first : column;
    }
}

bool rtk_catalog_look_up(rtk_catalog *catalog, size_t side, const rtk_record *record,
                         rtk_error *error)
{
    const bool is_setup = record->kind == RTK_RECORD_SETUP;
    const bool has_no_room =
        catalog->table_count >= MOST_TABLES &&
        rtk_hash_index_get(&catalog->index, rtk_name_hash(record->table) + is_setup) == 0;
    catalog->table =
        find_table(catalog, has_no_room ? rtk_span_of(OTHER_TABLES) : record->table, is_setup);
    catalog->record_serial++;
    if (catalog->table == NULL ||
        !rtk_reserve(NULL, (void *)&catalog->columns, &catalog->column_capacity,
                     record->cell_count + 1, sizeof *catalog->columns)) {
        return RTK_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < record->cell_count; i++) {
        catalog->columns[i] = column_for(catalog, side, &record->cells[i],
                                         has_no_room ? record->table : rtk_span_of(""));
        if (catalog->columns[i] == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
    }
    return true;
}

rtk_column *rtk_text_table_find(const rtk_text_table *table, rtk_span name)
{
    rtk_column *alike = NULL;
    for (size_t i = table->column_count; i-- > 0;) {
        if (rtk_span_equal(table->columns[i]->name, name)) {
            return table->columns[i];
        }
        alike = rtk_span_alike(table->columns[i]->name, name) ? table->columns[i] : alike;
    }
    return alike;
}

void rtk_catalog_reset(rtk_catalog *catalog)
{
    for (size_t i = 0; i < catalog->table_count; i++) {
        rtk_text_table *table = catalog->tables[i];
        memset(table->rows, 0, sizeof table->rows);
        memset(table->unlisted.values, 0, sizeof table->unlisted.values);
        for (size_t j = 0; j < table->column_count; j++) {
            memset(table->columns[j]->values, 0, sizeof table->columns[j]->values);
        }
    }
}

void rtk_catalog_free(rtk_catalog *catalog)
{
    for (size_t i = 0; i < catalog->table_count; i++) {
        rtk_release(NULL, (void *)catalog->tables[i]->columns);
    }
    rtk_release(NULL, (void *)catalog->tables);
    rtk_release(NULL, (void *)catalog->columns);
    rtk_hash_index_free(&catalog->index);
    rtk_buffer_free(&catalog->scratch);
    rtk_arena_free(&catalog->arena);
}
