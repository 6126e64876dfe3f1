/* A dump's records, across its files, each with the frame that it belongs to. */
#ifndef RTK_TEXT_READER_H
#define RTK_TEXT_READER_H

#include "diff/text/dump.h"
#include "diff/text/index.h"

/* The cell that gave its frame is no longer in the record, nor are wall clocks. */
typedef struct rtk_entry {
    rtk_record record;
    rtk_frame_id frame; /* not known before the first frame, where rows are the set-up */
    double own_frame;   /* as the text has it, even if the dump's frames are counted instead */
    size_t file;
    const rtk_text_cell *clocks;
    size_t clock_count;
} rtk_entry;

typedef struct rtk_text_reader {
    rtk_dump *dump;
    bool raw;         /* set by the caller: records keep their frame's cell, and get no frame */
    bool only_frames; /* likewise: records that do not start a frame may be passed over */
    rtk_frame_place frame_start; /* of the last entry's frame */

    rtk_layout layout;
    rtk_parser parser;
    bool is_open;
    size_t next_file;
    size_t next_record;
    rtk_frame_id frame;
    size_t siblings; /* records so far in that frame */
    uint64_t frame_hash;
    uint64_t kind_hash;
    rtk_hash_index roles; /* of names */
    rtk_text_cell *cells; /* the last entry's, and then its clocks */
    size_t cell_capacity;
    uint64_t given;
    struct rtk_sorter *sorter;
} rtk_text_reader;

/* With a sorter, the entries come from it, from its start. */
void rtk_text_reader_init(rtk_text_reader *reader, rtk_dump *dump, struct rtk_sorter *sorter);

/* The entry is valid until the next call. Errors name the file. */
rtk_found rtk_text_reader_next(rtk_text_reader *reader, rtk_entry *entry, rtk_error *error);

void rtk_text_reader_free(rtk_text_reader *reader);

static inline bool rtk_entry_is_row(const rtk_entry *entry)
{
    return entry->record.cell_count > 0 && entry->record.kind < RTK_RECORD_TITLE;
}

/* Whether it is neither set-up, footer nor comment. It may have no cells. */
static inline bool rtk_entry_is_in_frame(const rtk_entry *entry)
{
    return entry->frame.known && entry->record.kind < RTK_RECORD_SETUP;
}

#endif
