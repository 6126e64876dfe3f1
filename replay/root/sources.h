/* Compares the source files of two builds, where both are at hand. It only ever settles which line
 * to blame among those that the search has come to. */
#ifndef RTK_ROOT_SOURCES_H
#define RTK_ROOT_SOURCES_H

#include "replay/root/step_log.h"
#include "support/number_map.h"

/* Lines that differ in more than spaces and comments. On a side that lacks them, `first` is the
 * line that follows and `count` is zero. */
typedef struct rtk_source_change {
    int32_t first[2];
    int32_t count[2];
} rtk_source_change;

typedef struct rtk_source_line {
    const char *text;
    uint64_t hash;       /* of its code; zero if it has none */
    int32_t braces;      /* opened less closed */
    int32_t counterpart; /* the other side's line, whether or not it changed; zero if it has none */
} rtk_source_line;

typedef enum rtk_source_state {
    RTK_SOURCES_UNKNOWN, /* one is missing, or newer than its program */
    RTK_SOURCES_SAME,
    RTK_SOURCES_DIFFER
} rtk_source_state;

typedef struct rtk_source_pair {
    const char *paths[2];
    const rtk_step_log *logs; /* in which the other side's file was looked for */
    rtk_source_state state;
    RTK_LIST(rtk_source_line) lines[2]; /* from line 1 */
    RTK_LIST(rtk_source_change) changes;
} rtk_source_pair;

typedef struct rtk_source_file {
    const char *path;
    const rtk_code_file *program;
} rtk_source_file;

/* Zero is an empty one. */
typedef struct rtk_sources {
    RTK_LIST(rtk_source_pair *) pairs;
    RTK_LIST(rtk_source_file) files[2]; /* whose code ran */
    rtk_number_map seen;                /* logs and paths */
    rtk_arena arena;
    bool out_of_memory;
} rtk_sources;

/* A file of one side, and the other side's of that name. Null without memory. */
const rtk_source_pair *rtk_sources_pair(rtk_sources *sources, rtk_step_log logs[2], uint32_t side,
                                        const char *path);

/* How all the files compare whose code ran: they differ if one does, or else are unknown if one is.
 */
rtk_source_state rtk_sources_state(rtk_sources *sources, rtk_step_log logs[2]);

/* How many changes those files have. */
size_t rtk_sources_change_count(rtk_sources *sources, rtk_step_log logs[2]);

/* The last line of the function that starts at a line. */
int32_t rtk_source_function_end(const rtk_source_pair *pair, uint32_t side, int32_t line);

void rtk_sources_free(rtk_sources *sources);

#endif
