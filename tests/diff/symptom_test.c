/* Each symptom is named where it fits, and not where it only nearly does. */
#include "tests/diff/skirmish.h"

#include <criterion/criterion.h>
#include <math.h>

enum { BAD_FRAME = 13 };

static void expect_symptom(script left, script right, const char *symptom, const char *evidence)
{
    rtk_finding finding = compare_scripts(left, right, NULL);
    cr_assert_eq(finding.result, RTK_DIVERGED);
    cr_expect_str_eq(rtk_symptom_name(finding.symptom), symptom, "%s for %s: %s",
                     rtk_symptom_name(finding.symptom), symptom, finding.evidence);
    cr_expect_not_null(strstr(finding.evidence, evidence), "%s", finding.evidence);
    cr_expect_not_null(finding.next_step);
    rtk_finding_free(&finding);
}

static void expect_of(void (*left)(skirmish *), void (*right)(skirmish *), const char *symptom,
                      const char *evidence)
{
    expect_symptom((script){.think = left}, (script){.think = right}, symptom, evidence);
}

/* Defines a hook that acts in one frame. */
#define AT(name, when, action)                                                                     \
    static void name(skirmish *game)                                                               \
    {                                                                                              \
        if (game->frame == (when)) {                                                               \
            action;                                                                                \
        }                                                                                          \
    }

static void set_two(unit *target, int32_t x, int32_t y)
{
    target->x = x;
    target->y = y;
}

static void push(unit *target, int32_t x, int32_t y)
{
    set_two(target, target->x + x, target->y + y);
}

static void exchange(unit *one, unit *other)
{
    const unit held = *one;
    *one = *other;
    *other = held;
}

static void exchange_ids(unit *one, unit *other)
{
    const uint32_t held = one->id;
    one->id = other->id;
    other->id = held;
}

AT(weaken, 0, game->units[0].health = 1)
AT(misorder, BAD_FRAME, game->order = 77)
AT(drop_order, BAD_FRAME, game->order = 0)

Test(symptom, a_different_seed_or_starting_state_is_setup)
{
    expect_symptom((script){.seed = 1}, (script){.seed = 2}, "setup-differs",
                   "setup[0].value is 1");
    expect_symptom((script){0}, (script){.start = weaken}, "setup-differs",
                   "before the first frame");
    expect_of(NULL, weaken, "unknown", "units[1].health");
}

Test(symptom, different_inputs_are_reported_as_that)
{
    expect_symptom((script){0}, (script){.poll = misorder}, "inputs-differ",
                   "13 on the left and 77");
    expect_symptom((script){.desc.level = RETICK_LEVEL_INPUTS}, (script){.poll = drop_order},
                   "inputs-differ", "only the left has orders[0]");
}

AT(draw_for_the_view, BAD_FRAME, skirmish_draw(game, 99))
AT(draw_untraced, BAD_FRAME, game->generator = game->generator * 1664525U + 1013904223U)

Test(symptom, an_extra_draw_is_one_difference_at_its_own_site)
{
    expect_of(NULL, draw_for_the_view, "extra-draw", "right made 4 traced draws to the left's 3");
    rtk_finding finding = compare_scripts((script){.think = draw_for_the_view}, (script){0}, NULL);
    cr_assert_eq(finding.first.trace_count, 1);
    cr_expect_eq(finding.first.traces[0].index[RTK_LEFT], 1);
    cr_expect_eq(finding.first.traces[0].trace[RTK_LEFT].line, 99);
    cr_expect_null(finding.first.traces[0].trace[RTK_RIGHT].label);
    rtk_finding_free(&finding);
}

Test(symptom, an_extra_draw_shows_without_traces_or_dumps)
{
    const script plain = {.desc.level = RETICK_LEVEL_CHECKSUMS};
    script other = plain;
    expect_of(NULL, draw_untraced, "extra-draw", "world[0].generator");
    other.think = draw_untraced;
    expect_symptom(plain, other, "extra-draw", "world.generator");
    other.think = draw_for_the_view;
    expect_symptom(plain, other, "extra-draw", "4 traced draws");
}

AT(plus_zero, BAD_FRAME, game->units[1].heat = 0.0F)
AT(minus_zero, BAD_FRAME, game->units[1].heat = -0.0F)
AT(drift, BAD_FRAME, game->units[1].heat = nextafterf(nextafterf(0.3F, 1), 1))
AT(overheat, BAD_FRAME, game->units[1].heat = 0.3001F)
AT(drift_and_wound, BAD_FRAME, (drift(game), game->units[4].health--))

Test(symptom, floats_are_told_apart_by_how_they_differ)
{
    expect_of(plus_zero, minus_zero, "signed-zero", "0 on the left and -0");
    expect_of(NULL, drift, "float-drift", "1 float, by 2 ULP");
    expect_of(NULL, overheat, "unknown", "units[2].heat");
    expect_of(NULL, drift_and_wound, "unknown", "units[2].heat");
    expect_symptom((script){.desc.level = RETICK_LEVEL_CHECKSUMS, .think = drift}, (script){0},
                   "float-drift", "2 ULP");
}

AT(reorder, BAD_FRAME, exchange(&game->units[0], &game->units[3]))
AT(rekey, BAD_FRAME, exchange_ids(&game->units[0], &game->units[3]))

Test(symptom, an_unordered_table_is_advised_only_where_it_would_help)
{
    rtk_finding finding = compare_scripts((script){0}, (script){.think = reorder}, NULL);
    cr_expect_not_null(strstr(finding.next_step, "RETICK_UNORDERED"));
    rtk_finding_free(&finding);
    finding = compare_scripts((script){0}, (script){.think = rekey}, NULL);
    cr_expect_null(strstr(finding.next_step, "RETICK_UNORDERED"));
    rtk_finding_free(&finding);
}

Test(symptom, the_same_rows_in_another_order_or_under_other_keys_are_reordered)
{
    expect_of(NULL, reorder, "reordered", "in another order");
    expect_of(NULL, rekey, "reordered", "under other keys");
    expect_symptom((script){.is_keyless = true}, (script){.is_keyless = true, .think = reorder},
                   "reordered", "in another order");
    rtk_finding finding = compare_scripts((script){.table_flags = RETICK_UNORDERED},
                                          (script){.think = reorder}, NULL);
    cr_expect_eq(finding.result, RTK_IDENTICAL);
    rtk_finding_free(&finding);
}

AT(push_one_way, BAD_FRAME, push(&game->units[1], 10 + 2, 40))
AT(push_other_way, BAD_FRAME, push(&game->units[1], 40 + 2, 10))
AT(place_one_way, BAD_FRAME, set_two(&game->units[1], 8 + 2, 9))
AT(place_other_way, BAD_FRAME, set_two(&game->units[1], 9 + 2, 8))
AT(push_at_random, BAD_FRAME, push(&game->units[1], 17, 29))

Test(symptom, exchanged_values_or_changes_are_swapped)
{
    expect_of(place_one_way, place_other_way, "swapped", "values of x and y");
    expect_of(push_one_way, push_other_way, "swapped", "changes to x and y");
    expect_of(push_one_way, push_at_random, "unknown", "units[2].x");
}

AT(wound, BAD_FRAME, game->units[2].health -= 9)
AT(wound_late, BAD_FRAME + 3, game->units[2].health -= 9)
AT(jump, BAD_FRAME, game->units[2].x += 100)
AT(jump_late, BAD_FRAME + 1, game->units[2].x += 100)
AT(jump_back, BAD_FRAME + 1, game->units[2].x -= 100)
AT(spawn, BAD_FRAME, skirmish_spawn(game, 40))
AT(spawn_late, BAD_FRAME + 2, skirmish_spawn(game, 40))
AT(spawn_another, BAD_FRAME + 2, skirmish_spawn(game, 40)->health = 7)
AT(die, BAD_FRAME, game->count--)
AT(die_late, BAD_FRAME + 1, game->count--)

static void glitch(skirmish *game)
{
    jump(game);
    jump_back(game);
}

Test(symptom, the_same_change_on_another_frame_is_shifted)
{
    expect_of(wound_late, wound, "shifted", "frame 13 on the right and in frame 16 on the left");
    expect_of(jump, jump_late, "shifted", "units[3].x");
    expect_of(spawn, spawn_late, "shifted", "frame 13 on the left and in frame 15");
    expect_of(die, die_late, "shifted", "units[6]");
    expect_of(NULL, glitch, "unknown", "units[3].x");
    expect_of(NULL, wound, "unknown", "units[3].health");
}

AT(spawn_and_trace, BAD_FRAME, (spawn(game), RETICK_TRACE(game->recorder, "spawn", 40)))

Test(symptom, a_row_on_one_side_is_missing)
{
    expect_of(NULL, spawn, "row-missing", "only the right has units[40]");
    expect_of(NULL, die, "row-missing", "only the left has units[6]");
    expect_of(spawn, spawn_another, "row-missing", "only the left has units[40]");
    expect_of(NULL, spawn_and_trace, "row-missing", "units[40]");
    expect_symptom((script){.desc.level = RETICK_LEVEL_CHECKSUMS}, (script){.think = die},
                   "row-missing", "6 rows on the left, 5 on the right");
}

AT(spawn_sick, BAD_FRAME, skirmish_spawn(game, 40)->health = 7)

Test(symptom, a_row_that_differs_at_birth_is_on_spawn)
{
    expect_of(spawn, spawn_sick, "on-spawn", "units[40].health");
}

Test(symptom, a_sampled_frame_shows_no_draw_since_the_difference_may_have_spread)
{
    expect_symptom((script){.desc.every = 10}, (script){.desc.every = 10, .think = draw_untraced},
                   "unknown", "not checked");
}
