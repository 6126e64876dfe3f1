/* A file is read as C or C++: comments and spaces do not count, except within quotes. Its text is
 * only compared here. Whether it may be shown is for replay/symbols/source.c to say. */
#include "replay/root/sources.h"

#include "replay/root/sequences.h"
#include "replay/symbols/symbols.h"
#include "support/number_map.h"
#include "support/os/files.h"

enum { MAX_SOURCE_BYTES = 64 << 20 };

static bool is_listed(const rtk_sources *sources, uint32_t side, const char *path)
{
    for (size_t i = 0; i < sources->files[side].count; i++) {
        if (strcmp(sources->files[side].items[i].path, path) == 0) {
            return true;
        }
    }
    return false;
}

static void list_block(rtk_sources *sources, uint32_t side, const rtk_block *block)
{
    const rtk_loaded_file *module = block->sites[0].module;
    for (uint32_t i = 0; i < block->length && module != NULL && !module->file->is_system; i++) {
        const rtk_call call = {
            .file = rtk_debug_info_file(rtk_code_file_info(module->file),
                                        block->instructions[i].address - module->place.bias),
            .line = 1,
            .module = rtk_base_name(module->file->path)};
        if (call.file != NULL &&
            rtk_number_map_add(&sources->seen, rtk_mix((uintptr_t)call.file, side)) &&
            rtk_call_is_games(&call) && !is_listed(sources, side, call.file)) {
            sources->out_of_memory |=
                !RTK_LIST_ADD(&sources->files[side], (rtk_source_file){call.file, module->file});
        }
    }
}

static void list_files(rtk_sources *sources, const rtk_step_log logs[2])
{
    const bool is_new =
        rtk_number_map_add(&sources->seen, rtk_mix((uintptr_t)logs->bytes.data, logs->bytes.size));
    for (uint32_t side = 0; side < 2 && is_new; side++) {
        for (size_t i = 0; i < logs[side].blocks.count; i++) {
            list_block(sources, side, &logs[side].blocks.items[i]);
        }
    }
}

/* How many bytes the paths share at their ends. */
static size_t shared_ending(const char *one, const char *other)
{
    const size_t sizes[2] = {strlen(one), strlen(other)};
    size_t shared = 0;
    while (shared < sizes[0] && shared < sizes[1] &&
           one[sizes[0] - shared - 1] == other[sizes[1] - shared - 1]) {
        shared++;
    }
    return shared;
}

/* The side's file of the same name, in the likest folder. A file that was copied under another name
 * is found as the only one that each side alone has. */
static const rtk_source_file *find_like(const rtk_sources *sources, uint32_t side, const char *path)
{
    const rtk_source_file *best = NULL;
    const rtk_source_file *lone = NULL;
    size_t lone_count = 0;
    for (size_t i = 0; i < sources->files[side].count; i++) {
        const rtk_source_file *file = &sources->files[side].items[i];
        if (strcmp(rtk_base_name(file->path), rtk_base_name(path)) == 0 &&
            (best == NULL || shared_ending(file->path, path) > shared_ending(best->path, path))) {
            best = file;
        }
        if (!is_listed(sources, !side, file->path)) {
            lone = file;
            lone_count++;
        }
    }
    return best != NULL || lone_count != 1 ? best : lone;
}

static rtk_source_line scan_line(const char *text, bool *in_comment)
{
    rtk_source_line line = {.text = text};
    char quote = '\0';
    for (const char *at = text; *at != '\0'; at++) {
        if (*in_comment) {
            *in_comment = !(at[0] == '*' && at[1] == '/');
            at += !*in_comment;
        } else if (quote == '\0' && at[0] == '/' && at[1] == '/') {
            break;
        } else if (quote == '\0' && at[0] == '/' && at[1] == '*') {
            *in_comment = true;
            at++;
        } else if (quote != '\0' || (uint8_t)*at > ' ') {
            line.hash = rtk_mix(line.hash, (uint8_t)*at) | 1;
            line.braces += quote == '\0' ? (*at == '{') - (*at == '}') : 0;
            if (*at == '\\' && at[1] != '\0') {
                line.hash = rtk_mix(line.hash, (uint8_t) * ++at) | 1;
            } else if (*at == quote || (quote == '\0' && (*at == '"' || *at == '\''))) {
                quote = (char)(quote == '\0' ? *at : '\0');
            }
        }
    }
    return line;
}

/* A file that changed after the program was built is not what the program was built from. */
static bool read_lines(rtk_sources *sources, rtk_source_pair *pair, uint32_t side,
                       const rtk_source_file *file)
{
    rtk_span bytes = {0};
    rtk_error ignored;
    if (file->program->is_copy || rtk_path_kind_of(file->path) != RTK_PATH_FILE ||
        rtk_file_size(file->path) > MAX_SOURCE_BYTES ||
        rtk_os_file_time(file->path) > rtk_os_file_time(file->program->path) ||
        !rtk_file_map(file->path, &bytes, &ignored)) {
        return false;
    }
    char *text = rtk_arena_copy(&sources->arena, bytes.data, bytes.size);
    bool in_comment = false;
    rtk_file_unmap(bytes);
    sources->out_of_memory |= text == NULL;
    while (text != NULL && *text != '\0' && !sources->out_of_memory) {
        char *end = text + strcspn(text, "\n");
        char *next = end + (*end != '\0');
        end[end > text && end[-1] == '\r' ? -1 : 0] = '\0';
        sources->out_of_memory = !RTK_LIST_ADD(&pair->lines[side], scan_line(text, &in_comment));
        text = next;
    }
    return !sources->out_of_memory;
}

typedef struct line_lists {
    rtk_source_pair *pair;
    RTK_LIST(uint32_t) code[2]; /* the indexes of the lines that have some */
    size_t done[2];
    bool failed;
} line_lists;

static uint64_t hash_at(const line_lists *lists, uint32_t side, size_t index)
{
    return lists->pair->lines[side].items[lists->code[side].items[index]].hash;
}

static uint32_t score_lines(const void *user, size_t left, size_t right)
{
    return hash_at(user, 0, left) == hash_at(user, 1, right);
}

static void match_lines(const line_lists *lists, size_t left, size_t right)
{
    if (left < lists->code[0].count && right < lists->code[1].count) {
        const uint32_t indexes[2] = {lists->code[0].items[left], lists->code[1].items[right]};
        lists->pair->lines[0].items[indexes[0]].counterpart = (int32_t)indexes[1] + 1;
        lists->pair->lines[1].items[indexes[1]].counterpart = (int32_t)indexes[0] + 1;
    }
}

/* Takes the lines since the last pair as a change. Where both sides have as many, each is one. */
static void pair_lines(void *user, size_t left, size_t right)
{
    line_lists *lists = user;
    const size_t ends[2] = {left, right};
    const bool is_line_by_line = left - lists->done[0] == right - lists->done[1];
    while (lists->done[0] < left || lists->done[1] < right) {
        rtk_source_change change;
        if (is_line_by_line) {
            match_lines(lists, lists->done[0], lists->done[1]);
        }
        for (uint32_t side = 0; side < 2; side++) {
            const size_t first = lists->done[side];
            const size_t end = is_line_by_line ? first + 1 : ends[side];
            change.first[side] =
                (int32_t)(first < lists->code[side].count ? lists->code[side].items[first]
                                                          : lists->pair->lines[side].count) +
                1;
            change.count[side] =
                end > first ? (int32_t)lists->code[side].items[end - 1] + 2 - change.first[side]
                            : 0;
            lists->done[side] = end;
        }
        lists->failed |= !RTK_LIST_ADD(&lists->pair->changes, change);
    }
    match_lines(lists, left, right);
    lists->done[0] = left + 1;
    lists->done[1] = right + 1;
}

static bool find_changes(rtk_source_pair *pair)
{
    line_lists lists = {.pair = pair};
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < pair->lines[side].count; i++) {
            lists.failed |=
                pair->lines[side].items[i].hash != 0 && !RTK_LIST_ADD(&lists.code[side], i);
        }
    }
    const rtk_sequences sequences = {
        {lists.code[0].count, lists.code[1].count}, score_lines, 1, pair_lines, &lists};
    lists.failed |= !rtk_sequences_align(&sequences);
    pair_lines(&lists, lists.code[0].count, lists.code[1].count);
    rtk_release(NULL, lists.code[0].items);
    rtk_release(NULL, lists.code[1].items);
    return !lists.failed;
}

const rtk_source_pair *rtk_sources_pair(rtk_sources *sources, rtk_step_log logs[2], uint32_t side,
                                        const char *path)
{
    for (size_t i = 0; i < sources->pairs.count; i++) {
        rtk_source_pair *known = sources->pairs.items[i];
        if (known->paths[side] != NULL && strcmp(known->paths[side], path) == 0 &&
            (known->paths[!side] != NULL || known->logs == logs)) {
            return known;
        }
    }
    list_files(sources, logs);
    rtk_source_pair *pair = rtk_arena_allocate(&sources->arena, sizeof *pair);
    if (pair == NULL || !RTK_LIST_ADD(&sources->pairs, pair)) {
        sources->out_of_memory = true;
        return NULL;
    }
    const rtk_source_file *files[2] = {find_like(sources, 0, path), find_like(sources, 1, path)};
    pair->logs = logs;
    pair->paths[side] = path;
    pair->paths[!side] = files[!side] != NULL ? files[!side]->path : NULL;
    if (files[0] != NULL && files[1] != NULL && read_lines(sources, pair, 0, files[0]) &&
        read_lines(sources, pair, 1, files[1])) {
        sources->out_of_memory |= !find_changes(pair);
        pair->state = pair->changes.count > 0 ? RTK_SOURCES_DIFFER : RTK_SOURCES_SAME;
    }
    return pair;
}

rtk_source_state rtk_sources_state(rtk_sources *sources, rtk_step_log logs[2])
{
    rtk_source_state state = RTK_SOURCES_SAME;
    list_files(sources, logs);
    for (size_t i = 0; i < sources->files[0].count && state != RTK_SOURCES_DIFFER; i++) {
        const rtk_source_pair *pair =
            rtk_sources_pair(sources, logs, 0, sources->files[0].items[i].path);
        if (pair == NULL || (pair->state != RTK_SOURCES_SAME && pair->paths[1] != NULL)) {
            state = pair != NULL ? pair->state : RTK_SOURCES_UNKNOWN;
        }
    }
    return state;
}

/* A file that cannot be compared may have any number. */
size_t rtk_sources_change_count(rtk_sources *sources, rtk_step_log logs[2])
{
    size_t count = 0;
    list_files(sources, logs);
    for (size_t i = 0; i < sources->files[0].count; i++) {
        const rtk_source_pair *pair =
            rtk_sources_pair(sources, logs, 0, sources->files[0].items[i].path);
        const bool is_unknown =
            pair == NULL || (pair->state == RTK_SOURCES_UNKNOWN && pair->paths[1] != NULL);
        count += is_unknown ? 2 : pair->changes.count;
    }
    return count;
}

int32_t rtk_source_function_end(const rtk_source_pair *pair, uint32_t side, int32_t line)
{
    int32_t depth = 0;
    for (; line > 0 && (size_t)line <= pair->lines[side].count; line++) {
        const rtk_source_line *each = &pair->lines[side].items[line - 1];
        depth += each->braces;
        if (depth <= 0 && each->hash != 0 && strchr(each->text, '}') != NULL) {
            break;
        }
    }
    return line;
}

void rtk_sources_free(rtk_sources *sources)
{
    for (size_t i = 0; i < sources->pairs.count; i++) {
        rtk_source_pair *pair = sources->pairs.items[i];
        rtk_release(NULL, pair->lines[0].items);
        rtk_release(NULL, pair->lines[1].items);
        rtk_release(NULL, pair->changes.items);
    }
    rtk_release(NULL, sources->pairs.items);
    rtk_release(NULL, sources->files[0].items);
    rtk_release(NULL, sources->files[1].items);
    rtk_number_map_free(&sources->seen);
    rtk_arena_free(&sources->arena);
}
