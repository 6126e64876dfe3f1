/* Pairs schemas by name, and applies the ignore patterns and tolerances. */
#include "diff/compare/pairing.h"

#include "diff/compare/rename.h"
#include "diff/log/path.h"

#include <stdio.h>

#define TRACES_NAME "traces"

/* Brackets are plain characters, since field names hold them. */
static bool glob_matches(const char *pattern, const char *text, size_t size)
{
    const char *after_star = NULL;
    size_t retry_at = 0;
    size_t at = 0;
    while (at < size) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry_at = at;
        } else if (*pattern != '\0' && (*pattern == '?' || *pattern == text[at])) {
            pattern++;
            at++;
        } else if (after_star != NULL) {
            pattern = after_star;
            at = ++retry_at;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool rtk_pattern_covers(const char *pattern, const char *table, const char *field)
{
    if (glob_matches(pattern, table, strlen(table))) {
        return true;
    }
    if (field == NULL) {
        return false;
    }
    char name[2 * RTK_MAX_NAME + 4];
    const size_t size = strlen(table);
    const bool has_any_row = strstr(pattern, "[*]") != NULL || strstr(pattern, "[]") != NULL;
    const bool names_row =
        has_any_row && strncmp(pattern, table, size) == 0 && pattern[size] == '[';
    snprintf(name, sizeof name, "%s%s.%s", table, names_row ? "[]" : "", field);
    for (size_t end = strlen(table) + 1; end < sizeof name; end++) {
        if (strchr(".[", name[end]) != NULL && glob_matches(pattern, name, end)) {
            return true;
        }
        if (name[end] == '\0') {
            break;
        }
    }
    return false;
}

static bool is_ignored(rtk_pairing *pairing, const rtk_compare_options *options, const char *table,
                       const char *field)
{
    bool ignored = false;
    for (size_t i = 0; i < options->ignore_count; i++) {
        if (rtk_pattern_covers(options->ignore[i], table, field)) {
            pairing->pattern_was_used[i] = true;
            ignored = true;
        }
    }
    return ignored;
}

static bool has_flag(const rtk_field *field, uint32_t flag)
{
    return field != NULL && (field->flags & flag) != 0;
}

static bool is_hashed(const rtk_field *field)
{
    return field != NULL && !has_flag(field, RETICK_COSMETIC);
}

static bool same_type(const rtk_field *left, const rtk_field *right)
{
    return left->type == right->type && left->fraction_bits == right->fraction_bits;
}

bool rtk_same_encoding(const rtk_field_pair *field)
{
    const retick_type left = field->side[RTK_LEFT]->type;
    const retick_type right = field->side[RTK_RIGHT]->type;
    return field->same_type || (rtk_type_is_integer(left) && rtk_type_is_integer(right) &&
                                rtk_type_is_signed(left) == rtk_type_is_signed(right) &&
                                rtk_type_is_wide(left) == rtk_type_is_wide(right));
}

static void apply_tolerances(rtk_field_pair *pair, const rtk_table_pair *table,
                             const rtk_compare_options *options)
{
    const bool has_float = table->is_tree || rtk_type_is_float(pair->side[RTK_LEFT]->type) ||
                           rtk_type_is_float(pair->side[RTK_RIGHT]->type);
    if (!has_float || has_flag(pair->side[RTK_LEFT], RETICK_KEY)) {
        return;
    }
    pair->tolerance = options->tolerance;
    pair->tolerance_ulps = options->tolerance_ulps;
    for (size_t i = 0; i < options->precision_count; i++) {
        const rtk_precision *precision = &options->precisions[i];
        if (strcmp(precision->field, pair->name) == 0 &&
            strcmp(precision->table, table->name) == 0) {
            pair->precision = precision;
        }
    }
}

static void add_field(rtk_pairing *pairing, rtk_table_pair *table, const rtk_field *left,
                      const rtk_field *right, const rtk_compare_options *options)
{
    rtk_field_pair *pair = &table->fields[table->field_count++];
    *pair = (rtk_field_pair){.name = (left != NULL ? left : right)->name, .side = {left, right}};
    const bool on_both = left != NULL && right != NULL;
    bool ignored = false;
    for (int side = 0; side < RTK_SIDES; side++) {
        if (pair->side[side] != NULL) {
            ignored |= is_ignored(pairing, options, table->side[side]->name,
                                  table->is_tree ? "" : pair->side[side]->name);
        }
    }
    pair->same_type = on_both && same_type(left, right);
    if (ignored && (is_hashed(left) || is_hashed(right))) {
        pair->role = RTK_ROLE_IGNORED;
    } else if (has_flag(left, RETICK_COSMETIC) || has_flag(right, RETICK_COSMETIC)) {
        pair->role = RTK_ROLE_COSMETIC;
    } else if (!on_both) {
        pair->role = RTK_ROLE_ONE_SIDED;
    } else {
        apply_tolerances(pair, table, options);
        pairing->has_recoded_field |= !table->is_input && !rtk_same_encoding(pair);
        pair->exact = table->path_pattern_count == 0 && rtk_same_encoding(pair) &&
                      pair->tolerance == 0 && pair->tolerance_ulps == 0 && pair->precision == NULL;
    }
}

static bool is_unordered(const rtk_table *table)
{
    return table != NULL && (table->flags & RETICK_UNORDERED) != 0;
}

static void pair_keys(rtk_table_pair *pair)
{
    const rtk_table *left = pair->side[RTK_LEFT];
    const rtk_table *right = pair->side[RTK_RIGHT];
    bool shared = left->key_count == right->key_count;
    bool exact = true;
    for (uint32_t i = 0; shared && i < left->key_count; i++) {
        const rtk_field_pair *field = &pair->fields[left->keys[i]];
        shared = field->role == RTK_ROLE_COMPARED && has_flag(field->side[RTK_RIGHT], RETICK_KEY);
        /* Keys are hashed in the order of their names, which a rename can change. */
        exact = exact && field->exact && field->side[RTK_RIGHT] == &right->fields[right->keys[i]];
        pair->keys[i] = left->keys[i];
    }
    /* One key can come twice among a frame's inputs, and their order matters. */
    pair->key_count = shared && !pair->is_input ? left->key_count : 0;
    pair->same_hashing =
        is_unordered(left) == is_unordered(right) && (!pair->unordered || (shared && exact));
}

static rtk_role table_role(const rtk_table_pair *pair)
{
    bool hashed[RTK_SIDES] = {false, false};
    bool all_ignored = true;
    for (uint32_t i = 0; i < pair->field_count; i++) {
        const rtk_field_pair *field = &pair->fields[i];
        hashed[RTK_LEFT] |= is_hashed(field->side[RTK_LEFT]);
        hashed[RTK_RIGHT] |= is_hashed(field->side[RTK_RIGHT]);
        all_ignored &= field->role == RTK_ROLE_IGNORED || field->role == RTK_ROLE_COSMETIC;
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        if (pair->side[side] != NULL && !hashed[side]) {
            return RTK_ROLE_COSMETIC;
        }
    }
    if (all_ignored) {
        return RTK_ROLE_IGNORED;
    }
    /* Inputs that only one side was given are a difference, whether or not the other knows them. */
    const bool on_both = pair->side[RTK_LEFT] != NULL && pair->side[RTK_RIGHT] != NULL;
    return on_both || pair->is_input ? RTK_ROLE_COMPARED : RTK_ROLE_ONE_SIDED;
}

/* Whether equal values give the table the same part in both sides' checksums. */
static bool has_same_shape(const rtk_table_pair *pair)
{
    bool same = pair->side[RTK_LEFT] != NULL && pair->side[RTK_RIGHT] != NULL &&
                strcmp(pair->name, pair->side[RTK_RIGHT]->name) == 0 &&
                is_unordered(pair->side[RTK_LEFT]) == is_unordered(pair->side[RTK_RIGHT]);
    for (uint32_t i = 0; same && i < pair->field_count; i++) {
        const rtk_field_pair *field = &pair->fields[i];
        const rtk_field *right = field->side[RTK_RIGHT];
        same = is_hashed(field->side[RTK_LEFT]) == is_hashed(right) &&
               (!is_hashed(right) ||
                (rtk_same_encoding(field) && strcmp(field->name, right->name) == 0));
    }
    return same;
}

bool rtk_pair_is_exact(const rtk_table_pair *pair)
{
    bool exact = pair->same_hashing && !pair->order_is_open && has_same_shape(pair);
    for (uint32_t i = 0; exact && i < pair->field_count; i++) {
        exact = pair->fields[i].exact || !is_hashed(pair->fields[i].side[RTK_LEFT]);
    }
    return exact;
}

static bool find_path_patterns(rtk_pairing *pairing, rtk_table_pair *pair, const rtk_table *table,
                               const rtk_compare_options *options)
{
    pair->path_patterns =
        rtk_arena_allocate(&pairing->arena, (options->ignore_count + 1) * sizeof(const char *));
    for (size_t i = 0; pair->path_patterns != NULL && i < options->ignore_count; i++) {
        if (rtk_pattern_reaches_into(options->ignore[i], table)) {
            pair->path_patterns[pair->path_pattern_count++] = options->ignore[i];
            pairing->pattern_was_used[i] = true;
        }
    }
    return pair->path_patterns != NULL;
}

static bool add_table(rtk_pairing *pairing, rtk_side side, const rtk_table *table,
                      const rtk_table *partner, const rtk_compare_options *options)
{
    const rtk_table *left = side == RTK_LEFT ? table : partner;
    const rtk_table *right = side == RTK_LEFT ? partner : table;
    rtk_table_pair *pair = &pairing->tables[pairing->table_count++];
    *pair = (rtk_table_pair){.name = table->name,
                             .side = {left, right},
                             .is_input = (table->flags & RETICK_INPUT) != 0,
                             .is_tree = rtk_table_is_tree(table) &&
                                        (partner == NULL || rtk_table_is_tree(partner)),
                             .unordered = is_unordered(left) || is_unordered(right)};
    const uint32_t left_count = left != NULL ? left->field_count : 0;
    const uint32_t right_count = right != NULL ? right->field_count : 0;
    pair->fields =
        rtk_arena_allocate(&pairing->arena, (left_count + right_count) * sizeof *pair->fields);
    if (pair->fields == NULL || !find_path_patterns(pairing, pair, table, options)) {
        return false;
    }
    for (uint32_t i = 0; i < left_count; i++) {
        const rtk_field *field = &left->fields[i];
        add_field(pairing, pair, field, rtk_partner_field(options, left, field, right), options);
    }
    for (uint32_t i = 0; i < right_count; i++) {
        if (rtk_partner_field(options, right, &right->fields[i], left) == NULL) {
            add_field(pairing, pair, NULL, &right->fields[i], options);
        }
    }
    if (left != NULL && right != NULL) {
        pair_keys(pair);
    }
    pair->role = table_role(pair);
    pair->exact = rtk_pair_is_exact(pair);
    pairing->is_reshaped |= !pair->is_input && !has_same_shape(pair);
    return true;
}

static bool has_same_layout(const rtk_table_pair *pair)
{
    const rtk_table *left = pair->side[RTK_LEFT];
    const rtk_table *right = pair->side[RTK_RIGHT];
    if (left == NULL || right == NULL || left->index != right->index ||
        left->field_count != right->field_count) {
        return false;
    }
    for (uint32_t i = 0; i < left->field_count; i++) {
        if (!pair->fields[i].same_type || pair->fields[i].side[RTK_RIGHT] != &right->fields[i]) {
            return false;
        }
    }
    return true;
}

bool rtk_pairing_init(rtk_pairing *pairing, const rtk_schema *left, const rtk_schema *right,
                      const rtk_compare_options *options, rtk_error *error)
{
    *pairing = (rtk_pairing){.same_input_layout = true};
    const size_t most = (size_t)left->table_count + right->table_count + 1;
    pairing->tables = rtk_arena_allocate(&pairing->arena, most * sizeof *pairing->tables);
    pairing->pattern_was_used =
        rtk_arena_allocate(&pairing->arena, (options->ignore_count + 1) * sizeof(bool));
    bool ok = pairing->tables != NULL && pairing->pattern_was_used != NULL;
    for (uint32_t i = 0; ok && i < left->table_count; i++) {
        ok = add_table(pairing, RTK_LEFT, left->tables[i],
                       rtk_partner_table(options, left, left->tables[i], right), options);
    }
    for (uint32_t i = 0; ok && i < right->table_count; i++) {
        if (rtk_partner_table(options, right, right->tables[i], left) == NULL) {
            ok = add_table(pairing, RTK_RIGHT, right->tables[i], NULL, options);
        }
    }
    if (!ok) {
        return RTK_FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        const rtk_table_pair *pair = &pairing->tables[i];
        pairing->same_input_layout &= !pair->is_input || has_same_layout(pair);
    }
    pairing->ignore_traces = is_ignored(pairing, options, TRACES_NAME, NULL);
    return true;
}

void rtk_pairing_free(rtk_pairing *pairing)
{
    rtk_arena_free(&pairing->arena);
    *pairing = (rtk_pairing){0};
}

const rtk_table_pair *rtk_pairing_find(const rtk_pairing *pairing, const char *table)
{
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        if (strcmp(pairing->tables[i].name, table) == 0) {
            return &pairing->tables[i];
        }
    }
    return NULL;
}

const rtk_rows *rtk_pair_rows(const rtk_table_pair *pair, rtk_side side, const rtk_tables *tables)
{
    static const rtk_rows none = {0};
    return tables != NULL && pair->side[side] != NULL ? rtk_tables_get(tables, pair->side[side])
                                                      : &none;
}
