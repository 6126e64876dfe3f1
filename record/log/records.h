/* What a log holds, as the reader hands it out and the writer takes it, and its encodings. */
#ifndef RTK_RECORDS_H
#define RTK_RECORDS_H

#include "record/model/digest.h"

/* What a log says of its build and its machine. The values are stored. */
typedef enum rtk_fact {
    RTK_FACT_BUILD_ID = 0,
    RTK_FACT_CPU_VENDOR = 1,
    RTK_FACT_CPU_FEATURES = 2,
    RTK_FACT_CPU_COUNT = 3,
    RTK_FACT_CPUS_ALLOWED = 4,
    RTK_FACT_TIME_ZONE = 5,
    RTK_FACT_LOCALE = 6,
    RTK_FACT_LIBRARIES = 7
} rtk_fact;

enum { RTK_FACTS = 8, RTK_MAX_FACT = 1023 };

/* As JSON spells it, "time_zone"; and as a heading, "Time zone". */
const char *rtk_fact_name(rtk_fact fact);
const char *rtk_fact_label(rtk_fact fact);

/* No string is null once read; the writer takes null as empty. */
typedef struct rtk_header {
    const char *program;
    const char *build;
    const char *match;
    const char *peer;
    const char *platform;   /* such as "linux-x86_64" */
    const char *compiler;   /* that built libretick */
    const char *float_mode; /* rounding, flush to zero, evaluation width */
    const char *library;    /* RETICK_VERSION */
    retick_level level;
    uint32_t every;
    uint32_t max_rollback;
    bool full_hashes;
    bool can_capture; /* the program has a `capture` callback, so phases can be dumped */
    bool can_restore; /* it has `save` and `load` */
    bool replayed;    /* its inputs came from another log */
    const char *facts[RTK_FACTS]; /* empty where they are not known */
} rtk_header;

/* The last simulation of a frame. */
typedef struct rtk_frame {
    int64_t number;
    uint64_t serial; /* counts simulations, voided ones too; ties dumps and notes to this one */
    bool unfinished; /* the program closed or crashed inside it: inputs only */
    bool predicted;  /* a rollback could still have voided it: never compare it */
    bool captured;   /* a dump was taken; rtk_log_has_dump says whether it reached the log */
    bool has_snapshot;
    rtk_span inputs;          /* for rtk_inputs_decode; empty if there were none */
    const rtk_digest *digest; /* null if the frame was not sampled */
} rtk_frame;

/* The game's saved state before a frame. */
typedef struct rtk_snapshot {
    int64_t frame;
    bool late_join;  /* the log cannot be replayed without it */
    rtk_span traces; /* made before retick_begin, and belonging to the frame */
    rtk_span bytes;
} rtk_snapshot;

/* Anything else worth keeping; readers ignore kinds that they do not know. */
typedef struct rtk_note {
    const char *kind;
    int64_t frame; /* or RTK_NO_FRAME */
    uint64_t serial;
    rtk_span bytes;
} rtk_note;

/* A live mismatch at the note's frame: varint peer, u64 local checksum, u64 peer's checksum. */
#define RTK_NOTE_DESYNC "desync"
/* State within a frame; see rtk_log_phase_state. */
#define RTK_NOTE_PHASE "phase"
/* What was dropped because the disk fell behind, from the note's frame on: varint frames after
 * that one, varint dumps, varint snapshots. */
#define RTK_NOTE_GAP "gap"
/* Text from rtk_repair that says what was lost. */
#define RTK_NOTE_REPAIRED "repaired"

/* Why a recording ended. The values are stored. */
typedef enum rtk_ending {
    RTK_ENDING_CLOSED = 0,      /* retick_close; in a replay, before the inputs ran out */
    RTK_ENDING_REPLAY_OVER = 1, /* the replayed log's last frame was run */
    RTK_ENDING_WINDOW_OVER = 2, /* RETICK_STOP_AFTER */
    RTK_ENDING_FAILED = 3,      /* the recorder failed, and the log says why */
    RTK_ENDING_UNKNOWN = 4      /* the log was cut short or damaged, repaired or not */
} rtk_ending;

/* "inputs", "checksums" or "dumps"; and back, giving RETICK_LEVEL_DEFAULT for anything else. */
const char *rtk_level_name(retick_level level);
retick_level rtk_level_from_name(const char *name);

/* Whether two names are equal, or one is a path that ends in the other. A program may give its path
 * as its name, and a report keeps only the last part of a path. */
bool rtk_is_same_program(const char *one, const char *other);

void rtk_header_encode(const rtk_header *header, rtk_buffer *out);
/* The strings point into `bytes`. */
bool rtk_header_decode(rtk_header *header, rtk_span bytes);

void rtk_table_encode(const rtk_table *table, rtk_buffer *out);
/* Adds the table to `schema`. */
bool rtk_table_decode(rtk_schema *schema, rtk_span bytes, rtk_error *error);

/* The first number of a frame's body. */
enum {
    RTK_FRAME_UNFINISHED = 1,
    RTK_FRAME_CAPTURED = 2,
    RTK_FRAME_SNAPSHOT = 4,
    RTK_FRAME_DIGEST = 8,
    RTK_FRAME_FULL_HASHES = 16
};

/* A frame's body: all but its number and serial. */
void rtk_frame_encode(const rtk_frame *frame, bool full_hashes, rtk_buffer *out);
/* Points `frame->digest` at `digest` if the frame has one. */
bool rtk_frame_decode(rtk_frame *frame, rtk_digest *digest, const rtk_schema *schema, rtk_span body,
                      rtk_error *error);

#endif
