#include "diff/log/path.h"

#include "support/text/escape.h"

#include <ctype.h>
#include <inttypes.h>

/* Past these, the rest of a value or of a key is left out. */
enum { LONGEST_VALUE = 200, LONGEST_KEY = 60, LONGEST_PACKED = 4096 };

static const rtk_field *field_of_type(uint32_t type)
{
#define NUMBER(of) [of] = {.name = "", .type = (of) }
    static const rtk_field fields[] = {
        NUMBER(RETICK_I8),  NUMBER(RETICK_U8),  NUMBER(RETICK_I16),  NUMBER(RETICK_U16),
        NUMBER(RETICK_I32), NUMBER(RETICK_U32), NUMBER(RETICK_I64),  NUMBER(RETICK_U64),
        NUMBER(RETICK_F32), NUMBER(RETICK_F64), NUMBER(RETICK_BOOL), NUMBER(RETICK_ENUM)};
#undef NUMBER
    return &fields[type];
}

static const rtk_field *field_of_row(const rtk_tree_row *row)
{
#define SCALED(of, bits)                                                                           \
    {                                                                                              \
        .name = "", .type = (of), .fraction_bits = (bits)                                          \
    }
#define ONE(bits)                                                                                  \
    {                                                                                              \
        SCALED(RETICK_U32, bits), SCALED(RETICK_FIXED32, bits), SCALED(RETICK_FIXED64, bits)       \
    }
#define FOUR(from) ONE(from), ONE((from) + 1), ONE((from) + 2), ONE((from) + 3)
#define SIXTEEN(from) FOUR(from), FOUR((from) + 4), FOUR((from) + 8), FOUR((from) + 12)
    static const rtk_field fixed[][3] = {SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)};
#undef SIXTEEN
#undef FOUR
#undef ONE
#undef SCALED
    const uint32_t bits = rtk_tree_fraction_bits(row);
    const int kind = rtk_type_is_signed((retick_type)row->type) + (row->type == RETICK_I64);
    return bits > 0 ? &fixed[bits][kind] : field_of_type(row->type);
}

rtk_number_cell rtk_number_cell_at(const rtk_rows *rows, uint32_t row, const rtk_field *field)
{
    if (!rtk_is_tree_word(rows->table, field)) {
        return (rtk_number_cell){field, rtk_rows_bits(rows, row, field),
                                 !rtk_type_is_text(field->type)};
    }
    const rtk_tree_row read = rtk_tree_read(rows, row);
    if (!rtk_shape_is_number(read.type)) {
        return (rtk_number_cell){field, read.word, false};
    }
    return (rtk_number_cell){field_of_row(&read), read.bits, true};
}

/* ---- Values ---- */

static void put_quoted(rtk_buffer *out, rtk_span text)
{
    rtk_put_u8(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        rtk_put_string(out, text.data[i] == '"' || text.data[i] == '\\' ? "\\" : "");
        rtk_put_u8(out, text.data[i]);
    }
    rtk_put_u8(out, '"');
}

static void put_single(rtk_buffer *out, uint32_t type, uint64_t bits, rtk_span text,
                       rtk_notation notation)
{
    if (type == RETICK_STRING) {
        put_quoted(out, text);
    } else if (type == RETICK_BLOB) {
        rtk_put_hex(out, text);
    } else if (type == RETICK_ENUM && text.size > 0 && notation == RTK_DECIMAL) {
        rtk_put_bytes(out, text.data, text.size);
    } else if (rtk_shape_is_number(type)) {
        rtk_put_number(out, field_of_type(type), bits, notation);
    } else {
        rtk_put_string(out, type == RETICK_NULL ? "null" : "?");
    }
}

static void put_packed_value(rtk_buffer *out, rtk_cursor *cursor, uint32_t parent, size_t end)
{
    rtk_packed value;
    if (out->size >= end || out->failed || !rtk_packed_next(cursor, parent, &value)) {
        rtk_put_string(out, "...");
        rtk_cursor_fail(cursor);
        return;
    }
    rtk_put_bytes(out, value.name.data, value.name.size);
    rtk_put_string(out, parent == RETICK_STRUCT ? "=" : "");
    const bool is_bare = parent == RETICK_CHOICE && value.type != RETICK_STRUCT;
    rtk_put_string(out, is_bare ? "(" : "");
    if (value.type == RETICK_LINK) {
        rtk_put_format(out, "(shared object %" PRIu32 ")", value.object);
    } else if (value.type == RETICK_CHOICE) {
        put_packed_value(out, cursor, value.type, end);
    } else if (rtk_shape_has_children(value.type)) {
        rtk_put_u8(out, value.type == RETICK_LIST ? '[' : '{');
        for (uint32_t i = 0; i < value.count && !cursor->failed; i++) {
            const bool is_value = value.type == RETICK_MAP && i % 2 != 0;
            rtk_put_string(out, i == 0 || is_value ? "" : ", ");
            rtk_put_string(out, is_value ? ": " : "");
            put_packed_value(out, cursor, value.type, end);
        }
        rtk_put_u8(out, value.type == RETICK_LIST ? ']' : '}');
    } else {
        put_single(out, value.type, value.bits, value.text, RTK_DECIMAL);
    }
    rtk_put_string(out, is_bare ? ")" : "");
}

void rtk_put_packed(rtk_buffer *out, rtk_span packed)
{
    const size_t end = out->size + LONGEST_PACKED;
    for (rtk_cursor cursor = rtk_cursor_over(packed); cursor.left > 0 && !cursor.failed;) {
        rtk_put_string(out, cursor.left < packed.size ? "," : "");
        put_packed_value(out, &cursor, 0, end);
    }
}

/* The first child at or after row `from`: it is the last of a run of rows that starts there. */
static uint32_t next_child(const rtk_rows *rows, uint32_t parent, uint32_t from)
{
    for (uint32_t depth = 0; from < parent && depth <= RETICK_MAX_DEPTH; depth++) {
        const uint32_t above = rtk_tree_read(rows, from).parent;
        if (above == parent) {
            return from;
        }
        from = above;
    }
    return parent;
}

/* `names_links` is off within a key, whose link could lead back to the path being written. */
typedef struct value_style {
    rtk_notation notation;
    size_t end;
    bool names_links;
} value_style;

static void put_path(rtk_buffer *out, const rtk_rows *rows, uint32_t row, rtk_path_part part,
                     bool names_links);
static void put_value(rtk_buffer *out, const rtk_rows *rows, uint32_t row, value_style style);

static void put_children(rtk_buffer *out, const rtk_rows *rows, uint32_t row, value_style style)
{
    const rtk_tree_row parent = rtk_tree_read(rows, row);
    const char *separator = "";
    for (uint32_t at = next_child(rows, row, parent.first); at < row && !out->failed;
         at = next_child(rows, row, at + 1)) {
        const rtk_tree_row child = rtk_tree_read(rows, at);
        rtk_put_string(out, separator);
        if (out->size >= style.end) {
            rtk_put_string(out, "...");
            return;
        }
        const bool is_bare = parent.type == RETICK_CHOICE && child.type != RETICK_STRUCT;
        if (child.step_kind == RTK_STEP_MEMBER || child.step_kind == RTK_STEP_ALTERNATIVE) {
            rtk_put_bytes(out, child.step.data, child.step.size);
            rtk_put_string(out, child.step_kind == RTK_STEP_MEMBER ? "=" : "");
        } else if (child.step_kind == RTK_STEP_KEY && parent.type != RETICK_LIST) {
            rtk_put_packed(out, child.step);
            rtk_put_string(out, ": ");
        }
        rtk_put_string(out, is_bare ? "(" : "");
        put_value(out, rows, at, style);
        rtk_put_string(out, is_bare ? ")" : "");
        separator = parent.type == RTK_SHAPE_ENTRY ? ": " : ", ";
    }
}

static void put_value(rtk_buffer *out, const rtk_rows *rows, uint32_t row, value_style style)
{
    const rtk_tree_row read = rtk_tree_read(rows, row);
    if (read.type == RETICK_LINK) {
        rtk_put_string(out, "&");
        if (style.names_links) {
            put_path(out, rows, (uint32_t)read.bits, RTK_PATH_WHOLE, false);
        }
    } else if (rtk_tree_fraction_bits(&read) > 0) {
        rtk_put_number(out, field_of_row(&read), read.bits, style.notation);
    } else if (!rtk_shape_has_children(read.type)) {
        put_single(out, read.type, read.bits, read.text, style.notation);
    } else if (read.type == RETICK_CHOICE || read.type == RTK_SHAPE_ENTRY) {
        style.end -= style.end > 0; /* so that a log cannot nest these without end */
        put_children(out, rows, row, style);
    } else {
        rtk_put_u8(out, read.type == RETICK_LIST ? '[' : '{');
        put_children(out, rows, row, style);
        rtk_put_u8(out, read.type == RETICK_LIST ? ']' : '}');
    }
}

void rtk_put_tree_value(rtk_buffer *out, const rtk_rows *rows, uint32_t row, rtk_notation notation)
{
    put_value(out, rows, row, (value_style){notation, out->size + LONGEST_VALUE, true});
}

/* ---- Paths ---- */

static void put_subscript(rtk_buffer *out, const rtk_rows *rows, uint32_t row, bool names_links)
{
    const rtk_tree_row read = rtk_tree_read(rows, row);
    if (read.type == RTK_SHAPE_ENTRY) {
        put_value(out, rows, next_child(rows, row, read.first),
                  (value_style){RTK_DECIMAL, out->size + LONGEST_KEY, names_links});
    } else if (read.step_kind == RTK_STEP_KEY) {
        rtk_put_packed(out, read.step);
    } else {
        rtk_cursor cursor = rtk_cursor_over(read.step);
        rtk_put_format(out, "%" PRIu64, rtk_get_varint(&cursor));
    }
}

static void put_path(rtk_buffer *out, const rtk_rows *rows, uint32_t row, rtk_path_part part,
                     bool names_links)
{
    uint32_t ancestors[RETICK_MAX_DEPTH + 1];
    size_t depth = 0;
    for (; row != RTK_NO_PARENT && depth < RETICK_COUNT(ancestors); depth++) {
        ancestors[depth] = row;
        row = rtk_tree_read(rows, row).parent;
    }
    const size_t start = out->size;
    rtk_put_string(out, part == RTK_PATH_WHOLE ? rows->table->name : "");
    while (depth-- > 0) {
        const rtk_tree_row read = rtk_tree_read(rows, ancestors[depth]);
        if (read.step_kind == RTK_STEP_KEY || read.step_kind == RTK_STEP_INDEX) {
            rtk_put_string(out, part == RTK_PATH_KEYS && out->size > start ? "," : "");
            rtk_put_string(out, part != RTK_PATH_KEYS ? "[" : "");
            if (part != RTK_PATH_FIELD) {
                put_subscript(out, rows, ancestors[depth], names_links);
            }
            rtk_put_string(out, part != RTK_PATH_KEYS ? "]" : "");
        } else if (part != RTK_PATH_KEYS && read.step_kind == RTK_STEP_MEMBER) {
            rtk_put_string(out, out->size > start ? "." : "");
            rtk_put_bytes(out, read.step.data, read.step.size);
        } else if (part != RTK_PATH_KEYS && read.step_kind == RTK_STEP_ENTRY_KEY) {
            rtk_put_string(out, ".(key)");
        }
    }
}

void rtk_put_tree_path(rtk_buffer *out, const rtk_rows *rows, uint32_t row, rtk_path_part part)
{
    put_path(out, rows, row, part, true);
}

void rtk_put_row_path(rtk_buffer *out, const rtk_rows *rows, uint32_t row, const char *field)
{
    if (rtk_table_is_tree(rows->table)) {
        rtk_put_tree_path(out, rows, row, RTK_PATH_WHOLE);
        return;
    }
    rtk_buffer key = {0};
    rtk_put_key(&key, rows, row);
    rtk_put_cell_name(out, rows->table->name, rtk_buffer_string(&key), field);
    out->failed |= key.failed;
    rtk_buffer_free(&key);
}

void rtk_put_path_or_name(rtk_buffer *out, const char *path, const char *table, const char *key,
                          const char *field)
{
    if (path != NULL) {
        rtk_put_string(out, path);
    } else {
        rtk_put_cell_name(out, table, key, field);
    }
}

bool rtk_names_whole_value(const char *field)
{
    return strcmp(field, RTK_PACKED_FIELD) == 0 ||
           strcmp(field, rtk_tree_fields[RTK_TREE_WORD].name) == 0;
}

/* ---- Patterns ---- */

/* Where the step that starts at `at` ends. */
static size_t step_end(const char *text, size_t at)
{
    if (text[at] != '[') {
        return at + 1 + strcspn(text + at + 1, ".[");
    }
    bool quoted = false;
    for (int depth = 0; text[at] != '\0'; at++) {
        quoted = quoted != (text[at] == '"');
        at += quoted && text[at] == '\\' && text[at + 1] != '\0';
        depth += quoted ? 0 : (text[at] == '[') - (text[at] == ']');
        if (depth == 0) {
            return at + 1;
        }
    }
    return at;
}

/* Copies a path or a pattern with each `["name"]` as `.name`, or else without its subscripts. */
static const char *respell(rtk_buffer *out, const char *text, bool drops_subscripts)
{
    out->size = 0;
    for (size_t at = 0, end = 0; text[at] != '\0'; at = end) {
        end = step_end(text, at);
        size_t letters = 0;
        while (end - at > 4 &&
               (isalnum((unsigned char)text[at + 2 + letters]) || text[at + 2 + letters] == '_')) {
            letters++;
        }
        if (text[at] == '[' && drops_subscripts) {
            continue;
        }
        if (letters > 0 && letters == end - at - 4 && strncmp(text + at, "[\"", 2) == 0) {
            rtk_put_u8(out, '.');
            rtk_put_bytes(out, text + at + 2, letters);
        } else {
            rtk_put_bytes(out, text + at, end - at);
        }
    }
    return rtk_buffer_string(out);
}

static size_t any_step_size(const char *pattern)
{
    if (strncmp(pattern, "[*]", 3) == 0) {
        return 3;
    }
    return strncmp(pattern, "[]", 2) == 0 ? 2 : 0;
}

static bool matches_start(const char *pattern, const char *path)
{
    const char *after_star = NULL;
    size_t retry_at = 0;
    size_t boundary = 0; /* the first start of a step that is not before `at` */
    for (size_t at = 0;;) {
        while (boundary < at) {
            boundary = step_end(path, boundary);
        }
        const size_t any_step = any_step_size(pattern);
        if (*pattern == '*') {
            after_star = ++pattern;
            retry_at = at;
        } else if (*pattern == '\0' && at == boundary) {
            return true;
        } else if (path[at] != '\0' && any_step > 0 && at == boundary) {
            pattern += any_step;
            at = step_end(path, at);
        } else if (path[at] != '\0' && any_step == 0 && (*pattern == '?' || *pattern == path[at])) {
            pattern++;
            at++;
        } else if (after_star != NULL && path[retry_at] != '\0') {
            pattern = after_star;
            boundary = at > retry_at + 1 ? 0 : boundary;
            at = ++retry_at;
        } else {
            return false;
        }
    }
}

bool rtk_pattern_covers_path(const char *pattern, rtk_span path)
{
    rtk_buffer texts[3] = {{0}, {0}, {0}};
    rtk_put_bytes(&texts[0], path.data, path.size);
    const char *whole = rtk_buffer_string(&texts[0]);
    const char *wanted = respell(&texts[1], pattern, false);
    bool covers =
        matches_start(wanted, respell(&texts[2], whole, false)) || matches_start(pattern, whole) ||
        (strchr(pattern, '[') == NULL && matches_start(wanted, respell(&texts[2], whole, true)));
    for (size_t i = 0; i < RETICK_COUNT(texts); i++) {
        covers = covers && !texts[i].failed;
        rtk_buffer_free(&texts[i]);
    }
    return covers;
}

bool rtk_pattern_reaches_into(const char *pattern, const rtk_table *table)
{
    const size_t size = strlen(table->name);
    if (!rtk_table_is_tree(table)) {
        return strncmp(pattern, table->name, size) == 0 && pattern[size] == '[' &&
               any_step_size(pattern + size) == 0;
    }
    for (size_t i = 0; i < size && pattern[i] != '*'; i++) {
        if (pattern[i] == '\0' || (pattern[i] != '?' && pattern[i] != table->name[i])) {
            return false;
        }
    }
    return strcspn(pattern, "*") < size ||
           (pattern[size] != '\0' && strchr(".[*?", pattern[size]) != NULL);
}
