/* Finds the step that last wrote a cell in which the sides agree. Within the traced frame that is
 * its last write; before it, the last that changed the cell. */
#include "replay/root/search.h"

enum { MAX_COPIES = 64 };

static bool is_beneath_recorder(const rtk_step_log *log, rtk_step step)
{
    for (uint32_t call = rtk_step_call_index(log, step); call != RTK_NO_CALL;
         call = log->calls.items[call].outer) {
        const rtk_symbol *function = log->calls.items[call].function;
        if (function != NULL && strncmp(function->name, "retick_", strlen("retick_")) == 0) {
            return true;
        }
    }
    return false;
}

/* A `capture` callback may hand over a copy. Moves the place back to where the game keeps it. */
static void pass_over_copies(rtk_step_log *log, rtk_location *where, rtk_step *before)
{
    rtk_location place = *where;
    rtk_step step = *before;
    for (uint32_t i = 0; i < MAX_COPIES; i++) {
        const rtk_step_access write = rtk_last_write(log, place, step);
        if (write.step == RTK_NO_STEP || !is_beneath_recorder(log, write.step) ||
            !rtk_copy_source(log, write, place, &place)) {
            return;
        }
        step = write.step;
        if (place.is_memory) {
            *where = place;
            *before = step;
        }
    }
}

void rtk_follow_last_write(rtk_search *search, rtk_difference cell)
{
    const uint32_t side = search->query->suspect;
    for (uint32_t each = 0; each < 2; each++) {
        cell.where[each].size =
            cell.where[each].size < RTK_WORD_SIZE ? cell.where[each].size : RTK_WORD_SIZE;
        pass_over_copies(&cell.pair->logs[each], &cell.where[each], &cell.before[each]);
    }
    rtk_difference write = cell;
    write.before[side] =
        rtk_find_earlier_write(search, &write.pair, side, cell.where, cell.before[side]);
    if (write.before[side] == RTK_NO_STEP) {
        rtk_search_give_up(search, "nothing has changed it since the program started");
        return;
    }
    if (rtk_step_in_game(&write.pair->logs[side], write.before[side]) == RTK_NO_STEP) {
        rtk_search_give_up(search, "the code that wrote it has no line numbers; build it with -g");
        return;
    }
    write.before[!side] = rtk_position_of(write.pair, side, write.before[side]).partner;
    rtk_lead lead = {.kind = RTK_LEAD_VALUE};
    rtk_search_note(search, &lead, RTK_CHAIN_WROTE, write);
}
