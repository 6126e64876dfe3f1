/* A finding's memory, its sentences, and the names of its values. */
#include "diff/finding/finding.h"

#include <stdio.h>

static rtk_divergence no_divergence(void)
{
    return (rtk_divergence){.frame = RTK_NO_FRAME,
                            .last_equal_frame = RTK_NO_FRAME,
                            .earliest_frame = RTK_NO_FRAME,
                            .missing_side = RTK_NO_SIDE,
                            .trace_counts = {RTK_UNKNOWN, RTK_UNKNOWN}};
}

void rtk_finding_init(rtk_finding *finding)
{
    *finding = (rtk_finding){.first_compared = RTK_NO_FRAME,
                             .last_compared = RTK_NO_FRAME,
                             .first = no_divergence(),
                             .healed_frame = RTK_NO_FRAME,
                             .relapsed_frame = RTK_NO_FRAME};
    for (int side = 0; side < RTK_SIDES; side++) {
        finding->sides[side].first_frame = RTK_NO_FRAME;
        finding->sides[side].last_frame = RTK_NO_FRAME;
    }
}

void rtk_finding_free(rtk_finding *finding)
{
    rtk_release(NULL, (void *)finding->notes.items);
    rtk_release(NULL, (void *)finding->warnings.items);
    rtk_release(NULL, finding->gaps.items);
    rtk_arena_free(&finding->arena);
    rtk_finding_init(finding);
}

void *rtk_finding_allocate(rtk_finding *finding, size_t count, size_t item_size)
{
    void *block = NULL;
    if (count < SIZE_MAX / 2 / item_size) {
        block = rtk_arena_allocate(&finding->arena, (count > 0 ? count : 1) * item_size);
    }
    finding->out_of_memory |= block == NULL;
    return block;
}

const char *rtk_finding_copy(rtk_finding *finding, const char *text)
{
    return text == NULL ? NULL : rtk_finding_format(finding, "%s", text);
}

RTK_PRINTF(2, 0)
static const char *format_list(rtk_finding *finding, const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : rtk_finding_allocate(finding, (size_t)length + 1, 1);
    if (text == NULL) {
        return "";
    }
    vsnprintf(text, (size_t)length + 1, format, values);
    return text;
}

const char *rtk_finding_format(rtk_finding *finding, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = format_list(finding, format, values);
    va_end(values);
    return text;
}

static void add_sentence(rtk_finding *finding, rtk_sentences *sentences, const char *text)
{
    for (size_t i = 0; i < sentences->count; i++) {
        if (strcmp(sentences->items[i], text) == 0) {
            return;
        }
    }
    if (!rtk_reserve(NULL, (void *)&sentences->items, &sentences->capacity, sentences->count + 1,
                     sizeof *sentences->items)) {
        finding->out_of_memory = true;
        return;
    }
    sentences->items[sentences->count++] = text;
}

void rtk_finding_note(rtk_finding *finding, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_sentence(finding, &finding->notes, format_list(finding, format, values));
    va_end(values);
}

void rtk_finding_warn(rtk_finding *finding, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_sentence(finding, &finding->warnings, format_list(finding, format, values));
    va_end(values);
}

void rtk_finding_add_gap(rtk_finding *finding, rtk_gap_kind kind, const char *remedy,
                         const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *what = format_list(finding, format, values);
    va_end(values);
    rtk_gaps *gaps = &finding->gaps;
    finding->complete = false;
    for (size_t i = 0; i < gaps->count; i++) {
        if (gaps->items[i].kind == kind && strcmp(gaps->items[i].what, what) == 0) {
            return;
        }
    }
    if (!rtk_reserve(NULL, (void *)&gaps->items, &gaps->capacity, gaps->count + 1,
                     sizeof *gaps->items)) {
        finding->out_of_memory = true;
        return;
    }
    gaps->items[gaps->count++] = (rtk_gap){kind, what, rtk_finding_copy(finding, remedy)};
}

void rtk_finding_add_remarks(rtk_finding *finding, const rtk_finding *from)
{
    for (size_t i = 0; i < from->gaps.count; i++) {
        const rtk_gap *gap = &from->gaps.items[i];
        rtk_finding_add_gap(finding, gap->kind, gap->remedy, "%s", gap->what);
    }
    for (size_t i = 0; i < from->notes.count; i++) {
        rtk_finding_note(finding, "%s", from->notes.items[i]);
    }
    for (size_t i = 0; i < from->warnings.count; i++) {
        rtk_finding_warn(finding, "%s", from->warnings.items[i]);
    }
    finding->out_of_memory |= from->out_of_memory;
}

void rtk_finding_set_missing_frame(rtk_finding *finding, rtk_side side, int64_t frame,
                                   const char *evidence)
{
    rtk_divergence *first = &finding->first;
    *first = no_divergence();
    first->frame = frame;
    first->earliest_frame = frame;
    first->last_equal_frame =
        finding->last_compared < frame ? finding->last_compared : RTK_NO_FRAME;
    first->missing_side = side;
    first->state = (rtk_differences){.cells = RTK_UNKNOWN, .lone_row_total = RTK_UNKNOWN};
    finding->result = RTK_DIVERGED;
    finding->symptom = RTK_SYMPTOM_FRAME_MISSING;
    finding->evidence = rtk_finding_copy(finding, evidence);
    finding->next_step = "look at what numbers the game's frames, and at what ends its loop";
    finding->narrow_command = NULL;
    finding->gaps.count = 0;
    finding->spread_count = 0;
    finding->healed_frame = RTK_NO_FRAME;
    finding->relapsed_frame = RTK_NO_FRAME;
}

bool rtk_finding_check(const rtk_finding *finding, rtk_error *error)
{
    return !finding->out_of_memory || RTK_FAIL_MEMORY(error);
}

const char *rtk_side_name(rtk_side side)
{
    if (side == RTK_NO_SIDE) {
        return NULL;
    }
    return side == RTK_LEFT ? "left" : "right";
}

const char *rtk_omission_name(rtk_omission_reason reason)
{
    static const char *const names[] = {[RTK_OMITTED_LEFT_ONLY] = "left only",
                                        [RTK_OMITTED_RIGHT_ONLY] = "right only",
                                        [RTK_OMITTED_COSMETIC] = "cosmetic on one side",
                                        [RTK_OMITTED_IGNORED] = "ignored"};
    return names[reason];
}

const char *rtk_gap_name(rtk_gap_kind kind)
{
    static const char *const names[] = {
        [RTK_GAP_RANGE] = "range",           [RTK_GAP_CUT] = "cut-short",
        [RTK_GAP_FRAMES] = "frames",         [RTK_GAP_NO_ROWS] = "no-rows",
        [RTK_GAP_FIELD] = "field",           [RTK_GAP_CHECKSUMS] = "checksums",
        [RTK_GAP_EXPERIMENT] = "experiment", [RTK_GAP_COMMENTS] = "comments",
        [RTK_GAP_ROUNDING] = "rounding",
    };
    return names[kind];
}

const char *rtk_symptom_name(rtk_symptom symptom)
{
    static const char *const names[] = {
        [RTK_SYMPTOM_NONE] = NULL,
        [RTK_SYMPTOM_SETUP_DIFFERS] = "setup-differs",
        [RTK_SYMPTOM_INPUTS_DIFFER] = "inputs-differ",
        [RTK_SYMPTOM_EXTRA_DRAW] = "extra-draw",
        [RTK_SYMPTOM_SIGNED_ZERO] = "signed-zero",
        [RTK_SYMPTOM_FLOAT_DRIFT] = "float-drift",
        [RTK_SYMPTOM_REORDERED] = "reordered",
        [RTK_SYMPTOM_SWAPPED] = "swapped",
        [RTK_SYMPTOM_SHIFTED] = "shifted",
        [RTK_SYMPTOM_ROW_MISSING] = "row-missing",
        [RTK_SYMPTOM_ON_SPAWN] = "on-spawn",
        [RTK_SYMPTOM_UNKNOWN] = "unknown",
        [RTK_SYMPTOM_FRAME_MISSING] = "frame-missing",
    };
    return names[symptom];
}

static const struct {
    const char *name;
    const char *advice;
} causes[] = {
    [RTK_CAUSE_NONE] = {NULL,
                        "find what reads that variable, and keep its effects out of the state"},
    [RTK_CAUSE_UNSTABLE] = {"unstable", "look for races, rdtsc, the process id, and files that a "
                                        "run leaves behind"},
    [RTK_CAUSE_UNINITIALISED] = {"uninitialised-memory",
                                 "set every field when a row is made, and every local before use"},
    [RTK_CAUSE_ADDRESSES] = {"address-order", "order, hash and break ties by id, never by pointer"},
    [RTK_CAUSE_THREADS] =
        {"threads", "let jobs write only their own outputs, and merge those in a fixed order"},
    [RTK_CAUSE_CLOCK] = {"clock", "count frames, and pass any date or seed through retick_input"},
    [RTK_CAUSE_CPU_FEATURES] =
        {"cpu-features", "libm picks sin, cos, exp and pow by CPU; use your own, or fixed point"},
    [RTK_CAUSE_LOCALE] = {"locale", "parse, print and compare text in the C locale"},
    [RTK_CAUSE_SAVE_LOAD] = {"save-load", "look for state that the save leaves out, or a cache "
                                          "that is stale until a load clears it"},
    [RTK_CAUSE_ROLLBACK] = {"rollback",
                            "look for state that the tick writes and `load` does not restore"},
    [RTK_CAUSE_USE_AFTER_FREE] =
        {"use-after-free", "refer to entities by id, or clear each pointer to one that dies"},
    [RTK_CAUSE_CPU_COUNT] = {"cpu-count", "split work into a fixed number of parts"},
    [RTK_CAUSE_TIME_ZONE] = {"time-zone", "keep dates in UTC, with gmtime and not localtime"},
    [RTK_CAUSE_RANDOM_DEVICE] = {"random-device",
                                 "let one peer draw the seed, and pass it through retick_input"},
    [RTK_CAUSE_DIRECTORY_ORDER] = {"directory-order", "sort the names before you load the files"},
    [RTK_CAUSE_FP_MODE] = {"fp-mode", "set the floating-point mode before you load the rules, and "
                                      "as each frame begins, on every thread"},
};

const char *rtk_cause_name(rtk_cause cause)
{
    return causes[cause].name;
}

const char *rtk_cause_advice(rtk_cause cause)
{
    return causes[cause].advice;
}
