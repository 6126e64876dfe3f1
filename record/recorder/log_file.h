/* The file that a recorder writes, and what becomes of the log that was there before.
 *
 * If the path holds a log worth keeping, the recording starts beside it, in NAME.starting.rtk, and
 * takes the path only at its first frame. So a game that quits at its menu changes nothing. The old
 * log then moves to NAME.KIND-1.rtk, where KIND says how it ended. Each kind has a few numbered
 * places of its own, so ordinary matches never push out a crash or a desync. */
#ifndef RTK_LOG_FILE_H
#define RTK_LOG_FILE_H

#include "record/platform/held_file.h"

enum { RTK_KEPT_LOGS = 5 }; /* of each kind */

typedef enum rtk_old_log {
    RTK_OLD_NOTHING,  /* no log, or one that holds nothing */
    RTK_OLD_SETUP,    /* cut short before its first frame */
    RTK_OLD_PREVIOUS, /* closed */
    RTK_OLD_CRASH,    /* cut short, damaged, or ended by a failure */
    RTK_OLD_DESYNC
} rtk_old_log;

typedef struct rtk_log_file_options {
    const char *path;
    const char *leftover; /* where this recording began before a fork, or null */
    bool keeps_previous;  /* else a log that was closed is replaced at the first frame */
} rtk_log_file_options;

typedef struct rtk_log_file {
    rtk_held_file current;
    rtk_held_file old; /* open until the recording takes its path */
    rtk_old_log old_kind;
    bool keeps_previous;
} rtk_log_file;

bool rtk_log_file_open(rtk_log_file *file, const rtk_log_file_options *options,
                       const retick_allocator *allocator, rtk_error *error);

/* Gives the recording its path, unless it has it. `error` may be null. */
bool rtk_log_file_publish(rtk_log_file *file, rtk_error *error);

/* Takes over from a thread that was ended while it wrote at `offset`, or published. */
bool rtk_log_file_resume(rtk_log_file *file, uint64_t offset);

/* Removes a recording that never took its path. */
bool rtk_log_file_close(rtk_log_file *file, rtk_error *error);

/* Closes the descriptors and changes no file. */
void rtk_log_file_leave(rtk_log_file *file);

/* A log at a path, or one that was kept beside it. */
typedef struct rtk_kept_log {
    char path[RTK_PATH_SIZE];
    rtk_old_log kind; /* RTK_OLD_PREVIOUS for one that is open and has no desync */
    bool is_open;
    uint64_t time;
} rtk_kept_log;

/* Finds the newest crash or desync; or with `latest`, or if there is none, the newest log.
 * `open_path` is where the caller records, or null. */
void rtk_log_file_choose(rtk_kept_log *chosen, const char *path, const char *open_path,
                         bool latest);

#endif
