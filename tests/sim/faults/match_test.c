/* A match with a damaged world file, or short of memory: it plays as usual, or says why it cannot.
 */
#include <criterion/criterion.h>

#include "sim/core/match.h"
#include "sim/program/scenarios.h"
#include "sim/settlers/prove.h"
#include "sim/traders/baked_file.h"
#include "sim/traders/baking.h"
#include "tests/faults/heap.h"
#include "tests/faults/trials.h"

TestSuite(match, .init = trials_enter, .fini = trials_leave);

enum { FRAMES = 4, SIDE = 48, FEW = 150 };

/* Plays, with a save and a load half way, and gives a hash of the last state. */
static bool play(sim_match_desc desc, uint64_t *hash, sim_error *error)
{
    desc.scenarios = sim_scenarios;
    desc.frames = FRAMES;
    desc.count = FEW;
    desc.threads = 1;
    sim_match match;
    if (!sim_match_open(&match, &desc, error)) {
        return false;
    }
    bool saved = true;
    while (saved && sim_match_step_bot(&match)) {
        sim_writer state = {0};
        sim_match_save(&match, &state);
        saved = !state.failed;
        *hash = saved ? baked_hash(state.bytes, state.size) : 0;
        if (saved && match.frame == FRAMES / 2) {
            sim_match_load(&match, state.bytes, state.size);
        }
        sim_writer_free(&state);
    }
    return sim_match_close(&match, error) && (saved || sim_fail(error, "out of memory"));
}

static sim_writer baked_file(void)
{
    world proved;
    sim_writer body = {0};
    sim_writer file = {0};
    cr_assert(world_prove_fractal(&proved, 1, SIDE, FEW, NULL, NULL, NULL) &&
              baked_body_from_proved(&body, &proved, NULL) &&
              baked_pack(body.bytes, body.size, &file, NULL));
    world_free(&proved);
    sim_writer_free(&body);
    return file;
}

static void expect_refusal(rtk_span file, const char *cause, const char *other_cause, size_t place)
{
    uint64_t hash = 0;
    sim_error error = {""};
    file_put("x.world", file);
    if (play((sim_match_desc){.scenario = "traders", .world_path = "x.world"}, &hash, &error) ||
        !strstr(error.message, "'x.world'") ||
        !(strstr(error.message, cause) || strstr(error.message, other_cause))) {
        cr_assert_fail("at %zu: '%s'", place, error.message);
    }
}

Test(match, a_world_cut_at_any_byte_or_with_any_bit_flipped_is_refused_by_name)
{
    enum { SAMPLE = 8 };
    sim_writer file = baked_file();
    const rtk_span whole = {file.bytes, file.size};
    uint64_t hash = 0;
    file_put("x.world", whole);
    cr_assert(play((sim_match_desc){.scenario = "traders", .world_path = "x.world"}, &hash, NULL));
    for (size_t size = 0; size < file.size; size++) {
        if (trial_is_chosen(size, SAMPLE)) {
            expect_refusal((rtk_span){file.bytes, size}, "cut short", "empty", size);
        }
    }
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        if (trial_is_chosen(bit, SAMPLE)) {
            expect_refusal(whole, "copy or bake it again", "not a baked world", bit);
        }
        file.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    trials_report(file.size, "cuts of a baked world");
    trials_report(8 * file.size, "flipped bits of a baked world");
    sim_writer_free(&file);
}

/* Above all, a lack of memory must not change the state: that would be a desync. */
Test(match, any_allocation_of_any_scenario_may_fail)
{
    enum { SAMPLE = 12 };
    uint64_t count = 0;
    for (const sim_scenario *const *scenario = sim_scenarios; *scenario != NULL; scenario++) {
        const sim_match_desc desc = {.scenario = (*scenario)->name};
        uint64_t usual = 0;
        sim_error error = {""};
        heap_fail(INT64_MAX, false);
        const bool played = play(desc, &usual, &error);
        const int64_t allocations = heap_recover();
        cr_assert(played, "%s", error.message);
        for (int64_t nth = 0; nth < allocations; nth++) {
            if (!trial_is_chosen((uint64_t)nth, SAMPLE)) {
                continue;
            }
            uint64_t hash = 0;
            error.message[0] = '\0';
            heap_fail(nth, false);
            const bool finished = play(desc, &hash, &error);
            count += heap_recover() > nth;
            cr_expect(finished ? hash == usual : strstr(error.message, "memory") != NULL,
                      "%s at %lld: '%s'", desc.scenario, (long long)nth, error.message);
        }
    }
    trials_report(count, "allocations of the simulation failed");
}
