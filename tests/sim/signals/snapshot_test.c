/* The same bits on any machine and after a load, and no trust in a snapshot. */
#include "sim/signals/snapshot.h"
#include "tests/sim/signals/scenes.h"

#include <criterion/criterion.h>

static uint64_t digest_after(uint32_t units, uint32_t ticks, sim_simd simd, uint32_t threads)
{
    signals_world world;
    cr_assert(signals_generate(&world, units, 7, simd));
    sim_pool *pool = sim_pool_open(threads);
    run_bot(&world, pool, ticks);
    cr_assert_gt(world.totals.delivered, 0);
    const uint64_t digest = digest_of(&world);
    sim_pool_close(pool);
    signals_world_free(&world);
    return digest;
}

Test(determinism, threads_and_simd_change_no_bit)
{
    const uint64_t plain = digest_after(2000, 200, SIM_SIMD_OFF, 1);
    cr_assert_eq(digest_after(2000, 200, sim_simd_best(), 1), plain);
    cr_assert_eq(digest_after(2000, 200, sim_simd_best(), 3), plain);
}

/* If this fails, released logs no longer replay: keep version 1, and add a version. */
Test(determinism, version_1_of_the_rules_keeps_its_results)
{
    const uint64_t digest = digest_after(100, 4000, sim_simd_best(), 1);
    cr_assert_eq(digest, UINT64_C(0xea1e20e2e7081363), "%llx", (unsigned long long)digest);
}

/* Returns the fault, or null. */
static const char *load(signals_world *world, int32_t now, const uint8_t *bytes, size_t size)
{
    sim_reader reader = sim_reader_over(bytes, size);
    cr_assert(signals_load(world, now, &reader));
    sim_reader_finish(&reader, "the snapshot", NULL);
    return reader.fault;
}

Test(snapshot, a_loaded_world_goes_on_like_the_saved_one_whatever_it_held_before)
{
    signals_world saved;
    signals_world loaded;
    cr_assert(signals_generate(&saved, 100, 1, sim_simd_best()));
    cr_assert(signals_generate(&loaded, 100, 1, sim_simd_best()));
    for (uint32_t round = 0; round < 8; round++) {
        run_bot(&saved, NULL, 333);
        run_ticks(&loaded, round * 100);
        sim_writer writer = {0};
        signals_save(&saved, &writer);
        cr_assert_null(load(&loaded, saved.field.now, writer.bytes, writer.size));
        sim_writer_free(&writer);
        run_bot(&saved, NULL, 200);
        run_bot(&loaded, NULL, 200);
        cr_assert_eq(digest_of(&loaded), digest_of(&saved));
    }
    signals_world_free(&saved);
    signals_world_free(&loaded);
}

enum { SAVED_AT = 300 };

static void save_small_world(signals_world *world, sim_writer *writer)
{
    cr_assert(signals_generate(world, 10, 1, sim_simd_best()));
    run_bot(world, NULL, SAVED_AT);
    signals_save(world, writer);
}

Test(snapshot, one_that_is_cut_short_is_refused)
{
    signals_world world;
    sim_writer writer = {0};
    save_small_world(&world, &writer);
    for (size_t size = 0; size < writer.size; size++) {
        cr_assert_not_null(load(&world, SAVED_AT, writer.bytes, size));
    }
    sim_writer_free(&writer);
    signals_world_free(&world);
}

Test(snapshot, one_with_any_byte_changed_is_refused_or_leads_to_sound_states)
{
    static const uint8_t flips[] = {0x01, 0x80};
    signals_world world;
    sim_writer writer = {0};
    save_small_world(&world, &writer);
    uint32_t refused = 0;
    for (size_t i = 0; i < writer.size * RETICK_COUNT(flips); i++) {
        uint8_t *byte = &writer.bytes[i / RETICK_COUNT(flips)];
        *byte ^= flips[i % RETICK_COUNT(flips)];
        if (load(&world, SAVED_AT, writer.bytes, writer.size) == NULL) {
            run_bot(&world, NULL, 20);
            sim_writer later = {0};
            signals_save(&world, &later);
            const char *fault = load(&world, world.field.now, later.bytes, later.size);
            cr_assert_null(fault, "flip %zu: %s", i, fault);
            sim_writer_free(&later);
        } else {
            refused++;
        }
        *byte ^= flips[i % RETICK_COUNT(flips)];
    }
    cr_assert_gt(refused, writer.size / 2);
    sim_writer_free(&writer);
    signals_world_free(&world);
}

static void assert_refused(signals_world *world, const char *fault)
{
    sim_writer writer = {0};
    signals_save(world, &writer);
    cr_assert_str_eq(load(world, world->field.now, writer.bytes, writer.size), fault);
    sim_writer_free(&writer);
    signals_world_free(world);
}

Test(snapshot, a_state_that_no_match_reaches_is_refused_with_its_reason)
{
    signals_world world;
    open_world(&world, 8, 1, hex_at(2, 2));
    signals_map_set(&world.field.map, hex_at(2, 2), SIGNALS_WALL);
    assert_refused(&world, "a unit is in a wall");

    open_world(&world, 8, 1, hex_at(2, 2));
    add_grown_emitter(&world.field, 0, hex_at(3, 3));
    assert_refused(&world, "the signals do not match the structures");

    open_world(&world, 8, 1, hex_at(2, 2));
    obey(&world, SIGNALS_BUILD_STORE, hex_at(3, 3), 0);
    world.field.emitters.rows[0].batches[0].from = 1;
    assert_refused(&world, "an emitter's pulses are out of order");

    open_world(&world, 8, 1, hex_at(2, 2));
    obey(&world, SIGNALS_BUILD_STORE, hex_at(3, 3), 0);
    world.structures[world.structure_count++] = world.structures[0];
    assert_refused(&world, "two structures share a tile");
}
