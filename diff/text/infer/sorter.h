/* Puts the entries of a dump that is not in frame order into it, through a temporary file. Entries
 * of one frame keep their order. */
#ifndef RTK_TEXT_SORTER_H
#define RTK_TEXT_SORTER_H

#include "diff/text/infer/reader.h"

typedef struct rtk_sorter rtk_sorter;

/* Reads the whole dump. */
rtk_sorter *rtk_sorter_open(rtk_dump *dump, rtk_error *error);

void rtk_sorter_rewind(rtk_sorter *sorter);

/* The entry is valid until the next call. */
rtk_found rtk_sorter_next(rtk_sorter *sorter, rtk_entry *entry, rtk_error *error);

/* Accepts null. */
void rtk_sorter_close(rtk_sorter *sorter);

#endif
