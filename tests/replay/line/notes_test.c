/* The probe's variable and notes, from bytes spelled out as docs/protocol.md has them. */
#include "replay/line/notes.h"
#include "replay/line/unwatched.h"

#include <criterion/criterion.h>

#define SPAN(array) ((rtk_span){(const uint8_t *)(array), sizeof(array)})

static void put_watch_note(rtk_buffer *note, uint32_t hits_before_mark)
{
    const rtk_mark mark = {.phase = "move", .hit_count = hits_before_mark, .cell = {4096, 4}};
    const rtk_hit hit = {.slot = 2, .values = {1, 2, 3, 4}, .depth = 2, .stack = {700, 800}};
    for (uint32_t i = 0; i < 2 + RTK_ANCHORS; i++) {
        rtk_put_varint(note, 0);
    }
    rtk_put_varint(note, 1);
    rtk_mark_encode(&mark, note);
    rtk_put_varint(note, 1);
    rtk_hit_encode(&hit, note);
}

Test(line_notes, a_watch_note_is_read_whole_and_refused_wherever_it_is_cut)
{
    rtk_buffer note = {0};
    rtk_arena arena = {0};
    rtk_watch_report report;
    rtk_error error;
    put_watch_note(&note, 1);
    for (size_t size = 0; size < note.size; size++) {
        cr_assert_not(rtk_watch_report_parse(&report, (rtk_span){note.data, size}, &arena, &error));
        cr_assert_eq(error.code, RETICK_ERROR_DAMAGED);
    }
    cr_assert(rtk_watch_report_parse(&report, rtk_buffer_span(&note), &arena, &error));
    cr_assert_str_eq(report.marks[0].phase, "move");
    cr_assert_eq(report.hits[0].stack[1], 800);
    rtk_arena_free(&arena);
    rtk_buffer_free(&note);
}

Test(line_notes, a_mark_that_counts_more_hits_than_there_are_is_refused)
{
    rtk_buffer note = {0};
    rtk_arena arena = {0};
    rtk_watch_report report;
    rtk_error error;
    put_watch_note(&note, 2);
    cr_assert_not(rtk_watch_report_parse(&report, rtk_buffer_span(&note), &arena, &error));
    rtk_arena_free(&arena);
    rtk_buffer_free(&note);
}

Test(line_notes, stacks_are_matched_to_traces_from_the_end_of_the_frame)
{
    /* One trace before retick_begin and two within, each with a stack of one address. */
    static const uint8_t note[] = {1, 2, 1, 10, 1, 20, 1, 30};
    uint64_t stack[RTK_MAX_DEPTH];
    cr_assert_eq(rtk_stacks_lookup(SPAN(note), 0, 3, stack), 1);
    cr_assert_eq(stack[0], 10);
    /* With five traces, the first three came out of a snapshot. */
    cr_assert_eq(rtk_stacks_lookup(SPAN(note), 3, 5, stack), 1);
    cr_assert_eq(stack[0], 20);
    cr_assert_eq(rtk_stacks_lookup(SPAN(note), 2, 5, stack), 0);
    cr_assert_eq(rtk_stacks_lookup((rtk_span){note, sizeof note - 1}, 2, 3, stack), 0);
}

Test(line_notes, the_longest_watch_request_fits_its_variable)
{
    char name[RTK_MAX_NAME + 1] = "";
    memset(name, 'n', RTK_MAX_NAME);
    const rtk_watch_request request = {.table = name,
                                       .field = name,
                                       .key = name,
                                       .key_hash = UINT64_MAX,
                                       .row = RTK_MAX_ROWS,
                                       .cell = {3, -4096, 8}};
    char text[RTK_WATCH_REQUEST_SIZE];
    rtk_watch_request parsed;
    cr_assert(rtk_watch_request_format(&request, text));
    cr_assert(rtk_watch_request_parse(&parsed, text));
    cr_assert_str_eq(parsed.key, name);
    cr_assert_eq(parsed.cell.offset, -4096);
}

Test(line_notes, a_malformed_note_of_unwatched_bytes_or_modules_is_an_error)
{
    static const uint8_t cut[] = {5, 'u'};
    rtk_finding finding;
    rtk_modules modules;
    rtk_error error;
    rtk_finding_init(&finding);
    cr_assert_not(rtk_unwatched_parse(SPAN(cut), &finding, &error));
    cr_assert_eq(finding.warnings.count, 0);
    cr_assert_not(rtk_modules_parse(&modules, SPAN(cut), &finding.arena, &error));
    rtk_finding_free(&finding);
}
