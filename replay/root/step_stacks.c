/* Where a step is in the source. */
#include "replay/root/step_log.h"

#include "replay/symbols/symbols.h"
#include "support/os/files.h"

enum { MAX_STEPS_TO_A_LINE = 64, MAX_STACK_DEPTH = 256 };

static rtk_stack calls_at(rtk_step_log *log, const rtk_loaded_file *module, uint64_t address)
{
    static const rtk_call unknown = {0};
    rtk_call calls[RTK_MAX_INLINED] = {0};
    if (module == NULL) {
        return (rtk_stack){&unknown, 1};
    }
    const uint64_t offset = address - module->place.bias;
    const uint32_t count = rtk_debug_info_calls(rtk_code_file_info(module->file), offset, calls);
    for (uint32_t i = 0; i < count; i++) {
        calls[i].module = rtk_base_name(module->file->path);
        calls[i].offset = offset;
    }
    const rtk_call *kept = (const void *)rtk_arena_allocate(&log->arena, count * sizeof *calls);
    log->out_of_memory |= kept == NULL;
    return kept != NULL ? (rtk_stack){memcpy((void *)kept, calls, count * sizeof *calls), count}
                        : (rtk_stack){&unknown, 1};
}

rtk_stack rtk_site_calls(rtk_step_log *log, const rtk_block *block, uint32_t index)
{
    rtk_site *site = &block->sites[index];
    if (site->calls.depth == 0) {
        site->calls = calls_at(log, site->module, block->instructions[index].address);
        for (uint32_t i = site->calls.depth; i-- > 0;) {
            site->source =
                rtk_call_is_games(&site->calls.calls[i]) ? &site->calls.calls[i] : site->source;
        }
    }
    return site->calls;
}

static const rtk_site *described_site(rtk_step_log *log, rtk_step step)
{
    rtk_site_calls(log, rtk_step_block(log, step), step % RTK_MAX_BLOCK_LENGTH);
    return rtk_step_site(log, step);
}

static bool lacks_line(const rtk_site *site)
{
    return site->calls.calls[0].line == 0 && site->calls.calls[0].file != NULL;
}

/* A compiler gives no line to code that it merged from several. */
static const rtk_site *site_with_line(rtk_step_log *log, rtk_step step)
{
    const rtk_site *own = described_site(log, step);
    const rtk_site *site = own;
    for (uint32_t i = 0; lacks_line(site) && i < MAX_STEPS_TO_A_LINE; i++) {
        step = rtk_step_previous_in_call(log, step);
        if (step == RTK_NO_STEP) {
            break;
        }
        site = described_site(log, step);
    }
    return lacks_line(site) ? own : site;
}

rtk_stack rtk_step_calls(rtk_step_log *log, rtk_step step)
{
    return site_with_line(log, step)->calls;
}

const rtk_call *rtk_step_source(rtk_step_log *log, rtk_step step)
{
    return site_with_line(log, step)->source;
}

rtk_step rtk_step_in_game(rtk_step_log *log, rtk_step step)
{
    while (step != RTK_NO_STEP && rtk_step_source(log, step) == NULL) {
        step = rtk_step_call_of(log, step)->made_at;
    }
    return step;
}

bool rtk_step_is_recorders(rtk_step_log *log, rtk_step step)
{
    for (; step != RTK_NO_STEP && rtk_step_source(log, step) == NULL;
         step = rtk_step_call_of(log, step)->made_at) {
        const rtk_symbol *function = rtk_step_call_of(log, step)->function;
        if (function != NULL && strncmp(function->name, "retick_", strlen("retick_")) == 0) {
            return true;
        }
    }
    return false;
}

typedef struct stack_builder {
    rtk_call calls[MAX_STACK_DEPTH];
    uint32_t depth;
    uint32_t game_depth; /* up to the game's outermost call */
} stack_builder;

static void add_calls(stack_builder *builder, rtk_stack calls)
{
    for (uint32_t i = 0; i < calls.depth && builder->depth < MAX_STACK_DEPTH; i++) {
        const bool is_games = rtk_call_is_games(&calls.calls[i]);
        const char *function = calls.calls[i].function;
        if (is_games || (builder->game_depth > 0 && function != NULL &&
                         strcmp(function, "rtk_tick_wrapper") != 0)) {
            builder->depth = is_games ? builder->depth : builder->game_depth;
            builder->calls[builder->depth++] = calls.calls[i];
            builder->game_depth = is_games ? builder->depth : builder->game_depth;
        }
    }
}

rtk_stack rtk_step_stack(rtk_step_log *log, rtk_step step)
{
    stack_builder builder = {.depth = 0};
    add_calls(&builder, rtk_step_calls(log, step));
    for (const rtk_step_call *call = rtk_step_call_of(log, step); call->outer != RTK_NO_CALL;
         call = &log->calls.items[call->outer]) {
        add_calls(&builder, call->made_at != RTK_NO_STEP
                                ? rtk_step_calls(log, call->made_at)
                                : calls_at(log, rtk_module_at(log, call->return_address),
                                           call->return_address - 1));
    }
    rtk_call *calls = rtk_arena_allocate(&log->arena, (builder.game_depth + 1) * sizeof *calls);
    if (calls == NULL) {
        log->out_of_memory = true;
        return (rtk_stack){NULL, 0};
    }
    return (rtk_stack){memcpy(calls, builder.calls, builder.game_depth * sizeof *calls),
                       builder.game_depth};
}
