/* The probe's hooks: reads its variables, keeps the stacks of traces, and passes the rest on. */
#include "record/probe/probe.h"

#include "record/nested/stored.h"
#include "record/platform/platform.h"
#include "record/probe/between.h"
#include "record/probe/unwatched.h"
#include "record/probe/watch.h"

#include <stdlib.h>

enum { NUMBER_SIZE = 24, MAX_STACK_BYTES = 32 << 20, NOT_ASKED = -1 };

typedef struct probe_settings {
    char watch[RTK_WATCH_REQUEST_SIZE];
    char traced[RTK_WATCH_REQUEST_SIZE];
    char debugger_file[RTK_MAX_MODULE_PATH + 1];
    int64_t stop_at_trace;
    int64_t scribble;
    int64_t unwatched;
    int64_t between;
    int64_t crash;
} probe_settings;

struct rtk_probe {
    rtk_probe_host host;
    probe_settings settings;
    int64_t frame;      /* open, or last ended; RTK_NO_FRAME at first */
    int64_t next_frame; /* if the game keeps its step */
    bool in_frame;
    char phase[RTK_MAX_NAME + 1];
    bool modules_noted;

    rtk_buffer stacks;
    uint64_t traces_between; /* before retick_begin */
    uint64_t traces_within;

    rtk_watchpoints *watchpoints;
    bool watching;
    rtk_watch watch;
    rtk_unwatched unwatched;
    rtk_between between;

    rtk_conditions_function conditions;
    rtk_tracer_function tracer;
    rtk_watch_request traced;
    int64_t traced_value; /* not on the stack, so that rtk_probe_trace can end in a tail call */
};

static bool take_probe_number(const char *name, int64_t limit, int64_t *number, rtk_error *error)
{
    char text[NUMBER_SIZE];
    *number = NOT_ASKED;
    if (!rtk_env_take(name, text, sizeof text)) {
        return true;
    }
    char *end = NULL;
    *number = strtoll(text, &end, 10);
    if (*end != '\0' || *number < 0 || *number > limit) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s must be a number from 0 to %ld, not \"%s\"",
                        name, (long)limit, text);
    }
    return true;
}

static void take_text(const char *name, char *text, size_t size)
{
    if (!rtk_env_take(name, text, size)) {
        text[0] = '\0';
    }
}

/* Claims every variable, even after a bad one. */
static bool take_settings(probe_settings *settings, rtk_error *error)
{
    take_text(RTK_VARIABLE_WATCH, settings->watch, sizeof settings->watch);
    take_text(RTK_VARIABLE_TRACER, settings->traced, sizeof settings->traced);
    take_text(RTK_VARIABLE_DEBUGGER, settings->debugger_file, sizeof settings->debugger_file);
    bool valid =
        take_probe_number(RTK_VARIABLE_STOP_AT_TRACE, INT32_MAX, &settings->stop_at_trace, error);
    valid &= take_probe_number(RTK_VARIABLE_SCRIBBLE, UINT8_MAX, &settings->scribble, error);
    valid &=
        take_probe_number(RTK_VARIABLE_UNWATCHED, RTK_AUDIT_OBJECTS, &settings->unwatched, error);
    valid &= take_probe_number(RTK_VARIABLE_BETWEEN, 1, &settings->between, error);
    valid &= take_probe_number(RTK_VARIABLE_CRASH, 1, &settings->crash, error);
    return valid;
}

static bool start_watching(rtk_probe *probe, rtk_error *error)
{
    probe_settings *settings = &probe->settings;
    const char *debugger_file = settings->debugger_file[0] ? settings->debugger_file : NULL;
    rtk_watch_request request;
    probe->watching = settings->watch[0] != '\0';
    if (probe->watching && !rtk_watch_request_parse(&request, settings->watch)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s is not a watch request; leave it to `retick bisect`",
                        RTK_VARIABLE_WATCH);
    }
    if (probe->watching || (debugger_file && settings->stop_at_trace != NOT_ASKED)) {
        probe->watchpoints = rtk_watchpoints_open(probe->host.allocator, debugger_file);
    }
    if (probe->watching) {
        rtk_watch_init(&probe->watch, &probe->host, &request, probe->watchpoints);
    }
    return true;
}

/* Frees the note. */
static void write_probe_note(rtk_probe *probe, const char *kind, rtk_buffer *note)
{
    if (note->size > 0 && !note->failed) {
        probe->host.note(probe->host.recorder, kind, rtk_buffer_span(note));
    }
    rtk_buffer_free(note);
}

static void note_modules(rtk_probe *probe)
{
    rtk_buffer note = {.allocator = probe->host.allocator};
    rtk_machine_modules(&note);
    write_probe_note(probe, RTK_NOTE_MODULES, &note);
    probe->modules_noted = true;
}

/* In a signal handler, of a process that is about to die anyway. */
static void note_crash(void *user, const uint64_t *stack, uint32_t depth)
{
    rtk_probe *probe = user;
    rtk_buffer note = {.allocator = probe->host.allocator};
    rtk_stack_encode(stack, depth, &note);
    write_probe_note(probe, RTK_NOTE_CRASH, &note);
    note_modules(probe);
    probe->host.flush(probe->host.recorder);
}

/* Again in each frame, since the game may set handlers of its own at any time. */
static void watch_for_crash(rtk_probe *probe)
{
    if (probe->settings.crash > 0) {
        rtk_machine_catch_crash(note_crash, probe);
    }
}

bool rtk_probe_open(const rtk_probe_host *host, rtk_probe **opened, rtk_error *error)
{
    probe_settings settings;
    *opened = NULL;
    if (!take_settings(&settings, error)) {
        return false;
    }
    if (host->frame == RTK_NO_FRAME && settings.scribble == NOT_ASKED && settings.unwatched <= 0 &&
        settings.traced[0] == '\0' && settings.between <= 0 && settings.crash <= 0) {
        return true;
    }
    rtk_probe *probe = rtk_allocate(host->allocator, sizeof *probe);
    if (!probe) {
        return RTK_FAIL_MEMORY(error);
    }
    probe->host = *host;
    probe->settings = settings;
    probe->frame = RTK_NO_FRAME;
    probe->stacks.allocator = host->allocator;
    probe->unwatched.host = &probe->host;
    probe->between.host = &probe->host;
    if (!start_watching(probe, error)) {
        rtk_release(host->allocator, probe);
        return false;
    }
    if (settings.traced[0] != '\0' &&
        rtk_watch_request_parse(&probe->traced, probe->settings.traced)) {
        rtk_machine_preloaded(&probe->tracer, RTK_TRACER_FUNCTION);
    }
    if (settings.scribble != NOT_ASKED) {
        rtk_machine_preloaded(&probe->conditions, RTK_CONDITIONS_FUNCTION);
    }
    watch_for_crash(probe);
    *opened = probe;
    return true;
}

void rtk_probe_report(const rtk_probe *probe, rtk_tracer_event event, int64_t value)
{
    if (probe && probe->tracer) {
        probe->tracer(event, (uint64_t)value, 0);
    }
}

const rtk_watch_request *rtk_probe_traced_cell(const rtk_probe *probe)
{
    return probe->tracer ? &probe->traced : NULL;
}

/* The bytes are read, so that the tracer's log has their values. */
void rtk_probe_show_cell(const rtk_probe *probe, rtk_span cell)
{
    for (size_t i = 0; i < cell.size; i++) {
        (void)((const volatile uint8_t *)cell.data)[i];
    }
    probe->tracer(RTK_TRACER_CELL, (uintptr_t)cell.data, cell.size);
}

/* As the first frame begins, in case the run crashes, and again at the end. */
static void note_conditions(rtk_probe *probe)
{
    if (probe->conditions == NULL) {
        return;
    }
    rtk_buffer note = {.allocator = probe->host.allocator};
    rtk_put_varint(&note, probe->conditions(RTK_CONDITIONS_USED, 0));
    rtk_put_text(&note, (const char *)(uintptr_t)probe->conditions(RTK_CONDITIONS_CHECK, 0),
                 RTK_MAX_NAME);
    write_probe_note(probe, RTK_NOTE_CONDITIONS, &note);
}

void rtk_probe_close(rtk_probe *probe)
{
    if (!probe) {
        return;
    }
    rtk_probe_report(probe, RTK_TRACER_CLOSE, 0);
    if (probe->settings.crash > 0) {
        rtk_machine_catch_crash(NULL, NULL);
    }
    note_conditions(probe);
    rtk_between_free(&probe->between);
    rtk_watchpoints_close(probe->watchpoints);
    if (probe->watching) {
        rtk_watch_free(&probe->watch);
    }
    if (probe->settings.unwatched == RTK_AUDIT_ALL) {
        rtk_unwatched_finish(&probe->unwatched);
    }
    if (rtk_machine_had_threads()) {
        probe->host.note(probe->host.recorder, RTK_NOTE_THREADS, (rtk_span){NULL, 0});
    }
    if (!probe->modules_noted) {
        note_modules(probe);
    }
    rtk_buffer_free(&probe->stacks);
    rtk_release(probe->host.allocator, probe);
}

static int scribble(const rtk_probe *probe, size_t size, int result)
{
    const int64_t byte = probe->settings.scribble;
    if (byte == NOT_ASKED) {
        return result;
    }
    const size_t room = rtk_machine_stack_room();
    return rtk_machine_scribble(result, (uint8_t)byte, size < room ? size : room);
}

int rtk_probe_leave(const rtk_probe *probe, int result)
{
    return scribble(probe, RTK_DEEP_SCRIBBLE, result);
}

void rtk_probe_begin(rtk_probe *probe, int64_t frame)
{
    const bool stepped = probe->frame != RTK_NO_FRAME && frame > probe->frame;
    if (probe->frame == RTK_NO_FRAME) {
        note_conditions(probe);
    }
    if (probe->conditions != NULL) {
        probe->conditions(RTK_CONDITIONS_FRAME, frame);
    }
    watch_for_crash(probe);
    probe->next_frame = frame + (stepped ? frame - probe->frame : 1);
    probe->frame = frame;
    probe->in_frame = true;
    rtk_probe_report(probe, RTK_TRACER_FRAME, frame);
    probe->phase[0] = '\0';
    if (probe->watching) {
        rtk_watch_mark(&probe->watch, RTK_PHASE_BETWEEN_FRAMES);
    }
}

void rtk_probe_phase(rtk_probe *probe, const char *name)
{
    if (probe->watching) {
        /* The last mark is kept for the frame's end. */
        if (probe->watch.mark_count + 1 < RTK_MAX_MARKS) {
            rtk_watch_mark(&probe->watch, probe->phase);
        }
        probe->phase[0] = '\0';
        strncat(probe->phase, name ? name : "", RTK_MAX_NAME);
    }
    scribble(probe, RTK_DEEP_SCRIBBLE, 0);
}

/* Between two frames the next one's number is not known yet, so it is foreseen. */
static bool wants_stacks(const rtk_probe *probe)
{
    if (probe->host.frame == RTK_NO_FRAME) {
        return false;
    }
    if (probe->in_frame) {
        return probe->frame == probe->host.frame;
    }
    return probe->frame == RTK_NO_FRAME ||
           (probe->frame < probe->host.frame && probe->next_frame >= probe->host.frame);
}

static void keep_stack(rtk_probe *probe, uint64_t innermost)
{
    uint64_t stack[RTK_MAX_DEPTH];
    const bool has_room = probe->stacks.size < MAX_STACK_BYTES;
    const uint64_t ordinal = probe->traces_between + probe->traces_within;
    rtk_stack_encode(stack, has_room ? rtk_machine_stack(innermost, stack) : 0, &probe->stacks);
    probe->traces_within += probe->in_frame;
    probe->traces_between += !probe->in_frame;
    /* Traces before the first frame may belong to an earlier frame than the probe's. */
    if (probe->watchpoints && probe->frame != RTK_NO_FRAME &&
        (int64_t)ordinal == probe->settings.stop_at_trace) {
        rtk_watchpoints_stop_at_trace(probe->watchpoints);
    }
}

void rtk_probe_trace(rtk_probe *probe, uint64_t index, int64_t value)
{
    if (probe->tracer && probe->traced.table[0] == '\0' && probe->traced.row == index) {
        probe->traced_value = value;
        rtk_probe_show_cell(probe, (rtk_span){(const uint8_t *)&probe->traced_value, sizeof value});
    }
    if (wants_stacks(probe)) {
        keep_stack(probe, RTK_RETURN_ADDRESS());
    }
    if (probe->settings.between > 0 && !probe->in_frame && probe->frame != RTK_NO_FRAME) {
        rtk_between_trace(&probe->between, probe->frame, RTK_RETURN_ADDRESS());
    }
    scribble(probe, RTK_SHALLOW_SCRIBBLE, 0);
}

bool rtk_probe_audits(const rtk_probe *probe)
{
    return probe->settings.unwatched > 0;
}

void rtk_probe_rows(rtk_probe *probe, const rtk_handover *handover)
{
    if (probe->watching) {
        rtk_watch_rows(&probe->watch, handover);
    }
    if (probe->settings.unwatched == RTK_AUDIT_ALL && !rtk_table_is_tree(handover->table)) {
        rtk_unwatched_rows(&probe->unwatched, handover, probe->frame);
    }
}

void rtk_probe_captured(rtk_probe *probe, const rtk_tables *tables)
{
    if (probe->watching) {
        rtk_watch_captured(&probe->watch, tables);
    }
    if (probe->settings.unwatched == RTK_AUDIT_ALL) {
        rtk_unwatched_captured(&probe->unwatched);
    }
}

static void note_stacks(rtk_probe *probe)
{
    rtk_buffer note = {.allocator = probe->host.allocator};
    rtk_put_varint(&note, probe->traces_between);
    rtk_put_varint(&note, probe->traces_within);
    rtk_put_bytes(&note, probe->stacks.data, probe->stacks.size);
    if (!note.failed && !probe->stacks.failed) {
        probe->host.note(probe->host.recorder, RTK_NOTE_STACKS, rtk_buffer_span(&note));
    }
    rtk_buffer_free(&note);
}

bool rtk_probe_looks_between(const rtk_probe *probe)
{
    return probe != NULL && probe->settings.between > 0;
}

void rtk_probe_between(rtk_probe *probe, const rtk_digest *digest)
{
    rtk_between_begin(&probe->between, digest);
}

void rtk_probe_end(rtk_probe *probe, const rtk_digest *digest)
{
    if (probe->settings.between > 0 && digest != NULL) {
        rtk_between_end(&probe->between, digest);
    }
    const bool probed = probe->frame == probe->host.frame;
    rtk_probe_report(probe, RTK_TRACER_CAPTURED, 0);
    if (probe->watching) {
        rtk_watch_end(&probe->watch, probe->phase, probed);
    }
    if (probed) {
        note_stacks(probe);
        note_modules(probe);
    }
    probe->stacks.size = 0;
    probe->traces_between = 0;
    probe->traces_within = 0;
    probe->in_frame = false;
}
