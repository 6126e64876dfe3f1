/* Looks through a log for what a player may not want to send: text, and paths within it. */
#ifndef RTK_PERSONAL_H
#define RTK_PERSONAL_H

#include "record/base/progress.h"
#include "record/log/reader.h"

/* A string or blob field that is not empty somewhere in the log. */
typedef struct rtk_text_field {
    const rtk_table *table;
    const rtk_field *field;
    bool holds_path;
} rtk_text_field;

typedef struct rtk_text_fields {
    rtk_text_field *items; /* in the order of the schema, into which they point */
    size_t count;
} rtk_text_fields;

/* Reads the set-up, the inputs, the dumps and the states between phases, as far as they are sound.
 * Free the fields whatever the result. */
bool rtk_text_fields_find(rtk_text_fields *fields, rtk_log *log, const rtk_progress *progress,
                          rtk_error *error);
void rtk_text_fields_free(rtk_text_fields *fields);

#endif
