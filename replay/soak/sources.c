/* Reads the corpus, and notes what its inputs have been. */
#include "replay/soak/sources.h"

#include "record/base/hash.h"
#include "support/os/files.h"

#include <assert.h>

static uint64_t signature_of(const rtk_log *log)
{
    const rtk_schema *schema = rtk_log_schema(log);
    const char *program = rtk_base_name(rtk_log_describe(log)->header.program);
    uint64_t signature = rtk_hash_bytes(program, strlen(program));
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[schema->by_name[i]];
        if ((table->flags & RETICK_INPUT) != 0) {
            signature = rtk_mix(signature, rtk_table_signature(table));
        }
    }
    return signature;
}

static rtk_game_inputs *game_of(rtk_soak_sources *sources, const rtk_log *log, rtk_error *error)
{
    const uint64_t signature = signature_of(log);
    for (size_t i = 0; i < sources->games.count; i++) {
        if (sources->games.items[i]->signature == signature) {
            return sources->games.items[i];
        }
    }
    rtk_game_inputs *game = rtk_allocate(NULL, sizeof *game);
    if (game == NULL || !RTK_LIST_ADD(&sources->games, game)) {
        rtk_release(NULL, game);
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    game->signature = signature;
    const rtk_schema *schema = rtk_log_schema(log);
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        if ((table->flags & RETICK_INPUT) != 0 &&
            rtk_schema_add(&game->schema, table->name, table->flags, table->fields,
                           table->field_count, error) == NULL) {
            return NULL;
        }
    }
    return game;
}

static uint64_t call_key(const rtk_match_input *input)
{
    return (uint64_t)input->table << 32 | input->ordinal;
}

/* `last` is the last row of a call, whose rows are numbered from 0. */
static bool note_call(rtk_game_inputs *game, const rtk_match_input *last, bool is_whole_frame)
{
    const uint32_t rows = last->order + 1;
    uint32_t *number = rtk_number_map_at(&game->by_call, call_key(last));
    if (*number == 0) {
        if (!RTK_LIST_ADD(&game->calls, (rtk_call_limits){.example = last, .least = rows})) {
            return false;
        }
        *number = (uint32_t)game->calls.count;
    }
    rtk_call_limits *limits = &game->calls.items[*number - 1];
    limits->least = rows < limits->least ? rows : limits->least;
    limits->most = rows > limits->most ? rows : limits->most;
    limits->frames += is_whole_frame;
    return !game->by_call.failed;
}

static bool learn(rtk_game_inputs *game, const rtk_soak_match *match)
{
    const size_t count = match->inputs.count;
    bool ok = RTK_LIST_ADD(&game->matches, match) && rtk_seen_values_add(&game->seen, match);
    for (size_t i = rtk_soak_match_setup_count(match); ok && i < count; i++) {
        const rtk_match_input *input = &match->inputs.items[i];
        if (i + 1 == count || input[1].order == 0) {
            ok = note_call(game, input, input->frame <= match->whole_count);
        }
    }
    game->frames += match->whole_count;
    return ok;
}

static bool read_source(rtk_soak_sources *sources, rtk_soak_source *source, const char *name,
                        rtk_error *error)
{
    rtk_log_range range;
    source->name = name;
    if (!rtk_opened_log_open(&source->opened, name, error) ||
        !rtk_log_range_read(&range, rtk_soak_source_log(source), NULL, error)) {
        return false;
    }
    rtk_log *log = source->opened.log;
    rtk_snapshot snapshot;
    const rtk_found found = rtk_log_snapshot(log, range.first_frame, &snapshot, error);
    source->starts_from_snapshot = found == RTK_FOUND && snapshot.late_join;
    source->game = found != RTK_FAILED ? game_of(sources, log, error) : NULL;
    if (source->game == NULL ||
        !rtk_soak_match_read(&source->match, &source->game->schema, log, error)) {
        return false;
    }
    rtk_log_close(log);
    source->opened.log = NULL;
    return sources->input_count + source->match.inputs.count <= RTK_MAX_SOAK_INPUTS ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT,
                    "%s takes the corpus past %d inputs; soak fewer logs at a time", name,
                    RTK_MAX_SOAK_INPUTS);
}

static void free_source(rtk_soak_source *source)
{
    rtk_soak_match_free(&source->match);
    rtk_opened_log_close(&source->opened);
    rtk_release(NULL, source);
}

bool rtk_soak_sources_add(rtk_soak_sources *sources, const char *name, rtk_error *error)
{
    rtk_soak_source *source = rtk_allocate(NULL, sizeof *source);
    if (source == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (!read_source(sources, source, name, error) ||
        !(RTK_LIST_ADD(&sources->logs, source) || RTK_FAIL_MEMORY(error))) {
        free_source(source);
        return false;
    }
    sources->input_count += source->match.inputs.count;
    return learn(source->game, &source->match) || RTK_FAIL_MEMORY(error);
}

void rtk_soak_sources_free(rtk_soak_sources *sources)
{
    for (size_t i = 0; i < sources->logs.count; i++) {
        free_source(sources->logs.items[i]);
    }
    for (size_t i = 0; i < sources->games.count; i++) {
        rtk_game_inputs *game = sources->games.items[i];
        rtk_schema_free(&game->schema);
        rtk_seen_values_free(&game->seen);
        rtk_number_map_free(&game->by_call);
        rtk_release(NULL, (void *)game->matches.items);
        rtk_release(NULL, game->calls.items);
        rtk_release(NULL, game);
    }
    rtk_release(NULL, (void *)sources->logs.items);
    rtk_release(NULL, (void *)sources->games.items);
}

const rtk_call_limits *rtk_call_limits_of(const rtk_game_inputs *game, const rtk_match_input *input)
{
    const uint32_t number = rtk_number_map_get(&game->by_call, call_key(input));
    assert(number > 0);
    return &game->calls.items[number - 1];
}
