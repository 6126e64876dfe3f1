/* What a comparison finds, and when it may say "identical". */
#include "diff/compare/verdict.h"
#include "tests/diff/skirmish.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum { BAD_FRAME = 13 };

static const script dumps = {0};
static const script checksums = {.desc.level = RETICK_LEVEL_CHECKSUMS};
static rtk_finding finding;

static void free_finding(void)
{
    rtk_finding_free(&finding);
}

TestSuite(compare, .fini = free_finding);

static script with(script plan, void (*think)(skirmish *))
{
    plan.think = think;
    return plan;
}

static void wound(skirmish *game)
{
    game->units[2].health -= game->frame == BAD_FRAME ? 9 : 0;
}

static void wound_two(skirmish *game)
{
    wound(game);
    game->units[4].health -= game->frame == BAD_FRAME ? 9 : 0;
}

static void scramble_heat(skirmish *game)
{
    game->units[0].heat = (float)game->frame;
}

static void scramble_heat_and_wound(skirmish *game)
{
    scramble_heat(game);
    wound(game);
}

static void expect_the_wound(void)
{
    cr_assert_eq(finding.result, RTK_DIVERGED);
    cr_expect_eq(finding.first.frame, BAD_FRAME);
    cr_expect_eq(finding.first.last_equal_frame, BAD_FRAME - 1);
    cr_assert_eq(finding.first.state.change_count, 1);
    cr_expect_str_eq(finding.first.state.changes[0].table, "units");
    cr_expect_str_eq(finding.first.state.changes[0].field, "health");
}

Test(compare, equal_runs_are_identical_across_levels)
{
    finding = compare_scripts(dumps, checksums, NULL);
    cr_expect_eq(finding.result, RTK_IDENTICAL);
    cr_expect_eq(finding.frames_compared, SKIRMISH_FRAMES);
    cr_expect(finding.complete);
    cr_expect_eq(finding.warnings.count + finding.notes.count + finding.omission_count, 0);
}

Test(compare, names_the_cell_and_follows_its_spread)
{
    finding = compare_scripts(dumps, with(dumps, wound), NULL);
    expect_the_wound();
    const rtk_change *change = finding.first.state.changes;
    cr_expect_eq(finding.frames_compared, BAD_FRAME + 1);
    cr_expect_str_eq(change->key, "3");
    cr_expect_str_eq(change->value[RTK_LEFT], "50");
    cr_expect_str_eq(change->value[RTK_RIGHT], "41");
    cr_assert_eq(finding.spread_count, 5);
    cr_expect_eq(finding.spread[4].frame, BAD_FRAME + 16);
    cr_expect_eq(finding.spread[4].cells, 1);
    cr_expect_eq(finding.healed_frame, RTK_NO_FRAME);
}

static void flicker(skirmish *game)
{
    game->units[2].health = game->frame == BAD_FRAME || game->frame == 20 ? 0 : 50;
}

Test(compare, a_difference_that_heals_is_still_the_first)
{
    finding = compare_scripts(checksums, with(checksums, flicker), NULL);
    expect_the_wound();
    cr_expect_eq(finding.healed_frame, BAD_FRAME + 1);
    cr_expect_eq(finding.relapsed_frame, 20);
}

static void shine(skirmish *game)
{
    game->units[1].glow++;
}

Test(compare, a_cosmetic_field_is_no_difference)
{
    finding = compare_scripts(dumps, with(dumps, shine), NULL);
    cr_expect_eq(finding.result, RTK_IDENTICAL);
}

Test(compare, checksums_name_the_field_and_no_row)
{
    finding = compare_scripts(checksums, with(checksums, wound), NULL);
    expect_the_wound();
    cr_expect_null(finding.first.state.changes[0].key);
    cr_expect_eq(finding.first.state.cells, RTK_UNKNOWN);
    cr_expect_not_null(strstr(finding.narrow_command, "retick bisect a.rtk"));
}

Test(compare, one_dump_gives_the_other_sides_value)
{
    finding = compare_scripts(with(checksums, wound), dumps, NULL);
    expect_the_wound();
    cr_expect_eq(finding.first.state.cells, 1);
    cr_expect_str_eq(finding.first.state.changes[0].key, "3");
    cr_expect_str_eq(finding.first.state.changes[0].value[RTK_LEFT], "41");
    cr_expect_str_eq(finding.first.state.changes[0].value[RTK_RIGHT], "50");
}

static void wound_and_push(skirmish *game)
{
    wound(game);
    game->units[2].x += game->frame == BAD_FRAME;
}

Test(compare, one_dump_names_a_row_with_two_differing_fields)
{
    finding = compare_scripts(dumps, with(checksums, wound_and_push), NULL);
    cr_assert_eq(finding.first.state.change_count, 2);
    cr_expect_str_eq(finding.first.state.changes[1].key, "3");
    cr_expect_str_eq(finding.first.state.changes[1].value[RTK_LEFT], "50");
    cr_expect_null(finding.first.state.changes[1].value[RTK_RIGHT]);
}

Test(compare, one_dump_names_no_row_where_two_differ)
{
    finding = compare_scripts(with(checksums, wound_two), dumps, NULL);
    expect_the_wound();
    cr_expect_null(finding.first.state.changes[0].key);
}

static const rtk_compare_options without_heat = {.ignore = (const char *const[]){"units.heat"},
                                                 .ignore_count = 1};

Test(compare, an_ignored_field_hides_no_later_desync)
{
    for (int full = 0; full < 3; full++) {
        script plan = full == 2 ? dumps : checksums;
        plan.desc.flags = full == 1 ? RETICK_FULL_HASHES : 0;
        finding = compare_scripts(plan, with(plan, scramble_heat_and_wound), &without_heat);
        expect_the_wound();
        rtk_finding_free(&finding);
    }
}

static void expect_gap(rtk_gap_kind kind)
{
    cr_expect_eq(rtk_verdict_of(&finding), RTK_VERDICT_INCONCLUSIVE);
    cr_assert_gt(finding.gaps.count, 0);
    cr_expect_eq(finding.gaps.items[0].kind, kind);
}

Test(compare, short_fingerprints_prove_nothing_once_a_field_is_ignored)
{
    finding = compare_scripts(checksums, with(checksums, scramble_heat), &without_heat);
    cr_expect_eq(finding.result, RTK_IDENTICAL);
    cr_expect_eq(finding.frames_unproven, SKIRMISH_FRAMES);
    cr_expect_not(finding.complete);
    expect_gap(RTK_GAP_CHECKSUMS);
}

static int32_t planted_health;

static void scramble_heat_and_plant(skirmish *game)
{
    scramble_heat(game);
    game->units[2].health = game->frame == 1 ? planted_health : 50;
}

Test(compare, dumps_catch_what_a_fingerprint_misses)
{
    script brief = {.frames = 2, .desc.level = RETICK_LEVEL_CHECKSUMS};
    for (planted_health = 51; planted_health < 5000; planted_health++) {
        finding = compare_scripts(brief, with(brief, scramble_heat_and_plant), &without_heat);
        const bool was_missed = finding.result == RTK_IDENTICAL;
        rtk_finding_free(&finding);
        if (was_missed) {
            break;
        }
    }
    cr_assert_lt(planted_health, 5000);
    brief.desc.level = RETICK_LEVEL_DUMPS;
    finding = compare_scripts(brief, with(brief, scramble_heat_and_plant), &without_heat);
    cr_expect_eq(finding.result, RTK_DIVERGED);
    cr_expect_eq(finding.first.frame, 1);
}

Test(compare, a_baseline_survives_an_added_field)
{
    const script baseline = {
        .desc = {.level = RETICK_LEVEL_CHECKSUMS, .flags = RETICK_FULL_HASHES}};
    script grown = baseline;
    grown.has_extra = true;
    finding = compare_scripts(baseline, grown, &(rtk_compare_options){.right_is_rerun = true});
    cr_expect_eq(rtk_verdict_of(&finding), RTK_VERDICT_SAME);
    cr_expect(finding.complete);
    cr_assert_eq(finding.omission_count, 1);
    cr_expect_str_eq(finding.omissions[0].field, "extra");
    cr_expect_eq(finding.omissions[0].reason, RTK_OMITTED_RIGHT_ONLY);
    rtk_finding_free(&finding);
    finding = compare_scripts(baseline, with(grown, wound), NULL);
    expect_the_wound();
}

Test(compare, equal_bits_of_another_type_are_other_values)
{
    finding = compare_scripts(dumps, (script){.has_fixed_health = true}, NULL);
    cr_assert_eq(finding.result, RTK_DIVERGED);
    cr_expect_eq(finding.first.state.cells, SKIRMISH_UNITS);
    cr_expect_str_eq(finding.first.state.changes[0].value[RTK_RIGHT], "0.000762939453125");
}

Test(compare, says_so_when_a_checksum_differs_and_no_field_does)
{
    rtk_buffer bytes = skirmish_record(&checksums);
    rtk_buffer spoiled = {0};
    rtk_error error;
    rtk_log *log =
        rtk_log_open_source(rtk_source_from_memory(rtk_buffer_span(&bytes)), "", NULL, &error);
    copy_log(log, &rtk_log_describe(log)->header, BAD_FRAME, rtk_sink_to_buffer(&spoiled));
    cr_assert(
        compare_bytes(rtk_buffer_span(&bytes), rtk_buffer_span(&spoiled), NULL, &finding, &error));
    cr_expect_eq(finding.first.frame, BAD_FRAME);
    cr_expect(finding.first.unexplained);
    cr_expect_eq(finding.symptom, RTK_SYMPTOM_UNKNOWN);
    cr_expect_not_null(strstr(finding.evidence, "no field"));
    rtk_log_close(log);
    rtk_buffer_free(&bytes);
    rtk_buffer_free(&spoiled);
}

static void define_a_late_table(skirmish *game)
{
    static const retick_field fields[] = {RETICK_FIELD(unit, x, RETICK_I32, 0)};
    if (game->frame == BAD_FRAME) {
        game->world_table = retick_define(game->recorder, "bullets", RETICK_STATE, fields, 1);
    }
}

Test(compare, a_table_that_one_side_defines_in_mid_run_is_a_difference)
{
    const rtk_compare_options options = {.ignore = (const char *const[]){"world"},
                                         .ignore_count = 1};
    finding = compare_scripts(dumps, with(dumps, define_a_late_table), &options);
    cr_assert_eq(finding.result, RTK_DIVERGED);
    cr_assert_eq(finding.first.state.lone_row_count, 1);
    cr_expect_str_eq(finding.first.state.lone_rows[0].table, "bullets");
}

static void nudge_heat(skirmish *game)
{
    if (game->frame == 5) {
        game->units[0].heat = nextafterf(game->units[0].heat, 1);
    }
    wound(game);
}

Test(compare, a_tolerance_lets_drift_pass_and_nothing_else)
{
    finding =
        compare_scripts(dumps, with(dumps, nudge_heat), &(rtk_compare_options){.tolerance = 1e-6});
    expect_the_wound();
    rtk_finding_free(&finding);
    finding = compare_scripts(dumps, with(dumps, nudge_heat),
                              &(rtk_compare_options){.tolerance_ulps = 1});
    expect_the_wound();
    rtk_finding_free(&finding);
    finding =
        compare_scripts(dumps, with(dumps, nudge_heat), &(rtk_compare_options){.tolerance = 1e-9});
    cr_expect_eq(finding.first.frame, 5);
}

Test(compare, a_tolerance_without_dumps_leaves_drift_undecided)
{
    finding = compare_scripts(checksums, with(checksums, nudge_heat),
                              &(rtk_compare_options){.tolerance = 1e-6});
    cr_expect_eq(finding.first.frame, BAD_FRAME);
    cr_expect_eq(finding.frames_unproven, BAD_FRAME - 5);
    rtk_finding_free(&finding);
    finding = compare_scripts(
        checksums, with(checksums, nudge_heat),
        &(rtk_compare_options){.tolerance = 1e-6, .has_to = true, .to = BAD_FRAME - 1});
    expect_gap(RTK_GAP_CHECKSUMS);
}

Test(compare, a_range_bounds_what_is_compared)
{
    rtk_compare_options range = {.has_from = true, .from = 3, .has_to = true, .to = BAD_FRAME - 1};
    finding = compare_scripts(dumps, with(dumps, wound), &range);
    cr_expect_eq(finding.result, RTK_IDENTICAL);
    cr_expect_eq(finding.frames_compared, BAD_FRAME - 3);
    range.from = 100;
    range.to = 200;
    expect_refusal(dumps, dumps, &range, "nothing to compare");
}

Test(compare, sampling_gives_a_range_of_frames)
{
    const script sampled = {.desc = {.level = RETICK_LEVEL_CHECKSUMS, .every = 10}};
    finding = compare_scripts(sampled, with(checksums, wound), NULL);
    cr_expect_eq(finding.first.last_equal_frame, 10);
    cr_expect_eq(finding.first.earliest_frame, 11);
    cr_expect_eq(finding.first.frame, 20);
    cr_expect_not_null(finding.narrow_command);
}

Test(compare, logs_are_compared_where_they_overlap)
{
    finding = compare_scripts(dumps, (script){.first_frame = 30, .frames = 25}, NULL);
    cr_expect_eq(finding.result, RTK_IDENTICAL);
    cr_expect_eq(finding.frames_compared, 10);
    cr_expect_not(finding.complete);
    expect_gap(RTK_GAP_RANGE);
}

Test(compare, comparing_nothing_is_refused)
{
    const rtk_compare_options everything = {.ignore = (const char *const[]){"*"},
                                            .ignore_count = 1};
    expect_refusal(dumps, (script){.first_frame = 50}, NULL, "none in common");
    expect_refusal(dumps, (script){.frames = -1}, NULL, "has no frames");
    expect_refusal(dumps, (script){.desc.level = RETICK_LEVEL_INPUTS}, NULL, "inputs only");
    expect_refusal((script){.first_frame = 1, .desc.every = 7},
                   (script){.first_frame = 1, .desc.every = 11}, NULL, "no frame has a checksum");
    expect_refusal(dumps, dumps, &everything, "not ignored");
    expect_refusal(dumps, (script){.desc.program = "chess"}, NULL, "different programs");
}

Test(compare, an_inputs_log_is_replayed_if_that_suffices)
{
    finding = compare_scripts((script){.desc.level = RETICK_LEVEL_INPUTS}, dumps,
                              &(rtk_compare_options){.inputs_suffice = true});
    cr_expect_eq(finding.result, RTK_REPLAYED);
    cr_expect_eq(finding.input_frames, SKIRMISH_FRAMES);
}

static void repeat_a_key(skirmish *game)
{
    game->units[3].id = game->frame >= BAD_FRAME ? 1 : 4;
}

static void begin_twice(skirmish *game)
{
    if (game->frame == BAD_FRAME) {
        retick_begin(game->recorder, BAD_FRAME + 1);
    }
}

Test(compare, a_recorder_that_failed_is_never_identical)
{
    expect_refusal(with(dumps, repeat_a_key), with(dumps, repeat_a_key), NULL, "key");
    expect_refusal(with(checksums, repeat_a_key), with(checksums, repeat_a_key), NULL, "key");
    expect_refusal(dumps, with(dumps, begin_twice), NULL, "recorder failed");
}

static void confirm_until_the_wound(skirmish *game)
{
    retick_confirm(game->recorder, game->frame < BAD_FRAME ? game->frame - 1 : BAD_FRAME - 1);
    wound(game);
}

Test(compare, predictions_are_never_compared)
{
    finding = compare_scripts(
        dumps, (script){.desc.flags = RETICK_ROLLBACK, .think = confirm_until_the_wound}, NULL);
    cr_expect_eq(finding.result, RTK_IDENTICAL);
    cr_expect_eq(finding.frames_compared, BAD_FRAME);
    cr_expect_not(finding.complete);
    expect_refusal(dumps, (script){.desc.flags = RETICK_ROLLBACK}, NULL, "predictions");
}

Test(compare, a_cut_log_is_never_complete_and_a_flipped_bit_never_gives_a_wrong_answer)
{
    rtk_buffer whole = skirmish_record(&(script){.frames = 6});
    rtk_buffer copy = {0};
    rtk_put_bytes(&copy, whole.data, whole.size);
    size_t readable = 0;
    for (size_t at = 0; at < whole.size; at += 3) {
        rtk_error error;
        if (compare_bytes(rtk_buffer_span(&whole), (rtk_span){whole.data, at}, NULL, &finding,
                          &error)) {
            cr_assert(finding.result == RTK_IDENTICAL && !finding.complete, "cut at %zu", at);
            readable++;
        }
        rtk_finding_free(&finding);
        copy.data[at] ^= (uint8_t)(1U << at % 8);
        if (compare_bytes(rtk_buffer_span(&whole), rtk_buffer_span(&copy), NULL, &finding,
                          &error)) {
            cr_assert(finding.result == RTK_IDENTICAL && !finding.complete, "flip at %zu", at);
        }
        rtk_finding_free(&finding);
        copy.data[at] = whole.data[at];
    }
    cr_expect_gt(readable, 0);
    rtk_buffer_free(&whole);
    rtk_buffer_free(&copy);
}

/* A source that shows more of a log as its span grows. */
static bool read_span(const rtk_source *source, uint64_t offset, void *bytes, size_t size,
                      rtk_error *error)
{
    (void)error;
    memcpy(bytes, ((const rtk_span *)source->context)->data + offset, size);
    return true;
}

static uint64_t span_size(const rtk_source *source)
{
    return ((const rtk_span *)source->context)->size;
}

Test(compare, growing_logs_are_compared_as_they_come)
{
    rtk_buffer bytes[RTK_SIDES] = {skirmish_record(&dumps),
                                   skirmish_record(&(script){.think = wound})};
    rtk_span shown[RTK_SIDES];
    rtk_log *logs[RTK_SIDES];
    rtk_error error;
    for (int side = 0; side < RTK_SIDES; side++) {
        shown[side] = (rtk_span){bytes[side].data, bytes[side].size / 8};
        const rtk_source source = {.read = read_span, .size = span_size, .context = &shown[side]};
        logs[side] = rtk_log_open_source(source, "growing", NULL, &error);
        cr_assert_not_null(logs[side], "%s", error.message);
    }
    rtk_comparison *comparison =
        rtk_comparison_open(logs[RTK_LEFT], logs[RTK_RIGHT], &(rtk_compare_options){0}, &error);
    int rounds = 0;
    for (; rtk_comparison_advance(comparison, &error) == RTK_NONE; rounds++) {
        cr_assert_lt(shown[rounds % 2].size + 97, bytes[rounds % 2].size);
        shown[rounds % 2].size += 97;
    }
    cr_expect_gt(rounds, 4);
    cr_expect_eq(rtk_comparison_diverged_at(comparison), BAD_FRAME);
    shown[RTK_LEFT].size = bytes[RTK_LEFT].size;
    shown[RTK_RIGHT].size = bytes[RTK_RIGHT].size;
    cr_assert(rtk_comparison_finish(comparison, &finding, &error), "%s", error.message);
    expect_the_wound();
    cr_expect_eq(finding.frames_compared, BAD_FRAME + 1);
    rtk_comparison_close(comparison);
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_log_close(logs[side]);
        rtk_buffer_free(&bytes[side]);
    }
}

static bool cancel(void *user, const char *what, uint64_t done, uint64_t total)
{
    (void)user;
    (void)what;
    return done * 2 < total;
}

Test(compare, a_cancelled_comparison_has_no_result)
{
    expect_refusal(dumps, dumps, &(rtk_compare_options){.progress.report = cancel}, "cancelled");
}

static rtk_buffer record_probed(script plan)
{
    setenv("RETICK_PROBE_FRAME", "13", 1);
    return skirmish_record(&plan);
}

static void expect_phase(script right, const char *phase)
{
    rtk_buffer one = record_probed(dumps);
    rtk_buffer other = record_probed(right);
    rtk_error error;
    cr_assert(
        compare_bytes(rtk_buffer_span(&one), rtk_buffer_span(&other), NULL, &finding, &error));
    cr_assert_not_null(finding.first.phase);
    cr_expect_str_eq(finding.first.phase, phase);
    rtk_finding_free(&finding);
    rtk_buffer_free(&one);
    rtk_buffer_free(&other);
}

static void trace_once(skirmish *game)
{
    if (game->frame == BAD_FRAME) {
        RETICK_TRACE(game->recorder, "once", 1);
    }
}

Test(compare, phase_notes_name_the_first_phase_that_differs)
{
    expect_phase((script){.think = wound}, "think");
    expect_phase((script){.after = wound}, "move");
    expect_phase((script){.poll = wound}, "");
    expect_phase((script){.think = trace_once, .after = wound}, "think");
}
