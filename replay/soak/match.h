/* A match in memory: the input rows of its set-up and frames, in a form that is cheap to move. */
#ifndef RTK_SOAK_MATCH_H
#define RTK_SOAK_MATCH_H

#include "replay/run/logs.h"
#include "support/list.h"

/* A match counts its frames from 1, in the order of its log. */
enum { RTK_SETUP_FRAME = 0, RTK_MAX_SOAK_INPUTS = 1 << 24 };

/* One row. */
typedef struct rtk_match_input {
    const uint8_t *bytes; /* as a log encodes the row; of a nested input, the packed value */
    uint32_t size;
    uint32_t frame;
    uint32_t ordinal; /* of its call of retick_input */
    uint32_t order;   /* among the rows of that call */
    uint16_t table;   /* in the match's schema */
    bool is_new;      /* a mutation has just put it here */
} rtk_match_input;

/* Its inputs may point into the arena of a match that it was made from. Zero is an empty one. */
typedef struct rtk_soak_match {
    const rtk_schema *schema;         /* of input tables only */
    RTK_LIST(rtk_match_input) inputs; /* by frame, and then by call */
    uint32_t frame_count;
    uint32_t whole_count; /* of frames that its program finished */
    rtk_arena arena;
} rtk_soak_match;

static inline rtk_span rtk_match_input_bytes(const rtk_match_input *input)
{
    return (rtk_span){input->bytes, input->size};
}

bool rtk_table_is_packed(const rtk_table *table);

/* Equal for tables whose rows are encoded alike and mean the same. */
uint64_t rtk_table_signature(const rtk_table *table);

/* `schema` must have the input tables that the log uses. Free the match whatever the result. */
bool rtk_soak_match_read(rtk_soak_match *match, const rtk_schema *schema, rtk_log *log,
                         rtk_error *error);

/* Writes the first `frame_count` frames as a log of inputs. The header, the tables and the frames'
 * numbers are those of `original`, which has at least as many frames. */
bool rtk_soak_match_write(const rtk_soak_match *match, uint32_t frame_count, rtk_named_log original,
                          const char *path, rtk_error *error);

/* Copies a program's own log of the match up to `last_frame`, with its checksums. If the program
 * died in that frame, the match supplies the inputs that it had no time to log. */
bool rtk_soak_match_write_baseline(const rtk_soak_match *match, const char *run_log,
                                   int64_t last_frame, const char *path, rtk_error *error);

/* How many inputs belong to the set-up. They come first. */
size_t rtk_soak_match_setup_count(const rtk_soak_match *match);

/* Of its inputs and their frames. */
uint64_t rtk_soak_match_hash(const rtk_soak_match *match);

void rtk_soak_match_free(rtk_soak_match *match);

#endif
