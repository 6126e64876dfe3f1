/* A dump's records, across its files, each with the frame that it belongs to. */
#ifndef RTK_TEXT_READER_H
#define RTK_TEXT_READER_H

#include "diff/text/dump.h"

/* The cell that gave its frame is no longer in the record. */
typedef struct rtk_entry {
    rtk_record record;
    rtk_stamp stamp; /* not known before the first frame, where rows are the set-up */
    size_t file;
} rtk_entry;

typedef struct rtk_text_reader {
    const rtk_dump *dump;
    bool raw; /* set by the caller: records come as the form gave them, without frames */
    rtk_layout layout;
    rtk_parser parser;
    bool is_open;
    size_t file;
    size_t next_file;
    size_t next_record;
    rtk_stamp stamp;
    bool has_resumed;
    uint64_t given;
    struct rtk_sorter *sorter;
} rtk_text_reader;

/* With a sorter, the entries come from it, from its start. */
void rtk_text_reader_init(rtk_text_reader *reader, const rtk_dump *dump, struct rtk_sorter *sorter);

/* The entry is valid until the next call. Errors name the file. */
rtk_found rtk_text_reader_next(rtk_text_reader *reader, rtk_entry *entry, rtk_error *error);

void rtk_text_reader_free(rtk_text_reader *reader);

#endif
