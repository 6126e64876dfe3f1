/* Cuts a log at every byte and flips every bit: a reader gets the right frames or an error. */
#include "record/base/hash.h"
#include "record/log/chunk.h"
#include "record/report/repair.h"
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>

enum { FRAMES = 6 };

static rtk_buffer whole;
static uint64_t expected[FRAMES];

static void record_whole(void)
{
    const retick_desc desc = {
        .level = RETICK_LEVEL_DUMPS, .flags = RETICK_NO_THREADS, .snapshot_every = 4};
    whole = skirmish_record(desc, 1, FRAMES);
    read_checksums(&whole, expected, FRAMES);
}

static void free_whole(void)
{
    rtk_buffer_free(&whole);
}

TestSuite(damage, .init = record_whole, .fini = free_whole);

typedef struct reading {
    uint32_t frames;
    uint32_t dumps;
    bool wrong;
    bool failed;
    bool complete;
    rtk_error error;
} reading;

static reading read_all(rtk_span bytes)
{
    reading result = {.failed = true};
    rtk_log *log = rtk_log_open_source(rtk_source_from_memory(bytes), "x.rtk", NULL, &result.error);
    if (log == NULL) {
        return result;
    }
    rtk_log_check_all(log, true);
    rtk_digest digest = {0};
    rtk_frame frame;
    rtk_found found = RTK_FOUND;
    while (found != RTK_FAILED && (found = rtk_log_next(log, &frame, &result.error)) == RTK_FOUND) {
        const rtk_state *state = NULL;
        result.frames++;
        result.wrong |= frame.number >= FRAMES ||
                        (frame.digest != NULL && frame.digest->checksum != expected[frame.number]);
        found = rtk_log_dump(log, &frame, &state, &result.error);
        if (found == RTK_FOUND) {
            rtk_digest_compute(&digest, rtk_log_schema(log), state, &result.error);
            result.wrong |= digest.checksum != expected[frame.number];
            result.dumps++;
        }
    }
    result.failed = found == RTK_FAILED;
    result.complete = rtk_log_describe(log)->condition == RTK_LOG_COMPLETE;
    rtk_digest_free(&digest);
    rtk_log_close(log);
    return result;
}

/* What a repair gives; `failed` if it is refused. */
static reading read_repaired(rtk_span bytes, rtk_repair_options options, rtk_repair_report *report)
{
    rtk_buffer repaired = {0};
    reading result = {.failed = true};
    if (rtk_repair(rtk_source_from_memory(bytes), "x.rtk", rtk_sink_to_buffer(&repaired), &options,
                   report, &result.error)) {
        result = read_all(rtk_buffer_span(&repaired));
        result.wrong |= result.failed || !result.complete;
    }
    rtk_buffer_free(&repaired);
    return result;
}

Test(damage, a_log_cut_at_any_byte_reads_up_to_the_cut_and_repairs_to_the_same)
{
    uint32_t frames_before = 0;
    for (size_t size = 0; size < whole.size; size++) {
        const rtk_span cut = {whole.data, size};
        const reading result = read_all(cut);
        rtk_repair_report report;
        const reading repaired = read_repaired(cut, (rtk_repair_options){0}, &report);
        cr_assert(!result.wrong && !result.complete && result.frames >= frames_before &&
                      result.dumps == result.frames &&
                      (!result.failed || size < skirmish_start_size()) && !repaired.wrong &&
                      repaired.frames == result.frames && !report.was_whole,
                  "cut at %zu: %s", size, result.error.message);
        frames_before = result.frames;
    }
    cr_assert_eq(frames_before, FRAMES);
    cr_log_info("%zu cuts", whole.size);
}

Test(damage, any_flipped_bit_is_an_error_that_names_the_file)
{
    size_t first_bad = SIZE_MAX;
    for (size_t bit = 0; bit < whole.size * 8 && first_bad == SIZE_MAX; bit++) {
        whole.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        const reading result = read_all(rtk_buffer_span(&whole));
        whole.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        if (result.wrong || !result.failed || strncmp(result.error.message, "x.rtk: ", 7) != 0) {
            first_bad = bit;
        }
    }
    cr_assert_eq(first_bad, SIZE_MAX, "bit %zu", first_bad);
    cr_log_info("%zu bits", whole.size * 8);
}

Test(damage, repair_loses_at_most_one_frame_to_one_bad_byte_and_says_so)
{
    uint32_t mended = 0;
    for (size_t at = 0; at < whole.size; at++) {
        whole.data[at] ^= 0x10;
        rtk_repair_report report;
        const reading result =
            read_repaired(rtk_buffer_span(&whole), (rtk_repair_options){0}, &report);
        whole.data[at] ^= 0x10;
        const bool inner_gap = result.frames < FRAMES && report.last_frame == FRAMES - 1;
        cr_assert(!result.wrong && !report.was_whole &&
                      (result.failed ||
                       (result.frames >= FRAMES - 1 && inner_gap == (report.gap_count == 1))),
                  "byte %zu: %s", at, result.error.message);
        mended += !result.failed;
    }
    cr_assert_geq(mended, whole.size - 2 * skirmish_start_size());
}

Test(damage, a_whole_log_can_shed_its_dumps_or_checksums)
{
    rtk_repair_report report;
    reading result = read_repaired(rtk_buffer_span(&whole), (rtk_repair_options){0}, &report);
    cr_assert(report.was_whole && !result.wrong && result.dumps == FRAMES);
    result =
        read_repaired(rtk_buffer_span(&whole), (rtk_repair_options){.drop_digests = true}, &report);
    cr_assert(!result.wrong && result.frames == FRAMES && result.dumps == 0);
}

Test(damage, empty_foreign_and_too_new_files_are_told_apart)
{
    cr_assert_str_eq(read_all((rtk_span){whole.data, 0}).error.message, "x.rtk: the file is empty");
    cr_assert_eq(read_all((rtk_span){(const uint8_t *)"frame,x\n1,2\n", 12}).error.code,
                 RETICK_ERROR_FOREIGN);
    whole.data[8] = 2;
    rtk_store32(whole.data + 12, (uint32_t)rtk_hash_bytes(whole.data, 12));
    cr_assert_eq(read_all(rtk_buffer_span(&whole)).error.code, RETICK_ERROR_TOO_NEW);
}

Test(damage, an_unknown_chunk_is_skipped_if_optional_and_refused_by_name_if_not)
{
    rtk_chunk chunk = {.offset = RTK_SIGNATURE_SIZE};
    while (rtk_chunk_load(&chunk, whole.data + chunk.offset) && chunk.name != RTK_CHUNK_SNAPSHOT) {
        chunk.offset = rtk_chunk_after(&chunk).offset;
    }
    chunk.name = RTK_CHUNK_NAME('W', 'A', 'R', 'P');
    rtk_chunk_store(&chunk, whole.data + chunk.offset);
    const reading refused = read_all(rtk_buffer_span(&whole));
    cr_assert(refused.error.code == RETICK_ERROR_TOO_NEW &&
              strstr(refused.error.message, "'WARP'") != NULL);
    chunk.flags |= RTK_CHUNK_OPTIONAL;
    rtk_chunk_store(&chunk, whole.data + chunk.offset);
    const reading skipped = read_all(rtk_buffer_span(&whole));
    cr_assert(!skipped.failed && skipped.frames == FRAMES);
}

Test(damage, a_second_log_after_the_first_is_damage_and_trailing_zeros_are_a_cut)
{
    const uint8_t zeros[5000] = {0};
    rtk_buffer longer = {0};
    rtk_put_bytes(&longer, whole.data, whole.size);
    rtk_put_bytes(&longer, whole.data, whole.size);
    cr_assert(read_all(rtk_buffer_span(&longer)).failed);
    longer.size = (size_t)rtk_load64(whole.data + whole.size - RTK_TRAILER_SIZE);
    rtk_put_bytes(&longer, zeros, sizeof zeros);
    const reading result = read_all(rtk_buffer_span(&longer));
    cr_assert(!result.failed && !result.complete && result.frames == FRAMES);
    rtk_buffer_free(&longer);
}
