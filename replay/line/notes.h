/* Reads the probe's notes out of a log; docs/protocol.md specifies them. */
#ifndef RTK_LINE_NOTES_H
#define RTK_LINE_NOTES_H

#include "record/log/reader.h"
#include "record/probe/protocol.h"

typedef struct rtk_module {
    const char *path;     /* at which it can be read here */
    const char *own_path; /* as the run had it */
    uint64_t bias;        /* added to the addresses in its file */
    uint64_t start;
    uint64_t end;
} rtk_module;

/* The program comes first. There are none where the probe has no call stacks. */
typedef struct rtk_modules {
    const rtk_module *items;
    uint32_t count;
    bool is_remote;    /* it ran on another machine, and the paths are those of copies */
    bool lacks_tracer; /* on that machine */
    bool is_windows;
} rtk_modules;

typedef struct rtk_watch_report {
    rtk_watch_status status;
    int system_error;
    uint64_t anchors[RTK_ANCHORS];
    const rtk_mark *marks;
    uint32_t mark_count;
    const rtk_hit *hits;
    uint32_t hit_count;
} rtk_watch_report;

/* The last note of a kind, copied into the arena. With a frame, only one of that simulation. */
rtk_found rtk_note_find(rtk_log *log, const char *kind, const rtk_frame *frame, rtk_arena *arena,
                        rtk_span *bytes, rtk_error *error);

/* The last simulation of a frame, if it was finished. */
rtk_found rtk_frame_find(rtk_log *log, int64_t number, rtk_frame *frame, rtk_error *error);

/* The results point into the arena and into `bytes`. */
bool rtk_modules_parse(rtk_modules *modules, rtk_span bytes, rtk_arena *arena, rtk_error *error);
bool rtk_watch_report_parse(rtk_watch_report *report, rtk_span bytes, rtk_arena *arena,
                            rtk_error *error);

/* Finds and parses the modules note; a log without one has no modules. */
bool rtk_modules_read(rtk_modules *modules, rtk_log *log, rtk_arena *arena, rtk_error *error);

/* Whether the base name of a module starts with `prefix`. */
bool rtk_modules_include(const rtk_modules *modules, const char *prefix);

/* For rtk_stack_decode: the stacks of a frame's `count` traces, from the `index`th on. The cursor
 * has failed if none was taken. */
rtk_cursor rtk_stacks_from(rtk_span bytes, uint64_t index, uint64_t count);

/* The first of those stacks. Its depth is zero if none was taken. */
uint32_t rtk_stacks_lookup(rtk_span bytes, uint64_t index, uint64_t count,
                           uint64_t stack[RTK_MAX_DEPTH]);

#endif
