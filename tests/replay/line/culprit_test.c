/* Aligning two sides' writes, on histories made up for the purpose. */
#include "replay/line/culprit.h"

#include <criterion/criterion.h>

static const rtk_call calls[] = {{.function = "move", .line = 10},
                                 {.function = "move", .line = 11},
                                 {.function = "burn", .line = 50}};

enum { MOVE, MOVE_NEXT_LINE, BURN };

#define WRITE(call, from, to)                                                                      \
    {                                                                                              \
        .old_value = (from), .new_value = (to), .stack = { &calls[call], 1 }                       \
    }
#define HISTORY(array, is_new)                                                                     \
    {                                                                                              \
        .present = true, .born = (is_new), .writes = (array), .count = RETICK_COUNT(array)         \
    }

static rtk_culprit find(rtk_write_history left, rtk_write_history right, bool same_build)
{
    const rtk_write_history *const histories[2] = {&left, &right};
    return rtk_culprit_find(histories, RETICK_I32, same_build);
}

Test(culprit, a_store_that_an_optimiser_puts_on_the_next_line_still_matches)
{
    rtk_cell_write left[] = {WRITE(MOVE, 0, 5), WRITE(BURN, 5, 3)};
    rtk_cell_write right[] = {WRITE(MOVE_NEXT_LINE, 0, 5), WRITE(BURN, 5, 4)};
    const rtk_culprit culprit = find((rtk_write_history)HISTORY(left, false),
                                     (rtk_write_history)HISTORY(right, false), false);
    cr_assert_eq(culprit.kind, RTK_CULPRIT_BOTH);
    cr_assert_eq(culprit.write, &left[1]);
    cr_assert_eq(culprit.counterpart, &right[1]);
}

Test(culprit, steps_that_one_build_keeps_in_a_register_are_passed_over)
{
    rtk_cell_write left[] = {WRITE(MOVE, 0, 1), WRITE(MOVE, 1, 2), WRITE(MOVE, 2, 3),
                             WRITE(BURN, 3, 8)};
    rtk_cell_write right[] = {WRITE(MOVE, 0, 3), WRITE(BURN, 3, 9)};
    const rtk_culprit culprit = find((rtk_write_history)HISTORY(left, false),
                                     (rtk_write_history)HISTORY(right, false), false);
    cr_assert_eq(culprit.write, &left[3]);
}

Test(culprit, an_extra_write_of_another_build_is_not_taken_for_a_step)
{
    rtk_cell_write left[] = {WRITE(MOVE_NEXT_LINE, 20, 25)};
    rtk_cell_write right[] = {WRITE(MOVE, 20, 17), WRITE(MOVE_NEXT_LINE, 17, 22)};
    const rtk_culprit culprit = find((rtk_write_history)HISTORY(left, false),
                                     (rtk_write_history)HISTORY(right, false), false);
    cr_assert_eq(culprit.kind, RTK_CULPRIT_ALONE);
    cr_assert_eq(culprit.write, &right[0]);
}

Test(culprit, a_new_row_given_different_values_over_different_leftovers_was_initialised)
{
    rtk_cell_write left[] = {WRITE(MOVE, 0, 7)};
    rtk_cell_write right[] = {WRITE(MOVE, 0x5a5a, 9)};
    cr_assert_eq(
        find((rtk_write_history)HISTORY(left, true), (rtk_write_history)HISTORY(right, true), true)
            .kind,
        RTK_CULPRIT_BOTH);
}

Test(culprit, setting_one_bit_in_a_new_rows_leftovers_initialises_nothing)
{
    rtk_cell_write left[] = {WRITE(MOVE, 0, 2)};
    rtk_cell_write right[] = {WRITE(MOVE, 0x5a, 0x5a)};
    cr_assert_eq(
        find((rtk_write_history)HISTORY(left, true), (rtk_write_history)HISTORY(right, true), true)
            .kind,
        RTK_CULPRIT_UNINITIALISED);
}

Test(culprit, the_suspect_is_shown_unless_its_store_has_no_line)
{
    static const rtk_call merged[] = {{.function = "burn", .inlined = true},
                                      {.function = "move", .line = 12}};
    const rtk_cell_write exact = WRITE(BURN, 0, 1);
    const rtk_cell_write also_exact = WRITE(BURN, 0, 2);
    const rtk_cell_write vague = {.new_value = 2, .stack = {merged, 2}};
    const rtk_culprit both_exact = {RTK_CULPRIT_BOTH, 0, &exact, &also_exact};
    const rtk_culprit right_vague = {RTK_CULPRIT_BOTH, 0, &exact, &vague};
    const rtk_culprit left_vague = {RTK_CULPRIT_BOTH, 0, &vague, &exact};
    for (uint32_t suspect = 0; suspect < 2; suspect++) {
        cr_assert_eq(rtk_culprit_favour(both_exact, suspect).side, suspect);
        cr_assert_eq(rtk_culprit_favour(right_vague, suspect).side, 0);
        cr_assert_eq(rtk_culprit_favour(left_vague, suspect).side, 1);
        cr_assert_eq(rtk_culprit_favour(left_vague, suspect).write, &exact);
    }
}
