/* The roots that are not in the code: how each is recognised, and what else it names. */
#include "replay/root/search.h"

#include "support/os/files.h"

enum { NEITHER = 2, MAX_ACCESSES_TRIED = 64 };

rtk_difference rtk_one_side(rtk_difference difference, uint32_t side, rtk_step step)
{
    difference.before[side] = step;
    difference.before[!side] = RTK_NO_STEP;
    return difference;
}

void rtk_relate(rtk_candidate *candidate, rtk_chain_action action, rtk_difference difference)
{
    const bool has_step =
        difference.before[0] != RTK_NO_STEP || difference.before[1] != RTK_NO_STEP;
    if (has_step && candidate->related_count < RTK_MAX_RELATED) {
        candidate->related[candidate->related_count++] =
            (rtk_clue){.action = action, .difference = difference};
    }
}

static rtk_object object_of(const rtk_difference *difference, uint32_t side)
{
    return rtk_object_at(difference->pair, side, difference->before[side],
                         difference->where[side].start);
}

/* The bytes are as the allocator gave them, or as an earlier call left them on the stack. */
static bool is_unset(const rtk_difference *read, uint32_t side, const rtk_step_access *write)
{
    rtk_step_log *log = &read->pair->logs[side];
    const rtk_step_call *owner = object_of(read, side).owner;
    if (owner == NULL) {
        return write->step != RTK_NO_STEP &&
               rtk_step_instruction(log, write->step)->effect == RTK_EFFECT_ALLOCATE;
    }
    if (rtk_step_fills_locals(log, write->step)) {
        return true;
    }
    return owner->made_at != RTK_NO_STEP &&
           rtk_step_time(log, write->step) < rtk_step_time(log, owner->made_at);
}

static bool is_from_file(const rtk_difference *read, uint32_t side)
{
    const rtk_heap_block *block = object_of(read, side).block;
    return block != NULL &&
           read->pair->logs[side].allocations.items[block->allocation]->kind == RTK_MAPPED_FILE;
}

/* One side read after another thread's write, and the other side read before it. */
static bool blame_race(rtk_search *search, const rtk_lead *lead, const rtk_step_access writes[2],
                       uint32_t side)
{
    const rtk_difference *read = &lead->difference;
    rtk_step_log *own = &read->pair->logs[side];
    rtk_step_log *other = &read->pair->logs[!side];
    if (writes[side].step == RTK_NO_STEP ||
        rtk_step_thread_of(own, writes[side].step) == rtk_step_thread_of(own, read->before[side])) {
        return false;
    }
    const rtk_call *source = rtk_step_source(own, writes[side].step);
    const rtk_step_access late = rtk_access_after(other, read->where[!side], read->before[!side],
                                                  RTK_OPERAND_WRITTEN, UINT64_MAX);
    if (late.step == RTK_NO_STEP ||
        rtk_step_thread_of(other, late.step) == rtk_step_thread_of(other, read->before[!side]) ||
        read->pair->tick_indexes[side][rtk_step_tick(own, writes[side].step)] !=
            read->pair->tick_indexes[!side][rtk_step_tick(other, late.step)]) {
        return false;
    }
    const rtk_call *late_source = rtk_step_source(other, late.step);
    const bool is_same_write =
        rtk_step_site(own, writes[side].step)->place == rtk_step_site(other, late.step)->place ||
        (source != NULL && late_source != NULL && source->line == late_source->line);
    const bool had_it_too =
        writes[!side].step != RTK_NO_STEP &&
        rtk_step_site(other, writes[!side].step)->place == rtk_step_site(other, late.step)->place &&
        rtk_step_tick(other, writes[!side].step) == rtk_step_tick(other, late.step);
    if (!is_same_write || had_it_too) {
        return false;
    }
    rtk_candidate *candidate = rtk_search_propose(search, lead, RTK_ROOT_RACE, *read);
    const rtk_step job =
        rtk_step_is_on_worker(own, read->before[side]) ? read->before[side] : writes[side].step;
    rtk_relate(candidate, RTK_CHAIN_RACED, rtk_one_side(*read, side, writes[side].step));
    rtk_relate(candidate, RTK_CHAIN_RAN_JOB,
               rtk_one_side((rtk_difference){.pair = read->pair}, side, job));
    return true;
}

static bool is_in_load(const rtk_step_log *log, rtk_step step)
{
    for (size_t i = log->events.count; i-- > 0;) {
        const uint32_t event =
            log->events.items[i] < step
                ? (uint32_t)rtk_step_native(log, log->events.items[i]).arguments[0]
                : 0;
        if (event == RTK_TRACER_LOAD || event == RTK_TRACER_LOADED || event == RTK_TRACER_BEGIN) {
            return event == RTK_TRACER_LOAD;
        }
    }
    return false;
}

bool rtk_blame_memory(rtk_search *search, const rtk_lead *lead, const rtk_step_access writes[2])
{
    const rtk_difference *read = &lead->difference;
    bool is_loaded = false;
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_step_log *log = &read->pair->logs[side];
        if (object_of(read, side).is_freed &&
            rtk_step_instruction(log, read->before[side])->effect != RTK_EFFECT_EVENT) {
            rtk_search_propose(search, lead, RTK_ROOT_FREED, *read)->root.side =
                (rtk_chain_side)side;
            return true;
        }
        is_loaded |= writes[side].step != RTK_NO_STEP && is_in_load(log, writes[side].step);
    }
    const uint64_t addresses[2] = {read->where[0].start, read->where[1].start};
    if (rtk_compare_words(read->pair, read->before, addresses, RTK_WORD_SIZE) >=
        RTK_LIKENESS_OTHER_OBJECT) {
        return false;
    }
    if (!is_loaded && is_unset(read, 0, &writes[0]) && is_unset(read, 1, &writes[1])) {
        const rtk_root_kind kind =
            is_from_file(read, 0) ? RTK_ROOT_ENVIRONMENT : RTK_ROOT_UNINITIALISED;
        rtk_root *root = &rtk_search_propose(search, lead, kind, *read)->root;
        root->form = object_of(read, 0).owner != NULL ? RTK_FORM_LOCAL : RTK_FORM_PLAIN;
        root->call = kind == RTK_ROOT_ENVIRONMENT ? "mmap" : NULL;
        return true;
    }
    return blame_race(search, lead, writes, 0) || blame_race(search, lead, writes, 1);
}

/* The first step of the game's `load` after a step, or RTK_NO_STEP. */
static rtk_step next_load(rtk_step_log *log, rtk_step step)
{
    for (size_t i = 0; i < log->events.count; i++) {
        rtk_step at = log->events.items[i];
        if (at > step && (uint32_t)rtk_step_native(log, at).arguments[0] == RTK_TRACER_LOAD) {
            while (at < rtk_step_thread_of(log, at)->last && rtk_step_source(log, at) == NULL) {
                at = rtk_step_next(log, at);
            }
            return is_in_load(log, at) ? at : RTK_NO_STEP;
        }
    }
    return RTK_NO_STEP;
}

bool rtk_blame_load(rtk_search *search, const rtk_lead *lead, uint32_t side,
                    const rtk_difference *write)
{
    rtk_step_log *log = &write->pair->logs[side];
    const rtk_step step = write->before[side];
    const rtk_step_position position = rtk_position_of(write->pair, side, step);
    const bool is_rebuilt =
        is_in_load(log, step) && (write->before[!side] == RTK_NO_STEP ||
                                  !is_in_load(&write->pair->logs[!side], write->before[!side]));
    if (!is_rebuilt && !position.in_lone_tick) {
        return false;
    }
    rtk_candidate *candidate =
        rtk_search_propose(search, lead, RTK_ROOT_NOT_RESTORED, rtk_one_side(*write, side, step));
    candidate->root.side = (rtk_chain_side)side;
    candidate->root.form = is_rebuilt ? RTK_FORM_REBUILT : RTK_FORM_PLAIN;
    const rtk_compare_options *compare = search->query->compare;
    if (!is_rebuilt && compare->has_from &&
        log->ticks.items[rtk_step_tick(log, step)].frame < compare->from) {
        candidate->root.form = RTK_FORM_JOINED;
    } else if (!is_rebuilt && lead->clue != RTK_NO_CLUE) {
        search->clues.items[lead->clue].action = RTK_CHAIN_SURVIVED;
    }
    return true;
}

void rtk_name_library_call(rtk_step_log *log, rtk_step step, rtk_root *root)
{
    const rtk_loaded_file *module = rtk_step_site(log, step)->module;
    const rtk_step_call *call = rtk_step_call_of(log, step);
    while (call->made_at != RTK_NO_STEP && rtk_step_site(log, call->made_at)->module == module &&
           rtk_step_source(log, call->made_at) == NULL) {
        call = rtk_step_call_of(log, call->made_at);
    }
    if (module != NULL && call->function != NULL) {
        root->call =
            rtk_debug_info_demangle(rtk_code_file_info(log->modules.items[0].file), call->function);
        root->library = rtk_base_name(module->file->path);
    }
    if (call->made_at != RTK_NO_STEP && rtk_step_source(log, call->made_at) == NULL) {
        root->caller = rtk_step_calls(log, call->made_at).calls[0].function;
    }
}

bool rtk_blame_outside(rtk_search *search, const rtk_lead *lead, const rtk_difference *write)
{
    const uint32_t side = write->before[search->query->suspect] != RTK_NO_STEP
                              ? search->query->suspect
                              : !search->query->suspect;
    rtk_step_log *log = &write->pair->logs[side];
    const rtk_instruction *instruction = rtk_step_instruction(log, write->before[side]);
    if (instruction->effect != RTK_EFFECT_OUTSIDE) {
        return false;
    }
    /* What libretick reads is how the tool steers each side. */
    if (rtk_step_is_recorders(log, write->before[side])) {
        return true;
    }
    rtk_root *root = &rtk_search_propose(search, lead, RTK_ROOT_ENVIRONMENT, *write)->root;
    root->call = instruction->name;
    root->argument = rtk_step_text(log, write->before[side]);
    if (rtk_step_source(log, write->before[side]) == NULL) {
        rtk_name_library_call(log, write->before[side], root);
    }
    /* The argument is that of the function that asked, which another may have called. */
    const bool is_function =
        rtk_step_instruction(log, rtk_run_last_step(log, rtk_step_run(write->before[side])))
            ->flow == RTK_FLOW_RETURN;
    if (instruction->is_native && is_function && root->argument != NULL &&
        strcmp(root->call, instruction->name) != 0) {
        root->caller = root->call;
        root->call = instruction->name;
    }
    return true;
}

/* How a step rounds, as the bits that are not the usual ones. */
static uint64_t unusual_mode(rtk_step_log *log, rtk_step step, bool may_be_subnormal)
{
    const uint32_t reg = rtk_step_instruction(log, step)->mode;
    uint64_t value = 0;
    for (uint32_t i = 0; i < RTK_MODE_REGISTERS; i++) {
        const rtk_mode_register *mode = &log->machine->modes[i];
        if (mode->reg == reg &&
            rtk_value_before(log, step, rtk_register_location(reg, 2), &value)) {
            return ((value & mode->mask) ^ mode->usual) &
                   ~(uint64_t)(may_be_subnormal ? 0 : mode->flushing);
        }
    }
    return 0;
}

bool rtk_blame_mode(rtk_search *search, const rtk_lead *lead, const rtk_difference *steps,
                    bool may_be_subnormal)
{
    rtk_step_log *logs = steps->pair->logs;
    const uint64_t modes[2] = {unusual_mode(&logs[0], steps->before[0], may_be_subnormal),
                               unusual_mode(&logs[1], steps->before[1], may_be_subnormal)};
    if (modes[0] == modes[1]) {
        return false;
    }
    const uint32_t side = modes[1] != 0;
    const rtk_location mode =
        rtk_register_location(rtk_step_instruction(&logs[side], steps->before[side])->mode, 2);
    rtk_search_propose(search, lead, RTK_ROOT_FP_MODE, *steps)->root.side = (rtk_chain_side)side;
    rtk_lead setter = rtk_lead_from(
        lead, RTK_LEAD_MODE,
        (rtk_difference){
            steps->pair, {steps->before[0], steps->before[1]}, {mode, mode}, {0, 0}, false});
    setter.root = (uint32_t)search->candidates.count - 1;
    rtk_search_add(search, setter);
    return true;
}

/* The last write that changed how the side rounds. Libraries set the mode and put it back. */
static rtk_step last_mode_change(rtk_step_log *log, rtk_location mode, rtk_step before)
{
    rtk_step write = rtk_last_write(log, mode, before).step;
    while (write != RTK_NO_STEP && rtk_step_source(log, write) == NULL) {
        const rtk_step_call *call = rtk_step_call_of(log, write);
        uint64_t values[2];
        while (call->made_at != RTK_NO_STEP && rtk_step_source(log, call->made_at) == NULL) {
            call = rtk_step_call_of(log, call->made_at);
        }
        if (call->made_at == RTK_NO_STEP ||
            !rtk_value_before(log, call->made_at, mode, &values[0]) ||
            !rtk_value_before(log, before, mode, &values[1]) ||
            ((values[0] ^ values[1]) & rtk_mode_mask(log, mode)) != 0) {
            break;
        }
        write = rtk_last_write(log, mode, call->made_at).step;
    }
    return write;
}

void rtk_follow_mode(rtk_search *search, rtk_lead lead)
{
    rtk_difference set = lead.difference;
    rtk_candidate *candidate = &search->candidates.items[lead.root];
    for (uint32_t side = 0; side < 2; side++) {
        set.before[side] =
            last_mode_change(&set.pair->logs[side], set.where[side], set.before[side]);
    }
    if (set.before[0] == RTK_NO_STEP && set.before[1] == RTK_NO_STEP) {
        rtk_follow_earlier(search, lead);
        return;
    }
    const uint32_t later = rtk_later_side(set.pair, set.before);
    const uint32_t side = later != NEITHER ? later : candidate->root.side;
    set.has_values = false;
    rtk_relate(candidate, RTK_CHAIN_SET_MODE, rtk_one_side(set, side, set.before[side]));
    if (rtk_position_of(set.pair, side, set.before[side]).in_lone_tick) {
        rtk_search_note(search, &lead, RTK_CHAIN_SET_MODE, candidate->related[0].difference);
        rtk_blame_load(search, &lead, side, &set);
    }
}

/* Whoever first filled the object in is the likeliest to have forgotten a member. */
static void relate_first_write(rtk_candidate *candidate, rtk_difference object, uint32_t side,
                               rtk_step made)
{
    rtk_step_log *log = &object.pair->logs[side];
    const uint64_t until = object.pair == candidate->at.pair
                               ? rtk_step_time(log, candidate->at.before[side])
                               : UINT64_MAX;
    const rtk_step_access first =
        rtk_access_after(log, object.where[side], made, RTK_OPERAND_WRITTEN, until);
    if (first.step != RTK_NO_STEP) {
        object.where[side] =
            rtk_location_part(rtk_location_overlap(first.whole, object.where[side]), 0, 1);
        object.has_values = false;
        rtk_relate(candidate, RTK_CHAIN_SET_OTHER, rtk_one_side(object, side, first.step));
    }
}

static void relate_local(rtk_search *search, rtk_candidate *candidate, uint32_t side)
{
    rtk_difference object = candidate->at;
    rtk_step_log *log = &object.pair->logs[side];
    const rtk_step_call *owner = object_of(&object, side).owner;
    rtk_step within = object.before[side];
    while (rtk_step_call_of(log, within) != owner &&
           rtk_step_call_of(log, within)->made_at != RTK_NO_STEP) {
        within = rtk_step_call_of(log, within)->made_at;
    }
    rtk_variable variable;
    object = rtk_one_side(object, side, within);
    object.has_values = false;
    if (!rtk_variable_of(search, &object, &variable) || variable.line == 0) {
        return;
    }
    rtk_relate(candidate, RTK_CHAIN_ALLOCATED, object);
    candidate->related[candidate->related_count - 1].line = variable.line;
    object.where[side] =
        (rtk_location){object.where[side].start - variable.object_byte, variable.object_size, true};
    relate_first_write(candidate, object, side, owner->made_at);
}

/* A function that only passes a new block on, as operator new does, is not the one that wanted it.
 */
static rtk_step outside_wrappers(rtk_step_log *log, rtk_step made, rtk_location block)
{
    const rtk_location result =
        rtk_register_location(rtk_lowest_bit(log->machine->results), RTK_WORD_SIZE);
    const rtk_step first_write =
        made != RTK_NO_STEP
            ? rtk_access_after(log, block, made, RTK_OPERAND_WRITTEN, UINT64_MAX).step
            : RTK_NO_STEP;
    for (uint64_t value = 0; made != RTK_NO_STEP;) {
        const rtk_step_call *call = rtk_step_call_of(log, made);
        if (call->made_at == RTK_NO_STEP || call->last >= rtk_step_thread_of(log, made)->last ||
            first_write < call->last ||
            !rtk_value_before(log, rtk_step_next(log, call->last), result, &value) ||
            value != block.start) {
            break;
        }
        made = call->made_at;
    }
    return made;
}

static void relate_block(rtk_search *search, rtk_candidate *candidate, uint32_t side)
{
    const rtk_heap_block block = *object_of(&candidate->at, side).block;
    rtk_difference event = {.pair = candidate->at.pair};
    if (candidate->root.kind == RTK_ROOT_FREED) {
        const rtk_step freed = rtk_find_allocation(search, &event.pair, side, block.release);
        rtk_relate(candidate, RTK_CHAIN_FREED, rtk_one_side(event, side, freed));
    }
    const rtk_step made = rtk_find_allocation(search, &event.pair, side, block.allocation);
    const rtk_location whole = {block.start, block.size, true};
    rtk_relate(candidate, RTK_CHAIN_ALLOCATED,
               rtk_one_side(event, side, outside_wrappers(&event.pair->logs[side], made, whole)));
    if (candidate->root.kind == RTK_ROOT_UNINITIALISED && made != RTK_NO_STEP) {
        event.where[side] = whole;
        relate_first_write(candidate, event, side, made);
    }
}

/* For a rollback that libretick made: the load that kept a value, or the write that it undid. */
static void relate_load(rtk_search *search, rtk_candidate *candidate)
{
    const uint32_t side = candidate->root.side;
    rtk_difference write = candidate->at;
    if (candidate->root.form == RTK_FORM_JOINED) {
        return;
    }
    if (candidate->root.form == RTK_FORM_REBUILT && write.where[side].is_memory) {
        rtk_step lost = write.before[side];
        for (uint32_t i = 0; i < MAX_ACCESSES_TRIED && lost != RTK_NO_STEP &&
                             is_in_load(&write.pair->logs[side], lost);
             i++) {
            lost = rtk_find_earlier_write(search, &write.pair, side, write.where, lost);
        }
        write.has_values = false;
        rtk_relate(candidate, RTK_CHAIN_WAS_LOST, rtk_one_side(write, side, lost));
        return;
    }
    size_t index =
        write.pair->tick_indexes[side][rtk_step_tick(&write.pair->logs[side], write.before[side])];
    while (index + 1 < write.pair->ticks.count &&
           write.pair->ticks.items[index].ticks[!side] == RTK_NO_TICK) {
        index++;
    }
    rtk_step load = next_load(&write.pair->logs[side], write.before[side]);
    if (load == RTK_NO_STEP &&
        (write.pair = rtk_trace_ticks(search, write.pair, index, index)) != NULL) {
        load = next_load(&write.pair->logs[side], 0);
    }
    if (load == RTK_NO_STEP) {
        return;
    }
    /* The whole function is at fault, and its first instruction may be of any of its lines. */
    const rtk_stack stack = rtk_step_stack(&write.pair->logs[side], load);
    rtk_call *calls = rtk_arena_allocate(&write.pair->arena, (stack.depth + 1) * sizeof *calls);
    if (calls != NULL && stack.depth > 0) {
        memcpy(calls, stack.calls, stack.depth * sizeof *calls);
        calls->line = calls->function_line > 0 ? calls->function_line : calls->line;
        candidate->root.stack = (rtk_stack){calls, stack.depth};
    }
}

void rtk_candidate_complete(rtk_search *search, rtk_candidate *candidate)
{
    const uint32_t side =
        candidate->root.side == RTK_ON_BOTH ? search->query->suspect : candidate->root.side;
    switch (candidate->root.kind) {
    case RTK_ROOT_UNINITIALISED:
    case RTK_ROOT_FREED:
        if (object_of(&candidate->at, side).block != NULL) {
            relate_block(search, candidate, side);
        } else if (object_of(&candidate->at, side).owner != NULL) {
            relate_local(search, candidate, side);
        }
        break;
    case RTK_ROOT_NOT_RESTORED:
        relate_load(search, candidate);
        break;
    case RTK_ROOT_ENVIRONMENT:
    case RTK_ROOT_FP_MODE:
        rtk_look_for_own_rollback(search, candidate);
        break;
    default:
        break;
    }
}
