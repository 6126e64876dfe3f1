/* A stranger's zip gives its log, or a clear refusal. */
#include "diff/log/archive.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static rtk_buffer zip;
static rtk_buffer log_bytes;
static rtk_error error;

static void free_buffers(void)
{
    rtk_buffer_free(&zip);
    rtk_buffer_free(&log_bytes);
}

TestSuite(archive, .fini = free_buffers);

static rtk_zip_entry entry(const char *name, const char *text)
{
    return (rtk_zip_entry){.name = name, .bytes = {(const uint8_t *)text, strlen(text)}};
}

static void pack(const rtk_zip_entry *entries, size_t count)
{
    cr_assert(rtk_zip_make(&zip, entries, count, rtk_deflate, &error), "%s", error.message);
}

static bool extract(size_t size)
{
    log_bytes.size = 0;
    const rtk_source source = rtk_source_from_memory((rtk_span){zip.data, size});
    const rtk_sink sink = rtk_sink_to_buffer(&log_bytes);
    return rtk_archive_extract_log(&source, &sink, &error);
}

static bool holds(const char *text)
{
    return rtk_span_equal(rtk_buffer_span(&log_bytes), entry("", text).bytes);
}

Test(archive, the_only_log_is_found_under_any_name_and_several_are_refused)
{
    const rtk_zip_entry entries[] = {entry("notes.txt", "no"), entry("../up/match.rtk", "first"),
                                     entry("other.rtk", "second"), entry("log.rtk", "third")};
    pack(entries, 2);
    cr_expect(extract(zip.size) && holds("first"));
    pack(entries, 3);
    cr_expect(!extract(zip.size) && strstr(error.message, "several logs") != NULL);
    pack(entries, 4);
    cr_expect(extract(zip.size) && holds("third"));
}

Test(archive, no_cut_or_flipped_bit_gives_other_bytes)
{
    static const char text[] = "what stands for a log, a log, a log";
    const rtk_zip_entry only = entry("log.rtk", text);
    pack(&only, 1);
    for (size_t at = 0; at < zip.size; at++) {
        cr_assert_not(extract(at), "cut at %zu", at);
        for (int bit = 0; bit < 8; bit++) {
            zip.data[at] ^= (uint8_t)(1U << bit);
            cr_assert(!extract(zip.size) || holds(text), "bit %d of byte %zu", bit, at);
            zip.data[at] ^= (uint8_t)(1U << bit);
        }
    }
}

Test(archive, a_small_zip_of_a_huge_log_is_refused_before_it_is_unpacked)
{
    const size_t size = (size_t)17 << 20;
    uint8_t *zeros = calloc(size, 1);
    pack(&(rtk_zip_entry){.name = "log.rtk", .bytes = {zeros, size}}, 1);
    free(zeros);
    cr_expect_not(extract(zip.size));
    cr_expect_eq(error.code, RETICK_ERROR_LIMIT);
    cr_expect_eq(log_bytes.size, 0);
}
