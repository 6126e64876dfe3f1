/* retick-sim settlers: threads, snapshots, commands and the view. */
#include <stdlib.h>
#include <string.h>

#include "sim/core/match.h"
#include "sim/settlers/scenario.h"
#include "sim/settlers/tables.h"
#include "sim/view/view.h"
#include "tests/sim/settlers/fixture.h"

static void open_match(sim_match *match, uint32_t count, uint32_t threads, uint32_t frames)
{
    static const sim_scenario *const scenarios[] = {&settlers_scenario, NULL};
    const sim_match_desc desc = {.scenarios = scenarios,
                                 .scenario = "settlers",
                                 .seed = 5,
                                 .count = count,
                                 .open_ended = true,
                                 .threads = threads};
    sim_error error = {""};
    cr_assert(sim_match_open(match, &desc, &error), "%s", error.message);
    for (uint32_t frame = 0; frame < frames; frame++) {
        cr_assert(sim_match_step_bot(match));
    }
}

static const proving *state_of(const sim_match *match)
{
    return &((const settlers_game *)match->state)->state;
}

/* Also closes both. */
static void assert_same(sim_match *left, sim_match *right)
{
    sim_writer saved[2] = {{0}};
    sim_error error;
    const world_land *land = &state_of(left)->world.land;
    sim_match_save(left, &saved[0]);
    sim_match_save(right, &saved[1]);
    cr_assert_eq(saved[0].size, saved[1].size);
    cr_assert_eq(memcmp(saved[0].bytes, saved[1].bytes, saved[0].size), 0);
    cr_assert_eq(
        memcmp(land->wear, state_of(right)->world.land.wear, land_cells(land) * sizeof *land->wear),
        0);
    cr_assert_eq(state_of(left)->world.crossing_count, state_of(right)->world.crossing_count);
    sim_writer_free(&saved[0]);
    sim_writer_free(&saved[1]);
    cr_assert(sim_match_close(left, &error) && sim_match_close(right, &error));
}

Test(scenario, any_number_of_threads_gives_the_same_bits)
{
    sim_match one;
    sim_match many;
    open_match(&one, 30000, 1, 8);
    open_match(&many, 30000, 5, 8);
    assert_same(&one, &many);
}

Test(scenario, a_snapshot_resumes_the_same_run_from_earlier_or_later)
{
    static const uint32_t loaded_at[] = {0, 30};
    for (size_t index = 0; index < 2; index++) {
        sim_match straight;
        sim_match resumed;
        sim_writer saved = {0};
        open_match(&straight, 4000, 1, 3);
        open_match(&resumed, 4000, 1, loaded_at[index]);
        sim_match_save(&straight, &saved);
        cr_assert(sim_match_load(&resumed, saved.bytes, saved.size), "%s", resumed.failure.message);
        for (uint32_t frame = 0; frame < 10; frame++) {
            cr_assert(sim_match_step_bot(&straight) && sim_match_step_bot(&resumed));
        }
        sim_writer_free(&saved);
        assert_same(&straight, &resumed);
    }
}

Test(scenario, a_damaged_snapshot_is_refused_or_runs_safely)
{
    enum { TRIALS = 400 };
    sim_match match;
    sim_writer saved = {0};
    sim_error error;
    uint32_t refused = 0;
    open_match(&match, 600, 1, 6);
    sim_match_save(&match, &saved);
    sim_match_close(&match, &error);
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        uint8_t *byte = &saved.bytes[sim_below(sim_hash(1, trial, 0), (uint32_t)saved.size)];
        const uint8_t flip = (uint8_t)(1U << (trial % 8));
        *byte ^= flip;
        open_match(&match, 600, 1, 0);
        if (sim_match_load(&match, saved.bytes,
                           trial % 20 == 0 ? (size_t)(byte - saved.bytes) : saved.size)) {
            cr_assert(trial % 20 != 0 && sim_match_step_bot(&match) && sim_match_step_bot(&match));
        } else {
            refused++;
        }
        sim_match_close(&match, &error);
        *byte ^= flip;
    }
    cr_assert_gt(refused, TRIALS / 4);
    sim_writer_free(&saved);
}

Test(scenario, commands_that_make_no_sense_change_nothing)
{
    const settlers_command nonsense[] = {{0, 20, 20, 5, 0},
                                         {99, 20, 20, 5, 0},
                                         {SETTLERS_LAND, 0, 0, INT32_MAX, INT32_MIN},
                                         {SETTLERS_BURN, -1, INT32_MAX, 5, 0}};
    sim_match quiet;
    sim_match meddled;
    open_match(&quiet, 600, 1, 4);
    open_match(&meddled, 600, 1, 4);
    cr_assert(sim_match_step(&quiet, NULL, 0) &&
              sim_match_step(&meddled, nonsense, RETICK_COUNT(nonsense)));
    assert_same(&quiet, &meddled);
}

Test(scenario, a_world_emptied_by_plague_can_be_settled_again)
{
    settlers_command commands[SIM_MAX_COMMANDS];
    sim_match match;
    sim_error error;
    open_match(&match, 600, 1, 6);
    const world *w = &state_of(&match)->world;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        commands[index] = (settlers_command){SETTLERS_PLAGUE, (int32_t)w->settlements[index].x,
                                             (int32_t)w->settlements[index].y, INT32_MAX, 0};
    }
    cr_assert(sim_match_step(&match, commands, w->settlement_count) &&
              sim_match_step(&match, NULL, 0));
    cr_assert_eq(w->person_count, 0);
    commands[0].action = SETTLERS_LAND;
    commands[0].amount = 7;
    cr_assert(sim_match_step(&match, commands, 1));
    cr_assert_eq(w->household_count, 7);
    cr_assert(sim_match_close(&match, &error));
}

Test(scenario, the_view_shows_markets_at_any_size_and_turns_keys_into_commands)
{
    static const int32_t sizes[][2] = {{0, 0}, {1, 1}, {7, 3}, {200, 70}, {80, 22}};
    const sim_view *view = sim_view_find("settlers");
    settlers_command command = {0};
    sim_canvas canvas = {0};
    sim_match match;
    sim_error error;
    open_match(&match, 4000, 1, 12);
    void *camera = view->open(match.state);
    for (size_t index = 0; index < RETICK_COUNT(sizes); index++) {
        cr_assert(sim_canvas_reset(&canvas, sizes[index][0], sizes[index][1]));
        view->draw(camera, match.state, 0, &canvas);
    }
    uint32_t markets = 0;
    for (int32_t cell = 2 * canvas.width; cell < canvas.width * canvas.height; cell++) {
        markets += canvas.cells[cell].character == '@';
    }
    cr_assert_gt(markets, 1);
    for (uint32_t press = 0; press < 100; press++) {
        cr_assert_not(view->press(camera, match.state, SIM_KEY_LEFT, &command));
    }
    cr_assert(view->press(camera, match.state, 'b', &command));
    cr_assert(command.action == SETTLERS_BURN && command.x == 0);
    view->close(camera);
    sim_canvas_free(&canvas);
    cr_assert(sim_match_close(&match, &error));
}
