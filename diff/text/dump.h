/* One text dump: a file, a folder of files, standard input or bytes in memory; and what has been
 * settled about how to read it. It can be read any number of times. */
#ifndef RTK_TEXT_DUMP_H
#define RTK_TEXT_DUMP_H

#include "diff/text/forms/form.h"
#include "support/os/files.h"
#include "support/text/progress.h"

/* When a record happened: a frame number or a time. */
typedef struct rtk_stamp {
    bool known;
    bool is_integer;
    int64_t integer;
    double real;
} rtk_stamp;

typedef enum rtk_framing {
    RTK_FRAMED_BY_COLUMN, /* a record without it belongs to the frame in force */
    RTK_FRAMED_BY_FILE,
    RTK_FRAMED_BY_RECORD
} rtk_framing;

typedef struct rtk_dump_file {
    const char *path;
    int64_t number; /* from its name, or its place among the names */
} rtk_dump_file;

typedef struct rtk_dump {
    const char *name;
    const rtk_text_options *options;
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
    char frame_column[RTK_MESSAGE_SIZE / 8];
    char kind_column[RTK_MESSAGE_SIZE / 8]; /* names each record's table; or empty */
    bool is_export; /* every record names its frame; a blank is the set-up */

    /* The part to read, where the rest is known not to matter. Zeroed, it is all. */
    rtk_place resume;
    rtk_stamp last;
} rtk_dump;

/* `path` may be "-". Close the dump whatever the result; `options` must outlive it. */
bool rtk_dump_open(rtk_dump *dump, const char *name, const char *path,
                   const rtk_text_options *options, rtk_error *error);
bool rtk_dump_open_memory(rtk_dump *dump, const char *name, rtk_span bytes,
                          const rtk_text_options *options, rtk_error *error);
void rtk_dump_close(rtk_dump *dump);

bool rtk_dump_source(const rtk_dump *dump, size_t file, rtk_source *source, rtk_error *error);

/* Puts the file's name before the message. Always false. */
bool rtk_dump_blame(const rtk_dump *dump, size_t file, rtk_error *error);

/* Not `known` unless the text is a finite number. */
rtk_stamp rtk_stamp_parse(rtk_span text);
rtk_stamp rtk_stamp_of(int64_t frame);

/* Below, at or above zero. Times that differ only in their last bits are equal. */
int rtk_stamp_compare(const rtk_stamp *left, const rtk_stamp *right);

#endif
