/* Makes one plan, for one list of modules, and appends it to the file of plans. */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include "record/base/hash.h"
#include "replay/symbols/system_library.h"
#include "support/text/escape.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

void rtk_planner_need(bool has_memory)
{
    if (!has_memory) {
        fputs("retick: out of memory\n", stderr);
        exit(2);
    }
}

void rtk_plan_remember(rtk_number_map *map, uint64_t key, uint32_t number)
{
    *rtk_number_map_at(map, key) = number;
    rtk_planner_need(!map->failed);
}

bool rtk_planner_fail(rtk_planner *planner, const char *format, ...)
{
    if (!planner->has_failed) {
        va_list values;
        va_start(values, format);
        vsnprintf(planner->error.message, sizeof planner->error.message, format, values);
        va_end(values);
        planner->error.code = RETICK_ERROR_MISUSE;
        planner->has_failed = true;
    }
    return false;
}

uint32_t rtk_plan_text(rtk_planner *planner, const char *text)
{
    const uint64_t key = rtk_hash_bytes(text, strlen(text));
    uint32_t offset = rtk_number_map_get(&planner->text_offsets, key);
    if (offset == 0 && *text != '\0') {
        offset = (uint32_t)planner->text.size;
        rtk_put_bytes(&planner->text, text, strlen(text) + 1);
        rtk_planner_need(!planner->text.failed);
        rtk_plan_remember(&planner->text_offsets, key, offset);
    }
    return offset;
}

const char *rtk_plan_copy(rtk_planner *planner, const char *text, size_t size)
{
    const char *copy = rtk_arena_copy(&planner->names.arena, text, size);
    rtk_planner_need(copy != NULL);
    return copy;
}

uint32_t rtk_plan_location(rtk_planner *planner, rtk_location location)
{
    RTK_PLAN_ADD(&planner->locations, location);
    return (uint32_t)planner->locations.count - 1;
}

void rtk_planner_open(rtk_planner *planner, const char *const *paths)
{
    planner->paths = paths;
    rtk_put_u8(&planner->text, 0);
    rtk_plan_add_type(planner, (rtk_plan_type){0});
    rtk_plan_location(planner, (rtk_location){0});
    RTK_PLAN_ADD(&planner->members, (rtk_plan_member){0});
    for (uint32_t i = 0; paths[i] != NULL && i < RTK_PLAN_MODULES; i++) {
        const bool is_system = i > 0 && rtk_is_system_library(paths[i]);
        planner->modules[planner->module_count++] = rtk_debug_info_open(paths[i], is_system);
        planner->has_dwarf[i] =
            !is_system && rtk_names_add(&planner->names, planner->modules[i], i);
    }
    rtk_names_finish(&planner->names);
    rtk_planner_need(!planner->names.failed && !planner->text.failed);
}

void rtk_planner_close(rtk_planner *planner)
{
    void *const blocks[] = {planner->types.items,     planner->members.items,
                            planner->locations.items, planner->symbols.items,
                            planner->roots.items,     planner->variables.items,
                            planner->rules.items};
    for (size_t i = 0; i < RETICK_COUNT(blocks); i++) {
        rtk_release(NULL, blocks[i]);
    }
    rtk_number_map_free(&planner->text_offsets);
    rtk_number_map_free(&planner->type_indices);
    rtk_buffer_free(&planner->text);
    rtk_names_free(&planner->names);
    rtk_description_free(&planner->description);
    for (uint32_t i = 0; i < planner->module_count; i++) {
        rtk_debug_info_close(planner->modules[i]);
    }
}

/* An input's table is named by its whole path, and apart from state of that name. */
static void add_root(rtk_planner *planner, const rtk_expression *expression, uint32_t kind)
{
    rtk_buffer table = {0};
    rtk_put_string(&table, expression->variable);
    if (kind == RETICK_INPUT) {
        rtk_put_format(&table, "%s%s (input)", *expression->path ? "." : "", expression->path);
    }
    const rtk_plan_root root = {
        .table = rtk_plan_text(planner, rtk_buffer_string(&table)),
        .member = kind == RETICK_STATE ? rtk_plan_text(planner, expression->path) : 0,
        .type = expression->type,
        .place = rtk_plan_location(planner, expression->location),
        .flags = kind};
    rtk_buffer_free(&table);
    RTK_PLAN_ADD(&planner->roots, root);
}

static bool has_variable(const rtk_planner *planner, const char *name)
{
    for (size_t i = 0; i < planner->variables.count; i++) {
        if (strcmp(planner->variables.items[i].name, name) == 0) {
            return !planner->variables.items[i].is_cosmetic;
        }
    }
    return false;
}

static void add_variable_roots(rtk_planner *planner, const char *only)
{
    for (size_t i = 0; i < planner->variables.count; i++) {
        const rtk_planned_variable *variable = &planner->variables.items[i];
        if (only != NULL ? strcmp(variable->name, only) == 0
                         : !variable->is_constant && !variable->is_cosmetic) {
            add_root(planner,
                     &(rtk_expression){variable->type, variable->location, variable->name, ""},
                     RETICK_STATE);
        }
    }
}

/* What a survey chose is named in full, and may be in a plug-in that is not loaded yet. */
static void add_named_root(rtk_planner *planner, const rtk_setting *setting, bool is_chosen)
{
    rtk_expression expression;
    const bool is_state = setting->key == RTK_SETTING_STATE;
    if (is_state && has_variable(planner, setting->value)) {
        add_variable_roots(planner, setting->value);
    } else if (rtk_plan_expression(planner, setting->value, &expression)) {
        if (!is_state || has_variable(planner, expression.variable)) {
            add_root(planner, &expression, is_state ? RETICK_STATE : RETICK_INPUT);
        }
    } else if (is_state && is_chosen) {
        planner->has_failed = false;
    } else {
        rtk_error_prefix(&planner->error, "%s '%s'", rtk_setting_name(setting->key),
                         setting->value);
    }
}

static int by_table(const void *one, const void *other, void *planner)
{
    const rtk_plan_root *roots[2] = {one, other};
    const int order = strcmp(rtk_planned_text(planner, roots[0]->table),
                             rtk_planned_text(planner, roots[1]->table));
    return order != 0 ? order
                      : strcmp(rtk_planned_text(planner, roots[0]->member),
                               rtk_planned_text(planner, roots[1]->member));
}

/* A whole variable makes its parts needless. */
static void sort_roots(rtk_planner *planner)
{
    rtk_plan_root *roots = planner->roots.items;
    size_t kept = 0;
    if (planner->roots.count > 0) {
        qsort_r(roots, planner->roots.count, sizeof *roots, by_table, planner);
    }
    for (size_t i = 0; i < planner->roots.count; i++) {
        if (kept == 0 || roots[kept - 1].table != roots[i].table ||
            (roots[kept - 1].member != 0 && roots[kept - 1].member != roots[i].member)) {
            roots[kept++] = roots[i];
        }
    }
    planner->roots.count = kept;
}

static void plan_state(rtk_planner *planner)
{
    const rtk_description *description = &planner->description;
    const bool is_chosen = rtk_description_says_yes(description, RTK_SETTING_CHOSEN);
    rtk_plan_read_rules(planner);
    rtk_plan_variables(planner);
    rtk_plan_arguments(planner);
    rtk_plan_apply_to_variables(planner);
    if (rtk_description_says_yes(description, RTK_SETTING_SURVEY)) {
        add_variable_roots(planner, NULL);
    }
    for (size_t i = 0; i < description->settings.count && !planner->has_failed; i++) {
        const rtk_setting *setting = &description->settings.items[i];
        if (setting->key == RTK_SETTING_STATE || setting->key == RTK_SETTING_INPUT) {
            add_named_root(planner, setting, is_chosen);
        }
    }
    const char *counter = rtk_description_get(description, RTK_SETTING_FRAME_COUNTER);
    uint32_t counter_type = 0;
    if (counter != NULL && !planner->has_failed) {
        planner->header.frame_counter = rtk_plan_operand(planner, counter, 0, 0, &counter_type);
    }
    sort_roots(planner);
    rtk_plan_symbols(planner);
    rtk_plan_finish_types(planner);
    rtk_buffer text = {0};
    rtk_put_description(&text, description);
    planner->header.description = rtk_plan_text(planner, rtk_buffer_string(&text));
    planner->header.zeroes_heap = rtk_description_says_yes(description, RTK_SETTING_ZERO_HEAP);
    rtk_buffer_free(&text);
}

static void put_part(rtk_buffer *out, rtk_plan_header *header, rtk_plan_part part,
                     const void *items, size_t size)
{
    header->sizes[part] += size;
    rtk_put_bytes(out, items, size);
}

static bool append_plan(rtk_planner *planner, const char *path)
{
    rtk_plan_header *header = &planner->header;
    rtk_buffer out = {0};
    rtk_put_bytes(&out, header, sizeof *header);
    for (size_t i = 0; i < planner->types.count; i++) {
        put_part(&out, header, RTK_PART_TYPES, &planner->types.items[i].plan,
                 sizeof(rtk_plan_type));
    }
    put_part(&out, header, RTK_PART_MEMBERS, planner->members.items,
             planner->members.count * sizeof(rtk_plan_member));
    put_part(&out, header, RTK_PART_PLACES, planner->locations.items,
             planner->locations.count * sizeof(rtk_location));
    put_part(&out, header, RTK_PART_SYMBOLS, planner->symbols.items,
             planner->symbols.count * sizeof(rtk_plan_symbol));
    put_part(&out, header, RTK_PART_ROOTS, planner->roots.items,
             planner->roots.count * sizeof(rtk_plan_root));
    put_part(&out, header, RTK_PART_TEXT, planner->text.data, planner->text.size);
    while (out.size % RTK_PAGE != 0 && !out.failed) {
        rtk_put_u8(&out, 0);
    }
    rtk_planner_need(!out.failed);
    header->size = out.size;
    memcpy(out.data, header, sizeof *header);
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    const bool is_written = file >= 0 && flock(file, LOCK_EX) == 0 &&
                            write(file, out.data, out.size) == (ssize_t)out.size;
    close(file);
    rtk_buffer_free(&out);
    return is_written;
}

int rtk_planner_main(const char *const *words)
{
    enum { PLANS, KEY, DESCRIPTION, LOG, MODULES };
    static rtk_planner planner;
    for (int i = 0; i <= MODULES; i++) {
        if (words[i] == NULL) {
            return 2;
        }
    }
    rtk_planner_open(&planner, words + MODULES);
    rtk_description *description = &planner.description;
    planner.has_failed = !rtk_description_read(description, words[DESCRIPTION], &planner.error) ||
                         (words[LOG][0] != '\0' && !rtk_description_has_state(description) &&
                          !rtk_description_read_log(description, words[LOG], &planner.error));
    const char *tick = rtk_description_get(description, RTK_SETTING_TICK);
    rtk_plan_result result = RTK_PLAN_FAILED;
    if (!planner.has_failed && tick != NULL) {
        result = rtk_plan_tick(&planner, tick);
    }
    if (result == RTK_PLAN_READY) {
        plan_state(&planner);
        result = planner.has_failed ? RTK_PLAN_FAILED : RTK_PLAN_READY;
    }
    planner.header.key = strtoull(words[KEY], NULL, 16);
    planner.header.result = result;
    planner.header.message =
        planner.has_failed ? rtk_plan_text(&planner, planner.error.message) : 0;
    const bool is_written = append_plan(&planner, words[PLANS]);
    rtk_planner_close(&planner);
    return is_written ? 0 : 2;
}

#endif
