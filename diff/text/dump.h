/* One text dump: a file, a folder of files, standard input or bytes in memory; and what has been
 * settled about how to read it. It can be read any number of times. */
#ifndef RTK_TEXT_DUMP_H
#define RTK_TEXT_DUMP_H

#include "diff/text/forms/form.h"
#include "diff/text/frame_id.h"
#include "support/os/files.h"
#include "support/text/progress.h"

typedef enum rtk_framing {
    RTK_FRAMED_BY_COLUMN, /* a record without it belongs to the frame in force */
    RTK_FRAMED_BY_FILE,
    RTK_FRAMED_BY_RECORD
} rtk_framing;

typedef struct rtk_dump_file {
    const char *path;
    int64_t number; /* from its name, or its place among the names */
} rtk_dump_file;

/* Where a frame starts in a dump's one file, and how many frames come before it. */
typedef struct rtk_frame_place {
    rtk_place place;
    int64_t ordinal;
} rtk_frame_place;

typedef struct rtk_dump {
    const char *name;
    const rtk_text_options *options;
    char encoding[RTK_TEXT_NAME_SIZE]; /* or empty */
    rtk_progress progress;
    rtk_span memory;
    const char *spool; /* the temporary copy of a pipe */
    bool is_folder;
    rtk_paths paths;
    rtk_dump_file *files;
    size_t file_count;
    const char *twins[2]; /* two files whose names give the same number */
    rtk_layout layout;    /* of the first file */

    rtk_framing framing;
    char frame_column[RTK_TEXT_NAME_SIZE];
    char kind_column[RTK_TEXT_NAME_SIZE]; /* names each record's table; or empty */
    bool has_frames; /* the text itself marks them; otherwise there are only records */
    bool has_hex_frames;
    bool restarts;       /* its frame numbers fall, so each run of one number is counted instead */
    bool is_export;      /* every record names its frame; a blank is the set-up */
    bool has_bad_syntax; /* reading it in this form failed for that reason */

    /* What to read besides the first frame, where the rest is known not to matter. Zeroed, all. */
    rtk_frame_place resume;
    rtk_frame_id last;
    bool has_times; /* some of the frames that are not read have fractions */
} rtk_dump;

/* `path` may be "-". `side` picks among the options' encodings. Close the dump whatever the result;
 * `path` and `options` must outlive it. */
bool rtk_dump_open(rtk_dump *dump, const char *path, size_t side, const rtk_text_options *options,
                   rtk_error *error);
bool rtk_dump_open_memory(rtk_dump *dump, const char *name, rtk_span bytes,
                          const rtk_text_options *options, rtk_error *error);
void rtk_dump_close(rtk_dump *dump);

/* Opening has done this once. A null `form` is told from the text. */
bool rtk_dump_choose_form(rtk_dump *dump, const char *form, rtk_error *error);

rtk_text_file rtk_dump_file_at(const rtk_dump *dump, size_t file);
const char *rtk_dump_file_name(const rtk_dump *dump, size_t file);

/* Puts the file's name before the message. Always false. */
bool rtk_dump_blame(const rtk_dump *dump, size_t file, rtk_error *error);

#endif
