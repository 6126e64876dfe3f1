/* The latest chunks of dumps, compressed, in a ring of bounded size. They are dropped a group at a
 * time, because a group's dumps depend on its keyframe. */
#ifndef RTK_DUMP_HISTORY_H
#define RTK_DUMP_HISTORY_H

#include "record/log/chunk_writer.h"

/* A group spans a share of the history; one more is being filled, and one is half obsolete. */
enum { RTK_HISTORY_SHARES = 4, RTK_HISTORY_GROUPS = RTK_HISTORY_SHARES + 2 };

typedef struct rtk_dump_history {
    uint32_t frames; /* zero: there is no history */
    uint64_t bytes;
    rtk_buffer groups[RTK_HISTORY_GROUPS]; /* chunk headers and payloads */
    uint32_t newest;
    int64_t newest_first_frame;
} rtk_dump_history;

void rtk_dump_history_init(rtk_dump_history *history, uint32_t frames, uint64_t bytes,
                           const retick_allocator *allocator);
void rtk_dump_history_free(rtk_dump_history *history);

/* Whether the dump of this frame should start a group. */
bool rtk_dump_history_wants_keyframe(const rtk_dump_history *history, int64_t frame,
                                     size_t pending_bytes);

/* Starts a group, in the place of the oldest. */
void rtk_dump_history_start_group(rtk_dump_history *history, int64_t frame);

bool rtk_dump_history_add(rtk_dump_history *history, const rtk_chunk *chunk, rtk_span stored,
                          rtk_error *error);

/* Writes all groups, oldest first, and empties the ring. */
bool rtk_dump_history_write(rtk_dump_history *history, rtk_chunk_writer *output, rtk_error *error);

#endif
