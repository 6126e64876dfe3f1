/* Steps through the states that a run noted between the phases of one frame. */
#ifndef RTK_PHASE_READER_H
#define RTK_PHASE_READER_H

#include "record/log/reader.h"

/* Set the first three and zero the rest. Free `state` when done. */
typedef struct rtk_phase_reader {
    rtk_log *log;
    int64_t frame;
    uint64_t serial;
    uint32_t next_note;
    const char *phase; /* valid until another note of the log is read */
    rtk_state state;   /* at the end of `phase` */
} rtk_phase_reader;

rtk_found rtk_phase_next(rtk_phase_reader *reader, rtk_error *error);

#endif
