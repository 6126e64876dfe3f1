/* A game that rolls back by itself tells libretick nothing. But a gap in which it copies state
 * away, changes it and copies it back is a rollback, and a write within that was not undone. */
#include "replay/root/search.h"

enum { MAX_RESTORES_TRIED = 4000, MAX_COPIES = 16, FEWEST_BYTES_RESTORED = 8 };

static bool are_in_one_function(rtk_step_log *log, rtk_step one, rtk_step other)
{
    const rtk_step steps[] = {rtk_step_in_game(log, one), rtk_step_in_game(log, other)};
    if (steps[0] == RTK_NO_STEP || steps[1] == RTK_NO_STEP) {
        return false;
    }
    const char *const names[] = {rtk_step_source(log, steps[0])->function,
                                 rtk_step_source(log, steps[1])->function};
    return names[0] != NULL && names[1] != NULL && strcmp(names[0], names[1]) == 0;
}

/* Whether the other side ran this instruction, or this function if the save is in another. */
static bool is_common_code(rtk_log_pair *pair, uint32_t side, rtk_step step, rtk_step save)
{
    const rtk_site *site = rtk_step_site(&pair->logs[side], step);
    const bool goes_by_function =
        site->function != NULL &&
        site->function != rtk_step_site(&pair->logs[side], save)->function;
    const rtk_step_log *other = &pair->logs[!side];
    for (const rtk_block *block = other->blocks.items;
         block < other->blocks.items + other->blocks.count; block++) {
        for (const rtk_site *at = block->sites; at < block->sites + block->length; at++) {
            if (goes_by_function
                    ? at->function != NULL && at->function->name_hash == site->function->name_hash
                    : at->place == site->place) {
                return true;
            }
        }
    }
    return false;
}

/* If a store puts back what its place held earlier in a gap, the step that first copied it away.
 * What changed the place in between must be the game's rules, which both sides run: a function
 * that does so itself, or through code of its own, is only borrowing the place. */
static rtk_step saved_at(rtk_log_pair *pair, uint32_t side, rtk_step_access store,
                         rtk_step gap_start)
{
    rtk_step_log *log = &pair->logs[side];
    const rtk_location place = rtk_location_part(store.whole, 0, 1);
    rtk_location where = place;
    rtk_step_access write = store;
    for (uint32_t i = 0; i < MAX_COPIES && write.step != RTK_NO_STEP && write.step >= gap_start &&
                         rtk_copy_source(log, write, where, &where);
         i++) {
        if (where.is_memory && where.start == place.start) {
            const rtk_step overwritten = rtk_last_write(log, place, store.step).step;
            const rtk_step changer = overwritten != RTK_NO_STEP && overwritten > write.step
                                         ? rtk_step_in_game(log, overwritten)
                                         : RTK_NO_STEP;
            return changer != RTK_NO_STEP && !are_in_one_function(log, write.step, changer) &&
                           is_common_code(pair, side, changer, write.step)
                       ? write.step
                       : RTK_NO_STEP;
        }
        write = rtk_last_write(log, where, write.step);
    }
    return RTK_NO_STEP;
}

/* Whatever relinks a list puts some pointers back as they were. */
static bool stores_address(rtk_log_pair *pair, uint32_t side, rtk_step_access store)
{
    rtk_step_log *log = &pair->logs[side];
    uint64_t value = 0;
    return store.whole.size == RTK_WORD_SIZE &&
           rtk_value_before(log, rtk_step_next(log, store.step), store.whole, &value) &&
           rtk_object_at(pair, side, store.step, value).kind != RTK_OBJECT_NONE;
}

static bool find_own_rollback(const rtk_difference *write, uint32_t side, rtk_step *saved,
                              rtk_step *restored)
{
    rtk_step_log *log = &write->pair->logs[side];
    const rtk_step_position position = rtk_position_of(write->pair, side, write->before[side]);
    uint64_t bytes = 0;
    uint32_t tried = 0;
    if (position.call == NULL || !position.call->is_exact || position.partner != RTK_NO_STEP) {
        return false;
    }
    for (rtk_step step = position.last[side];
         step > position.first[side] && tried < MAX_RESTORES_TRIED;
         step = rtk_step_previous(log, step)) {
        const rtk_instruction *instruction = rtk_step_instruction(log, step);
        const uint32_t flags = instruction->operand_count > 0 ? instruction->operands[0].flags : 0;
        if (instruction->effect != RTK_EFFECT_COPY || (flags & RTK_OPERAND_MEMORY) == 0 ||
            (flags & RTK_OPERAND_WRITTEN) == 0) {
            continue;
        }
        const rtk_step_access store = rtk_operand_access(log, step, 0);
        const bool is_state =
            store.whole.size > 0 &&
            rtk_object_at(write->pair, side, step, store.whole.start).kind != RTK_OBJECT_STACK;
        const rtk_step save =
            is_state ? saved_at(write->pair, side, store, position.first[side]) : RTK_NO_STEP;
        tried += is_state;
        if (save < write->before[side] && !stores_address(write->pair, side, store)) {
            *saved = save;
            *restored = step;
            bytes += store.whole.size;
        }
    }
    return bytes >= FEWEST_BYTES_RESTORED;
}

static bool blame_own_rollback(rtk_candidate *candidate, rtk_clue *clue)
{
    const rtk_difference write = clue->difference;
    const uint32_t side = write.before[0] == RTK_NO_STEP;
    rtk_step saved = RTK_NO_STEP;
    rtk_step restored = RTK_NO_STEP;
    const bool is_lone_write =
        write.before[!side] == RTK_NO_STEP &&
        (clue->action == RTK_CHAIN_WROTE || clue->action == RTK_CHAIN_SET_MODE);
    if (!is_lone_write ||
        (write.where[side].is_memory &&
         rtk_object_at(write.pair, side, write.before[side], write.where[side].start).kind ==
             RTK_OBJECT_STACK) ||
        !find_own_rollback(&write, side, &saved, &restored)) {
        return false;
    }
    const bool is_restoring = write.before[side] >= restored;
    candidate->root = (rtk_root){.kind = RTK_ROOT_NOT_RESTORED,
                                 .form = is_restoring ? RTK_FORM_REBUILT : RTK_FORM_PLAIN,
                                 .is_sure = candidate->root.is_sure,
                                 .side = (rtk_chain_side)side};
    candidate->at = write;
    if (!is_restoring) {
        candidate->root.stack = rtk_step_stack(&write.pair->logs[side], restored);
        clue->action = clue->action == RTK_CHAIN_WROTE ? RTK_CHAIN_SURVIVED : clue->action;
    }
    rtk_relate(candidate, RTK_CHAIN_SAVED,
               rtk_one_side((rtk_difference){.pair = write.pair}, side, saved));
    return true;
}

/* What made one side roll back is outside the game, but is not the fault. */
void rtk_look_for_own_rollback(rtk_search *search, rtk_candidate *candidate)
{
    if (candidate->root.kind == RTK_ROOT_FP_MODE) {
        if (candidate->related_count > 0) {
            blame_own_rollback(candidate, &candidate->related[0]);
        }
        return;
    }
    for (uint32_t clue = candidate->clue; clue != RTK_NO_CLUE;
         clue = search->clues.items[clue].later) {
        if (blame_own_rollback(candidate, &search->clues.items[clue])) {
            candidate->clue = clue;
            return;
        }
    }
}
